"""Finds the places on a path where a traveller needs to be told something.

Each junction is judged alone. Then manoeuvres that are made as one, such as the jog of a pavement at a crossing or
the two turns of a U-turn, are joined, and those that cancel out are dropped.
"""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

from thataway.routes.streets.directions.junctions import Branch, Stretch
from thataway.routes.streets.directions.names import Namer, RoadName
from thataway.routes.streets.lines import MeasuredLine, swing
from thataway.routes.streets.network.layout import Form, RoadClass
from thataway.routes.trip import Mode

STRAIGHT_DEGREES = 30
_TURN_DEGREES = 50
_FORK_DEGREES = 40
_CLEARLY_STRAIGHTER_DEGREES = 20
_LONGEST_CONNECTOR_M = 70
_SHORTEST_PUSH_M = 40
_FAR_SIGHT = 3


class Scale(NamedTuple):
    sight_m: float
    """The length over which a bearing is taken, so that kinks do not count."""
    jog_m: float
    """Turns this close together are one."""
    renamed_m: float
    """A new name is told, where there is no turn, if the road keeps it for this long."""


SCALES = {Mode.WALK: Scale(20, 22, 150), Mode.BICYCLE: Scale(20, 22, 300), Mode.DRIVE: Scale(20, 25, 600)}


class Action(Enum):
    HEAD = auto()
    TURN = auto()
    KEEP = auto()
    RAMP = auto()
    EXIT = auto()
    MERGE = auto()
    ROUNDABOUT = auto()
    FERRY = auto()
    STAIRS = auto()
    DISMOUNT = auto()


class Manoeuvre(NamedTuple):
    action: Action
    first: int
    """The stretch at whose start it begins."""
    last: int
    """The stretch that it leads onto."""
    angle: float = 0
    """To the right. Of a fork or ramp only the sign counts, and for HEAD it is the bearing."""
    exit_count: int = 0


