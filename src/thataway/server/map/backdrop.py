"""The map's background: tiles, or else the regions' own streets."""

import math
from pathlib import Path
from urllib.parse import urlsplit

from thataway.core import polyline
from thataway.core.errors import InvalidArgument
from thataway.core.geo import Box
from thataway.core.settings import Settings
from thataway.server.notices import BadMapArea
from thataway.services.context import Services

WEB_FOLDER = Path(__file__).parent / "web"
OPENFREEMAP = "https://tiles.openfreemap.org/styles"


def styles(settings: Settings) -> dict[str, str] | None:
    """The MapLibre style for each theme. None means no tiles."""
    if settings.map_style_url:
        return {"light": settings.map_style_url, "dark": settings.map_style_url}
    return None if settings.offline else {"light": f"{OPENFREEMAP}/liberty", "dark": f"{OPENFREEMAP}/dark"}


def tile_origins(settings: Settings) -> list[str]:
    urls = map(urlsplit, (styles(settings) or {}).values())
    return sorted({f"{url.scheme}://{url.netloc}" for url in urls})


def streets_in(edges: str, services: Services) -> list[list[str]]:
    """Encoded lines by rank of road, inside "south,west,north,east"."""
    try:
        box = Box(*map(float, edges.split(",")))
    except (TypeError, ValueError):
        box = None
    if not box or not all(map(math.isfinite, box)):
        raise InvalidArgument(BadMapArea())
    by_rank: dict[int, list[str]] = {}
    for region in services.registry.regions():
        for rank, line in region.base_map.lines_in(box):
            by_rank.setdefault(rank, []).append(polyline.encode(line))
    return [by_rank.get(rank, []) for rank in range(max(by_rank, default=-1) + 1)]
