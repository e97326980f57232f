"""An independent reading of an extract's restrictions, which shares no code or tables with the engine.

It judges a route by its line alone. It knows only plain, unconditional tags, and gives others the benefit of the doubt.
A step between two corners of a square may be on the square, whatever way shares them.
"""

from collections import defaultdict
from itertools import groupby, pairwise

import osmium

_KEYS = {
    "DRIVE": ("motorcar", "motor_vehicle", "vehicle", "access"),
    "BICYCLE": ("bicycle", "vehicle", "access"),
    "WALK": ("foot", "access"),
}
_NOT_FOR_CARS = {"footway", "path", "cycleway", "steps", "pedestrian", "bridleway", "corridor", "platform", "busway"}
_SQUARES = ("pedestrian", "footway")
_NOT_BUILT = {"construction", "proposed", "abandoned", "razed"}
_STOPS_CARS = {"bollard", "block", "stile", "turnstile", "kissing_gate", "cycle_barrier", "bus_trap"}


def _key(lat, lng):
    return round(lat * 1e7), round(lng * 1e7)


def _access(tags, mode):
    if any(f"{key}:{part}" in tags for key in _KEYS[mode] for part in ("conditional", "forward", "backward")):
        return "yes"
    return next((tags[key] for key in _KEYS[mode] if key in tags), None)


def _fault(tags, mode, is_forward):
    access, highway = _access(tags, mode), tags.get("highway")
    if access in ("no", "private"):
        # A bicycle may be pushed where people may walk.
        return _fault(tags, "WALK", is_forward) if mode == "BICYCLE" and "bicycle" not in tags else access
    if highway in _NOT_BUILT or (access is None and mode == "DRIVE" and highway in _NOT_FOR_CARS):
        return "kind of way"
    if (
        access is None
        and mode != "DRIVE"
        and (highway in ("motorway", "motorway_link") or tags.get("motorroad") == "yes")
    ):
        return "kind of way"
    oneway = tags.get("oneway", "yes" if tags.get("junction") == "roundabout" or highway == "motorway" else "no")
    has_exception = any(key.startswith("oneway:") for key in tags) or (
        mode == "BICYCLE" and any("opposite" in value or key.endswith(":oneway") for key, value in tags.items())
    )
    return "one-way" if mode != "WALK" and not has_exception and oneway == ("-1" if is_forward else "yes") else None


class Rules:
    def __init__(self, extract):
        self._segments, self._barriers, self._turns = defaultdict(list), {}, defaultdict(list)
        positions, outlines, self._on_squares = {}, {}, set()
        for node in osmium.FileProcessor(str(extract), osmium.osm.NODE):
            positions[node.id] = _key(node.lat, node.lon)
            if "barrier" in node.tags:
                self._barriers[positions[node.id]] = dict(node.tags)
        for way in osmium.FileProcessor(str(extract), osmium.osm.WAY):
            outlines[way.id] = [positions.get(node.ref) for node in way.nodes]
            if way.tags.get("highway") in _SQUARES and way.tags.get("area") == "yes":
                self._on_squares.update(outlines[way.id])
            if "highway" in way.tags or way.tags.get("route") == "ferry":
                tags = dict(way.tags)
                for here, there in pairwise(positions.get(node.ref) for node in way.nodes):
                    self._segments[here, there].append((way.id, tags, True))
                    self._segments[there, here].append((way.id, tags, False))
        for relation in osmium.FileProcessor(str(extract), osmium.osm.RELATION):
            members = defaultdict(list)
            for member in relation.members:
                members[member.role, member.type].append(member.ref)
            if relation.tags.get("highway") in _SQUARES:
                self._on_squares.update(
                    corner for way in members["outer", "w"] + members["inner", "w"] for corner in outlines.get(way, ())
                )
            is_plain = (
                "restriction" in relation.tags
                and not {"hour_on", "day_on", "restriction:conditional"} & dict(relation.tags).keys()
            )
            if is_plain and len(members["from", "w"]) == len(members["to", "w"]) == 1:
                via = [positions.get(node) for node in members["via", "n"]]
                rule = relation.id, dict(relation.tags), via, members["via", "w"], members["to", "w"][0]
                self._turns[members["from", "w"][0]].append(rule)

    def broken(self, line, mode):
        """The kind and the place of each restriction that a route breaks."""
        corners = [key for key, _ in groupby(_key(*corner) for corner in line)]
        steps = [(pair, self._segments.get(pair)) for pair in pairwise(corners)]
        for index, (pair, ways) in enumerate(steps):
            faults = [_fault(tags, mode, is_forward) for _, tags, is_forward in ways or ()]
            if faults and all(faults) and not (mode != "DRIVE" and set(pair) <= self._on_squares):
                yield faults[0], f"way {ways[0][0]}"
            gate = self._barriers.get(pair[0]) if index and pair[1] != corners[index - 1] else None
            if gate and (fault := _gate_fault(gate, mode)):
                yield fault, f"barrier at {pair[0][0] / 1e7},{pair[0][1] / 1e7}"
        if mode != "WALK":
            yield from self._banned_turns([(pair, ways[0][0]) for pair, ways in steps if ways and len(ways) == 1], mode)

    def _banned_turns(self, steps, mode):
        runs = []
        for pair, way in steps:
            # Whoever turns round begins a new manoeuvre.
            if not runs or runs[-1][0] != way or runs[-1][1][-1] == pair[::-1]:
                runs.append((way, []))
            runs[-1][1].append(pair)
        for index, (way, pairs) in enumerate(runs[:-1]):
            for relation, tags, via_nodes, via_ways, to_way in self._turns[way]:
                ahead = runs[index + 1 : index + 2 + len(via_ways)]
                is_met = len(ahead) > len(via_ways) and sorted(way for way, _ in ahead[:-1]) == sorted(via_ways)
                is_met &= (
                    via_nodes in ([], [pairs[-1][1]])
                    and bool(via_nodes or via_ways)
                    and ahead[0][1][0][0] == pairs[-1][1]
                )
                is_exempt = _KEYS[mode][0] in tags.get("except", "") or tags["restriction"].endswith("_on_red")
                if is_met and not is_exempt and (ahead[-1][0] == to_way) == tags["restriction"].startswith("no_"):
                    yield "turn", f"relation {relation}"


def _gate_fault(tags, mode):
    access = _access(tags, mode)
    if access in ("no", "private"):
        return _gate_fault(tags, "WALK") if mode == "BICYCLE" and "bicycle" not in tags else access
    return "barrier" if access is None and mode == "DRIVE" and tags["barrier"] in _STOPS_CARS else None
