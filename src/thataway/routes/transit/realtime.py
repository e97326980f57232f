"""The GTFS-Realtime feeds of a region, as one picture of what is known now."""

from functools import partial
from typing import NamedTuple

from google.protobuf.message import DecodeError
from google.transit.gtfs_realtime_pb2 import FeedHeader, FeedMessage

from thataway.core.clock import Clock
from thataway.core.errors import Unavailable
from thataway.core.http import Http, Service
from thataway.routes.polling import PolledSource, Poller
from thataway.routes.transit.alerts import Alert, read_alerts
from thataway.routes.transit.days import Calendar
from thataway.routes.transit.layout import TimetableArrays
from thataway.routes.transit.predictions import Predictions, pack, predict
from thataway.routes.transit.raptor import Live
from thataway.routes.transit.runs import NO_LIVE

REFRESH_S = 30
PREDICTIONS_STALE_S = 10 * 60
ALERTS_STALE_S = 60 * 60


class News(NamedTuple):
    live: Live = NO_LIVE
    alerts: dict[int, list[Alert]] = {}  # noqa: RUF012 - never changed
    """By feed."""


class _Bulletin(NamedTuple):
    feed: int
    issued: int
    predictions: Predictions
    alerts: list[Alert]


class Realtime:
    def __init__(self, tables: TimetableArrays, calendar: Calendar, clock: Clock, http: Http) -> None:
        self._tables, self._calendar, self._clock = tables, calendar, clock
        sources = [
            PolledSource(
                Service(f"The live feed of {feed.name}", feed.live_user_set), location, partial(self._read, index)
            )
            for index, feed in enumerate(tables.feeds)
            for location in feed.live
        ]
        self._poller = Poller(sources, http, interval_s=REFRESH_S, stale_after_s=PREDICTIONS_STALE_S)
        self._packed: tuple[list[Predictions], Live] = [], NO_LIVE

    def news(self) -> News:
        bulletins = [bulletin for bulletin in self._poller.current() if bulletin]
        now = self._clock.now().timestamp()
        alerts: dict[int, list[Alert]] = {}
        for bulletin in bulletins:
            if abs(now - bulletin.issued) <= ALERTS_STALE_S:
                alerts.setdefault(bulletin.feed, []).extend(bulletin.alerts)
        fresh = [bulletin.predictions for bulletin in bulletins if abs(now - bulletin.issued) <= PREDICTIONS_STALE_S]
        packed_from, live = self._packed
        if list(map(id, fresh)) != list(map(id, packed_from)):
            live = pack({key: calls for predictions in fresh for key, calls in predictions.items()})
            self._packed = fresh, live
        return News(live, alerts)

    def close(self) -> None:
        self._poller.close()

    def _read(self, feed: int, body: bytes) -> _Bulletin:
        try:
            message = FeedMessage.FromString(body)
        except DecodeError:
            raise Unavailable("It is not GTFS-Realtime.") from None
        if not message.HasField("header") or message.header.incrementality != FeedHeader.FULL_DATASET:
            raise Unavailable("It is not a full GTFS-Realtime data set.")
        now = int(self._clock.now().timestamp())
        entities = [entity for entity in message.entity if not entity.is_deleted]
        updates = [entity.trip_update for entity in entities if entity.HasField("trip_update")]
        return _Bulletin(
            feed,
            message.header.timestamp or now,
            predict(self._tables, self._calendar, feed, updates, now),
            read_alerts(entity.alert for entity in entities if entity.HasField("alert")),
        )
