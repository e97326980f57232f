"""What lookup_weather says about its place and its parts."""

from thataway.core.notices import Notice
from thataway.core.place import Kind, Place


class PlaceNotInMap(Notice):
    for_model = "That exact place is not in the installed map data."


class TownWillDo(Notice):
    cause: Notice
    for_model = "{cause} Weather needs no map data: send a nearby town with its country, or latLng."
    for_person = "{cause} For the weather, a nearby town with its country will do."


class WeatherOfWholeArea(Notice):
    place: Place
    for_model = (
        "{place.name} is a whole {whole}. This is for one point in it ({place.point.lat:.2f}, {place.point.lng:.2f}),"
        " and other parts may differ widely. Ask for a town instead."
    )

    @property
    def whole(self) -> str:
        return "country" if self.place.kind is Kind.COUNTRY else "region"


class OtherAirIndex(Notice):
    region_code: str
    index: str
    for_model = "The index of {region_code} is not available; this is the {index}."


class PartLeftOut(Notice):
    part: str
    cause: Notice
    for_model = "{part} is left out. {cause}"


class AirOptionsUnused(Notice):
    for_model = "airQualityOptions has no effect without AIR_QUALITY in capabilities."
