"""Times the transfers from each stop to those around it."""

import numpy as np
import shapely

from thataway.core.geo import METRES_PER_DEGREE
from thataway.core.progress import Progress
from thataway.routes.arrays import (
    NONE,
    Array,
    find,
    frozen,
    grouped,
    metres_between,
    paired,
    record,
    records,
    unpaired,
)
from thataway.routes.streets.local.engine import LocalStreets
from thataway.routes.transit.compiler.rules import StopCopies, for_each_member, strongest_rules
from thataway.routes.transit.gtfs.schedule import FORBIDDEN, MINIMUM_TIME, TIMED
from thataway.routes.transit.layout import BAND, TRANSFER
from thataway.routes.transit.walks import StopWalks, pace

MAX_TRANSFER_M = 500
MAX_OFF_MAP_M = 250
DETOUR = 1.4
"""A walk that the map does not hold is taken to be this much longer than the straight line."""
CHANGE_S = 60
"""Added to every change that no rule times, for leaving one vehicle and finding the next."""
STATION_CHANGE_S = 120
"""The least time between two platforms of a station."""

PAIR = record(from_stop="i4", to_stop="i4", seconds="i4", wheel_seconds="i4", metres="i4")

_WALK = record(key="i8", seconds="i4", metres="i4")

LINKING_STAGE = "Linking stops"
_STOPS_PER_REPORT = 2000
_PAIRS_AT_ONCE = 100_000
"""Timing a pair takes about 200 bytes of temporary arrays, and a dense city has millions."""


def band_of(stops: Array, served: Array) -> Array:
    served = served[np.argsort(stops["lat"][served], kind="stable")]
    return frozen(records(BAND, len(served), lat=stops["lat"][served], lng=stops["lng"][served], stop=served))


