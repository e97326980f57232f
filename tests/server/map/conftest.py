import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

from tests.server.map.browsing import WIDE, expect_answer, go
from tests.server.map.town import NOW, TOWN, add_town
from tests.support.serving import Served
from tests.support.weather_service import WeatherService


@pytest.fixture(scope="package")
def town(built_once, tmp_path_factory):
    """The settings of a server for the toy town. Its data folder is this worker's own."""
    home = tmp_path_factory.mktemp("map") / "home"
    shutil.copytree(built_once("map-town", add_town) / "home", home, symlinks=True)
    with WeatherService() as weather:
        yield {"home": home, "now": NOW.isoformat(), "tools": "all", "open_meteo_url": weather.url}


@pytest.fixture(scope="package")
def served(town):
    with Served(**town) as server:
        yield server


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        # WebGL is emulated, so all else is quicker drawn without it.
        flags = ["--enable-unsafe-swiftshader", "--disable-accelerated-2d-canvas", "--disable-gpu-compositing"]
        flags.append("--disable-background-networking")
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


def open_page(browser, url, faults, **options):
    """Adds to `faults` each script that fails, and each request that leaves loopback."""
    page = browser.new_page(**{"viewport": WIDE, "locale": "en-GB"} | options)
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("request", lambda r: urlsplit(r.url).hostname in ("127.0.0.1", None) or faults.append(r.url))
    page.goto(url)
    return page


@pytest.fixture
def visit(browser):
    """`visit(url, **options)` is a new page."""
    faults, pages = [], []
    yield lambda url, **options: pages.append(open_page(browser, url, faults, **options)) or pages[-1]
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture(scope="package")
def _kept_page(browser, served):
    faults = []
    abroad = {"timezone_id": "America/New_York", "geolocation": {"latitude": TOWN["d"].lat, "longitude": TOWN["d"].lng}}
    return open_page(browser, served.url, faults, permissions=["geolocation"], **abroad), faults


@pytest.fixture
def show(_kept_page):
    """`show(fragment)` is a page that tests share, since loading one takes seconds. Its clock is New York's."""
    page, faults = _kept_page
    faults.clear()

    def show_view(fragment, viewport=WIDE, color_scheme="light"):
        page.set_viewport_size(viewport)
        page.emulate_media(color_scheme=color_scheme)
        page.evaluate("localStorage.clear()")
        go(page, f"#search?map=13/{TOWN['t'].lat}/{TOWN['t'].lng}")
        expect_answer(page, "Places and routes cover")
        go(page, fragment)
        return page

    yield show_view
    assert faults == []


@pytest.fixture(scope="package")
def barriers(built_once):
    """`barriers(page)` lists what axe-core finds against WCAG 2.2 AA and its own best practices."""

    def install(folder):
        shutil.copy(Path(__file__).parent / "package.json", folder)
        subprocess.run(["npm", "install", "--silent", "--ignore-scripts"], cwd=folder, check=True)

    source = (built_once("axe", install) / "node_modules/axe-core/axe.min.js").read_text("utf-8")

    def find(page):
        if not page.evaluate("'axe' in window"):
            page.evaluate(f"{source}; null")
        tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]
        found = page.evaluate("runOnly => axe.run({ runOnly, resultTypes: ['violations'] })", tags)["violations"]
        return [(one["id"], node["html"][:120], node["failureSummary"]) for one in found for node in one["nodes"]]

    return find
