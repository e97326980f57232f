"""What the map asks for besides tool calls: the page at `/map/NAME`, and a chat client at `thataway://map/NAME`."""

from collections.abc import Mapping

import orjson

from thataway.core.errors import NotFound
from thataway.core.imports import import_lock
from thataway.server.calls import MAP_QUEUE, CallRunner
from thataway.server.notices import NoSuchResource
from thataway.services.context import Context
from thataway.tools.common.validation import read_request


async def look_up(name: str, query: Mapping[str, str], calls: CallRunner, context: Context) -> bytes:
    """The answer as JSON, within the same limits as a tool call."""
    return await calls.within_limits(MAP_QUEUE, lambda: _answer(name, query, calls, context))


def _answer(name: str, query: Mapping[str, str], calls: CallRunner, context: Context) -> bytes:
    with import_lock():  # The lookups load the engines.
        from thataway.server.map.lookups.registry import LOOKUPS

    if name not in LOOKUPS:
        raise NotFound(NoSuchResource())
    request, answer, counts_as_call = LOOKUPS[name]
    if counts_as_call:
        calls.charge(context.caller)
    with context.applied():
        return orjson.dumps(answer(read_request(request, dict(query)), context))