def find_transfers(
    streets: LocalStreets,
    stops: Array,
    hits: Array,
    served: Array,
    rules: Array,
    copies: StopCopies,
    progress: Progress,
) -> Array:
    """PAIR rows among the `served` stops, each stop with itself included."""
    originals = np.unique(stops["original"][served])
    on_foot, on_wheels = (
        _walks(StopWalks(streets, stops, hits, originals, wheelchair=wheelchair), originals, progress)
        for wheelchair in (False, True)
    )
    is_on_map = hits["edge"][:, 0] != NONE
    stated = np.union1d(paired(rules["from_stop"], rules["to_stop"]), _in_stations(stops, originals))
    keys = np.unique(np.concatenate([on_foot["key"], stated, _near_off_map(stops, originals, is_on_map)]))
    pairs = np.concatenate(
        [
            _time_walks(stops, is_on_map, some, _looked_up(on_foot, some), _looked_up(on_wheels, some))
            for some in np.array_split(keys, 1 + len(keys) // _PAIRS_AT_ONCE)
        ],
        dtype=PAIR,
    )
    del on_foot, on_wheels, keys
    for field in ("from_stop", "to_stop"):
        pairs = for_each_member(pairs, field, stops["original"][served], served, len(stops))
    _apply_rules(pairs, rules, stops, copies)
    return pairs[pairs["seconds"] >= 0]


def both_ways(pairs: Array, stop_count: int) -> tuple[Array, Array, Array, Array]:
    """The starts and the TRANSFER rows out of each stop, then those into it."""
    timings = {field: pairs[field] for field in ("seconds", "wheel_seconds", "metres")}
    out, into = (records(TRANSFER, len(pairs), stop=pairs[end], **timings) for end in ("to_stop", "from_stop"))
    return *grouped(pairs["from_stop"], out, stop_count), *grouped(pairs["to_stop"], into, stop_count)


def _walks(walks: StopWalks, originals: Array, progress: Progress) -> Array:
    """_WALK rows, in order, between the stops that are near each other."""
    found = []
    for done, stop in enumerate(originals.tolist()):
        if not done % _STOPS_PER_REPORT:
            progress(LINKING_STAGE, done / len(originals))
        found.append(walks.stops_near(walks.usual, walks.at_stop(stop), MAX_TRANSFER_M))
    near, starts = np.concatenate(found), np.repeat(originals, list(map(len, found)))
    rows = records(_WALK, len(near), key=paired(starts, near["stop"]), seconds=near["seconds"], metres=near["metres"])
    return rows[np.argsort(rows["key"])]


def _looked_up(walks: Array, keys: Array) -> Array:
    """Every field is NONE for a pair that has no walk."""
    found, rows = find(walks["key"], keys), np.full(len(keys), NONE, _WALK)
    rows[found != NONE] = walks[found[found != NONE]]
    return rows


def _near_off_map(stops: Array, originals: Array, is_on_map: Array) -> Array:
    """The pairs, both ways, of a stop that is off the map and one that may be near it."""
    rows, off_map = stops[originals], ~is_on_map[originals]
    margin = MAX_OFF_MAP_M / METRES_PER_DEGREE
    lats, lngs = rows["lat"][off_map], rows["lng"][off_map]
    wide = margin / np.cos(np.radians(lats)).clip(0.01)
    boxes = shapely.box(lngs - wide, lats - margin, lngs + wide, lats + margin)
    these, those = shapely.STRtree(np.asarray(shapely.points(rows["lng"], rows["lat"]))).query(boxes)
    these, those = originals[off_map][these], originals[those]
    return np.append(paired(these, those), paired(those, these))


def _in_stations(stops: Array, originals: Array) -> Array:
    pairs = records(PAIR, len(originals), from_stop=originals, to_stop=stops["station"][originals])
    pairs = for_each_member(pairs, "to_stop", stops["station"][originals], originals, len(stops))
    return paired(pairs["from_stop"], pairs["to_stop"])


def _time_walks(stops: Array, is_on_map: Array, keys: Array, on_foot: Array, on_wheels: Array) -> Array:
    """Negative seconds mean that the walk is impossible, unless a rule allows it."""
    here, there = unpaired(keys)
    straight_m = metres_between(stops[["lat", "lng"]][here], stops[["lat", "lng"]][there])
    guess_m, is_found = straight_m * DETOUR, on_foot["key"] != NONE
    indoors = stops["station"][here] == stops["station"][there]
    may_guess = indoors | (~(is_on_map[here] & is_on_map[there]) & (straight_m <= MAX_OFF_MAP_M))
    is_guessed = ~is_found | (indoors & (guess_m / pace(False) < on_foot["seconds"]))
    metres = np.where(is_guessed, guess_m, on_foot["metres"])
    walk_s = np.where(is_guessed, np.ceil(guess_m / pace(False)), on_foot["seconds"])
    wheel_s = np.where(may_guess, np.ceil(walk_s * pace(False) / pace(True)), on_wheels["seconds"])
    least_s = np.where(indoors & (here != there), STATION_CHANGE_S, 0)
    seconds, wheel_s = (
        np.where(time == NONE, NONE, np.maximum(least_s, CHANGE_S + time)) for time in (walk_s, wheel_s)
    )
    seconds = np.where(may_guess | is_found, seconds, -seconds)
    return records(
        PAIR, len(keys), from_stop=here, to_stop=there, seconds=seconds, wheel_seconds=wheel_s, metres=metres
    )


def _apply_rules(pairs: Array, rules: Array, stops: Array, copies: StopCopies) -> None:
    strongest = strongest_rules(rules, pairs, stops, copies)
    ruled = np.flatnonzero(strongest != NONE)
    rule, pair = rules[strongest[ruled]], pairs[ruled]
    # No rule makes anybody faster than a walk in a straight line.
    fastest = np.ceil(metres_between(stops[pair["from_stop"]], stops[pair["to_stop"]]) / pace(False))
    seconds = np.select(
        [rule["kind"] == FORBIDDEN, rule["kind"] == TIMED, (rule["kind"] == MINIMUM_TIME) & (rule["seconds"] != NONE)],
        [NONE, fastest, np.maximum(rule["seconds"], fastest)],
        np.abs(pair["seconds"]),
    )
    wheel_seconds = np.maximum(seconds, np.where(pair["metres"], pair["wheel_seconds"], 0))
    pairs["seconds"][ruled] = seconds
    pairs["wheel_seconds"][ruled] = np.where(pair["wheel_seconds"] == NONE, NONE, wheel_seconds)
