"""GTFS-Realtime alerts, and which rides they concern."""

from collections.abc import Iterable
from typing import NamedTuple

from google.transit import gtfs_realtime_pb2 as realtime

from thataway.core.languages import ENGLISH, base_language
from thataway.routes.transit.layout import TimetableArrays, key_of
from thataway.routes.transit.phrases import MAX_ALERTS_PER_RIDE, alert_text

_SEVERE = (realtime.Alert.NO_SERVICE, realtime.Alert.STOP_MOVED, realtime.Alert.SIGNIFICANT_DELAYS)

type EntitySelector = tuple[str, int]


class Alert(NamedTuple):
    subjects: list[frozenset[EntitySelector]]
    """It concerns a ride of which all the facts of one subject are true."""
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
            [(period.start, period.end) for period in alert.active_period],
            texts,
            alert.effect in _SEVERE,
        )
        for alert in alerts
        if (texts := _texts(alert))
    ]


def concerning(
    alerts: list[Alert], tables: TimetableArrays, trip_row: int, stops: list[int], begins: int, ends: int
) -> list[Alert]:
    """The alerts for a ride that uses these stops between two moments, the severe first."""
    if not alerts:
        return []
    trip = tables.trips[trip_row]
    line, used = tables.lines[trip["line"]], [*stops, *tables.stops["station"][stops]]
    facts = {
        ("trip", trip["key"]),
        ("direction", trip["direction"]),
        ("route", line["key"]),
        ("route_type", line["route_type"]),
        ("agency", tables.agencies[line["agency"]]["key"]),
        *(("stop", key) for key in tables.stops["key"][used]),
    }
    found = (
        alert
        for alert in alerts
        if any(subject <= facts for subject in alert.subjects)
        and any(start <= ends and (not end or begins < end) for start, end in alert.periods or [(0, 0)])
    )
    return sorted(found, key=lambda alert: not alert.severe)[:MAX_ALERTS_PER_RIDE]


def _subject(selector: realtime.EntitySelector) -> frozenset[EntitySelector]:
    named = {
        "agency": selector.agency_id,
        "route": selector.route_id or selector.trip.route_id,
        "trip": selector.trip.trip_id,
        "stop": selector.stop_id,
    }
    numbered = {"route_type": "route_type", "direction": "direction_id"}
    return frozenset(
        [(kind, key_of(str(name).strip())) for kind, name in named.items() if name]
        + [(kind, getattr(selector, field)) for kind, field in numbered.items() if selector.HasField(field)]
    )


def _texts(alert: realtime.Alert) -> dict[str, str]:
    # Text that is not UTF-8 comes as bytes.
    headers, descriptions = (
        {str(one.language).lower(): one.text for one in text.translation if isinstance(one.text, str)}
        for text in (alert.header_text, alert.description_text)
    )
    texts = {
        tag: text
        for tag in headers or descriptions
        if (text := alert_text(headers.get(tag, ""), descriptions.get(tag) or descriptions.get("", "")))
    }
    return {base_language(tag): text for tag, text in texts.items()} | texts
