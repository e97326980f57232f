"""The requests that a Photon server understands, from version 0.4.3 on."""

import math
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any, NamedTuple

from pydantic import ValidationError

from thataway.core.errors import Unavailable
from thataway.core.geo import Box, Point
from thataway.core.http import Reply
from thataway.core.remote import PublicInstance, Remote
from thataway.places.sources.photon.features import Features, PhotonFeature
from thataway.places.sources.photon.notices import NotPhoton, PhotonRefused

PUBLIC_PHOTON = PublicInstance(
    "komoot's Photon server",
    "https://photon.komoot.io",
    "It is a demonstration server for light use, which throttles or bans heavy users: https://github.com/komoot/photon",
)
LOCAL_NAMES = "default"
PAGE = 40
"""Servers cut a larger limit than their own, which is 50 unless their operator changed it."""
KEEP_S = 86_400

_PUBLIC_LANGUAGES = frozenset({LOCAL_NAMES, "de", "en", "fr"})
# Photon favours a circle of this radius at the closest zoom, and of twice the radius at each zoom before it.
_CLOSEST_ZOOM, _WIDEST_ZOOM, _CLOSEST_RADIUS_M = 18, 4, 250
_WIDEST_RADIUS_KM = 5_000


class PhotonCircle(NamedTuple):
    centre: Point
    radius_m: float


class Page(NamedTuple):
    features: Sequence[PhotonFeature]
    language: str
    """That of its names, where they have a translation."""


class Client:
    """It may be used from many threads."""

    def __init__(self, remote: Remote) -> None:
        self._remote = remote
        self.name = remote.service.name
        self.is_public = remote.public is not None
        self._refused_languages: set[str] = set()
        self._lists_kinds = True

    def speaks(self, language: str) -> bool:
        return language in _PUBLIC_LANGUAGES if self.is_public else language not in self._refused_languages

    def search(
        self, text: str, language: str, focus: PhotonCircle | None, box: Box | None, tags: Sequence[str] = ()
    ) -> Page:
        """`tags` are written `key:value` or `key`, and a place must have one of them."""
        return self._page(*self._ask("/api", {"q": text, "osm_tag": tags, **_focus(focus), **_bounds(box)}, language))

    def nearest(self, tags: Sequence[str], language: str, circle: PhotonCircle) -> Page:
        radius_km = min(math.ceil(circle.radius_m / 1000), _WIDEST_RADIUS_KM)
        parameters = {"osm_tag": tags, "radius": max(1, radius_km), **_position(circle.centre, digits=4)}
        return self._page(*self._ask("/reverse", parameters, language))

    def best_known(self, tags: Sequence[str], language: str, focus: PhotonCircle, box: Box) -> Page | None:
        """None from a server before version 1.0, which cannot search without a text."""
        if self._lists_kinds:
            include = ",".join(f"osm.{tag.replace(':', '.')}" for tag in tags)
            reply, language = self._ask("/api", {"include": include, **_focus(focus), **_bounds(box)}, language)
            if reply.status != HTTPStatus.BAD_REQUEST:
                return self._page(reply, language)
            self._lists_kinds = False
        return None

    def _ask(self, path: str, parameters: Mapping[str, Any], language: str) -> tuple[Reply, str]:
        language = language if self.speaks(language) else LOCAL_NAMES
        reply = self._remote.ask(path, params={**parameters, "limit": PAGE, "lang": language}, keep_s=KEEP_S)
        if reply.status == HTTPStatus.BAD_REQUEST and b"is not supported" in reply.body and language != LOCAL_NAMES:
            self._refused_languages.add(language)
            return self._ask(path, parameters, LOCAL_NAMES)
        return reply, language

    def _page(self, reply: Reply, language: str) -> Page:
        if reply.status in (HTTPStatus.BAD_REQUEST, HTTPStatus.NOT_FOUND):
            raise Unavailable(PhotonRefused(self.name, reply.status))
        try:
            return Page(Features.model_validate_json(reply.checked().body).features[:PAGE], language)
        except ValidationError:
            raise Unavailable(NotPhoton(self.name)) from None


def _position(point: Point, digits: int) -> dict[str, str]:
    return {"lat": f"{point.lat:.{digits}f}", "lon": f"{point.lng:.{digits}f}"}


def _focus(circle: PhotonCircle | None) -> dict[str, Any]:
    if circle is None:
        return {}
    zoom = _CLOSEST_ZOOM - round(math.log2(max(1, circle.radius_m / _CLOSEST_RADIUS_M)))
    return {**_position(circle.centre, digits=3), "zoom": max(zoom, _WIDEST_ZOOM)}


def _bounds(box: Box | None) -> dict[str, str]:
    # Photon would sort the edges of a box across the 180th meridian, and search the rest of the world.
    if box is None or box.west > box.east:
        return {}
    return {"bbox": f"{box.west:.3f},{box.south:.3f},{box.east:.3f},{box.north:.3f}"}
