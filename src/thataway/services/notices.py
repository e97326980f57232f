"""What is said about locating places and choosing the data that answers."""

from thataway.core.geo import Point
from thataway.core.notices import Notice
from thataway.core.place import Place


class UncertainMatch(Notice):
    text: str
    place: Place
    for_model = '"{text}" was taken to mean {place.label}, which may not be the place meant.'


class WholeAreaAsPoint(Notice):
    place: Place
    for_model = "{place.label} is a whole {place.kind}; the figures are for one point in it."


class SeemsNear(Notice):
    town: Place
    for_model = "It seems to be near {town.label}, but that can be far off."


class UnknownGoogleId(Notice):
    google_id: str
    hint: SeemsNear | None
    for_model = (
        "{google_id} is a Google place ID whose position this server does not know. {hint} Send the place's name and"
        " town as the address, or its latLng; or first pass its full Google Maps link to resolve_maps_urls."
    )
    for_person = (
        "{google_id} is a Google place ID whose position is not known here. {hint} Use the place's name and town."
    )


class NothingNearLink(Notice):
    text: str
    point: Point
    for_model = 'No "{text}" was found near {point}, roughly where the link points.'


class LinkGivesOnlyName(Notice):
    place: Place
    for_model = "The link gives only a name. It was taken to mean {place.label}."


class LinkMayMeanAnother(Notice):
    place: Place
    for_model = "The link may mean another place than {place.label}."


class LinkWithoutPin(Notice):
    text: str
    view: Point
    cause: Notice
    for_model = (
        'The link to "{text}" has no pin. Its map is centred on {view}, which can be kilometres from the place. {cause}'
    )


class NoRouteInFetchedArea(Notice):
    reasons: tuple[Notice, ...]
    for_model = (
        "No route was found within the area that was fetched, which reaches up to 25 km beyond the places."
        " A much longer way round may exist. {reasons}"
    )


class RouteAtFetchedEdge(Notice):
    for_model = "The route runs near the edge of the area that was fetched, so a quicker one may lie beyond it."


class TollsUnknown(Notice):
    for_model = "The map data that was fetched here does not record tolls, so the route may have some."


class NoTimetable(Notice):
    region: str
    online_flags: str
    for_model = (
        "There is no timetable here: the region '{region}' has no public transport data, so this does not mean that"
        " there is no service. Try WALK, BICYCLE or DRIVE. To get timetables, add the region again with"
        " `{program} add SOURCE --gtfs FEED{home}`, or start Thataway {online_flags} and with --contact,"
        " or with --motis-url."
    )
    for_person = (
        "The region {region} has no timetables, though public transport may well run here."
        " To add some, run: {program} add region:{region} --gtfs FEED{home}"
    )


class NoDepartureData(Notice):
    region: str
    for_model = (
        "The region {region} has no timetables. Add some with `{program} add region:{region} --gtfs FEED{home}`."
    )
    for_person = (
        "The region {region} has no timetables. To add some, run: {program} add region:{region} --gtfs FEED{home}"
    )
