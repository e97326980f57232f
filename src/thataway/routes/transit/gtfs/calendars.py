"""calendar.txt and calendar_dates.txt."""

import numpy as np

from thataway.core.errors import InvalidArgument
from thataway.routes.arrays import Array, find, records
from thataway.routes.transit.gtfs import notices
from thataway.routes.transit.gtfs.cells import number
from thataway.routes.transit.gtfs.clipping import Clip, excluding
from thataway.routes.transit.gtfs.dates import DATE, settle_dates
from thataway.routes.transit.gtfs.service_ids import ServiceIds
from thataway.routes.transit.gtfs.tables import LINE_NUMBER, Columns, FeedTables
from thataway.routes.transit.layout import EXCEPTION, SERVICE

_WEEKLY, _DATED = "calendar.txt", "calendar_dates.txt"
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_ADDED, _REMOVED = 1, 2


def read_calendars(tables: FeedTables, clip: Clip, ids: ServiceIds, trips: Columns) -> tuple[Array, Array, Array]:
    """The sorted keys of the services, the services, and their exceptions. It may change the keys in `trips`."""
    flags = dict.fromkeys(_WEEKDAYS, number(1, empty=0)._replace(required=True))
    service_id = ids.column
    local = excluding("service_id", clip.far_services)
    weekly = tables.read(_WEEKLY, local, required=False, service_id=service_id, start_date=DATE, end_date=DATE, **flags)
    dated = tables.read(_DATED, local, service_id=service_id, date=DATE, exception_type=number(_REMOVED, lowest=_ADDED))
    settle_dates(tables, [(_WEEKLY, weekly, "start_date"), (_WEEKLY, weekly, "end_date"), (_DATED, dated, "date")])
    added, files = dated["exception_type"] == _ADDED, {_WEEKLY: weekly, _DATED: dated, "trips.txt": trips}
    ids.reunite(tables, files, weekly["service_id"], dated["service_id"][added], trips["service_id"])
    keys = np.union1d(weekly["service_id"], dated["service_id"])
    if not len(keys):
        raise InvalidArgument(notices.NoCalendar())
    weekdays = sum(weekly[name].astype(int) << bit for bit, name in enumerate(_WEEKDAYS))
    rows = find(keys, weekly["service_id"])
    given = records(SERVICE, len(rows), first_day=weekly["start_date"], last_day=weekly["end_date"], weekdays=weekdays)
    services = records(SERVICE, len(keys))
    services[rows[::-1]] = given[::-1]
    tables.warn(_WEEKLY, weekly[LINE_NUMBER][services[rows] != given], "service_id", notices.Repeated())
    owners = find(keys, dated["service_id"])
    _warn_of_idle_rows(tables, weekly, dated, added)
    return keys, services, records(EXCEPTION, len(owners), day=dated["date"], service=owners, operates=added)


def _warn_of_idle_rows(tables: FeedTables, weekly: Columns, dated: Columns, added: Array) -> None:
    backwards = weekly["end_date"] < weekly["start_date"]
    tables.warn(_WEEKLY, weekly[LINE_NUMBER][backwards], "end_date", notices.EndsBeforeStart())
    stray = ~np.isin(dated["service_id"], np.union1d(weekly["service_id"], dated["service_id"][added]))
    tables.warn(_DATED, dated[LINE_NUMBER][stray], "service_id", notices.NothingToRemove())


def days_covered(tables: FeedTables, services: Array, exceptions: Array, used: Array) -> tuple[int, int]:
    """The first and last day of the calendars of the `used` services."""
    weekly = services[used]
    weekly = weekly[(weekly["weekdays"] != 0) & (weekly["first_day"] <= weekly["last_day"])]
    added = exceptions["day"][exceptions["operates"] & np.isin(exceptions["service"], used)]
    days = np.concatenate([weekly["first_day"], weekly["last_day"], added])
    if not len(days):
        raise InvalidArgument(notices.NoServiceDays(tuple(tables.warnings)))
    return int(days.min()), int(days.max())
