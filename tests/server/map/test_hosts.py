"""The map with what lies outside it: a chat client, a tile host, and a server that wants a key."""

import json
import re
import sys
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.server.map.browsing import PATIENCE_S, expect_answer, expect_painted, painted
from tests.server.map.chat_host import ChatHost
from tests.server.map.tile_host import WATER, TileHost
from tests.server.map.town import MARKUP
from tests.support.serving import Served, rpc, wait_until
from thataway.server.map.lookups.registry import LOOKUPS

pytestmark = pytest.mark.thorough

KEY = "s3cret-key"
BEANS, MUSEUM = {"address": "Plain Beans, Aachen"}, {"address": "Town Museum, Aachen"}
_PIXEL = """async (png) => {
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  pen.drawImage(await createImageBitmap(new Blob([new Uint8Array(png)])), 0, 0);
  return [...pen.getImageData(0, 0, 1, 1).data.slice(0, 3)];
}"""


@pytest.fixture(scope="module")
def tiles():
    with closing(TileHost()) as host:
        yield host


@pytest.fixture(scope="module")
def keyed(town, tiles):
    """A server with a key and Google's six tools, whose public tile host is the stand-in. It fetches nothing."""
    program = (
        f"from thataway.server.map import tile_styles; tile_styles.OPENFREEMAP = '{tiles.url}/styles';"
        " from thataway.__main__ import main; main()"
    )
    settings = town | {"tools": "", "api_keys": KEY, "offline": "false", "fetch": "off"}
    with Served(command=(sys.executable, "-c", program), **settings) as server:
        yield server


def call(page, tool, **arguments):
    return page.evaluate("([tool, input]) => call(tool, input)", [tool, arguments])


def corner_colour(page):
    box = page.locator("#map").bounding_box()
    png = page.screenshot(clip={"x": box["x"] + 20, "y": box["y"] + 20, "width": 1, "height": 1})
    return tuple(page.evaluate(_PIXEL, list(png)))


def test_nothing_but_the_page_itself_is_served_without_the_key(keyed):
    refused = [keyed.request("GET", f"/map/{name}") for name in (*LOOKUPS, "launch", "setup")]
    refused.append(keyed.request("POST", "/mcp", rpc("resources/read", {"uri": "thataway://map/coverage"})))
    assert {heard.status for heard in refused} == {401}


def test_a_wrong_key_gets_a_message_and_the_right_one_opens_the_public_style(keyed, tiles, visit, barriers):
    page = visit(f"{keyed.url}#search?q=cafes+in+Aachen", permissions=["clipboard-read", "clipboard-write"])
    prompt = page.get_by_role("dialog")
    for key, words in (("wrong", "not valid"), (f"“{KEY}”", "curly quotes")):
        page.get_by_label("API key").fill(key)
        page.keyboard.press("Enter")
        expect(prompt.get_by_role("alert")).to_contain_text(words)
    assert barriers(page) == []
    page.reload()
    page.get_by_label("API key").fill(f" {KEY} ")
    page.keyboard.press("Enter")
    expect_answer(page, "Plain Beans")
    expect(page.get_by_role("navigation")).not_to_contain_text("Departures")

    wait_until(lambda: corner_colour(page) == WATER["liberty"], PATIENCE_S)
    expect(page.locator("#map")).to_contain_text("OpenFreeMap")
    assert painted(page, "map-secondary") == 0
    page.emulate_media(color_scheme="dark")
    wait_until(lambda: corner_colour(page) == WATER["dark"], PATIENCE_S)
    assert {asked.path.split("/")[1] for asked in tiles.asked} == {"styles", "planet", "sprites", "fonts"}
    assert not any(re.search(f"{KEY}|cafes", f"{asked.headers}{asked.query}") for asked in tiles.asked)

    page.get_by_role("link", name="Connect").click()
    page.get_by_role("button", name="the settings for Cursor").click()
    copied = json.loads(page.evaluate("navigator.clipboard.readText()"))["mcpServers"]["thataway"]
    assert copied == {"url": f"{keyed.url}/mcp", "headers": {"X-Goog-Api-Key": KEY}}
    assert KEY not in page.url + page.content()

    tiles.is_down = True
    page.reload()
    expect_painted(page, "map-secondary")
    tiles.is_down = False


def test_the_keys_prompt_is_dark_in_dark_mode(keyed, visit):
    page = visit(keyed.url, color_scheme="dark")
    expect(page.get_by_role("dialog")).to_have_css("color-scheme", "dark")


def test_the_chat_app_draws_the_base_map_where_its_sandbox_stops_the_tiles(keyed, tiles, visit):
    with closing(ChatHost(keyed.port, KEY)) as host:
        assert host.app["_meta"]["ui"]["csp"]["connectDomains"] == [tiles.url]
        page = visit(host.url)
        call(page, "compute_routes", origin=BEANS, destination=MUSEUM)
        expect_painted(page.frames[1], "accent", "map-secondary")


def test_the_chat_app_shows_each_tools_answer_in_a_strict_sandbox(served, visit, barriers):
    with closing(ChatHost(served.port)) as host:
        assert (host.app["mimeType"], host.app["_meta"]["ui"]["csp"]["connectDomains"]) == (
            "text/html;profile=mcp-app",
            [],
        )
        page = visit(host.url, viewport={"width": 700, "height": 500})
        app = page.frames[1]

        summary = call(page, "search_places", textQuery="cafes in Aachen")["structuredContent"]["summary"]
        cited = re.search(r"Plain Beans\*\* \[(\d)\]", summary)[1]
        expect(app.locator("#map").get_by_title("Plain Beans")).to_have_text(cited)
        app.locator("#map").get_by_title(MARKUP).click()
        expect(app.locator(".popup")).to_have_text(MARKUP)
        app.get_by_role("button", name="Plain Beans").first.click()
        app.get_by_role("link", name="beans.example").click()
        wait_until(lambda: page.evaluate("opened") == ["https://beans.example/menu?day=1"], PATIENCE_S)
        assert barriers(app) == []

        call(page, "compute_routes", origin=BEANS, destination=MUSEUM, travelMode="TRANSIT")
        app.get_by_role("button", name="Show directions").click()
        expect_answer(app, "08:00West Gate", "Platform 4")
        expect_painted(app, "ride-0", "ride-1", "map-secondary")
        page.evaluate("notify('host-context-changed', { theme: 'dark' })")
        expect(app.locator("html")).to_have_attribute("data-theme", "dark")
        assert barriers(app) == []

        call(page, "lookup_weather", location=BEANS, date={"year": 2027, "month": 3, "day": 4}, unitsSystem="IMPERIAL")
        expect_answer(app, "Plain Beans", "Thu 4 Mar", "°F", "Days ahead")
        call(page, "next_departures", location={"address": "West Gate"})
        expect_answer(app, "2 min late")
        call(page, "compute_reachable_area", origin=BEANS, minutes=20, travelMode="WALK", textQuery="supermarkets")
        expect_answer(app, "km²", "Tesco")
        call(page, "compute_route_matrix", origins=[BEANS, MUSEUM])
        expect_answer(app, "APlain Beans", " min")
        call(
            page,
            "search_along_route",
            textQuery="supermarkets",
            routeEndpoints={"origin": BEANS, "destination": MUSEUM},
        )
        expect_answer(app, "The detour adds")

        assert call(page, "search_places", textQuery="cafes in Paris, France")["isError"]
        expect(page.locator("iframe")).to_have_attribute("height", "1")
