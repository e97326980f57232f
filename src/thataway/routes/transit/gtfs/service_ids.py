"""Reunites the spellings of a service's ID.

A spreadsheet that turns `01` into `1` in one file splits a service in two. Unlike with other IDs, each half may be
valid, and the timetable would have the wrong days.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from thataway.routes.arrays import Array
from thataway.routes.transit.gtfs import notices
from thataway.routes.transit.gtfs.cells import ID
from thataway.routes.transit.gtfs.tables import LINE_NUMBER, Columns, FeedTables
from thataway.routes.transit.layout import key_of

_NOT_IN_LOOSE_ID = re.compile(r"^0+|\.0*$")


class ServiceIds:
    def __init__(self) -> None:
        self._spellings: dict[str, set[int]] = defaultdict(set)
        self.column = ID._replace(read=self._read)

    def reunite(
        self, tables: FeedTables, files: Mapping[str, Columns], weekly: Array, dated: Array, used: Array
    ) -> None:
        """Gives one key to the spellings that cannot be services of their own. The others stay apart.

        `weekly` and `dated` are the keys that get days from each calendar, and `used` those of the trips.
        """
        in_weekly, in_dated, in_use = (set(keys.tolist()) for keys in (weekly, dated, used))
        running = (in_weekly | in_dated) & in_use
        united: dict[int, int] = {}
        doubtful: list[int] = []
        for keys in (keys for keys in self._spellings.values() if len(keys) > 1):
            if all(len(keys & kind) <= 1 for kind in (in_weekly, in_dated, running)):
                main = max(keys, key=lambda key: (key in in_weekly, key in in_dated, key))
                united |= dict.fromkeys(keys - {main}, main)
            elif keys & in_weekly:
                doubtful += (keys & in_dated) - in_weekly
        for file, table in files.items():
            ids, lines = table["service_id"], table[LINE_NUMBER]
            tables.warn(file, lines[np.isin(ids, doubtful)], "service_id", notices.IdRespelt())
            respelt = np.isin(ids, list(united))
            tables.warn(file, lines[respelt], "service_id", notices.IdReunited())
            ids[respelt] = [united[key] for key in ids[respelt].tolist()]

    def _read(self, cell: str) -> int:
        self._spellings[_NOT_IN_LOOSE_ID.sub("", unicodedata.normalize("NFKC", cell).casefold())].add(key_of(cell))
        return key_of(cell)
