"""BBBike's ready extracts of about 240 cities, which are often a tenth of the size of Geofabrik's for the same town."""

import re

import shapely
from shapely.geometry.base import BaseGeometry

from thataway.core.errors import Unavailable
from thataway.core.http import Http, Service
from thataway.core.settings import Settings
from thataway.places.folding import fold
from thataway.places.gazetteer.area import Area
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.regions.acquire import notices
from thataway.regions.build.outline import as_text
from thataway.regions.store.manifest import MapSource

PUBLIC_URL = "https://download.bbbike.org/osm/bbbike"

_FOLDER = re.compile(r'href="([A-Z][A-Za-z]{1,40})/"')
_START_OF_A_WORD = re.compile(r"(?<=[a-z])(?=[A-Z])")
_CORNER = re.compile(r"^\s*(-?\d[\d.eE+-]*)\s+(-?\d[\d.eE+-]*)\s*$", re.MULTILINE)
_MAX_POLYGON_BYTES = 2**16


class BBBike:
    def __init__(self, settings: Settings, http: Http) -> None:
        self._url, self._http = settings.bbbike_url or PUBLIC_URL, http
        self._service = Service("BBBike", user_set=bool(settings.bbbike_url))

    def cities(self) -> list[str]:
        """The names of its folders, such as "NewYork" and "Muenchen"."""
        page = self._http.fetch(self._service, f"{self._url}/").checked().body
        if not (names := _FOLDER.findall(page.decode(errors="replace"))):
            raise Unavailable(notices.IndexUnreadable(self._service.name))
        return names

    def extract_of(self, town: Area, gazetteer: Gazetteer) -> MapSource | None:
        """The one that bears a name of the town, and holds its centre."""
        for city in self.cities():
            namesakes = gazetteer.named(fold(_START_OF_A_WORD.sub(" ", city)))
            if fold(city) == fold(town.name).replace(" ", "") or any(match.area == town for match in namesakes):
                area = self._area_of(city)
                if shapely.intersects_xy(area, town.point.lng, town.point.lat):
                    url, label = f"{self._url}/{city}/{city}.osm.pbf", f"{town.name}, from BBBike"
                    return MapSource(kind="url", location=url, label=label, boundary=as_text(area))
        return None

    def _area_of(self, city: str) -> BaseGeometry:
        """Each is a rectangle, in Osmosis's polygon format."""
        reply = self._http.fetch(self._service, f"{self._url}/{city}/{city}.poly", max_bytes=_MAX_POLYGON_BYTES)
        try:
            corners = [tuple(map(float, pair)) for pair in _CORNER.findall(reply.checked().body.decode())]
            return shapely.Polygon(corners).convex_hull & shapely.box(-180, -90, 180, 90)
        except (ValueError, shapely.errors.ShapelyError):
            raise Unavailable(notices.IndexUnreadable(self._service.name)) from None
