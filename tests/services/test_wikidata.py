"""Wikidata's items, from a loopback server that answers as the query service documents."""

import pytest

from tests.links.google import MAPS, feature_near
from tests.support.homes import install
from tests.support.loopback import Answer
from tests.support.toy_map import ToyMap
from thataway.core.settings import Settings
from thataway.places.query import Query
from thataway.places.sources.wikidata import client
from thataway.regions.cells.grid import Cell
from thataway.services.context import Context
from thataway.services.google_places import locate_google_id
from thataway.tools.resolve_maps_urls import TOOL as RESOLVE
from thataway.tools.search_places import TOOL as SEARCH

CID = 7945858418829710809
TOWN = (
    ToyMap("a------------b\np    q      r")
    .way("ab", highway="residential", name="Langgasse")
    .tag("p", tourism="museum", name="Haus Zork", wikidata="Q90000001", description="Vom Kartografen")
    .tag("q", tourism="museum", name="Haus Quendor")
    .tag("r", tourism="museum", name="Haus Frobozz")
)


def row(item, mark, sitelinks, facts, **more):
    values = {"point": f"Point({TOWN[mark].lng} {TOWN[mark].lat})", "sitelinks": str(sitelinks), "facts": facts, **more}
    cells = {name: {"type": "literal", "value": value} for name, value in values.items()}
    return {"item": {"type": "uri", "value": f"http://www.wikidata.org/entity/{item}"}, **cells}


ROWS = [
    row("Q90000001", "p", 2, "de:Haus Zork\nalias:Grue Collection\ndescription:museum of lamps"),
    row("Q90000002", "r", 80, f"mul:Haus Frobozz\nja:フロボズ\ndescription:museum\u202e of magic\ncid:{CID}"),
    row("Q90000003", "p", 99, "de:Haus Quendor"),
    row("Q90000004", "q", 5, "en:A crater", point="<http://www.wikidata.org/entity/Q405> Point(6.08 50.77)"),
]


@pytest.fixture
def service(loopback, monkeypatch):
    monkeypatch.setattr(client, "TURN_S", 0.01)
    return loopback(lambda asked: Answer({"head": {"vars": []}, "results": {"bindings": ROWS}}))


@pytest.fixture
def open_context(open_thataway, built_once, service):
    home = built_once("wikidata-town", lambda folder: install(folder, "town", TOWN.write(folder / "town.osm.pbf")))
    return lambda: Context(open_thataway(home, wikidata_url=service.url, contact="me@example.org").services)


def search(context, text):
    """The details of each place found. It then waits for the fetch that the search may have started."""
    answer = SEARCH.call({"textQuery": text, "includeExtendedDetails": True}, context).to_wire()
    context.services.wikidata.wait()
    return str(answer.get("places", []))


def test_a_cell_is_asked_for_once_and_nothing_finer_leaves(open_context, service):
    context = open_context()
    for text in ("Haus Zork Aachen", "Haus Quendor Aachen", "Eiffel Tower"):
        search(context, text)
    search(open_context(), "Haus Zork Aachen")
    (asked,) = service.asked
    assert (asked.path, asked.query) == ("/sparql", {"query": client.query_for(Cell.at(TOWN["p"]).box)})
    assert "me@example.org" in asked.headers["User-Agent"]


def test_other_names_and_descriptions_are_added_and_the_maps_own_win(open_context):
    context = open_context()
    assert "Zork" not in search(context, "Grue Collection, Aachen")
    search(context, "Haus Zork Aachen")
    found = search(context, "Grue Collection, Aachen")
    assert "Haus Zork" in found
    assert "Vom Kartografen" in found
    assert "museum of magic" in search(context, "フロボズ Aachen")


def test_fame_orders_the_sights_and_a_namesake_elsewhere_lends_none(open_context):
    context = open_context()
    before, after = (search(context, "things to do in Aachen") for _ in range(2))
    assert before.index("Zork") < before.index("Frobozz")
    assert after.index("Frobozz") < after.index("Zork") < after.index("Quendor")


def test_a_cid_resolves_in_a_link_and_in_a_place_id(open_context):
    context, urls = (
        open_context(),
        [f"{MAPS}?cid={CID}", f"{MAPS}/place//data=!4m2!3m1!1s0x0:{CID:#x}", f"{MAPS}?cid=5"],
    )
    search(context, "Haus Zork Aachen")
    answer = RESOLVE.call({"urls": urls, "includeDetails": True}, context).to_wire()
    assert [entity.get("name") for entity in answer["entities"]] == ["Haus Frobozz", "Haus Frobozz", None]
    _, place_id = feature_near(TOWN["a"], CID)
    assert locate_google_id(place_id, context).place.point == TOWN["r"]


@pytest.mark.parametrize(
    "failure",
    [
        Answer(status=429, headers={"Retry-After": "120"}),
        Answer(status=500),
        Answer(b'{"results": {"bindings": [{"item": java.util.concurrent.TimeoutException'),
        Answer({"results": {"bindings": [7]}}),
    ],
)
def test_a_failure_costs_no_answer_and_is_not_retried_at_once(open_context, service, failure):
    service.respond = lambda asked: failure
    context = open_context()
    assert all("Haus Zork" in search(context, "Haus Zork Aachen") for _ in range(3))
    assert len(service.asked) == 1


def test_an_id_from_another_source_is_still_looked_up(open_context):
    finder = open_context().services.finder
    tower = finder.resolve(Query("Eiffel Tower")).place
    assert finder.lookup(tower.id) == tower


def test_the_public_service_needs_a_contact_and_leave_to_fetch():
    def asks(**settings):
        return Settings.load(**{"offline": False, **settings}).asks_wikidata

    assert asks(contact="me@example.org")
    assert not any([asks(), asks(contact="me", offline=True), asks(contact="me", fetch="off")])
