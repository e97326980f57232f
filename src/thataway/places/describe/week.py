"""A place's opening hours for the week ahead, and when it next opens or closes, in English."""

from collections.abc import Iterator
from datetime import date, datetime

from thataway.core.clock import zone_at
from thataway.core.place import Place
from thataway.places.describe.facts import opening_of
from thataway.places.describe.measures import clock_text, span_text
from thataway.places.vocabulary.meanings import MINUTES_PER_DAY, NOW, OpeningTime, Verdict

_DAYS = 7


class OpeningWeek:
    def __init__(self, place: Place, now: datetime) -> None:
        self._place, self._now = place, now
        self._days = [opening_of(place, OpeningTime(days_ahead=ahead), now) for ahead in range(_DAYS)]
        self.present = opening_of(place, NOW, now)
        local = now.astimezone(zone_at(place.point))
        self._minute = local.hour * 60 + local.minute

    def days(self) -> Iterator[tuple[date, str]]:
        """From today on. None if the hours cannot be read."""
        for ahead, (answer, day, spans, is_holiday) in enumerate(self._days):
            if day and answer is Verdict.YES:
                texts = (span_text(span) + " or later" * self._may_run_on(ahead, span.end) for span in spans)
                yield day, ", ".join(texts)
            elif day:
                yield (
                    day,
                    "Closed" if answer is Verdict.NO else "Holiday: hours may differ" if is_holiday else "Not known",
                )

    def next_change(self) -> str:
        """Empty where it is not known."""
        if self.present.answer is Verdict.YES:
            return self._closing()
        return next(self._openings(), "") if self.present.answer is Verdict.NO else ""

    def _closing(self) -> str:
        closes = max(span.end for span in self.present.spans)
        for ahead, day in enumerate(self._days):
            for span in day.spans:
                if span.start + ahead * MINUTES_PER_DAY <= closes:
                    closes = max(closes, span.end + ahead * MINUTES_PER_DAY)
        if closes - self._minute >= MINUTES_PER_DAY:
            return "24 hours"
        return f"until {clock_text(closes)}{' or later' * self._may_run_on(0, closes)}"

    def _openings(self) -> Iterator[str]:
        for ahead, day in enumerate(self._days):
            if day.answer is Verdict.UNKNOWN:
                return
            when = "" if not ahead else "tomorrow " if ahead == 1 else f"{day.day:%A} "
            starts = (span.start for span in day.spans if ahead or span.start > self._minute)
            yield from (f"opens {when}at {clock_text(start)}" for start in starts)

    def _may_run_on(self, days_ahead: int, minute: int) -> bool:
        """As hours with an open end, such as "18:00+", do."""
        days_more, minute = divmod(minute, MINUTES_PER_DAY)
        after = OpeningTime(days_ahead=days_ahead + days_more, minutes=(minute, minute + 1))
        return opening_of(self._place, after, self._now).answer is Verdict.UNKNOWN
