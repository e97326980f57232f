"""Overture records no fame and few translations. The packaged landmarks lend theirs to the rows that stand for them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

from thataway.core.ids import PlaceId
from thataway.places.folding import fold
from thataway.places.landmarks.atlas import categories_of
from thataway.places.landmarks.landmark import MISPLACED_BY_M, Fame, Landmark
from thataway.places.landmarks.table import LandmarkTable
from thataway.places.sources.osm.features import Site
from thataway.places.vocabulary.categories import classify
from thataway.places.vocabulary.guidebook import SIGHTS, guides_listing

# On the scale of `fame_of`, where an article and an item of its own give a place 0.3.
_FAME = {Fame.REGIONAL: 0.5, Fame.NATIONAL: 0.65, Fame.WORLDWIDE: 0.8, Fame.ICON: 0.95}


class LandmarkLender:
    """Each landmark goes to one row, so the surest must come first."""

    def __init__(self) -> None:
        self._lent: set[PlaceId] = set()

    def lent_to(self, site: Site) -> Site:
        for landmark in landmarks_by_name().get(fold(site.tags.get("name", "")), ()):
            if landmark.id not in self._lent and _may_be(site, landmark):
                self._lent.add(landmark.id)
                has_kind = classify(site.tags) is not None
                tags = {"alt_name": ";".join(landmark.names), **(landmark.facts if has_kind else landmark.tags)}
                return site._replace(tags=tags | dict(site.tags), fame=_FAME[landmark.fame])
        return site


def _may_be(site: Site, landmark: Landmark) -> bool:
    """A cafe or a hotel that is named after a landmark is not the landmark."""
    if site.box.centre.distance_to(landmark.point) > landmark.radius_m + MISPLACED_BY_M:
        return False
    keys = found.keys if (found := classify(site.tags)) else ()
    return (
        not keys
        or not set(categories_of(landmark.kind)).isdisjoint(keys)
        or SIGHTS in guides_listing(keys, _FAME[landmark.fame])
    )


@cache
def landmarks_by_name() -> Mapping[str, Sequence[Landmark]]:
    named = defaultdict(list)
    for landmark in LandmarkTable().well_known:
        for name in landmark.names:
            named[fold(name)].append(landmark)
    return named
