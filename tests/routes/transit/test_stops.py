from tests.routes.transit.toy import TOWN, ToyFeed
from thataway.core.ids import PlaceId


def feed(near="B", far="D"):
    toy = ToyFeed().stop(near, TOWN["B"], stop_name="Südplatz").stop("b", stop_name="Südplatz")
    return toy.stop(far, TOWN["D"], stop_name="Südplatz").trip("7", f"A 8:00, {near} 8:10, b 8:11, {far} 8:30")


def test_stops_of_one_name_are_one_place_unless_they_are_far_apart(timetables):
    near, far = timetables(feed()).stops_named(" sudplatz.")
    assert (near.name, near.point, far.point) == ("Südplatz", TOWN["B"], TOWN["D"])
    assert (near.tags["highway"], near.tags["route_ref"], near.credit) == (
        "bus_stop",
        "7",
        ("Toy Lines", "https://toy.example"),
    )


def test_a_stops_id_outlives_renumbering_and_finds_it_again(timetables):
    before, after = timetables(feed()), timetables(ToyFeed().trip("1", "A 8:00, C 9:00"), feed("17", "3"))
    places = before.stops_named("Südplatz")
    assert [after.stop_with_id(PlaceId.parse(str(place.id))).id for place in places] == [place.id for place in places]
    assert after.stop_with_id(places[0].id._replace(number=1)) is None
