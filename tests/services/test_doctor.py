"""`thataway doctor`, against loopback servers."""

import gzip
import json
from contextlib import closing

import httpx2
import pytest
from click.testing import CliRunner

from tests.support.loopback import Answer
from tests.support.overture_mirror import OvertureMirror, place
from tests.support.serving import environment
from tests.support.weather_service import WeatherService
from thataway.cli.app import command_line
from thataway.core.geo import Point
from thataway.core.http import Http
from thataway.core.settings import Settings
from thataway.core.state.sqlite import SqliteStore
from thataway.services.doctor.check import run_checks
from thataway.services.doctor.checks import ServiceChecks, contact_advice

SQUARE = {"type": "Polygon", "coordinates": [[[0, 0], [1, 0], [1, 1], [0, 0]]]}
EXTRACT = {"id": "x", "name": "X", "urls": {"pbf": "https://download.geofabrik.de/x-latest.osm.pbf"}}
BODIES = {
    "/index-v1.json": {"features": [{"properties": EXTRACT, "geometry": SQUARE}]},
    "/feeds.csv": b"id,data_type,provider,urls.direct_download,status\n1,gtfs,Buses,,active\n",
    "/N60/N60E024.hgt.gz": gzip.compress(b""),
    "/": b'<a href="Aachen/">Aachen</a>',
    "/FI.zip": b"PK\3\4",
    "/sparql": {"results": {"bindings": []}},
    "/api": {"features": []},
    "/status": {"version": "3.9.1"},
    "/api/v1/map/initial": {"lat": 60, "lon": 24, "zoom": 9},
    "/closures": {"type": "FeatureCollection", "features": []},
    "/v7/flow": {"results": []},
    "/v1/places:searchText": {"places": []},
}
BASE_URLS = (
    "geofabrik",
    "bbbike",
    "elevation",
    "postcodes",
    "photon",
    "valhalla",
    "motis",
    "traffic_api",
    "google_places",
)
OWN_URLS = (*BASE_URLS, "open_meteo", "met_norway", "overture", "wikidata")
SECRET = "s3cret"


@pytest.fixture
def doctor(monkeypatch, tmp_path):
    """Runs offline, so that only the URLs given here are asked."""
    monkeypatch.setattr("thataway.cli.options.start_logging", lambda *_, **__: None)

    def run(*arguments, **settings):
        variables = environment(**{"home": tmp_path, "offline": True, "elevation": True} | settings) | {
            "COLUMNS": "250"
        }
        return CliRunner(env=variables, catch_exceptions=False).invoke(command_line(None), ["doctor", *arguments])

    return run


def everything_at(url):
    keys = {"traffic_api_key": SECRET, "google_api_key": SECRET, "open_meteo_api_key": SECRET}
    files = {"feed_catalogue_url": f"{url}/feeds.csv", "traffic": f"{url}/closures?key={SECRET}"}
    return {f"{name}_url": url for name in OWN_URLS} | keys | files


def with_status(result, status):
    return {row["service"]: row["detail"] for row in json.loads(result.stdout)["services"] if row["status"] == status}


def test_services_that_work(doctor, loopback):
    server = loopback(lambda asked: Answer(BODIES.get(asked.path, b"")))
    cafe = place(Point(60.17, 24.94), "Kahvila", "cafe")
    with WeatherService() as weather, closing(OvertureMirror(place=[cafe])) as overture:
        weather.api_key = SECRET
        own = {"open_meteo_url": weather.url, "met_norway_url": weather.url, "overture_url": overture.url}
        for turn in (1, 2):
            result = doctor("--json", **everything_at(server.url) | own)
            assert (with_status(result, "fails"), result.exit_code) == ({}, 0)
            assert len(weather.asked) == 3 * turn  # No cache answers for a service.
    assert with_status(result, "unused").keys() == {"Google short links"}


@pytest.mark.parametrize("answer", [Answer(b"", 503), Answer(b"<html>Log in to this network</html>")])
def test_each_service_that_fails_is_named_with_the_cause_and_no_key(doctor, loopback, answer):
    server = loopback(lambda asked: answer)
    result = doctor("--json", **everything_at(server.url))
    assert result.exit_code == 1
    assert with_status(result, "works").keys() == {"State file"}
    assert not any("check itself" in detail for detail in with_status(result, "fails").values())
    assert SECRET not in result.output


def test_offline_only_local_things_are_tried_and_the_table_says_so(doctor, tmp_path):
    (tmp_path / "file").touch()
    result = doctor(home=tmp_path / "file" / "home", traffic=tmp_path / "missing.json")
    rows = {line.split("  ")[0].strip(): line for line in result.stdout.splitlines()}
    assert "Not asked under --offline." in rows["Geofabrik"]
    assert "No such file" in rows["Traffic source 1"]
    assert "cannot be used" in rows["State file"]


@pytest.mark.parametrize(
    ("overrides", "more"),
    [
        ({}, set()),
        ({"online": True}, {"photon.komoot.io", "valhalla1.openstreetmap.de"}),
        ({"contact": "ops@example.org"}, {"api.met.no", "query.wikidata.org"}),
    ],
)
def test_only_the_public_hosts_that_the_settings_allow_are_asked(tmp_path, overrides, more):
    """The requests reach no socket."""
    hosts, settings = set(), Settings(home=tmp_path, offline=False, elevation=True, **overrides)
    transport = httpx2.MockTransport(lambda request: hosts.add(request.url.host) or httpx2.Response(503))
    with closing(Http(settings, transport)) as http, closing(SqliteStore(None)) as store:
        run_checks(ServiceChecks(settings, http, store).all())
    assert hosts == more | {
        "api.open-meteo.com",
        "air-quality-api.open-meteo.com",
        "stac.overturemaps.org",
        "download.geofabrik.de",
        "download.bbbike.org",
        "files.mobilitydatabase.org",
        "elevation-tiles-prod.s3.us-east-1.amazonaws.com",
        "download.geonames.org",
        "maps.app.goo.gl",
    }
    assert ("THATAWAY_CONTACT" in str(contact_advice(settings))) == ("contact" not in overrides)
