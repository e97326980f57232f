"""The map as an MCP App: one document with everything inline, since a chat client can fetch nothing from us."""

from functools import cache
from typing import Any
from urllib.parse import parse_qsl

import mcp_types as types
import orjson
from mcp.server.apps import APP_MIME_TYPE, client_supports_apps
from mcp.server.context import ServerRequestContext

from thataway.core.errors import NotFound
from thataway.core.settings import Settings
from thataway.server.calls import CallRunner
from thataway.server.map.inlining import inlined
from thataway.server.map.lookups import look_up
from thataway.server.map.tile_styles import styles, tile_origins
from thataway.server.notices import NoSuchResource
from thataway.services.context import Context

RESOURCE = types.Resource(uri="ui://thataway/map.html", name="map", title="Map", mime_type=APP_MIME_TYPE)
TOOL_META = {"ui": {"resourceUri": RESOURCE.uri}}
_LOOKUPS = "thataway://map/"
LOOKUP_TEMPLATE = types.ResourceTemplate(
    uri_template=_LOOKUPS + "{name}{?query*}",
    name="map-data",
    description="What the map needs to draw itself. Of no use to a model.",
    mime_type="application/json",
)


def may_be_shown(incoming: ServerRequestContext[Any]) -> bool:
    """Whether the client may show a map. A stateless call of the older revisions does not say, so it counts as yes."""
    return incoming.session.client_capabilities is None or client_supports_apps(incoming)


@cache
def document(settings: Settings) -> types.TextResourceContents:
    chosen = orjson.dumps(styles(settings)).decode().replace("<", "\\u003c")
    html = inlined("app.html").replace("$styles", chosen, 1)
    origins = tile_origins(settings)
    ui = {"csp": {"connectDomains": origins, "resourceDomains": origins}, "prefersBorder": True}
    return types.TextResourceContents(uri=RESOURCE.uri, mime_type=APP_MIME_TYPE, text=html, _meta={"ui": ui})


async def map_data(uri: str, calls: CallRunner, context: Context) -> types.TextResourceContents:
    if not uri.startswith(_LOOKUPS):
        raise NotFound(NoSuchResource())
    name, _, query = uri.removeprefix(_LOOKUPS).partition("?")
    body = await look_up(name, dict(parse_qsl(query)), calls, context)
    return types.TextResourceContents(uri=uri, mime_type=LOOKUP_TEMPLATE.mime_type, text=body.decode())
