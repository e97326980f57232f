"""The map as an MCP App: one document with everything inline, since a chat client can fetch nothing from us."""

import re
from functools import cache
from typing import Any

import mcp_types as types
import orjson
from mcp.server.apps import APP_MIME_TYPE, client_supports_apps
from mcp.server.context import ServerRequestContext

from thataway.core import polyline
from thataway.core.errors import NotFound
from thataway.core.settings import Settings
from thataway.server.map.backdrop import WEB_FOLDER, streets_in, styles, tile_origins
from thataway.server.notices import NoSuchResource
from thataway.services.context import Services
from thataway.tools.common.drawing import Drawing

DRAWING_KEY = "thataway/drawing"
RESOURCE = types.Resource(uri="ui://thataway/map.html", name="map", title="Map", mime_type=APP_MIME_TYPE)
TOOL_META = {"ui": {"resourceUri": RESOURCE.uri}}
_STREETS = "thataway://streets/"
STREETS_TEMPLATE = types.ResourceTemplate(
    uri_template=_STREETS + "{south},{west},{north},{east}",
    name="streets",
    description="Main streets, which the map draws where it has no tiles. Of no use to a model.",
    mime_type="application/json",
)
_PART = re.compile(r'<link rel="stylesheet" href="(?P<style>.+?)" />|<script src="(?P<script>.+?)"></script>')


def may_be_shown(incoming: ServerRequestContext[Any]) -> bool:
    """Whether the client may show a map. A stateless call of the older revisions does not say, so it counts as yes."""
    return incoming.session.client_capabilities is None or client_supports_apps(incoming)


def result_meta(drawing: Drawing) -> dict[str, Any]:
    pins = [{"mark": mark, "name": name, "latitude": lat, "longitude": lng} for mark, name, (lat, lng) in drawing.pins]
    lines = [polyline.encode(line) for line in drawing.lines]
    areas = [[polyline.encode(ring) for ring in rings] for rings in drawing.areas]
    return {DRAWING_KEY: {"pins": pins, "lines": lines, "areas": areas}}


@cache
def document(settings: Settings) -> types.TextResourceContents:
    chosen = orjson.dumps(styles(settings)).decode().replace("<", "\\u003c")
    html = _PART.sub(_inline, (WEB_FOLDER / "app.html").read_text("utf-8").replace("$styles", chosen))
    origins = tile_origins(settings)
    ui = {"csp": {"connectDomains": origins, "resourceDomains": origins}, "prefersBorder": True}
    return types.TextResourceContents(uri=RESOURCE.uri, mime_type=APP_MIME_TYPE, text=html, _meta={"ui": ui})


def streets(uri: str, services: Services) -> types.TextResourceContents:
    if not uri.startswith(_STREETS):
        raise NotFound(NoSuchResource())
    lines = orjson.dumps(streets_in(uri.removeprefix(_STREETS), services)).decode()
    return types.TextResourceContents(uri=uri, mime_type=STREETS_TEMPLATE.mime_type, text=lines)


def _inline(reference: re.Match[str]) -> str:
    tag = "style" if reference["style"] else "script"
    return f"<{tag}>{(WEB_FOLDER / reference[tag]).read_text('utf-8')}</{tag}>"
