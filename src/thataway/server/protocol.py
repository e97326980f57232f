"""The tools and the map as an MCP server, whichever transport carries it."""

from contextlib import AbstractContextManager, nullcontext
from functools import cache
from importlib.metadata import version
from typing import Any

import anyio._backends._asyncio  # noqa: F401  # anyio would import it on first use, without the import lock.
import mcp_types as types
import orjson
from mcp.server.apps import EXTENSION_ID
from mcp.server.caching import CacheHint
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.shared.exceptions import MCPError

from thataway.core.errors import ThatawayError
from thataway.core.notices import Audience
from thataway.server.calls import CallRunner
from thataway.server.map import chat_app
from thataway.server.map.wire import result_meta
from thataway.server.notices import ToolNotOffered
from thataway.server.progress import ProgressSender, relayed_progress
from thataway.services.context import SOLE_CALLER, Context
from thataway.tools.common.json_schema import input_schema, output_schema
from thataway.tools.common.tool import Tool

LIST_CACHE_MS = 3_600_000
INSTRUCTIONS = (
    "Places, routes and weather from open data. State only what an answer holds, pass its notices on to the user,"
    " and credit the source from its attribution."
)
_ANNOTATIONS = types.ToolAnnotations(
    read_only_hint=True, destructive_hint=False, idempotent_hint=False, open_world_hint=False
)

type Incoming = ServerRequestContext[Any]


class McpProtocol:
    def __init__(self, calls: CallRunner) -> None:
        self._calls = calls
        self.server: Server[Any] = Server(
            "thataway",
            title="Thataway",
            version=version("thataway"),
            instructions=INSTRUCTIONS,
            cache_hints={"tools/list": CacheHint(LIST_CACHE_MS, "public")},
            get_tool_input_schema=lambda name: None,  # No argument travels in a header, so none is checked there.
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            on_list_resources=self._list_resources,
            on_list_resource_templates=self._list_templates,
            on_read_resource=self._read_resource,
        )
        self.server.extensions[EXTENSION_ID] = {}
        # The SDK's tracing would record error messages, which quote queries, wherever an exporter is installed.
        self.server.middleware.clear()

    def admitted(self, incoming: Incoming) -> AbstractContextManager[str]:
        """Checks the key around a call, and gives the caller's name. Over stdio there is one caller and no key."""
        return nullcontext(SOLE_CALLER)

    def audience(self, incoming: Incoming) -> Audience:
        return Audience.MODEL

    def progress_sender(self, incoming: Incoming, token: types.ProgressToken) -> ProgressSender | None:
        return lambda number, message: incoming.session.report_progress(number, message=message)

    async def _list_tools(self, incoming: Incoming, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_listing(tool) for tool in self._calls.tools.values()])

    async def _call_tool(self, incoming: Incoming, params: types.CallToolRequestParams) -> types.CallToolResult:
        tool, audience = self._calls.tools.get(params.name), self.audience(incoming)
        if tool is None:
            raise MCPError(types.INVALID_PARAMS, ToolNotOffered(tuple(self._calls.tools)).words(audience))
        drawn = tool.has_map and chat_app.may_be_shown(incoming)
        token = (params.meta or {}).get("progress_token")
        send_progress = None if token is None else self.progress_sender(incoming, token)
        try:
            with self.admitted(incoming) as caller:
                async with relayed_progress(send_progress) as progress:
                    context = Context(self._calls.services, caller, drawn, audience, progress)
                    response = await self._calls.run(tool, params.arguments or {}, context)
        except ThatawayError as error:
            return types.CallToolResult(content=[types.TextContent(text=error.notice.words(audience))], is_error=True)
        answer = response.to_wire()
        return types.CallToolResult(
            content=[types.TextContent(text=orjson.dumps(answer).decode())],
            structured_content=answer,
            _meta=result_meta(response.drawing) if drawn and response.drawing else None,
        )

    async def _list_resources(self, incoming: Incoming, params: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(resources=[chat_app.RESOURCE])

    async def _list_templates(self, incoming: Incoming, params: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=[chat_app.LOOKUP_TEMPLATE])

    async def _read_resource(
        self, incoming: Incoming, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        services = self._calls.services
        try:
            with self.admitted(incoming) as caller:
                if params.uri == chat_app.RESOURCE.uri:  # It holds the style's URL, and so perhaps a tile host's key.
                    return types.ReadResourceResult(contents=[chat_app.document(services.settings)])
                context = Context(services, caller, audience=Audience.PERSON)
                data = await chat_app.map_data(params.uri, self._calls, context)
        except ThatawayError as error:
            raise MCPError(types.INVALID_PARAMS, str(error), {"uri": params.uri}) from None
        return types.ReadResourceResult(contents=[data])


@cache
def _listing(tool: Tool[Any, Any]) -> types.Tool:
    return types.Tool(
        name=tool.name,
        title=tool.title,
        description=tool.description,
        input_schema=input_schema(tool.request),
        output_schema=output_schema(tool.response),
        annotations=_ANNOTATIONS,
        _meta=chat_app.TOOL_META if tool.has_map else None,
    )
