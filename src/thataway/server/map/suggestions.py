"""Suggestions for a place field."""

from typing import Any

from thataway.places.gazetteer.gazetteer import shared_gazetteer
from thataway.places.suggestions import suggest
from thataway.server.map.wire import place_fields
from thataway.services.context import Context
from thataway.tools.common.wire import LatLng, Text


class SuggestionsRequest(LatLng):
    """The position is the one to prefer."""

    text: Text


LookupRequest = SuggestionsRequest


def answer(request: SuggestionsRequest, context: Context) -> list[dict[str, Any]]:
    places = suggest(request.text, request.point, context.services.local_indexes(), shared_gazetteer())
    return list(map(place_fields, places))
