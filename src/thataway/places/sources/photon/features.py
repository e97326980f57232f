"""Photon's answers: GeoJSON with an object's main tag, name and address, in one language."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field

from thataway.core.geo import Box, Point
from thataway.core.ids import FIRST_UNPUBLISHED_NUMBER, Origin, PlaceId
from thataway.core.text import clean

_LONGEST_TEXT = 2_000

type _Text = Annotated[str, Field(max_length=_LONGEST_TEXT), AfterValidator(clean)]
type _Lat = Annotated[float, Field(ge=-90, le=90)]
type _Lng = Annotated[float, Field(ge=-180, le=180)]


class Properties(BaseModel):
    osm_type: _Text = ""
    """N, W or R. Postcodes and imported data have none."""
    osm_id: int = 0
    osm_key: _Text = ""
    osm_value: _Text = ""
    type: _Text = ""
    """Its layer: house, street, locality, district, city, county, state, country or other."""
    name: _Text = ""
    housenumber: _Text = ""
    street: _Text = ""
    postcode: _Text = ""
    locality: _Text = ""
    district: _Text = ""
    city: _Text = ""
    state: _Text = ""
    country: _Text = ""
    countrycode: _Text = ""
    extent: tuple[_Lng, _Lat, _Lng, _Lat] | None = None
    """West, north, east, south."""
    extra: dict[str, Any] = {}
    """The further tags that the server's operator chose to import. By default there are none."""


class _Geometry(BaseModel):
    coordinates: tuple[_Lng, _Lat]


class PhotonFeature(BaseModel):
    geometry: _Geometry
    properties: Properties

    @property
    def id(self) -> PlaceId:
        lng, lat = self.geometry.coordinates
        point, letter, number = Point(round(lat, 7), round(lng, 7)), self.properties.osm_type, self.properties.osm_id
        is_mapped = letter in ("N", "W", "R") and 0 < number < FIRST_UNPUBLISHED_NUMBER
        return PlaceId(Origin(letter.lower()), number, point) if is_mapped else PlaceId.at(point)

    @property
    def extent(self) -> Box | None:
        if self.properties.extent is None:
            return None
        west, north, east, south = self.properties.extent
        return Box(min(south, north), west, max(south, north), east)


class Features(BaseModel):
    features: list[PhotonFeature]
