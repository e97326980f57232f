import os

import pytest
from filelock import FileLock
from hypothesis import settings

from tests.support.homes import install
from tests.support.loopback import Loopback
from tests.support.serving import Served
from tests.support.shared import shared
from tests.support.toy_map import ToyMap
from tests.support.weather_service import WeatherService
from thataway import Thataway
from thataway.core.geo import Point

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _private_environment(tmp_path_factory):
    """No test sees the developer's own settings or data, or reaches a public service."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("THATAWAY_")]:
            patch.delenv(name)
        patch.setenv("THATAWAY_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("THATAWAY_OFFLINE", "true")
        patch.setenv("THATAWAY_ELEVATION", "false")
        patch.setenv("THATAWAY_PROGRAM", "thataway")
        yield


@pytest.fixture
def loopback():
    """Starts loopback servers: `loopback(lambda asked: Answer(...))`."""
    servers = []

    def start(respond):
        servers.append(Loopback(respond))
        return servers[-1]

    yield start
    for server in servers:
        server.close()


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    """`built_once(name, build)` is a folder that `build(folder)` has filled, once for all the workers of a run."""
    base = tmp_path_factory.getbasetemp()
    root = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def folder_for(name, build):
        folder, marker = root / f"built-{name}", root / f"built-{name}.done"
        with FileLock(root / f"built-{name}.lock"):
            if not marker.exists():
                folder.mkdir(exist_ok=True)
                build(folder)
                marker.touch()
        return folder

    return folder_for


@pytest.fixture(scope="session")
def home_with(built_once):
    """`home_with("newport", gtfs=["newport.zip"])` is a data folder that holds that real region. Do not change it."""

    def home(extract, gtfs=()):
        source, feeds = shared(f"osm/{extract}.osm.pbf"), [shared(f"gtfs/{feed}") for feed in gtfs]
        name = "+".join([extract, *(feed.stem for feed in feeds)])
        return built_once(name, lambda folder: install(folder, extract, source, feeds))

    return home


@pytest.fixture
def open_thataway(tmp_path):
    """Opens the library, to be closed with the test: `open_thataway(home, now=...)`. State starts empty."""
    opened = []

    def open_one(home=None, **overrides):
        regions = {"regions_folder": home / "regions"} if home else {}
        opened.append(Thataway(**{"home": tmp_path / "home", **regions, **overrides}))
        return opened[-1]

    yield open_one
    for thataway in opened:
        thataway.close()


@pytest.fixture(scope="session")
def toy_home(built_once):
    """A data folder with one tiny region, far from everything, so that the sample is not built."""
    town = ToyMap("a--b", corner=Point(-45.03, 168.66)).way("ab", highway="residential", name="Far Street")
    return built_once("toy-home", lambda home: install(home, "toy", town.write(home / "toy.osm.pbf")))


@pytest.fixture(scope="session")
def sample_settings(built_once):
    """Settings under which all five tools answer: the packaged sample, built, and a forecast on loopback."""

    def build(home):
        with Thataway(home=home) as thataway:
            thataway.services.registry.regions()

    with WeatherService() as weather:
        yield {"home": built_once("sample-home", build), "open_meteo_url": weather.url}


@pytest.fixture(scope="session")
def server(sample_settings):
    with Served(**sample_settings) as served:
        yield served
