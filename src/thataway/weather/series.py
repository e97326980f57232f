"""One quantity over time. Only known values are held, and a look-up that touches a gap gives nothing."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from thataway.weather.periods import HOUR_S

FULL_CIRCLE = 360


class Samples:
    """Readings at moments, such as temperatures. They must come in order of time."""

    __slots__ = ("_times", "_values")

    def __init__(self, readings: Iterable[tuple[int, float | None]] = ()) -> None:
        self._times, self._values = array("q"), array("d")
        for moment, value in readings:
            if value is not None:
                self._times.append(moment)
                self._values.append(value)

    def at(self, moment: int, *, is_bearing: bool = False) -> float | None:
        """The reading at a moment, interpolated if it lies between two that are at most an hour apart."""
        times, values = self._times, self._values
        after = bisect_left(times, moment)
        if after < len(times) and times[after] == moment:
            return values[after]
        if not 0 < after < len(times) or times[after] - times[after - 1] > HOUR_S:
            return None
        share = (moment - times[after - 1]) / (times[after] - times[after - 1])
        change = values[after] - values[after - 1]
        if is_bearing:
            change = (change + FULL_CIRCLE / 2) % FULL_CIRCLE - FULL_CIRCLE / 2
        return values[after - 1] + share * change

    def during(self, start: int, end: int, step_s: int = HOUR_S) -> dict[int, float]:
        """The readings from start until before end, by time. Empty unless there is one for every step."""
        first, last = bisect_left(self._times, start), bisect_left(self._times, end)
        times = self._times[first:last]
        if any(later - earlier > step_s for earlier, later in pairwise((start - 1, *times, end))):
            return {}
        return dict(zip(times, self._values[first:last], strict=True))


class Span(NamedTuple):
    start: int
    end: int
    value: float

    def overlap_s(self, start: int, end: int) -> int:
        return min(self.end, end) - max(self.start, start)


class Spans:
    """Values that each belong to an interval, such as rainfall. They must be in order and not overlap."""

    __slots__ = ("_ends", "_starts", "_values")

    def __init__(self, spans: Iterable[tuple[int, int, float | None]] = ()) -> None:
        self._starts, self._ends, self._values = array("q"), array("q"), array("d")
        for start, end, value in spans:
            if value is not None:
                self._starts.append(start)
                self._ends.append(end)
                self._values.append(value)

    def __bool__(self) -> bool:
        return bool(self._starts)

    @property
    def extent(self) -> tuple[int, int]:
        return self._starts[0], self._ends[-1]

    def touching(self, start: int, end: int) -> Sequence[Span]:
        indexes = range(bisect_right(self._ends, start), bisect_left(self._starts, end))
        return [Span(self._starts[index], self._ends[index], self._values[index]) for index in indexes]

    def covering(self, start: int, end: int) -> Sequence[Span]:
        """The spans that overlap an interval. Empty unless they cover all of it."""
        spans = self.touching(start, end)
        return spans if sum(span.overlap_s(start, end) for span in spans) == end - start else ()

    def total(self, start: int, end: int) -> float | None:
        """The sum over an interval. A span that lies partly outside counts in proportion."""
        spans = self.covering(start, end)
        shares = [span.value * span.overlap_s(start, end) / (span.end - span.start) for span in spans]
        return sum(shares) if shares else None

    def peak(self, start: int, end: int) -> float | None:
        return max((span.value for span in self.covering(start, end)), default=None)
