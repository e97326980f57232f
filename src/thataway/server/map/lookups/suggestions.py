"""Suggestions for a place field."""

from functools import cache
from typing import Any

from thataway.places.gazetteer.gazetteer import shared_gazetteer
from thataway.places.landmarks.atlas import Atlas
from thataway.places.suggestions import Suggester
from thataway.server.map.wire import place_fields
from thataway.services.context import Context
from thataway.tools.common.wire import LatLng, Text


class SuggestionsRequest(LatLng):
    """The position is the one to prefer."""

    text: Text


def answer(request: SuggestionsRequest, context: Context) -> list[dict[str, Any]]:
    places = Suggester(context.services.local_indexes(), _atlas(), request.point).suggest(request.text)
    return list(map(place_fields, places))


@cache
def _atlas() -> Atlas:
    return Atlas(shared_gazetteer())
