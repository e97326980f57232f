"""Serves MCP over stdin and stdout."""

from collections.abc import Sequence
from contextlib import closing
from typing import Any

import anyio
from mcp.server.stdio import stdio_server

from thataway.core.allocator import limit_fragmentation
from thataway.core.settings import Settings
from thataway.server.calls import CallRunner
from thataway.server.protocol import McpProtocol
from thataway.server.warm_up import WarmUp
from thataway.services.context import Services
from thataway.tools.common.tool import Tool

# Loading the engines holds the GIL, so the handshake goes first.
WARM_UP_DELAY_S = 0.5


def serve(settings: Settings, tools: Sequence[Tool[Any, Any]]) -> None:
    """Returns when stdin ends. The SDK points stdout at stderr meanwhile, so a native library's prints do no harm."""

    async def run(calls: CallRunner) -> None:
        server = McpProtocol(calls).server
        async with stdio_server() as (incoming, outgoing):
            with closing(WarmUp(calls.services, WARM_UP_DELAY_S)):
                await server.run(incoming, outgoing, server.create_initialization_options())

    limit_fragmentation()
    with closing(Services(settings)) as services, closing(CallRunner(services, tools)) as calls:
        anyio.run(run, calls)
