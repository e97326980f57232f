"""The page at `/`, and the routes that it asks."""

from typing import override

from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from thataway.core.notices import Audience
from thataway.core.settings import Settings
from thataway.server.calls import CallRunner
from thataway.server.keys import Keys
from thataway.server.map.client_settings import stdio_launch
from thataway.server.map.inlining import WEB_FOLDER
from thataway.server.map.lookups import look_up
from thataway.server.map.tile_styles import styles, tile_origins
from thataway.services.context import Context

_REVALIDATED = {"Cache-Control": "no-cache"}
"""Else a browser would mix the modules of two releases."""
_NOT_STORED = {"Cache-Control": "no-store"}


class _WebFiles(StaticFiles):
    @override
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_REVALIDATED)
        return response


def page_routes(calls: CallRunner, keys: Keys) -> list[BaseRoute]:
    settings = calls.services.settings
    headers = {"Content-Security-Policy": _policy(settings), "Referrer-Policy": "no-referrer", **_REVALIDATED}

    async def setup(request: Request) -> Response:
        keys.caller_of(request)  # A style's URL may hold a tile host's key.
        body = {"styles": styles(settings), "needsKey": bool(settings.api_keys), "tools": list(calls.tools)}
        return JSONResponse(body, headers=_NOT_STORED)

    def launch(request: Request) -> Response:
        keys.caller_of(request)
        return JSONResponse(stdio_launch(settings, request), headers=_NOT_STORED)

    async def lookup(request: Request) -> Response:
        context = Context(calls.services, keys.caller_of(request), audience=Audience.PERSON)
        query = {name: value for name, value in request.query_params.items() if name != "key"}
        body = await look_up(request.path_params["name"], query, calls, context)
        return Response(body, media_type="application/json", headers=_NOT_STORED)

    return [
        Route("/", lambda request: FileResponse(WEB_FOLDER / "index.html", headers=headers)),
        Route("/map/setup", setup),
        Route("/map/launch", launch),
        Mount("/map/web", _WebFiles(directory=WEB_FOLDER)),
        Route("/map/{name}", lookup),
    ]


def _policy(settings: Settings) -> str:
    """The Content-Security-Policy: only our scripts, and under `offline` only requests to this server."""
    # A style of the user's own may name tiles on any host.
    tiles = "http: https:" if settings.map_style_url else " ".join(tile_origins(settings))
    return (
        f"default-src 'self'; connect-src 'self' {tiles}; img-src 'self' data: blob: {tiles}; worker-src blob:;"
        " base-uri 'none'; frame-ancestors 'none'"
    )
