"""calendar.txt and calendar_dates.txt."""

import numpy as np

from thataway.core.errors import InvalidArgument
from thataway.routes.arrays import Array, find, records
from thataway.routes.transit.gtfs.archive import Archive, Columns
from thataway.routes.transit.gtfs.cells import DAY, ID, number
from thataway.routes.transit.layout import EXCEPTION, SERVICE

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_ADDED, _REMOVED = 1, 2


def read_calendars(archive: Archive) -> tuple[Array, Array, Array]:
    """The sorted keys of the services, the services, and their exceptions."""
    flags = dict.fromkeys(_WEEKDAYS, number(1, empty=0)._replace(required=True))
    weekly = archive.read("calendar.txt", required=False, service_id=ID, start_date=DAY, end_date=DAY, **flags)
    dated = archive.read("calendar_dates.txt", service_id=ID, date=DAY, exception_type=number(_REMOVED, lowest=_ADDED))
    keys = np.union1d(weekly["service_id"], dated["service_id"])
    if not len(keys):
        raise InvalidArgument("calendar.txt and calendar_dates.txt are both missing or empty.")
    weekdays = sum(weekly[name].astype(int) << bit for bit, name in enumerate(_WEEKDAYS))
    rows = find(keys, weekly["service_id"])
    given = records(SERVICE, len(rows), first_day=weekly["start_date"], last_day=weekly["end_date"], weekdays=weekdays)
    services = records(SERVICE, len(keys))
    services[rows[::-1]] = given[::-1]
    archive.warn("calendar.txt", np.flatnonzero(services[rows] != given), "service_id", "is repeated; the first counts")
    owners, added = find(keys, dated["service_id"]), dated["exception_type"] == _ADDED
    _warn_of_idle_services(archive, weekly, dated, added)
    return keys, services, records(EXCEPTION, len(owners), day=dated["date"], service=owners, operates=added)


def _warn_of_idle_services(archive: Archive, weekly: Columns, dated: Columns, added: Array) -> None:
    """A spreadsheet that turns `01` into `1` in one file would else leave a holiday's trips running, unnoticed."""
    backwards = weekly["end_date"] < weekly["start_date"]
    archive.warn("calendar.txt", np.flatnonzero(backwards), "end_date", "is before start_date, so the row gives no day")
    stray = ~np.isin(dated["service_id"], np.union1d(weekly["service_id"], dated["service_id"][added]))
    archive.warn("calendar_dates.txt", np.flatnonzero(stray), "service_id", "has no days from which to remove one")


def days_covered(services: Array, exceptions: Array, used: Array) -> tuple[int, int]:
    """The first and last day that the calendars of the `used` services speak for."""
    weekly = services[used]
    weekly = weekly[(weekly["weekdays"] != 0) & (weekly["first_day"] <= weekly["last_day"])]
    added = exceptions["day"][exceptions["operates"] & np.isin(exceptions["service"], used)]
    days = np.concatenate([weekly["first_day"], weekly["last_day"], added])
    if not len(days):
        raise InvalidArgument("calendar.txt and calendar_dates.txt give no trip a day to run on.")
    return int(days.min()), int(days.max())
