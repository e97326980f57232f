"""What the street engines have to say."""

from thataway.core.notices import Notice
from thataway.core.place import Place
from thataway.routes.trip import Mode

_USABLE_WAY = {
    Mode.DRIVE: "road open to cars",
    Mode.WALK: "road or path",
    Mode.BICYCLE: "road or path open to bicycles",
}


class _AboutWays(Notice):
    mode: Mode

    @property
    def way(self) -> str:
        return _USABLE_WAY[self.mode]


class _AboutGap(_AboutWays):
    place: Place
    gap_m: float

    @property
    def name(self) -> str:
        return self.place.name or self.place.label

    @property
    def metres(self) -> int:
        return int(round(self.gap_m, -1))


class NoRoads(Notice):
    for_model = "The map of this region holds no roads. Add it again from a fuller extract."


class UnreadableStreets(Notice):
    cause: str
    for_model = "The street graph could not be built, because the map cannot be read: {cause}"


class OutOfReach(_AboutWays):
    place: Place
    for_model = (
        '"{place.label}" is more than 1 km from any {way} on the map. '
        "Give a point nearer to one, or try another travelMode."
    )
    for_person = '"{place.label}" is more than 1 km from any {way} on the map.'


class RoadAcrossWater(_AboutGap):
    for_model = (
        '"{place.label}" has no {way} on the map: the nearest lies across the water, {gap_m:.0f} m away. '
        "Give a point on a road, or try another travelMode."
    )
    for_person = '"{place.label}" has no {way} on the map: the nearest lies across the water, {gap_m:.0f} m away.'


class RouteGap(_AboutGap):
    verb: str
    article: str
    for_model = (
        'The route {verb} {metres} m from "{name}", at {article} {way} that it can reach. '
        "That gap is not in its distance or duration."
    )


class FiguresGap(_AboutGap):
    for_model = '"{name}" is {metres} m from the nearest {way} that can be reached. That gap is not in the figures.'


class _NoRoute(_AboutWays):
    start: Place
    end: Place


class NotJoined(_NoRoute):
    for_model = (
        'There is no route: on this map no {way}, and no ferry, leads from "{start.label}" to "{end.label}". '
        "They may be on different islands, or the way between them may leave the map."
    )


class JoinedOnlyOnFoot(_NoRoute):
    for_model = (
        'There is no route: on this map no {way} leads from within 1 km of "{start.label}" to within 1 km of '
        '"{end.label}". There is a way on foot: try WALK, or give a point on a public road.'
    )
    for_person = (
        'There is no route: on this map no {way} leads from within 1 km of "{start.label}" to within 1 km of '
        '"{end.label}". There is a way on foot.'
    )


class ClosedAtThatTime(_NoRoute):
    for_model = (
        'There is no route at that time: every {way} from "{start.label}" to "{end.label}" is closed then. '
        "Another time may have one."
    )


class NoStepFreeWay(_NoRoute):
    for_model = (
        'There is no route by wheelchair: every way from "{start.label}" to "{end.label}" has steps, an escalator '
        "or another recorded obstacle."
    )


class ServerFoundNoWay(_NoRoute):
    for_model = (
        'There is no route: the routing server knows no {way} from "{start.label}" to "{end.label}" at that time.'
    )


class PairsWithoutRoute(_AboutWays):
    for_model = "A pair without figures has no route: on this map no {way} joins its places at this time."


class StepFreeOnly(Notice):
    for_model = (
        "Only ways without recorded steps or escalators are used. Kerbs and slopes are not known, so a way may still "
        "be too steep or impassable for a wheelchair."
    )


class NotAvoided(Notice):
    route: str
    what: str
    for_model = "{route} uses {what}, which could not be avoided."


class TakesFerry(Notice):
    for_model = "The route takes a ferry. Its timetable is not known, so the wait for it may be much longer."


class UsesPrivateWay(Notice):
    for_model = (
        "The route uses a private road or passes a private or locked gate, because a waypoint lies behind it. "
        "Access may need permission."
    )


class UsesMountainPath(Notice):
    for_model = (
        "The route follows a mountain path, which can be steep and exposed, needs proper footwear, "
        "and may be impassable in snow."
    )


class NoAlternativesWithStops(Notice):
    for_model = "Alternatives cannot be computed for a trip with stops, so there is one route."


class DirectionsInEnglish(Notice):
    language: str
    for_model = "Directions are not available in {language!r}, so they are in English."
