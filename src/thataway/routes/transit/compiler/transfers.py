"""Times the transfers from each stop to those around it."""

import numpy as np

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
from thataway.routes.transit import flood
from thataway.routes.transit.compiler.rules import StopCopies, for_each_member, strongest_rules
from thataway.routes.transit.flood import FootGraph
from thataway.routes.transit.footways import WALK_M_PER_S, WHEELCHAIR_M_PER_S, Footways
from thataway.routes.transit.gtfs.schedule import FORBIDDEN, MINIMUM_TIME, TIMED
from thataway.routes.transit.layout import ANCHOR, BAND, TRANSFER

MAX_STOP_GAP_M = 250.0
"""A stop that is farther than this from any street is off the map."""
MAX_TRANSFER_M = 500
MAX_OFF_MAP_M = 250
DETOUR = 1.4
"""A walk that the map does not hold is taken to be this much longer than the straight line."""
CHANGE_S = 60
"""Added to every change that no rule times, for leaving one vehicle and finding the next."""
STATION_CHANGE_S = 120
"""The least time between two platforms of a station."""

PAIR = record(from_stop="i4", to_stop="i4", seconds="i4", wheel_seconds="i4", metres="i4")

_STAGE = "Linking stops"
_STOPS_PER_REPORT = 2000


def anchor_stops(graph: FootGraph, stops: Array) -> Array:
    sides = []
    for wheelchair in (False, True):
        sides.append(records(ANCHOR, len(stops), lat=stops["lat"], lng=stops["lng"]))
        flood.anchor(graph, sides[-1], MAX_STOP_GAP_M, wheelchair)
    return frozen(np.stack(sides, axis=1, dtype=ANCHOR))


def band_of(stops: Array, served: Array) -> Array:
    served = served[np.argsort(stops["lat"][served], kind="stable")]
    return frozen(records(BAND, len(served), lat=stops["lat"][served], lng=stops["lng"][served], stop=served))


def find_transfers(
    graph: FootGraph, stops: Array, anchors: Array, served: Array, rules: Array, copies: StopCopies, progress: Progress
) -> Array:
    """PAIR rows among the `served` stops, each stop with itself included."""
    originals = np.unique(stops["original"][served])
    keys, street_m, wheel_m = _walks(graph, band_of(stops, originals), anchors, progress)
    stated = np.union1d(paired(rules["from_stop"], rules["to_stop"]), _in_stations(stops, originals))
    wanted = np.union1d(keys, stated)
    rows = find(keys, wanted)
    walks = (np.where(rows == NONE, NONE, metres[rows]) for metres in (street_m, wheel_m))
    pairs, walkable = _time_walks(stops, anchors, wanted, *walks)
    pairs["seconds"][~walkable] *= -1  # Negative means impossible, unless a rule allows it.
    for field in ("from_stop", "to_stop"):
        pairs = for_each_member(pairs, field, stops["original"][served], served, len(stops))
    _apply_rules(pairs, rules, stops, copies)
    return pairs[pairs["seconds"] >= 0]


def both_ways(pairs: Array, stop_count: int) -> tuple[Array, Array, Array, Array]:
    """The starts and the TRANSFER rows out of each stop, then those into it."""
    timings = {field: pairs[field] for field in ("seconds", "wheel_seconds", "metres")}
    out, into = (records(TRANSFER, len(pairs), stop=pairs[end], **timings) for end in ("to_stop", "from_stop"))
    return *grouped(pairs["from_stop"], out, stop_count), *grouped(pairs["to_stop"], into, stop_count)


def _walks(graph: FootGraph, band: Array, anchors: Array, progress: Progress) -> tuple[Array, Array, Array]:
    """The sorted pairs of stops that are near each other, and the metres between them on foot and on wheels."""
    on_foot, on_wheels = (Footways(graph, band, anchors, wheelchair=wheelchair) for wheelchair in (False, True))
    keys, street_m, wheel_m = [], [], []
    for done, stop in enumerate(band["stop"].tolist()):
        if not done % _STOPS_PER_REPORT:
            progress(_STAGE, done / len(band))
        near = on_foot.stops_near(on_foot.stop_anchor(stop), MAX_TRANSFER_M)
        kept = (near["street_m"] != NONE) | (near["straight_m"] <= MAX_OFF_MAP_M)
        keys.append(paired(stop, near["stop"][kept]))
        street_m.append(near["street_m"][kept])
        wheel_m.append(on_wheels.stops_near(on_wheels.stop_anchor(stop), MAX_TRANSFER_M)["street_m"][kept])
    order = np.argsort(np.concatenate(keys))
    return np.concatenate(keys)[order], np.concatenate(street_m)[order], np.concatenate(wheel_m)[order]


def _in_stations(stops: Array, originals: Array) -> Array:
    pairs = records(PAIR, len(originals), from_stop=originals, to_stop=stops["station"][originals])
    pairs = for_each_member(pairs, "to_stop", stops["station"][originals], originals, len(stops))
    return paired(pairs["from_stop"], pairs["to_stop"])


def _time_walks(stops: Array, anchors: Array, keys: Array, street_m: Array, wheel_m: Array) -> tuple[Array, Array]:
    here, there = unpaired(keys)
    straight_m = metres_between(stops[["lat", "lng"]][here], stops[["lat", "lng"]][there])
    guess_m, on_map = straight_m * DETOUR, anchors["node"][:, 0] != NONE
    indoors = stops["station"][here] == stops["station"][there]
    guessed = indoors | (~(on_map[here] & on_map[there]) & (straight_m <= MAX_OFF_MAP_M))
    metres = np.where(street_m == NONE, guess_m, np.where(indoors, np.minimum(street_m, guess_m), street_m))
    wheel_m = np.where(guessed, metres, wheel_m)
    least_s = np.where(indoors & (here != there), STATION_CHANGE_S, 0)
    seconds = np.maximum(least_s, CHANGE_S + np.ceil(metres / WALK_M_PER_S))
    wheel_s = np.where(wheel_m == NONE, NONE, np.maximum(least_s, CHANGE_S + np.ceil(wheel_m / WHEELCHAIR_M_PER_S)))
    pairs = records(
        PAIR, len(keys), from_stop=here, to_stop=there, seconds=seconds, wheel_seconds=wheel_s, metres=metres
    )
    return pairs, guessed | (street_m != NONE)


def _apply_rules(pairs: Array, rules: Array, stops: Array, copies: StopCopies) -> None:
    strongest = strongest_rules(rules, pairs, stops, copies)
    ruled = np.flatnonzero(strongest != NONE)
    rule, pair = rules[strongest[ruled]], pairs[ruled]
    # No rule makes anybody faster than a walk in a straight line.
    fastest = np.ceil(metres_between(stops[pair["from_stop"]], stops[pair["to_stop"]]) / WALK_M_PER_S)
    seconds = np.select(
        [rule["kind"] == FORBIDDEN, rule["kind"] == TIMED, (rule["kind"] == MINIMUM_TIME) & (rule["seconds"] != NONE)],
        [NONE, fastest, np.maximum(rule["seconds"], fastest)],
        np.abs(pair["seconds"]),
    )
    wheel_seconds = np.maximum(seconds, np.where(pair["metres"], pair["wheel_seconds"], 0))
    pairs["seconds"][ruled] = seconds
    pairs["wheel_seconds"][ruled] = np.where(pair["wheel_seconds"] == NONE, NONE, wheel_seconds)
