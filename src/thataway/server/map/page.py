"""The page at `/`, and what it asks for besides tool calls."""

from typing import Any

from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from thataway.core import polyline
from thataway.core.settings import Settings
from thataway.server.keys import Keys
from thataway.server.map.backdrop import WEB_FOLDER, streets_in, styles, tile_origins
from thataway.services.context import Services


def page_routes(services: Services, keys: Keys) -> list[BaseRoute]:
    settings = services.settings
    headers = {"Content-Security-Policy": _policy(settings), "Referrer-Policy": "no-referrer"}
    setup = {"styles": styles(settings), "needsKey": bool(settings.api_keys)}

    def coverage(request: Request) -> Response:
        keys.caller_of(request)
        return JSONResponse(_coverage(services))

    def streets(request: Request) -> Response:
        keys.caller_of(request)
        return JSONResponse(streets_in(request.path_params["edges"], services))

    return [
        Route("/", lambda request: FileResponse(WEB_FOLDER / "index.html", headers=headers)),
        Route("/map/setup", lambda request: JSONResponse(setup)),
        Route("/map/coverage", coverage),
        Route("/map/streets/{edges}", streets),
        Mount("/map/web", StaticFiles(directory=WEB_FOLDER)),
    ]


def _policy(settings: Settings) -> str:
    """The Content-Security-Policy: only our scripts, and under `offline` only requests to this server."""
    # A style of the user's own may name tiles on any host.
    tiles = "http: https:" if settings.map_style_url else " ".join(tile_origins(settings))
    return (
        f"default-src 'self'; connect-src 'self' {tiles}; img-src 'self' data: blob: {tiles}; worker-src blob:;"
        " base-uri 'none'; frame-ancestors 'none'"
    )


def _coverage(services: Services) -> list[dict[str, Any]]:
    return [
        {
            "name": region.name,
            "mapDate": str(region.manifest.data_date or ""),
            "timetables": [f"{f.name}: {f.first_day} to {f.last_day}" for f in region.manifest.feeds if not f.error],
            "areas": [[polyline.encode(ring) for ring in rings] for rings in region.coverage.rings()],
        }
        for region in services.registry.regions()
    ]
