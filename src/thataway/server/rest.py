"""Google's REST methods: the body is a tool's input, and the answer its output."""

from functools import cache, partial
from typing import Any

import orjson
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from thataway.core.errors import InvalidArgument
from thataway.server.audience import audience_of
from thataway.server.calls import CallRunner
from thataway.server.keys import Keys
from thataway.server.notices import BodyNotJson
from thataway.server.openapi import openapi_document
from thataway.services.context import Context
from thataway.tools.common.tool import Tool

VERSIONS = ("v1", "v1alpha")


def rest_routes(calls: CallRunner, keys: Keys) -> list[Route]:
    async def answer(tool: Tool[Any, Any], request: Request) -> Response:
        context = Context(calls.services, keys.caller_of(request), audience=audience_of(request))
        try:
            arguments = orjson.loads(await request.body() or b"{}")
        except orjson.JSONDecodeError as error:
            raise InvalidArgument(BodyNotJson(str(error))) from None
        return _json(orjson.dumps((await calls.run(tool, arguments, context)).to_wire()))

    @cache
    def document() -> bytes:
        return orjson.dumps(openapi_document(list(calls.tools.values())))

    methods = [
        Route(f"/{version}:{tool.rest_method}", partial(answer, tool), methods=["POST"])
        for version in VERSIONS
        for tool in calls.tools.values()
    ]
    return [*methods, Route("/openapi.json", lambda request: _json(document()))]


def _json(body: bytes) -> Response:
    return Response(body, media_type="application/json")
