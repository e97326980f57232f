"""The one list of lookups."""

from collections.abc import Callable
from typing import Any, NamedTuple

from thataway.server.map.lookups import base, cards, coverage, forecast, suggestions
from thataway.services.context import Context
from thataway.tools.common.wire import Input


class MapLookup(NamedTuple):
    request: type[Input]
    answer: Callable[[Any, Context], Any]
    counts_as_call: bool = False
    """It may ask an outside service, so the rate limit applies."""


LOOKUPS = {
    "base": MapLookup(base.TileRequest, base.answer),
    "cards": MapLookup(cards.CardsRequest, cards.answer),
    "coverage": MapLookup(Input, coverage.answer),
    "forecast": MapLookup(forecast.ForecastRequest, forecast.answer, counts_as_call=True),
    "suggestions": MapLookup(suggestions.SuggestionsRequest, suggestions.answer),
}
