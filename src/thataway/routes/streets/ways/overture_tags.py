"""Overture's segment attributes as OpenStreetMap tags. Each function translates one rule of one column."""

from collections.abc import Callable
from typing import Any

from thataway.core.text import clean

type Value = dict[str, Any]

_MODES = {
    "vehicle": "vehicle",
    "motor_vehicle": "motor_vehicle",
    "car": "motorcar",
    "bicycle": "bicycle",
    "foot": "foot",
}
_PURPOSES = {"at_destination": "destination", "as_customer": "customers", "to_deliver": "delivery"}
_SUBCLASSES = {
    "sidewalk": {"footway": "sidewalk"},
    "crosswalk": {"footway": "crossing"},
    "cycle_crossing": {"cycleway": "crossing"},
    "link": {"link": "yes"},
    **{service: {"service": service} for service in ("driveway", "parking_aisle", "alley")},
}
_FLAGS = {
    "is_bridge": {"bridge": "yes"},
    "is_tunnel": {"tunnel": "yes"},
    "is_covered": {"covered": "yes"},
    "is_indoor": {"indoor": "yes"},
    "is_link": {"link": "yes"},
    "is_under_construction": {"highway": "construction"},
    "is_abandoned": {"highway": "abandoned"},
}
_WITH_LINKS = ("motorway", "trunk", "primary", "secondary", "tertiary")


def kind_tags(kind: Value) -> dict[str, str]:
    if kind["subtype"] == "water":
        return {"route": "ferry"}
    # Corridors and platforms are among the unknown, so no vehicle is sent along one.
    highway = "footway" if kind["class"] in (None, "unknown") else kind["class"]
    return {"highway": highway} if kind["subtype"] == "road" else {}


def name_tags(names: Value | None) -> dict[str, str]:
    if not names or not names["primary"]:
        return {}
    return {"name": clean(names["primary"])} | {f"name:{code}": clean(name) for code, name in names["common"] or ()}


def finished(tags: dict[str, str]) -> dict[str, str]:
    """The tags of a way, once all its rules are applied."""
    if tags.pop("link", None) and tags.get("highway") in _WITH_LINKS:
        tags["highway"] += "_link"
    return tags


def restriction_tags(when: Value | None) -> dict[str, str]:
    """Empty for a ban that holds for none of our modes."""
    when = when or {}
    if when.get("vehicle") or when.get("using") or when.get("recognized"):
        return {}
    keys = [f"restriction:{mode}" for mode in _modes(when)] if when.get("mode") else ["restriction"]
    return _timed(dict.fromkeys(keys, "no_turn"), when)


def _access_tags(rule: Value) -> dict[str, str]:
    when, is_denied = rule["when"] or {}, rule["access_type"] == "denied"
    heading, is_for_some = when.get("heading"), when.get("using") or when.get("recognized")
    if when.get("vehicle") or (is_denied and is_for_some):
        return {}
    if heading and not when.get("mode"):
        return _timed({"oneway": "yes" if heading == "backward" else "-1"}, when) if is_denied else {}
    if heading and not is_denied:
        return _timed({f"oneway:{mode}": "no" for mode in _modes(when)}, when)
    if is_for_some:
        value = next((_PURPOSES[purpose] for purpose in when.get("using") or () if purpose in _PURPOSES), "private")
    else:
        value = {"denied": "no", "designated": "designated"}.get(rule["access_type"], "yes")
    keys = _modes(when) if when.get("mode") else ["access"]
    return _timed({f"{key}:{heading}" if heading else key: value for key in keys}, when)


def _speed_tags(rule: Value) -> dict[str, str]:
    when, limit = rule["when"] or {}, rule["max_speed"]
    if not limit or not limit["value"] or any(value for name, value in when.items() if name != "heading"):
        return {}
    key = f"maxspeed:{when['heading']}" if when.get("heading") else "maxspeed"
    return {key: f"{limit['value']} mph" if limit["unit"] == "mph" else str(limit["value"])}


def _modes(when: Value) -> list[str]:
    return [_MODES[mode] for mode in when["mode"] if mode in _MODES]


def _timed(tags: dict[str, str], when: Value) -> dict[str, str]:
    during = when.get("during")
    return {f"{key}:conditional": f"{value} @ ({during})" for key, value in tags.items()} if during else tags


RULES: dict[str, Callable[[Value], dict[str, str]]] = {
    "subclass_rules": lambda rule: _SUBCLASSES.get(rule["value"], {}),
    "road_flags": lambda rule: {
        key: value for flag in rule["values"] or () for key, value in _FLAGS.get(flag, {}).items()
    },
    "road_surface": lambda rule: {} if rule["value"] in (None, "unknown") else {"surface": rule["value"]},
    "access_restrictions": _access_tags,
    "speed_limits": _speed_tags,
    "routes": lambda rule: {"ref": clean(rule["ref"])} if rule["ref"] else {},
}
"""By column. Later rules overrule earlier ones, as in Overture."""
