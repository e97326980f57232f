"""What compute_routes says about the time of a trip."""

from thataway.core.notices import Notice


class DepartureHasPassed(Notice):
    departure: str
    for_model = "To arrive by then, the trip had to start at {departure}, which has passed."
    for_person = "To arrive by then, you would have had to leave already."


class TimeOutOfRange(Notice):
    field: str
    is_late: bool
    mode: str
    days_back: int
    days_ahead: int
    now: str
    for_model = "{field} {fault}: for {mode} it may be {allowed}. It is now {now}."
    for_person = "That time {fault}: it may be {allowed}."

    @property
    def fault(self) -> str:
        return "is too far ahead" if self.is_late else "is in the past"

    @property
    def allowed(self) -> str:
        start = f"{self.days_back} days back" if self.days_back else "now"
        return f"from {start} to {self.days_ahead} days ahead"
