"""What the map asks for besides tool calls: the page at `/map/NAME`, and a chat client at `thataway://map/NAME`."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

import orjson

from thataway.core.errors import NotFound
from thataway.core.imports import import_lock
from thataway.server.calls import CallRunner
from thataway.server.notices import NoSuchResource
from thataway.services.context import Context
from thataway.tools.common.validation import read_request

# Each is a module with a `LookupRequest` alias and an `answer`. They load the engines, so are imported on first use.
LOOKUPS = ("base", "cards", "coverage", "forecast", "suggestions")
_COUNTED_AS_CALLS = frozenset({"forecast"})
"""These may ask an outside service."""


def look_up(name: str, query: Mapping[str, str], calls: CallRunner, context: Context) -> bytes:
    """The answer as JSON. It blocks."""
    if name not in LOOKUPS:
        raise NotFound(NoSuchResource())
    with import_lock():
        module: Any = import_module(f"{__package__}.{name}")
    if name in _COUNTED_AS_CALLS:
        calls.charge(context.caller)
    return orjson.dumps(module.answer(read_request(module.LookupRequest, dict(query)), context))
