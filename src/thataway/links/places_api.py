"""A client of Google's Places API (New). It uses the user's own key, and asks only for the cheapest fields."""

from typing import Any

import orjson
from httpx2 import codes

from thataway.core.errors import FailedPrecondition, NotFound, Unavailable
from thataway.core.geo import Point
from thataway.core.http import Http, Reply, Service
from thataway.core.place import Kind, Place
from thataway.core.state import Shelf, Store
from thataway.links import notices
from thataway.links.china import from_google, to_google
from thataway.links.google_ids import is_google_id

PUBLIC_URL = "https://places.googleapis.com"

_DAY_S = 86_400
# Google's terms let a position be kept for 30 days, and an ID for good. It advises refreshing an ID yearly.
POSITION_TTL_S = 29 * _DAY_S
ID_TTL_S = 365 * _DAY_S
_POSITIONS = Shelf("google-positions", 100_000)
_IDS = Shelf("google-ids", 100_000)

# How far Google's pin may lie from our position, for it to be the same place.
_SAME_PLACE_M = 150
_SAME_AREA_M = {
    Kind.STREET: 2_000,
    Kind.POSTCODE: 10_000,
    Kind.DISTRICT: 3_000,
    Kind.TOWN: 15_000,
    Kind.STATE: 500_000,
    Kind.COUNTRY: 2_000_000,
}
_MAX_BIAS_RADIUS_M = 50_000
_MAX_REPLY_BYTES = 2**16


class PlacesApi:
    def __init__(self, key: str, url: str | None, http: Http, store: Store) -> None:
        self._key = key.strip()
        self._url = url or PUBLIC_URL
        self.service = Service("The Google Places API", user_set=url is not None)
        self._http = http
        self._store = store

    def position_of(self, google_id: str) -> Point:
        """Billed as Place Details Essentials."""
        if kept := self._store.get(_POSITIONS, google_id):
            return Point(*orjson.loads(kept))
        reply = self._ask(f"places/{google_id}", "location")
        if reply.status in (codes.NOT_FOUND, codes.BAD_REQUEST):
            raise NotFound(notices.GoogleIdRetired(google_id))
        match reply.checked().json():
            # A coordinate of zero is left out.
            case {"location": dict(location)} if location:
                point = from_google(_checked(location.get("latitude", 0), location.get("longitude", 0)))
            case _:
                raise NotFound(notices.GoogleIdWithoutPosition(google_id))
        self._store.put(_POSITIONS, google_id, orjson.dumps(tuple(point)), POSITION_TTL_S)
        return point

    def id_of(self, place: Place) -> str:
        """Google's ID for one of our places, or "" if it has none there."""
        if place.kind is Kind.POSITION:
            return ""
        if kept := self._store.get(_IDS, str(place.id)):
            return kept.decode()
        reach_m = _reach_m(place)
        google_id = self._best_match(place, reach_m)
        # A search by name cannot be confined to an area, so its best match may be a namesake.
        if not google_id or self.position_of(google_id).distance_to(place.point) > reach_m:
            return ""
        self._store.put(_IDS, str(place.id), google_id.encode(), ID_TTL_S)
        return google_id

    def check_key(self) -> None:
        """Raises if the key does not work. Billed as Text Search Essentials (IDs Only)."""
        self._ask("places:searchText", "places.id", method="POST", json={"textQuery": "Helsinki"}).checked().json()

    def _best_match(self, place: Place, reach_m: float) -> str:
        """Billed as Text Search Essentials (IDs Only)."""
        lat, lng = to_google(place.point)
        circle = {"center": {"latitude": lat, "longitude": lng}, "radius": min(reach_m, _MAX_BIAS_RADIUS_M)}
        search = {"textQuery": place.label, "pageSize": 1, "locationBias": {"circle": circle}}
        match self._ask("places:searchText", "places.id", method="POST", json=search).checked().json():
            case {"places": [{"id": str(google_id)}, *_]} if is_google_id(google_id):
                return google_id
        return ""

    def _ask(self, path: str, fields: str, **how: Any) -> Reply:
        reply = self._http.fetch(
            self.service,
            f"{self._url}/v1/{path}",
            headers={"X-Goog-Api-Key": self._key, "X-Goog-FieldMask": fields},
            follow_redirects=False,  # The key would go along.
            max_bytes=_MAX_REPLY_BYTES,
            **how,
        )
        # A bad key gets the same status as a bad ID.
        if reply.status in (codes.UNAUTHORIZED, codes.FORBIDDEN) or b"API_KEY_" in reply.body:
            raise FailedPrecondition(notices.GoogleKeyRefused())
        return reply


def _checked(lat: object, lng: object) -> Point:
    if isinstance(lat, int | float) and isinstance(lng, int | float) and abs(lat) <= 90 and abs(lng) <= 180:
        return Point(lat, lng)
    raise Unavailable(notices.GooglePositionInvalid())


def _reach_m(place: Place) -> float:
    box = place.extent
    size_m = box.centre.distance_to(Point(box.north, box.east)) if box else 0
    return size_m + _SAME_AREA_M.get(place.kind, _SAME_PLACE_M)
