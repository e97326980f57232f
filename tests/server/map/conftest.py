import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

from tests.server.map.browsing import WIDE
from tests.server.map.town import NOW, add_town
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


@pytest.fixture
def visit(browser):
    """Opens a page, and afterwards checks that no script failed and no request left loopback."""
    faults, pages = [], []

    def open_page(url, viewport=WIDE, **options):
        pages.append(page := browser.new_page(viewport=viewport, **{"locale": "en-GB"} | options))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", lambda r: urlsplit(r.url).hostname in ("127.0.0.1", None) or faults.append(r.url))
        page.goto(url)
        return page

    yield open_page
    for page in pages:
        page.close()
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
