"""calendar.txt and calendar_dates.txt."""

import re
import unicodedata

import numpy as np

from thataway.core.errors import InvalidArgument
from thataway.routes.arrays import Array, find, records
from thataway.routes.transit.gtfs import notices
from thataway.routes.transit.gtfs.cells import ID, number
from thataway.routes.transit.gtfs.clipping import Clip, excluding
from thataway.routes.transit.gtfs.dates import DATE, settle_dates
from thataway.routes.transit.gtfs.tables import LINE_NUMBER, Columns, FeedTables
from thataway.routes.transit.layout import EXCEPTION, SERVICE, key_of

_WEEKLY, _DATED = "calendar.txt", "calendar_dates.txt"
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_ADDED, _REMOVED = 1, 2
_NOT_IN_LOOSE_ID = re.compile(r"^0+|\.0*$")


def read_calendars(tables: FeedTables, clip: Clip) -> tuple[Array, Array, Array]:
    """The sorted keys of the services, the services, and their exceptions."""
    flags = dict.fromkeys(_WEEKDAYS, number(1, empty=0)._replace(required=True))
    loose_ids: dict[int, str] = {}

    def read_id(cell: str) -> int:
        loose_ids[key := key_of(cell)] = _NOT_IN_LOOSE_ID.sub("", unicodedata.normalize("NFKC", cell).casefold())
        return key

    service_id = ID._replace(read=read_id)
    local = excluding("service_id", clip.far_services)
    weekly = tables.read(_WEEKLY, local, required=False, service_id=service_id, start_date=DATE, end_date=DATE, **flags)
    dated = tables.read(_DATED, local, service_id=service_id, date=DATE, exception_type=number(_REMOVED, lowest=_ADDED))
    settle_dates(tables, [(_WEEKLY, weekly, "start_date"), (_WEEKLY, weekly, "end_date"), (_DATED, dated, "date")])
    keys = np.union1d(weekly["service_id"], dated["service_id"])
    if not len(keys):
        raise InvalidArgument(notices.NoCalendar())
    weekdays = sum(weekly[name].astype(int) << bit for bit, name in enumerate(_WEEKDAYS))
    rows = find(keys, weekly["service_id"])
    given = records(SERVICE, len(rows), first_day=weekly["start_date"], last_day=weekly["end_date"], weekdays=weekdays)
    services = records(SERVICE, len(keys))
    services[rows[::-1]] = given[::-1]
    tables.warn(_WEEKLY, weekly[LINE_NUMBER][services[rows] != given], "service_id", notices.Repeated())
    owners, added = find(keys, dated["service_id"]), dated["exception_type"] == _ADDED
    _warn_of_idle_rows(tables, weekly, dated, added)
    _warn_of_respelt_ids(tables, weekly, dated, loose_ids)
    return keys, services, records(EXCEPTION, len(owners), day=dated["date"], service=owners, operates=added)


def _warn_of_idle_rows(tables: FeedTables, weekly: Columns, dated: Columns, added: Array) -> None:
    backwards = weekly["end_date"] < weekly["start_date"]
    tables.warn(_WEEKLY, weekly[LINE_NUMBER][backwards], "end_date", notices.EndsBeforeStart())
    stray = ~np.isin(dated["service_id"], np.union1d(weekly["service_id"], dated["service_id"][added]))
    tables.warn(_DATED, dated[LINE_NUMBER][stray], "service_id", notices.NothingToRemove())


def _warn_of_respelt_ids(tables: FeedTables, weekly: Columns, dated: Columns, loose_ids: dict[int, str]) -> None:
    """A spreadsheet that turns `01` into `1` in one file splits a service in two, and each half is valid."""
    known = {loose_ids[key] for key in weekly["service_id"].tolist()}
    respelt = [
        key for key in np.setdiff1d(dated["service_id"], weekly["service_id"]).tolist() if loose_ids[key] in known
    ]
    tables.warn(_DATED, dated[LINE_NUMBER][np.isin(dated["service_id"], respelt)], "service_id", notices.IdRespelt())


def days_covered(tables: FeedTables, services: Array, exceptions: Array, used: Array) -> tuple[int, int]:
    """The first and last day of the calendars of the `used` services."""
    weekly = services[used]
    weekly = weekly[(weekly["weekdays"] != 0) & (weekly["first_day"] <= weekly["last_day"])]
    added = exceptions["day"][exceptions["operates"] & np.isin(exceptions["service"], used)]
    days = np.concatenate([weekly["first_day"], weekly["last_day"], added])
    if not len(days):
        raise InvalidArgument(notices.NoServiceDays(tuple(tables.warnings)))
    return int(days.min()), int(days.max())
