"""The web application: its routes, middleware and lifespan."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, closing
from typing import Any, cast

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from thataway.core.errors import InvalidArgument, NotFound, ThatawayError
from thataway.core.settings import Settings
from thataway.server.audience import audience_of
from thataway.server.calls import CallRunner
from thataway.server.guard import Guard, allowed_origins
from thataway.server.keys import Keys
from thataway.server.map.page import page_routes
from thataway.server.mcp_endpoint import McpEndpoint
from thataway.server.metrics import Metrics
from thataway.server.notices import NoSuchEndpoint
from thataway.server.refusals import refusal
from thataway.server.rest import rest_routes
from thataway.server.warm_up import WarmUp, WarmUpState
from thataway.services.context import Services
from thataway.tools.common.tool import Tool


def create_app(settings: Settings, tools: Sequence[Tool[Any, Any]]) -> Starlette:
    services = Services(settings)
    keys = Keys(settings.api_keys)
    metrics = Metrics(settings.workers)
    calls = CallRunner(services, tools, metrics.observe)
    mcp = McpEndpoint(calls, keys)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[dict[str, Any]]:
        with closing(services), closing(calls), closing(WarmUp(services)) as warm_up:
            async with mcp.manager.run():
                yield {"warm_up": warm_up}

    async def health(request: Request) -> Response:
        return JSONResponse({"status": "ok"})

    def show_metrics(request: Request) -> Response:
        keys.caller_of(request)
        return metrics.response()

    cors = Middleware(
        CORSMiddleware,
        allow_origins=allowed_origins(settings),
        allow_methods=["GET", "POST"],
        allow_headers=["*"],
        expose_headers=["Retry-After"],
    )
    return Starlette(
        routes=[
            Route("/mcp", mcp),
            Route("/mcp/", mcp),
            *rest_routes(calls, keys),
            *page_routes(calls, keys),
            Route("/healthz", health),
            Route("/readyz", lambda request: _readiness(services, request.state.warm_up)),
            Route("/metrics", show_metrics),
        ],
        middleware=[Middleware(Guard, settings), *([cors] if settings.allowed_origins else [])],
        exception_handlers={ThatawayError: _refuse, HTTPException: _no_such_route},
        lifespan=lifespan,
    )


def _readiness(services: Services, warm_up: WarmUp) -> Response:
    """Ready once the data is open, unless no region can be served. A damaged one does not stop the others."""
    if warm_up.state is not WarmUpState.DONE:
        return JSONResponse({"status": warm_up.state.value}, 503)
    serving, damaged = len(services.registry.regions()), len(services.registry.problems())
    counts = {"regions": serving, "damagedRegions": damaged}
    return JSONResponse({"status": "ready" if serving else "no usable region", **counts}, 200 if serving else 503)


async def _refuse(request: Request, error: Exception) -> Response:
    return refusal(cast(ThatawayError, error), audience_of(request))


async def _no_such_route(request: Request, error: Exception) -> Response:
    fault = cast(HTTPException, error)
    kind = NotFound if fault.status_code == 404 else InvalidArgument
    response = refusal(kind(NoSuchEndpoint(fault.detail)), audience_of(request), fault.status_code)
    response.headers.update(fault.headers or {})
    return response
