"""The places that were given out lately. Photon cannot look an object up, and an ID holds no name."""

from pydantic import TypeAdapter, ValidationError

from thataway.core.ids import PlaceId
from thataway.core.place import Place
from thataway.core.state import Shelf, Store

_PLACES = Shelf("photon-places-1", 10_000)
_KEEP_S = 30 * 86_400
_PLACE = TypeAdapter(Place)


class Memory:
    def __init__(self, store: Store) -> None:
        self._store = store

    def keep(self, place: Place) -> None:
        self._store.put(_PLACES, str(place.id), _PLACE.dump_json(place), _KEEP_S)

    def recall(self, place_id: PlaceId) -> Place | None:
        try:
            return _PLACE.validate_json(self._store.get(_PLACES, str(place_id)) or b"")
        except ValidationError:
            return None
