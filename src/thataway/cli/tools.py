"""The tools as commands. Each builds the request that an agent would send, and shows the answer."""

import math
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from typing import Any

import click
import orjson

from thataway.cli import answers_view
from thataway.cli.answers_view import Json
from thataway.cli.arguments import POSITION, day_in, location, moment_in
from thataway.cli.options import with_settings
from thataway.core.clock import zone_at
from thataway.core.errors import ThatawayError
from thataway.core.geo import Point
from thataway.core.notices import Audience
from thataway.core.progress import Progress
from thataway.core.settings import Settings
from thataway.places.query import Bias, Query
from thataway.services.context import Context
from thataway.services.locating import locate, locate_together
from thataway.tools.common.validation import read_request
from thataway.tools.common.wire import LatLng, Location, is_link
from thataway.tools.library import Thataway

FORECAST_DAYS = 7


_json_flag = click.option("--json", "as_json", is_flag=True, help="Print the tool's JSON.")
_language = click.option("--language", help="The language of the answer, such as de or pt-BR.")
_near = click.option("--near", type=POSITION, help="Prefer places near this latitude,longitude.")
_country = click.option("--country", help="Prefer places in this country, by its two letters.")


@click.command()
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@_near
@click.option("--radius", type=float, help="With --near: prefer a circle of this many metres.")
@_country
@_language
@click.option("--limit", type=int, help="How many places, up to 10.")
@click.option("--details", is_flag=True, help="Tell all that is recorded about each.")
@click.option("--explain", is_flag=True, help="Show each stage of the search and each part of a score.")
@_json_flag
@with_settings
def search(settings: Settings, words: Sequence[str], near: Point | None, as_json: bool, **options: Any) -> None:
    """Find places by name, address or category."""
    if options["radius"] and not near:
        raise click.UsageError("--radius needs --near.")
    request = {
        "textQuery": " ".join(words),
        "locationBias": near and {"circle": {"center": LatLng.of(near), "radiusMeters": options["radius"]}},
        "regionCode": options["country"],
        "languageCode": options["language"],
        "pageSize": options["limit"],
        "includeExtendedDetails": options["details"],
    }
    with _open(settings, as_json) as thataway:
        if options["explain"]:
            bias, country = near and Bias(near, options["radius"]), (options["country"] or "").upper()
            query = Query(" ".join(words), bias, options["language"] or "", country, options["limit"] or 5)
            answers_view.show_explanation(thataway.services.finder.explain(query))
        else:
            _show(thataway.call("search_places", request), as_json, answers_view.show_places)


@click.command()
@click.argument("origin")
@click.argument("destination")
@click.option("--via", multiple=True, help="A stop on the way. Repeat it for more.")
@click.option("--mode", type=click.Choice(["drive", "walk", "bicycle", "transit"], False), default="drive")
@click.option("--depart", help="When to leave, on the origin's clock: 17:30, 2030-06-01T08:00.")
@click.option("--arrive", help="When to be there, on the destination's clock.")
@click.option("--live", is_flag=True, help="Use live traffic, or live delays.")
@click.option("--alternatives", is_flag=True, help="Show other ways too.")
@click.option("--avoid", type=click.Choice(["tolls", "highways", "ferries"], False), multiple=True)
@click.option("--wheelchair", is_flag=True, help="Avoid steps, on foot and by transit.")
@click.option("--optimize", is_flag=True, help="Visit the stops in the quickest order.")
@_near
@_language
@_json_flag
@with_settings
def route(settings: Settings, origin: str, destination: str, near: Point | None, as_json: bool, **options: Any) -> None:
    """Directions between two names, addresses, positions or place IDs."""
    waypoints = [read_request(Location, location(text)) for text in (origin, *options["via"], destination)]
    with _open(settings, as_json) as thataway:

        def moment(text: str | None, end: int) -> datetime | None:
            if not text:
                return None
            place = locate_together(waypoints, thataway.context, bias=near)[end].place
            return moment_in(text, thataway.services.clock.now().astimezone(zone_at(place.point)))

        modifiers = {f"avoid_{what}": True for what in options["avoid"]} | {"wheelchair": options["wheelchair"]}
        request = {
            "origin": waypoints[0],
            "intermediateWaypoints": waypoints[1:-1],
            "destination": waypoints[-1],
            "travelMode": options["mode"].upper(),
            "departureTime": moment(options["depart"], 0),
            "arrivalTime": moment(options["arrive"], -1),
            "routingPreference": "ROUTING_PREFERENCE_TRAFFIC_AWARE_OPTIMAL" if options["live"] else None,
            "computeAlternativeRoutes": options["alternatives"],
            "routeModifiers": modifiers,
            "optimizeWaypointOrder": options["optimize"],
            "locationBias": near and LatLng.of(near),
            "languageCode": options["language"],
            "includeDirections": True,
        }
        _show(thataway.call("compute_routes", request), as_json, answers_view.show_routes)


