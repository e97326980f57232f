"""Chooses the stops to offer along a route: those with the least detour, from all parts of a long one."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from shapely.geometry.base import BaseGeometry

from thataway.core.ids import PlaceId
from thataway.core.place import Place
from thataway.routes.analysis.course import Course
from thataway.routes.analysis.detours import Detour, Passing, measure, passings
from thataway.routes.analysis.table import MatrixBuilder
from thataway.routes.trip import Mode

CORRIDOR_M = {Mode.DRIVE: 5_000, Mode.BICYCLE: 2_500, Mode.WALK: 1_200}
"""How far from a route places are sought."""

_SECTION_M = {Mode.DRIVE: 5_000, Mode.BICYCLE: 2_500, Mode.WALK: 1_000}
"""The shortest part of a route that is worth a stop of its own."""
_WORTH_SPREADING_S = 300
"""A stop in another section is preferred if its detour is at most this much longer."""
_METRES_PER_S = {Mode.DRIVE: 12, Mode.BICYCLE: 5, Mode.WALK: 1.4}
_MEASURED_PER_STOP = {Mode.DRIVE: 6, Mode.BICYCLE: 4, Mode.WALK: 3}
"""At a time. The fewer the one-way streets and barriers, the better nearness foretells a detour."""
_ROUNDS = ((0, 1), (1, 3))
"""The batches that each round measures."""

type _Sighting = tuple[Place, Sequence[Passing]]


@dataclass(frozen=True)
class Chooser:
    course: Course
    tables: MatrixBuilder
    count: int

    @property
    def sections(self) -> list[BaseGeometry]:
        """In degrees."""
        cuts_m = np.linspace(0, self.course.length_m, self._section_count + 1).tolist()
        return [self.course.part(*ends_m) for ends_m in pairwise(cuts_m)]

    @property
    def most_measured(self) -> int:
        return _MEASURED_PER_STOP[self.tables.trip.mode] * self.count * _ROUNDS[-1][1]

    def choose(
        self,
        places: Sequence[Place],
        doubtful: Collection[PlaceId],
        remeasure: Callable[[Sequence[Detour]], list[Detour]] | None = None,
    ) -> list[Detour]:
        """Least detour first, but `doubtful` places, and those far from a road, after the others.

        `remeasure` gives truer detours, at a cost that only the likeliest stops are worth.
        """
        detours = self._measured(places, doubtful)
        if remeasure:
            detours = remeasure(self._spread(detours, doubtful, 2 * self.count))
        return self._spread(detours, doubtful, self.count)

    @cached_property
    def _section_count(self) -> int:
        return max(1, min(self.count, int(self.course.length_m // _SECTION_M[self.tables.trip.mode])))

    def _section(self, passing: Passing) -> int:
        if self._section_count == 1:
            return 0
        return min(int(passing.along_m / max(self.course.length_m, 1) * self._section_count), self._section_count - 1)

    def _measured(self, places: Sequence[Place], doubtful: Collection[PlaceId]) -> list[Detour]:
        """The nearest of each section, and then further ones for as long as they could do better."""
        mode = self.tables.trip.mode
        queues: list[list[_Sighting]] = [[] for _ in range(self._section_count)]
        sighted = zip(places, passings(self.course, mode, places), strict=True)
        for place, chances in sorted(sighted, key=lambda one: (one[0].id in doubtful, one[1][0].offset_m)):
            queues[self._section(chances[0])].append((place, chances))
        size = _MEASURED_PER_STOP[mode] * self.count // len(queues)
        detours: list[Detour] = []
        bar = (True, np.inf)
        for first, last in _ROUNDS:
            batch = [
                (place, chances)
                for queue in queues
                for place, chances in queue[first * size : last * size]
                if (place.id in doubtful, chances[0].offset_m / _METRES_PER_S[mode]) < bar
            ]
            if not batch:
                break
            detours += measure(self.course, self.tables, batch)
            chosen = self._spread(detours, doubtful, self.count)
            if len(chosen) == self.count:
                bar = self._rank(chosen[-1], doubtful)[:2]
        return detours

    def _rank(self, detour: Detour, doubtful: Collection[PlaceId]) -> tuple[bool, float, float, float]:
        is_second_best = detour.place.id in doubtful or self.tables.is_far(detour.place)
        return is_second_best, round(detour.duration_s), detour.passing.offset_m, detour.passing.along_m

    def _spread(self, detours: Sequence[Detour], doubtful: Collection[PlaceId], count: int) -> list[Detour]:
        """Each stop counts against the next one from its section."""
        ranked = sorted((self._rank(detour, doubtful), index) for index, detour in enumerate(detours))
        taken = [0] * self._section_count
        weighed = []
        for position, ((is_second_best, duration_s, *_), index) in enumerate(ranked):
            section = self._section(detours[index].passing)
            weighed.append((is_second_best, duration_s + _WORTH_SPREADING_S * taken[section], position, index))
            taken[section] += 1
        return [detours[index] for *_, index in sorted(sorted(weighed)[:count], key=lambda entry: entry[2])]
