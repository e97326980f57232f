import shutil

import pytest
from click.testing import CliRunner

from tests.regions.toys import FileServer, GeofabrikMirror, toy_town
from tests.support.homes import install
from thataway.cli.app import command_line
from thataway.core.clock import Clock
from thataway.core.http import Http
from thataway.core.settings import Settings
from thataway.regions.registry import RegionRegistry


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture(scope="session")
def two_towns(built_once):
    def build(folder):
        for name in ("aachen", "bonn"):
            install(folder / "home", name, toy_town(name).write(folder / f"{name}.osm.pbf"))

    return built_once("two-toy-towns", build)


@pytest.fixture
def installed(two_towns, home):
    """A private data folder with the toy towns aachen and, newer, bonn."""
    return shutil.copytree(two_towns / "home", home)


@pytest.fixture
def open_registry(home):
    opened = []

    def open_one(**overrides):
        settings = Settings.load(**{"home": home, **overrides})
        opened.append(RegionRegistry(settings, Clock(), Http(settings)))
        return opened[-1]

    yield open_one
    for registry in opened:
        registry.close()


@pytest.fixture
def quick_watcher(monkeypatch):
    monkeypatch.setattr("thataway.regions.registry.POLL_S", 0.02)
    monkeypatch.setattr("thataway.regions.registry.GRACE_S", 0.05)


@pytest.fixture
def site(loopback):
    return FileServer(loopback)


@pytest.fixture
def run(home, monkeypatch):
    """Runs a command in this process. With `fails=True` it must exit with 1, and must not crash. None allows both."""
    monkeypatch.setattr("thataway.cli.options.start_logging", lambda *_, **__: None)

    def invoke(*arguments, fails=False, home=home):
        command = command_line(launch=None)
        result = CliRunner().invoke(command, [*map(str, arguments), "--home", str(home)], catch_exceptions=False)
        assert fails is None or result.exit_code == int(fails), result.output
        return result

    return invoke


@pytest.fixture
def mirror(loopback, tmp_path, monkeypatch):
    mirror = GeofabrikMirror(loopback, tmp_path)
    monkeypatch.setenv("THATAWAY_GEOFABRIK_URL", mirror.server.url)
    monkeypatch.setenv("THATAWAY_FEED_CATALOGUE_URL", f"{mirror.server.url}/feeds.csv")
    return mirror
