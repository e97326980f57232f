import base64
import string
import zlib
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from thataway.core.errors import InvalidArgument
from thataway.core.geo import Point
from thataway.core.ids import Origin, PlaceId
from thataway.core.place import Kind, Place
from thataway.routes.analysis.tokens import read_token, token_for
from thataway.routes.trip import Leg, Mode, Modifiers, Route, Trip

NOON = datetime(2027, 1, 5, 12, tzinfo=UTC)
ENDS = [PlaceId(Origin.NODE, 12_345_678_901, Point(50.7753, 6.0839)), PlaceId.at(Point(50.7681, 6.0912))]

points = st.builds(
    lambda lat, lng: Point(lat / 1e6, lng / 1e6),
    st.integers(-90_000_000, 90_000_000),
    st.integers(-180_000_000, 180_000_000),
)
ids = st.builds(PlaceId, st.sampled_from(Origin), st.integers(0, 2**56 - 1), points)


def token(waypoints=ENDS, **options):
    places = [Place(place_id, Kind.POINT_OF_INTEREST, "") for place_id in waypoints]
    route = Route([Leg(start, end, 1000, 60) for start, end in pairwise(places)], NOON, NOON)
    return token_for(Trip(places, Mode.DRIVE, NOON, **options), route)


@given(st.lists(ids, min_size=2, max_size=27), st.lists(st.booleans(), min_size=7, max_size=7))
def test_a_token_gives_back_its_trip(waypoints, switches):
    arrive_by, live, alternatives, is_time_given, *avoided = switches
    options = {"arrive_by": arrive_by, "live": live, "alternatives": alternatives, "modifiers": Modifiers(*avoided)}
    options["is_time_given"] = is_time_given
    assert read_token(token(waypoints, **options))._asdict() == {
        "waypoints": waypoints,
        "time": NOON,
        "distance_m": 1000 * (len(waypoints) - 1),
        **options,
    }


def test_a_token_from_the_first_release_still_opens():
    assert read_token("rt1AOCwzBzQDxrq8OD9W4iUtjD41OYFHgC_cIhyV0u-eQ").waypoints == ENDS


def test_tokens_are_short():
    stops = [PlaceId(Origin.WAY, 10**9 + n, Point(50.77 + n % 5 / 100, 6.08 + n % 3 / 100)) for n in range(27)]
    assert len(token()) < 60
    assert len(token(stops)) < 480


def test_a_miscopied_token_is_refused_or_means_the_same():
    right = token()
    for index in range(len(right)):
        slips = [right[:index] + letter + right[index + 1 :] for letter in ("", "AA", *string.ascii_letters)]
        for slip in (*slips, right[:index]):
            with suppress(InvalidArgument):
                assert read_token(slip) == read_token(right)


def test_a_token_of_googles_says_what_to_send_instead():
    with pytest.raises(InvalidArgument, match="routeEndpoints"):
        read_token("CpQBChRmcm9tLWFub3RoZXItc2VydmVy==")


def test_a_trip_in_traffic_whose_time_has_passed_sets_out_now():
    later = NOON + timedelta(hours=2)
    trip = read_token(token(live=True, arrive_by=True)).trip([], later)
    assert (trip.time, trip.arrive_by) == (later, False)
    assert read_token(token()).trip([], later).time == NOON


@given(st.text() | st.text(string.ascii_letters + "-_").map("rt1".__add__))
def test_any_text_is_refused(text):
    with pytest.raises(InvalidArgument):
        read_token(text)


@given(st.binary(max_size=600) | st.lists(st.integers(0, 30), min_size=11, max_size=11).map(bytes))
def test_any_body_with_a_true_checksum_is_read_or_refused(body):
    with suppress(InvalidArgument):
        recipe = read_token("rt1" + base64.urlsafe_b64encode(body + zlib.crc32(body).to_bytes(4)).decode().rstrip("="))
        assert all(PlaceId.parse(str(waypoint)) == waypoint for waypoint in recipe.waypoints)
