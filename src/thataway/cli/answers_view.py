"""How the tools' answers look in a terminal."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from thataway.cli.terminal import say, show_table
from thataway.core.text import clean

type Json = dict[str, Any]

_UNITS = {"CELSIUS": "°C", "FAHRENHEIT": "°F", "KILOMETERS_PER_HOUR": " km/h", "MILES_PER_HOUR": " mph"}
_UNITS |= {"MILLIMETERS": " mm", "INCHES": " in"}
_CITATION = re.compile(r"\*\* \[(\d+)\]")
_MARKUP = re.compile(r"\\(.)|\*\*| \[\d+\]|[<>]")


def show_places(answer: Json) -> None:
    places = answer.get("places", [])
    rows, general = [], []
    for paragraph in filter(None, answer.get("summary", "").split("\n\n")):
        text = _MARKUP.sub(r"\1", paragraph)
        if cited := _CITATION.search(paragraph):
            rows.append((str(int(cited[1]) + 1), text, _position(places[int(cited[1])]["location"])))
        else:
            general.append(text)
    if rows:
        show_table((">#", "Place", "Position"), rows)
    for line in general if places else ["Nothing was found.", *general]:
        say(line)
    _close(answer, [place["attribution"] for place in places])


def show_explanation(explanation: str) -> None:
    for line in explanation.splitlines():
        say(line)


def show_routes(answer: Json) -> None:
    routes = answer.get("routes", [])
    for number, route in enumerate(routes):
        zone, legs = ZoneInfo(route["timeZone"]), route["legs"]
        if not number:
            say(f"From {legs[0]['start']['name']}")
            say(f"To   {legs[-1]['end']['name']}")
        say()
        times = f"leave {_clock(route['departureTime'], zone, '%a %H:%M')}, arrive {_clock(route['arrivalTime'], zone)}"
        summary = f"{_span(route['duration'])}, {_length(route['distanceMeters'])}; {times} ({zone.key})"
        say(f"Or {summary}" if number else summary, "bold")
        show_table((">", ""), [row for leg in legs for row in _leg_rows(leg, is_last=leg is legs[-1])])
    if not routes:
        say("There is no route between these places.")
    _close(answer, [route["attribution"] for route in routes])


def _leg_rows(leg: Json, is_last: bool) -> Iterator[tuple[str, str]]:
    for step in leg.get("steps", []):
        if ride := step.get("transitDetails"):
            yield ride["departureStop"]["localTime"], clean(step["instruction"])
            yield from (("", f"  {_call(ride[end])}") for end in ("departureStop", "arrivalStop"))
            yield from (("", f"  ! {clean(alert)}") for alert in ride.get("alerts", []))
        else:
            yield _length(step["distanceMeters"]) if step["distanceMeters"] else "", clean(step["instruction"])
    if leg.get("ascentMeters") or leg.get("descentMeters"):
        yield "", f"{leg['ascentMeters']} m up and {leg['descentMeters']} m down."
    if not is_last:
        yield "Stop", clean(leg["end"]["name"])


def _call(stop: Json) -> str:
    platform = f", platform {stop['platform']}" if "platform" in stop else ""
    minutes = round(_seconds(stop.get("delay", "0s")) / 60)
    delay = f" ({abs(minutes)} min {'late' if minutes > 0 else 'early'})" if minutes else ""
    return clean(f"{stop['localTime']} {stop['name']}{platform}{delay}")


def show_weather(answer: Json, day: date | None, hour: int | None, week: Mapping[date, Json], zone: tzinfo) -> None:
    when = "now" if day is None else f"{day:%A %d %B}" + ("" if hour is None else f", {hour:02}:00")
    say(f"{answer['attribution']['title'].rpartition(' - ')[0]}, {when}", "bold")
    wind, sun = answer.get("wind", {}), answer.get("sunEvents", {})
    heading = wind.get("direction", {}).get("cardinal", "").lower().replace("_", "-")
    facts = {
        "Sky": _sky(answer),
        "Temperature": _amount(answer.get("temperature")) or _range(answer, "minTemperature", "maxTemperature"),
        "Feels like": _amount(answer.get("feelsLikeTemperature"))
        or _range(answer, "feelsLikeMinTemperature", "feelsLikeMaxTemperature"),
        "Rain or snow": _wet(answer),
        "Wind": _joined(
            _amount(wind.get("speed")), heading and f"from the {heading}", _amount(wind.get("gust"), "gusts ")
        ),
        "Humidity": f"{answer['relativeHumidity']}%" if "relativeHumidity" in answer else "",
        "UV index": str(answer.get("uvIndex", "")),
        "Sun": _joined(
            *(f"{event}s {_clock(sun[key], zone)}" for event in ("rise", "set") if (key := f"sun{event}Time") in sun)
        ),
    }
    show_table(("", ""), [(name, fact) for name, fact in facts.items() if fact])
    if week:
        say()
        show_table(("Day", "Sky", ">Low", ">High", "Rain or snow", ">Wind"), map(_day_row, week, week.values()))
    _close(answer, [answer["attribution"]])


def _day_row(day: date, weather: Json) -> tuple[str, ...]:
    low, high = (_amount(weather.get(key)) for key in ("minTemperature", "maxTemperature"))
    return f"{day:%a %d}", _sky(weather), low, high, _wet(weather), _amount(weather.get("wind", {}).get("speed"))


def _sky(weather: Json) -> str:
    return str(weather.get("weatherCondition", {}).get("description", {}).get("text", ""))


def _wet(weather: Json) -> str:
    fall = weather.get("precipitation", {})
    chance = fall.get("probability", {}).get("percent")
    amounts = [(fall.get("qpf"), "rain "), (fall.get("snowQpf"), "snow as water ")]
    fallen = [f"{name}{one['quantity']:g}{_UNITS[one['unit']]}" for one, name in amounts if one and one["quantity"]]
    return _joined("" if chance is None else f"{chance}%", *fallen)


def _amount(measure: Json | None, prefix: str = "") -> str:
    if not measure:
        return ""
    return f"{prefix}{round(measure['degrees' if 'degrees' in measure else 'value'])}{_UNITS[measure['unit']]}"


def _range(weather: Json, low: str, high: str) -> str:
    return f"{_amount(weather[low])} to {_amount(weather[high])}" if low in weather and high in weather else ""


def show_resolved(answer: Json, texts: Sequence[str]) -> None:
    results = answer.get("results") or [{"entity": entity} for entity in answer["entities"]]
    entities = [result.get("entity", {}) for result in results]
    rows = []
    for index, (text, result, entity) in enumerate(zip(texts, results, entities, strict=True)):
        failure = answer.get("failedRequests", {}).get(str(index))
        doubt = " (there may be others)" if result.get("confidence") == "MEDIUM" else ""
        label = failure["message"] if failure else _joined(entity.get("name"), entity.get("address")) + doubt
        identity = [entity.get("place", "").rpartition("/")[2], _position(entity.get("location"))]
        rows.append((str(index), clean(text), clean(label), "\n".join(identity).strip()))
    show_table((">#", "Asked", "Place", "ID and position"), rows)
    if "saveToMapsUrl" in answer:
        say(f"Open in Google Maps: {answer['saveToMapsUrl']}")
    _close(answer, [entity["attribution"] for entity in entities if "attribution" in entity])


def _close(answer: Json, attributions: Sequence[Json]) -> None:
    for notice in dict.fromkeys(answer.get("notices", [])):
        say(f"Note: {notice}", "yellow")
    if sources := dict.fromkeys(attribution["title"].rpartition(" - ")[2] for attribution in attributions):
        say(f"Data: {', '.join(sources)}", "dim")


def _joined(*parts: str | None) -> str:
    return ", ".join(filter(None, parts))


def _position(location: Json | None) -> str:
    return f"{location['latitude']:.5f},{location['longitude']:.5f}" if location else ""


def _clock(moment: str, zone: tzinfo, form: str = "%H:%M") -> str:
    return datetime.fromisoformat(moment).astimezone(zone).strftime(form)


def _seconds(duration: str) -> int:
    return int(duration.removesuffix("s"))


def _span(duration: str) -> str:
    hours, minutes = divmod(max(1, round(_seconds(duration) / 60)), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


def _length(metres: int) -> str:
    return f"{metres} m" if metres < 1000 else f"{metres / 1000:.1f} km"
