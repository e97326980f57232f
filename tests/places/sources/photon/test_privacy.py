"""What may leave the machine."""

from contextlib import closing, suppress

import httpx2
import pytest

from tests.support.toy_map import AACHEN
from tests.support.weather_service import WeatherService
from thataway.core.errors import NotCovered, NotFound, ThatawayError
from thataway.core.http import Http
from thataway.core.settings import Settings
from thataway.places.query import Query
from thataway.services.context import Services


@pytest.mark.parametrize(
    "text",
    [
        *("Kaffeehaus Karl", "Kaffeehaus Karl, Aachen", "Ringweg 99, Aachen", "cafes near Printenmuseum"),
        *("Eiffel Tower, Aachen", "Eiffel Tower Aachen", "Eiffel Tower, Aachn", "zoos in Aachen", "cafes"),
        *("cafes near Eiffel Tower, Aachen", "Eiffel Tower, Brand, Aachen", "zoos near 50.775, 6.085"),
        *("Paris", "Springfield", "Lyon, France", "Japan", "90210", "48.8566, 2.34", "8FW4V75V+8Q", "V75V+8Q Paris"),
    ],
)
def test_what_is_covered_or_known_here_never_goes_out_even_when_it_misses(text, search, photon):
    with suppress(ThatawayError):
        search(text)
    assert photon.asked == []


@pytest.mark.parametrize("text", ["Tour Zork", "London Road", "zoos", "12 Rue Haute"])
def test_a_miss_with_a_bias_in_a_region_never_goes_out(text, search, photon):
    with suppress(NotFound):
        assert search(text, near=AACHEN).places == []
    assert photon.asked == []


def test_a_town_that_is_named_outweighs_a_bias_in_a_region(search, paris):
    assert search("Eiffel Tower, Paris", near=AACHEN).places[0].point == paris["T"]


@pytest.mark.parametrize(
    "stops", [["Eiffel Tower", "Kaffeehaus Karl"], [AACHEN, "Eiffel Tower"], ["London Road", AACHEN]]
)
def test_a_waypoint_of_a_trip_in_a_region_never_goes_out(stops, thataway, photon):
    with pytest.raises(NotFound):
        thataway.services.finder.resolve_together(stops, bias=None, language="")
    assert photon.asked == []


@pytest.mark.parametrize("address", ["12 Rue Haute, Paris", "Eiffel Tower, Paris", "Chez Paulette"])
def test_an_address_for_the_weather_never_goes_out(address, open_thataway, aachen_home, photon):
    with WeatherService() as weather, suppress(NotFound):
        thataway = open_thataway(aachen_home, photon_url=photon.url, open_meteo_url=weather.url)
        assert "Paris" in str(thataway.call("lookup_weather", {"location": {"address": address}})["returnedLocation"])
    assert photon.asked == []


@pytest.fixture
def outgoing():
    return []


@pytest.fixture
def finder_with(outgoing, aachen_home, tmp_path):
    """Requests end in `outgoing`, and reach no socket."""

    def respond(request):
        outgoing.append(request)
        return httpx2.Response(200, json={"features": []})

    def search(query, **overrides):
        settings = Settings.load(home=tmp_path, regions_folder=aachen_home / "regions", **overrides)
        with closing(Services(settings, Http(settings, httpx2.MockTransport(respond)))) as services:
            return services.finder.search(query)

    return search


@pytest.mark.parametrize(
    ("settings", "flag"), [({"offline": False}, "--online"), ({"offline": True, "online": True}, "without --offline")]
)
def test_nothing_goes_out_by_default_or_offline_and_the_error_names_both_remedies(
    settings, flag, finder_with, outgoing
):
    with pytest.raises(NotCovered, match=rf"(?s)thataway add.*{flag}"):
        finder_with(Query("Tour Zork, Paris"), **settings)
    assert outgoing == []


def test_online_shows_the_terms_names_us_and_asks_in_a_language_that_the_server_has(finder_with, outgoing, caplog):
    for _ in range(2):
        finder_with(Query("Colosseum, Rome", language="it"), offline=False, online=True)
    (request,) = outgoing
    assert (request.url.host, request.url.params["lang"]) == ("photon.komoot.io", "en")
    assert request.headers["user-agent"].startswith("Thataway/")
    assert "light use" in caplog.text
    assert "Colosseum" not in caplog.text
