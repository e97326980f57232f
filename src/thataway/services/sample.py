"""Spares the first calls about the rest of the world the seconds that building the sample of Helsinki takes."""

from collections.abc import Sequence

from thataway.core.allowance import current_allowance
from thataway.core.geo import Point
from thataway.services.context import Services

_SAMPLE_CENTRE, _FAR_FROM_IT_M = Point(60.17, 24.94), 50_000
_PLAINLY_NAMED, _SIZEABLE = 0.9, 0.45


def skip_sample_if_elsewhere(clues: Sequence[str | Point], services: Services) -> None:
    """`clues` are the call's texts and positions. It skips the sample if one is surely elsewhere, and none near it."""
    allowance = current_allowance()
    if allowance and services.areas and services.registry.awaits_sample:
        points = [point for clue in clues if (point := _point_of(clue, services))]
        if points and all(point.distance_to(_SAMPLE_CENTRE) > _FAR_FROM_IT_M for point in points):
            allowance.waits_for_sample = False


def _point_of(clue: str | Point, services: Services) -> Point | None:
    if isinstance(clue, Point):
        return clue
    for parse in services.finder.searcher.gazetteer.readings(clue):
        is_plain = parse.at_end and parse.quality >= _PLAINLY_NAMED and parse.area.prominence >= _SIZEABLE
        if is_plain and (parse.set_off or parse.rest[-1:] in (("in",), ("near",))):
            return _SAMPLE_CENTRE if parse.area.country_code == "FI" else parse.area.point
    return None
