"""MCP over Streamable HTTP as Google serves it: no session, plain JSON, and a key only for calls."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast, override

import mcp_types as types
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.shared.exceptions import MCPError
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import Message, Receive, Scope, Send

from thataway.core.errors import ResourceExhausted, Unauthenticated
from thataway.core.notices import Audience
from thataway.server.audience import audience_of
from thataway.server.calls import CallRunner
from thataway.server.keys import Keys
from thataway.server.progress import ProgressSender, StreamableReply
from thataway.server.protocol import Incoming, McpProtocol
from thataway.server.refusals import HTTP_STATUS, headers_for

_SERVER_ERROR = -32000
_REFUSAL = "thataway.refusal"
_REPLY = "thataway.reply"


class McpEndpoint(McpProtocol):
    def __init__(self, calls: CallRunner, keys: Keys) -> None:
        super().__init__(calls)
        self._keys = keys
        self.manager = StreamableHTTPSessionManager(self.server, json_response=True, stateless=True)

    @override
    @contextmanager
    def admitted(self, incoming: Incoming) -> Iterator[str]:
        # The key is checked here, after the SDK has read the message, so no spelling of a call can pass as a listing.
        request = cast(Request, incoming.request)
        try:
            yield self._keys.caller_of(request)
        except (Unauthenticated, ResourceExhausted) as error:
            request.scope[_REFUSAL] = error
            raise MCPError(_SERVER_ERROR, error.notice.words(audience_of(request))) from None

    @override
    def audience(self, incoming: Incoming) -> Audience:
        return audience_of(cast(Request, incoming.request))

    @override
    def progress_sender(self, incoming: Incoming, token: types.ProgressToken) -> ProgressSender | None:
        reply: StreamableReply | None = cast(Request, incoming.request).scope.get(_REPLY)
        if reply is None:
            return None
        return lambda number, message: reply.notify(
            "notifications/progress", {"progressToken": token, "progress": number, "message": message}
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, reply = MutableHeaders(scope=scope), StreamableReply(send)
        if "text/event-stream" in headers.get("accept", "").lower():
            scope[_REPLY] = reply

        async def send_with_status(message: Message) -> None:
            if message["type"] == "http.response.start" and (error := scope.get(_REFUSAL)):
                message["status"] = HTTP_STATUS[error.code]
                MutableHeaders(scope=message).update(headers_for(error))
            await reply.send(message)

        # The SDK refuses a client that names only one of these, though its answer is always JSON.
        headers["accept"] = "application/json, text/event-stream"
        await self.manager.handle_request(scope, receive, send_with_status)