@click.command()
@click.argument("words", metavar="PLACE", nargs=-1, required=True)
@click.option("--date", "day_text", help="One day: today, tomorrow or 2030-06-01.")
@click.option("--hour", type=int, help="One hour of that day, 0 to 23, on the place's clock.")
@click.option("--imperial", is_flag=True, help="Fahrenheit, miles and inches.")
@_json_flag
@with_settings
def weather(
    settings: Settings, words: Sequence[str], day_text: str | None, hour: int | None, imperial: bool, as_json: bool
) -> None:
    """The weather now and for the week, or for one day or hour."""
    where = read_request(Location, location(" ".join(words)))
    with _open(settings, as_json) as thataway:

        def look_up(day: date | None, hour: int | None = None) -> Json:
            request = {"location": where, "hour": hour, "unitsSystem": "IMPERIAL" if imperial else None}
            parts = day and {"year": day.year, "month": day.month, "day": day.day}
            return thataway.call("lookup_weather", request | {"date": parts})

        zone = zone_at(locate(where, thataway.context, town_will_do=True).place.point)
        today = thataway.services.clock.now().astimezone(zone).date()
        day = day_in(day_text or "today", today) if day_text or hour is not None else None
        answer = look_up(day, hour)
        week = {}
        for ahead in range(0 if day or as_json else FORECAST_DAYS):
            try:
                week[today + timedelta(ahead)] = look_up(today + timedelta(ahead))
            except ThatawayError as error:
                answer["notices"] = [*answer.get("notices", []), error.notice.words(Audience.PERSON)]
        _show(answer, as_json, lambda answer: answers_view.show_weather(answer, day, hour, week, zone))


@click.command()
@click.argument("texts", metavar="NAME_OR_URL...", nargs=-1, required=True)
@_country
@_json_flag
@with_settings
def resolve(settings: Settings, texts: Sequence[str], country: str | None, as_json: bool) -> None:
    """Turn place names, or Google Maps links, into place IDs."""
    are_links = set(map(is_link, texts))
    if len(are_links) > 1:
        raise click.UsageError("Give either names or links, not both.")
    with _open(settings, as_json) as thataway:
        if True in are_links:
            tool, request = "resolve_maps_urls", dict[str, Any](urls=list(texts))
        else:
            tool, request = "resolve_names", {"queries": [{"text": text} for text in texts], "regionCode": country}
        answer = thataway.call(tool, request | {"includeDetails": True})
    _show(answer, as_json, lambda answer: answers_view.show_resolved(answer, texts))


@click.command()
@click.argument("tool")
@click.argument("arguments", metavar="JSON")
@with_settings
def call(settings: Settings, tool: str, arguments: str) -> None:
    """Call any tool and print its JSON. With - for JSON, read it from stdin."""
    if arguments == "-":
        arguments = sys.stdin.buffer.read().decode("utf-8-sig", "replace")
    with _open(settings, as_json=True) as thataway:
        _print_json(thataway.call(tool, arguments))


@contextmanager
def _open(settings: Settings, as_json: bool) -> Iterator[Thataway]:
    """A command waits for every download that it starts. With --json its answer is the one that an agent gets."""
    audience = Audience.MODEL if as_json else Audience.PERSON
    with Thataway(**dict(settings)) as thataway:
        thataway.context = Context(thataway.services, audience=audience, progress=_say_stage(), patience_s=math.inf)
        try:
            with thataway.context.applied():
                yield thataway
        except ThatawayError:
            thataway.services.finish_fetching(thataway.context.progress)
            raise
        thataway.services.finish_fetching(thataway.context.progress)


def _say_stage() -> Progress:
    said = set()

    def say(stage: str, done: float) -> None:
        if stage not in said:
            said.add(stage)
            click.echo(f"{stage}…", err=True)

    return say


def _show(answer: Json, as_json: bool, show: Callable[[Json], None]) -> None:
    (_print_json if as_json else show)(answer)


def _print_json(answer: Json) -> None:
    click.echo(orjson.dumps(answer, option=orjson.OPT_INDENT_2))


COMMANDS = [search, route, weather, resolve, call]
