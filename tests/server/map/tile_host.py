"""A stand-in for OpenFreeMap, laid out as it is: two styles, a TileJSON, vector tiles, glyphs and a sprite."""

import base64

from tests.support.loopback import Answer, Loopback

WATER = {"liberty": (0, 200, 255), "dark": (0, 40, 80)}
"""Its whole world is water, in a colour for each style."""

_PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg=="
)


def _field(number, content):
    return bytes([number << 3 | 2, len(content)]) + content


def _vector_tile():
    """Version 2.1 of Mapbox's specification: a layer "water" with one polygon that fills the tile."""
    forth, back = b"\x80\x40", b"\xff\x3f"  # 4096 and -4096, as zigzag varints
    square = b"\x09\0\0\x1a" + forth + b"\0\0" + forth + back + b"\0\x0f"
    polygon, version, extent = b"\x18\x03", b"\x78\x02", b"\x28\x80\x20"
    return _field(3, version + _field(1, b"water") + _field(2, polygon + _field(4, square)) + extent)


class TileHost(Loopback):
    def __init__(self):
        self.is_down = False
        super().__init__(self._answer)

    def _answer(self, asked):
        kind, _, rest = asked.path[1:].partition("/")
        body = {
            "styles": lambda: self._style(rest),
            "planet": lambda: _vector_tile() if rest else self._tile_json(),
            "sprites": lambda: _PIXEL if rest.endswith(".png") else {},
            "fonts": lambda: b"",
        }[kind]()
        return Answer(body, 503 if self.is_down else 200, {"Access-Control-Allow-Origin": "*"})

    def _tile_json(self):
        tiles = [f"{self.url}/planet/20270101/{{z}}/{{x}}/{{y}}.pbf"]
        return {"tilejson": "3.0.0", "tiles": tiles, "maxzoom": 14, "vector_layers": [], "attribution": "OpenFreeMap"}

    def _style(self, name):
        source = {"source": "openmaptiles", "source-layer": "water"}
        return {
            "version": 8,
            "sources": {"openmaptiles": {"type": "vector", "url": f"{self.url}/planet"}},
            "sprite": f"{self.url}/sprites/ofm",
            "glyphs": f"{self.url}/fonts/{{fontstack}}/{{range}}.pbf",
            "layers": [
                {"id": "water", "type": "fill", **source, "paint": {"fill-color": f"rgb{WATER[name]}"}},
                {
                    "id": "name",
                    "type": "symbol",
                    **source,
                    "layout": {"text-field": "Sea", "text-font": ["Noto Sans Regular"]},
                },
            ],
        }
