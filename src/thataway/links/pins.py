"""Stores, for each caller, the position that a resolved link gave a Google place ID."""

from typing import NamedTuple

import orjson

from thataway.core.geo import Point
from thataway.core.state import Shelf, Store
from thataway.core.text import clean

MAX_PINS_PER_CALLER = 100_000


class Pin(NamedTuple):
    point: Point
    text: str = ""
    """The link's name for the place, often with an address."""
    record_id: str = ""
    """Our ID of the record that a search for the text found. Empty if the link itself gave the position."""


class Pins:
    """A pin is stored as a JSON object. Later releases may add keys to it, and must keep the meaning of these."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def remember(self, caller: str, google_id: str, pin: Pin) -> None:
        stored = {"lat": pin.point.lat, "lng": pin.point.lng, "text": pin.text, "record": pin.record_id}
        self._store.put(_shelf_of(caller), google_id, orjson.dumps(stored))

    def recall(self, caller: str, google_id: str) -> Pin | None:
        try:
            stored = orjson.loads(self._store.get(_shelf_of(caller), google_id) or b"")
            return Pin(Point(stored["lat"], stored["lng"]), clean(stored["text"]), stored["record"])
        except (orjson.JSONDecodeError, KeyError, TypeError):
            return None


def _shelf_of(caller: str) -> Shelf:
    return Shelf(f"pins:{caller}", MAX_PINS_PER_CALLER)
