"""GTFS-Realtime alerts, and which rides they concern."""

from collections.abc import Iterable
from datetime import date
from typing import Any, NamedTuple

from google.transit import gtfs_realtime_pb2 as realtime

from thataway.core.languages import ENGLISH, base_language
from thataway.routes.arrays import Array
from thataway.routes.transit.descriptors import id_key, text_of
from thataway.routes.transit.layout import TimetableArrays, key_of
from thataway.routes.transit.phrases import alert_text

_SEVERE = (realtime.Alert.NO_SERVICE, realtime.Alert.STOP_MOVED, realtime.Alert.SIGNIFICANT_DELAYS)

type EntitySelector = tuple[str, int]


class Alert(NamedTuple):
    subjects: list[frozenset[EntitySelector]]
    """It concerns a ride that has all the selectors of any one subject."""
    periods: list[tuple[int, int]]
    """An end of 0 is open."""
    texts: dict[str, str]
    """By language."""
    severe: bool

    def text_in(self, language: str) -> str:
        wanted = (language.lower(), base_language(language), ENGLISH, "")
        return self.texts[next((tag for tag in wanted if tag in self.texts), next(iter(self.texts)))]


def read_alerts(alerts: Iterable[realtime.Alert]) -> list[Alert]:
    return [
        Alert(
            [subject for selector in alert.informed_entity if (subject := _subject(selector))],
            [(period.start, period.end) for period in alert.impact_period or alert.active_period],
            texts,
            alert.effect in _SEVERE,
        )
        for alert in alerts
        if (texts := _texts(alert))
    ]


def ride_selectors(tables: TimetableArrays, trip: Any, day: int, stops: Array) -> set[EntitySelector]:
    """Everything by which an alert may name a ride on a TRIP that begins and ends at these stops."""
    line, used = tables.lines[trip["line"]], [*stops, *tables.stops["station"][stops]]
    return {
        ("trip", trip["key"]),
        ("day", key_of(f"{date.fromordinal(day):%Y%m%d}")),
        ("direction", trip["direction"]),
        ("route", line["key"]),
        ("route_type", line["route_type"]),
        ("agency", tables.agencies[line["agency"]]["key"]),
        *(("stop", key) for key in tables.stops["key"][used]),
    }


def concerning(alerts: Iterable[Alert], selectors: set[EntitySelector], span: tuple[int, int]) -> list[Alert]:
    """The alerts for a ride that lasts for a span of moments, the severe first."""
    found = (
        alert
        for alert in alerts
        if any(subject <= selectors for subject in alert.subjects)
        and any(start <= span[1] and (not end or span[0] < end) for start, end in alert.periods or [(0, 0)])
    )
    return sorted(found, key=lambda alert: not alert.severe)


def _subject(selector: realtime.EntitySelector) -> frozenset[EntitySelector]:
    named = {
        "agency": selector.agency_id,
        "route": selector.route_id or selector.trip.route_id,
        "trip": selector.trip.trip_id,
        "day": selector.trip.start_date,
        "stop": selector.stop_id,
    }
    numbered = (
        ("route_type", selector, "route_type"),
        *(("direction", one, "direction_id") for one in (selector, selector.trip)),
    )
    return frozenset(
        [(kind, id_key(name)) for kind, name in named.items() if name]
        + [(kind, getattr(message, field)) for kind, message, field in numbered if message.HasField(field)]
    )


def _texts(alert: realtime.Alert) -> dict[str, str]:
    headers, descriptions = (
        {text_of(one.language).lower(): text_of(one.text) for one in text.translation}
        for text in (alert.header_text, alert.description_text)
    )
    texts = {
        tag: text
        for tag in headers or descriptions
        if (text := alert_text(headers.get(tag, ""), descriptions.get(tag) or descriptions.get("", "")))
    }
    return {base_language(tag): text for tag, text in texts.items()} | texts
