"""The MapLibre styles that the map is drawn with, where tiles are allowed."""

from urllib.parse import urlsplit

from thataway.core.settings import Settings

OPENFREEMAP = "https://tiles.openfreemap.org/styles"


def styles(settings: Settings) -> dict[str, str] | None:
    """The style for each theme. None means no tiles."""
    if settings.map_style_url:
        return {"light": settings.map_style_url, "dark": settings.map_style_url}
    return None if settings.offline else {"light": f"{OPENFREEMAP}/liberty", "dark": f"{OPENFREEMAP}/dark"}


def tile_origins(settings: Settings) -> list[str]:
    urls = map(urlsplit, (styles(settings) or {}).values())
    return sorted({f"{url.scheme}://{url.netloc}" for url in urls})
