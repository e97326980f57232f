"""Holds what was found to the distance that the query states."""

from dataclasses import replace

from thataway.core.errors import NotFound
from thataway.places.search.presenting import name_of
from thataway.places.search.scope import Found
from thataway.places.vocabulary.meanings import DistanceLimit


def held_to(limit: DistanceLimit, found: Found, naming: str) -> Found | NotFound:
    if limit.bearing is not None:
        return found
    if limit.metres is None:
        notice = "A travel time or a number of blocks is not checked. The nearest in a straight line come first."
        return replace(found, notices=[*found.notices, notice])
    measured = [(one.distance_m, one) for one in found.candidates if one.distance_m is not None]
    if not measured:
        notice = "The distance was not applied, as the text does not say from where."
        return replace(found, notices=[*found.notices, notice])
    if kept := [one for distance_m, one in measured if distance_m <= limit.metres]:
        return replace(found, candidates=kept)
    distance_m, nearest = min(measured, key=lambda pair: pair[0])
    where = f" of {found.anchor}" if found.anchor else ""
    which = f", {name}," if (name := name_of(nearest.record, naming)) else ""
    miss = f"The map data records none within {limit.metres:,.0f} m{where}. One{which} lies {distance_m:,.0f} m away."
    return NotFound(" ".join([miss, *found.notices]))
