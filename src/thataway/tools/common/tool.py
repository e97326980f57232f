"""The definition of a tool, from which MCP, REST, the terminal and the library are all served."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from thataway.services.context import Context
from thataway.tools.common.validation import read_request
from thataway.tools.common.wire import Input, Response


@dataclass(frozen=True, slots=True)
class Tool[In: Input, Out: Response]:
    name: str
    title: str
    description: str
    request: type[In]
    response: type[Out]
    run: Callable[[In, Context], Out]
    """Blocks until it has the answer, on any thread. It raises ThatawayError for what a caller should hear."""
    rest_method: str
    """The name after `/v1:`."""
    listed_by_default: bool = True
    has_map: bool = False
    """Its answers carry a drawing, which a chat client may show."""

    def call(self, arguments: Any, context: Context) -> Out:
        request = read_request(self.request, arguments)
        with context.applied():
            return self.run(request, context)