class Guide:
    def __init__(self, stretches: Sequence[Stretch], line: MeasuredLine, mode: Mode, namer: Namer) -> None:
        self._stretches, self._line, self._mode, self._namer = stretches, line, mode, namer
        self._scale = SCALES[mode]

    def manoeuvres(self) -> list[Manoeuvre]:
        told = [self._head(0, 0)]
        for one in self._at_junctions():
            told.append(self._joined(told.pop(), one) if self._are_one(told[-1], one) else one)
        told = list(self._with_new_names(list(filter(self._is_needed, told))))
        return told if self._mode is Mode.DRIVE else list(self._seen_from_afar(told))

    def ends(self, told: Sequence[Manoeuvre]) -> list[int]:
        """For each manoeuvre, the stretch before which its step ends."""
        return [*(one.first for one in told[1:]), len(self._stretches)]

    def name_after(self, manoeuvre: Manoeuvre, until: int) -> RoadName:
        """The name that covers most of the first part of a step, which ends before the stretch `until`."""
        lengths: dict[RoadName, float] = {}
        horizon_m = self._stretches[manoeuvre.last].start_m + self._scale.renamed_m / 2
        for one in self._stretches[manoeuvre.last : until]:
            if one.start_m < horizon_m:
                # A name is of more use than none, so it wins with a smaller share.
                lengths[one.name] = lengths.get(one.name, 0) + (min(one.end_m, horizon_m) - one.start_m) * (
                    3 if one.name else 1
                )
                if self._mode is Mode.DRIVE and one.name and one.end_m - one.start_m > self._scale.jog_m:
                    return one.name
        return max(lengths, key=lengths.__getitem__, default=RoadName())

    def _at_junctions(self) -> Iterator[Manoeuvre]:
        index = 1
        while index < len(self._stretches):
            found = self._change_of_kind(index) or self._ramp(index) or self._choice(index)
            if found:
                yield found
            index = max(index, found.last if found and found.action is Action.ROUNDABOUT else 0) + 1

    def _change_of_kind(self, index: int) -> Manoeuvre | None:
        before, here = self._stretches[index - 1 : index + 1]
        if (here.road_class == RoadClass.FERRY) != (before.road_class == RoadClass.FERRY):
            return (
                Manoeuvre(Action.FERRY, index, index)
                if here.road_class == RoadClass.FERRY
                else self._head(index, index)
            )
        if here.road_class == RoadClass.STEPS != before.road_class:
            return self._turn(index, index)._replace(action=Action.STAIRS)
        if here.is_pushed != before.is_pushed and self._pushed_m(index - before.is_pushed) >= _SHORTEST_PUSH_M:
            return self._turn(index, index)._replace(action=Action.DISMOUNT if here.is_pushed else Action.TURN)
        if self._mode is not Mode.WALK and here.form & ~before.form & Form.ROUNDABOUT and not here.is_pushed:
            return self._roundabout(index)
        return None

    def _roundabout(self, first: int) -> Manoeuvre | None:
        count = 1
        for index, one in enumerate(self._stretches[first + 1 :], first + 1):
            if not one.form & Form.ROUNDABOUT:
                return Manoeuvre(Action.ROUNDABOUT, first, index, exit_count=count)
            count += any(_is_exit(branch) for branch in one.branches)
        return None

    def _ramp(self, index: int) -> Manoeuvre | None:
        before, here = self._stretches[index - 1 : index + 1]
        if self._mode is not Mode.DRIVE or here.is_link == before.is_link:
            return None
        if before.is_link:
            is_merge = here.is_fast and abs(here.angle) < _TURN_DEGREES
            return Manoeuvre(Action.MERGE, index, index) if is_merge else None
        ahead = min(here.branches, key=lambda branch: abs(branch.angle), default=None)
        if not here.is_fast and before.road_class != RoadClass.MOTORWAY:
            return None
        if ahead is None or abs(here.angle) > _TURN_DEGREES:
            return self._turn(index, index) if ahead else None
        return Manoeuvre(Action.EXIT if before.is_fast else Action.RAMP, index, index, here.angle - ahead.angle)

    def _choice(self, index: int) -> Manoeuvre | None:
        before, here = self._stretches[index - 1 : index + 1]
        if here.arc == before.arc ^ 1:
            return Manoeuvre(Action.TURN, index, index, 180)
        is_same_road = here.name.continues(before.name)
        if not here.branches and (is_same_road or not here.name):
            return None
        turn = self._turn(index, self._past_connectors(index))
        angle = abs(turn.angle)
        rivals = [branch for branch in here.branches if self._is_rival(branch, here)]
        is_obvious = all(abs(branch.angle) > min(angle, abs(here.angle)) for branch in rivals)
        if angle >= _TURN_DEGREES:
            return None if is_same_road and is_obvious and (not rivals or angle < 2 * STRAIGHT_DEGREES) else turn
        for branch in sorted(rivals, key=lambda branch: abs(branch.angle)):
            carries_on = self._namer.own(branch.way).continues(before.name)
            if is_same_road and not carries_on and self._mode is not Mode.DRIVE:
                continue
            is_close = abs(branch.angle - here.angle) < _FORK_DEGREES
            is_ahead = abs(branch.angle) < abs(here.angle) + _CLEARLY_STRAIGHTER_DEGREES
            if is_close and is_ahead and (carries_on or not is_same_road or branch.road_class < here.road_class):
                return Manoeuvre(Action.KEEP, index, index, here.angle - branch.angle)
            if angle >= STRAIGHT_DEGREES and not is_obvious:
                return turn
        return turn if angle >= STRAIGHT_DEGREES and not is_same_road and here.name else None

    def _is_rival(self, branch: Branch, taken: Stretch) -> bool:
        """Whether somebody might take it without being told otherwise."""
        if branch.form & taken.form & Form.AREA:
            return False
        if branch.form & Form.LINK and not taken.is_link:
            return False
        is_minor = branch.road_class >= RoadClass.SERVICE > taken.road_class
        return not is_minor and (self._mode is not Mode.DRIVE or branch.road_class <= taken.road_class + 2)

    def _past_connectors(self, first: int) -> int:
        """A slip lane is part of the turn that it serves."""
        for index, one in enumerate(self._stretches[first:], first):
            if one.start_m - self._stretches[first].start_m > _LONGEST_CONNECTOR_M:
                break
            if not one.is_link or one.is_fast:
                return index
        return first

    def _are_one(self, before: Manoeuvre, after: Manoeuvre) -> bool:
        between = self._stretches[before.last : after.first]
        gap_m = sum(one.end_m - one.start_m for one in between if not one.form & (Form.CROSSING | Form.AREA))
        span_m = self._stretches[after.first].start_m - self._stretches[before.first].start_m
        if after.first <= before.last and before.action is Action.TURN and after.action in _TURNS:
            return True
        if gap_m > self._scale.jog_m or span_m > _LONGEST_CONNECTOR_M or after.action not in _JOINABLE:
            return False
        if before.action is Action.HEAD:
            return after.action in _TURNS and span_m < self._scale.jog_m / (4 if self._mode is Mode.DRIVE else 1)
        if self._mode is Mode.DRIVE:  # A driver needs both turns of a staggered junction.
            is_staggered = before.angle * after.angle < 0 and before.action is after.action is Action.TURN
            return before.action in _TURNS and not is_staggered
        return before.action in _JOINABLE

    def _joined(self, before: Manoeuvre, after: Manoeuvre) -> Manoeuvre:
        if before.action is Action.HEAD:
            return self._head(before.first, after.last)
        turn = self._turn(before.first, after.last)
        if Action.STAIRS in (before.action, after.action):
            return turn._replace(action=Action.STAIRS)
        fork = next((one for one in (before, after) if one.action is Action.KEEP), None)
        if fork and self._mode is Mode.DRIVE and abs(turn.angle) < STRAIGHT_DEGREES:
            return turn._replace(action=Action.KEEP, angle=fork.angle)
        return turn

    def _is_needed(self, one: Manoeuvre) -> bool:
        if one.action not in _TURNS:
            return True
        before, after = self._stretches[one.first - 1], self._stretches[one.last]
        if self._mode is not Mode.DRIVE and self._line.length_m - after.start_m < self._scale.jog_m / 2:
            return False
        if self._mode is not Mode.DRIVE and after.name.continues(before.name) and before.is_pushed == after.is_pushed:
            # The pavements and the carriageway of one street part and meet all the time.
            return one.action is Action.TURN and abs(self._turn(one.first, one.last, _FAR_SIGHT).angle) >= _TURN_DEGREES
        if one.action is Action.KEEP or abs(one.angle) >= STRAIGHT_DEGREES or before.is_pushed != after.is_pushed:
            return True
        return not after.name.continues(before.name) and bool(after.name or before.name)

    def _seen_from_afar(self, told: list[Manoeuvre]) -> Iterator[Manoeuvre]:
        """Paths round a corner in several small bends, and stray from their street for a few paces."""
        road = RoadName()
        for one, until in zip(told, self.ends(told), strict=True):
            name, is_pushed = self.name_after(one, until), self._stretches[one.first - 1].is_pushed
            if one.action is Action.KEEP or (one.action is Action.TURN and abs(one.angle) < _TURN_DEGREES):
                far = self._turn(one.first, one.last, _FAR_SIGHT)
                if abs(far.angle) >= _TURN_DEGREES and not name.continues(road):
                    one = far
                elif name.continues(road) and is_pushed == self._stretches[one.last].is_pushed:
                    continue
            road = name
            yield one

    def _with_new_names(self, told: list[Manoeuvre]) -> Iterator[Manoeuvre]:
        for one, until in zip(told, self.ends(told), strict=True):
            yield one
            current = self.name_after(one, until)
            named = [index for index in range(one.last, until) if self._stretches[index].name]
            for name, run in groupby(named, lambda index: self._stretches[index].name):
                indexes = list(run)
                length_m = self._stretches[indexes[-1]].end_m - self._stretches[indexes[0]].start_m
                if length_m >= self._scale.renamed_m and not name.continues(current) and indexes[0] > one.last:
                    yield Manoeuvre(Action.TURN, self._after_last_name(indexes[0], one.last), indexes[0])
                    current = name

    def _after_last_name(self, index: int, earliest: int) -> int:
        """Where the short unnamed stretches before a stretch begin."""
        first, limit_m = index, self._stretches[index].start_m - _LONGEST_CONNECTOR_M
        while first > earliest + 1 and not (before := self._stretches[first - 1]).name and before.start_m > limit_m:
            first -= 1
        return first

    def _turn(self, first: int, last: int, sights: float = 1) -> Manoeuvre:
        start_m, end_m, sight_m = (
            self._stretches[first].start_m,
            self._stretches[last].start_m,
            sights * self._scale.sight_m,
        )
        angle = swing(self._line.bearing(start_m - sight_m, start_m), self._line.bearing(end_m, end_m + sight_m))
        return Manoeuvre(Action.TURN, first, last, float(angle))

    def _head(self, first: int, last: int) -> Manoeuvre:
        start_m = self._stretches[last].start_m
        return Manoeuvre(
            Action.HEAD, first, last, float(self._line.bearing(start_m, start_m + 2 * self._scale.sight_m))
        )

    def _pushed_m(self, index: int) -> float:
        """The length of the run of pushed stretches around one of them."""
        first = last = index
        while first and self._stretches[first - 1].is_pushed:
            first -= 1
        while last + 1 < len(self._stretches) and self._stretches[last + 1].is_pushed:
            last += 1
        return self._stretches[last].end_m - self._stretches[first].start_m


_TURNS = (Action.TURN, Action.KEEP)
_JOINABLE = (*_TURNS, Action.STAIRS)


def _is_exit(branch: Branch) -> bool:
    return branch.road_class <= RoadClass.SERVICE and not branch.form & (Form.ROUNDABOUT | Form.DRIVEWAY)
