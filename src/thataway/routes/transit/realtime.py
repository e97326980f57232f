"""Polls a region's GTFS-Realtime feeds, and merges what they say."""

from collections.abc import Mapping, Sequence
from functools import partial
from types import MappingProxyType
from typing import NamedTuple

from google.protobuf.message import DecodeError
from google.transit.gtfs_realtime_pb2 import FeedHeader, FeedMessage

from thataway.core.clock import Clock
from thataway.core.errors import Unavailable
from thataway.core.http import Http, Service
from thataway.routes.polling import PolledSource, Poller
from thataway.routes.transit.alerts import Alert, read_alerts
from thataway.routes.transit.days import ServiceCalendar
from thataway.routes.transit.descriptors import FeedIndex
from thataway.routes.transit.feeds import LiveSource
from thataway.routes.transit.layout import TimetableArrays
from thataway.routes.transit.notices import NotFullDataset, NotRealtime
from thataway.routes.transit.predictions import Predictions, merge_changes, predict
from thataway.routes.transit.runs import NO_LIVE, AddedRun, pack
from thataway.routes.transit.search_state import LiveRuns
from thataway.routes.transit.twins import Twins

REFRESH_S = 30
PREDICTIONS_STALE_S = 10 * 60
ALERTS_STALE_S = 60 * 60


class LiveData(NamedTuple):
    live: LiveRuns = NO_LIVE
    added: Sequence[AddedRun] = ()
    """In the order of `live.added`."""
    alerts: Mapping[int, Sequence[Alert]] = MappingProxyType({})
    """By feed."""
    twins: Twins | None = None


class LiveMessage(NamedTuple):
    """One reading of one source."""

    feeds: Sequence[int]
    issued: int
    predictions: Predictions
    alerts: list[Alert]


class Realtime:
    def __init__(
        self,
        tables: TimetableArrays,
        calendar: ServiceCalendar,
        clock: Clock,
        http: Http,
        live: Mapping[int, Sequence[LiveSource]],
    ) -> None:
        """`live` is by the position of a source in the build."""
        self._calendar, self._clock, self._twins = calendar, clock, Twins(tables, calendar)
        polled = []
        for position, sources in live.items():
            if feeds := [index for index, feed in enumerate(tables.feeds) if feed.source == position]:
                name, read = f"The live feed of {tables.feeds[feeds[0]].agencies[0]}", partial(self.read, feeds)
                polled += [PolledSource(Service(name, one.user_set), one.location, read) for one in sources]
        self._poller = Poller(polled, http, interval_s=REFRESH_S, stale_after_s=PREDICTIONS_STALE_S)
        self._merged: tuple[list[Predictions], LiveData] = [], LiveData()

    def current(self) -> LiveData:
        return self.merge([message for message in self._poller.current() if message])

    def merge(self, messages: Sequence[LiveMessage]) -> LiveData:
        now = self._clock.now().timestamp()
        alerts: dict[int, list[Alert]] = {}
        for message in messages:
            for feed in message.feeds if abs(now - message.issued) <= ALERTS_STALE_S else ():
                alerts.setdefault(feed, []).extend(message.alerts)
        fresh = [message.predictions for message in messages if abs(now - message.issued) <= PREDICTIONS_STALE_S]
        merged_from, merged = self._merged
        if list(map(id, fresh)) != list(map(id, merged_from)):
            # While they move from ADDED to its successors, publishers send a run as both.
            runs = (run for predictions in fresh for run in predictions.added)
            added = list({(run.day, run.trip["line"], run.calls.times.tobytes()): run for run in runs}.values())
            merged = LiveData(pack(merge_changes(fresh), added), added)
            self._merged = fresh, merged
        return merged._replace(alerts=alerts, twins=self._twins)

    def read(self, feeds: Sequence[int], body: bytes) -> LiveMessage:
        try:
            message = FeedMessage.FromString(body)
        except DecodeError:
            raise Unavailable(NotRealtime()) from None
        if not message.HasField("header") or message.header.incrementality != FeedHeader.FULL_DATASET:
            raise Unavailable(NotFullDataset())
        now = int(self._clock.now().timestamp())
        entities = [entity for entity in message.entity if not entity.is_deleted]
        updates = [entity.trip_update for entity in entities if entity.HasField("trip_update")]
        indexes = [FeedIndex(self._twins.tables, self._calendar, feed, now) for feed in feeds if updates]
        predictions = predict(indexes, updates, self._twins)
        alerts = read_alerts(entity.alert for entity in entities if entity.HasField("alert"))
        return LiveMessage(feeds, message.header.timestamp or now, predictions, alerts)

    def close(self) -> None:
        self._poller.close()
