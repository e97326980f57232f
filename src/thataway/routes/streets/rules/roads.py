"""What kind of way a set of tags describes: its class, its form and its limits."""

import re
import tomllib
from enum import IntEnum, IntFlag
from functools import cache
from importlib.resources import files
from typing import Any

from thataway.routes.streets.ways.table import Tags

_KMH_PER_MPH = 1.609344
_LIMIT = re.compile(r"(?:\w\w:(?:zone:?)?)?(\d{1,3})(?:\.\d+)? *(mph)?")
_NAMED_LIMITS_KMH = {"none": 130, "walk": 7, "living_street": 10, "urban": 50, "rural": 90, "motorway": 120}
_CLOCK_DURATION = re.compile(r"(?:(\d{1,3}):)?(\d{1,4})(?::(\d\d))?")
_ISO_DURATION = re.compile(r"PT(?:(\d{1,3})H)?(?:(\d{1,4})M)?(?:(\d{1,5})S)?")
_UNPAVED = {"unpaved", "compacted", "fine_gravel", "gravel", "ground", "dirt", "earth", "grass", "sand", "mud"}
_ROUGH = {"cobblestone", "unhewn_cobblestone", "sett", "pebblestone", "rock", "grass", "sand", "mud"}
_BAD = {"bad", "very_bad", "horrible", "very_horrible"}
_CYCLE_LANES = {"lane", "track", "opposite_lane", "opposite_track", "share_busway"}
CYCLEWAY_KEYS = ("cycleway", "cycleway:both", "cycleway:left", "cycleway:right")


class RoadClass(IntEnum):
    MOTORWAY = 0
    TRUNK = 1
    PRIMARY = 2
    SECONDARY = 3
    TERTIARY = 4
    UNCLASSIFIED = 5
    RESIDENTIAL = 6
    LIVING_STREET = 7
    SERVICE = 8
    TRACK = 9
    PEDESTRIAN = 10
    CYCLEWAY = 11
    PATH = 12
    FOOTWAY = 13
    STEPS = 14
    FERRY = 15


class Form(IntFlag):
    LINK = 1 << 0
    ROUNDABOUT = 1 << 1
    BRIDGE = 1 << 2
    TUNNEL = 1 << 3
    TOLL = 1 << 4
    SIDEWALK = 1 << 5
    CROSSING = 1 << 6
    AREA = 1 << 7
    INDOOR = 1 << 8
    UNPAVED = 1 << 9
    ROUGH = 1 << 10
    CYCLE_LANE = 1 << 11
    DRIVEWAY = 1 << 12
    """Also a parking aisle or a drive-through."""
    MOUNTAIN = 1 << 13
    ESCALATOR = 1 << 14
    ONEWAY = 1 << 15
    LEFT_HAND = 1 << 16
    NO_WHEELCHAIR = 1 << 17


class Trait(IntFlag):
    """What stands at a node."""

    SIGNAL = 1 << 0
    STOP = 1 << 1
    GIVE_WAY = 1 << 2
    CROSSING = 1 << 3
    CALMING = 1 << 4
    MINI_ROUNDABOUT = 1 << 5
    LEVEL_CROSSING = 1 << 6
    BARRIER = 1 << 7


@cache
def rule_book() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "access.toml").read_text("utf-8"))


def kind_of(tags: Tags) -> str:
    """A key of the rule book's `kinds`, or "" for something that nobody travels on."""
    if (highway := tags.get("highway", "").removesuffix("_link")) in rule_book()["kinds"]:
        return highway
    if tags.get("route") in ("ferry", "shuttle_train"):
        return "ferry"
    if "platform" in (tags.get("railway"), tags.get("public_transport")):
        return "platform"
    return "pier" if tags.get("man_made") == "pier" else ""


def is_open_area(tags: Tags) -> bool:
    """Whether people may walk across it, if it is closed. A platform or pier needs no tag to be an area."""
    kind = kind_of(tags)
    if kind in ("platform", "pier"):
        return tags.get("area") != "no"
    return kind in ("pedestrian", "footway", "path", "corridor") and tags.get("area") == "yes"


def oneway_of(tags: Tags) -> str:
    """The value of `oneway`, also where it is only implied."""
    is_implied = tags.get("highway") == "motorway" or tags.get("junction") in ("roundabout", "circular")
    return tags.get("oneway", "yes" if is_implied else "no")


def form_of(tags: Tags, country: str) -> Form:
    get, kind = tags.get, kind_of(tags)
    roles = (get("footway"), get("cycleway"), get("path"))
    is_mountain = get("sac_scale", "").endswith(("mountain_hiking", "alpine_hiking"))
    is_escalator = get("conveying", "no") != "no"
    is_soft = kind in ("track", "bridleway") and get("tracktype") != "grade1" and "surface" not in tags
    forms = {
        Form.LINK: get("highway", "").endswith("_link"),
        Form.ROUNDABOUT: get("junction") in ("roundabout", "circular"),
        Form.BRIDGE: get("bridge", "no") != "no",
        Form.TUNNEL: get("tunnel", "no") not in ("no", "building_passage"),
        Form.TOLL: get("toll:motorcar", get("toll:motor_vehicle", get("toll", "no"))) != "no",
        Form.SIDEWALK: "sidewalk" in roles,
        Form.CROSSING: "crossing" in roles or "traffic_island" in roles,
        Form.AREA: get("area") == "yes",
        Form.INDOOR: get("indoor", "no") != "no" or kind in ("corridor", "elevator"),
        Form.UNPAVED: get("surface") in _UNPAVED or is_soft,
        Form.ROUGH: get("surface") in _ROUGH or get("smoothness") in _BAD or get("tracktype") in ("grade4", "grade5"),
        Form.CYCLE_LANE: any(get(key) in _CYCLE_LANES for key in CYCLEWAY_KEYS),
        Form.DRIVEWAY: get("service") in ("driveway", "parking_aisle", "drive-through"),
        Form.MOUNTAIN: is_mountain,
        Form.ESCALATOR: is_escalator,
        Form.ONEWAY: oneway_of(tags) not in ("no", "alternating"),
        Form.LEFT_HAND: bool(country) and country in rule_book()["left_hand"],
        Form.NO_WHEELCHAIR: kind == "steps" or is_escalator or is_mountain or get("wheelchair") == "no",
    }
    return Form(sum(form for form, holds in forms.items() if holds))


def traits_of(tags: Tags) -> Trait:
    highway = tags.get("highway")
    traits = {
        Trait.SIGNAL: highway == "traffic_signals" or tags.get("crossing") == "traffic_signals",
        Trait.STOP: highway == "stop",
        Trait.GIVE_WAY: highway == "give_way",
        Trait.CROSSING: highway == "crossing",
        Trait.CALMING: tags.get("traffic_calming", "no") != "no",
        Trait.MINI_ROUNDABOUT: highway == "mini_roundabout",
        Trait.LEVEL_CROSSING: tags.get("railway") == "level_crossing",
        Trait.BARRIER: tags.get("barrier", "no") not in ("no", "kerb"),
    }
    return Trait(sum(trait for trait, holds in traits.items() if holds))


def limit_kmh(tags: Tags, direction: str) -> int:
    """0 where it is not known."""
    text = tags.get(f"maxspeed:{direction}", tags.get("maxspeed", ""))
    if match := _LIMIT.match(text):
        return min(round(int(match[1]) * (_KMH_PER_MPH if match[2] else 1)), 255)
    return _NAMED_LIMITS_KMH.get(text.rpartition(":")[2], 0)


def lanes_of(tags: Tags) -> int:
    text = tags.get("lanes", "")
    return int(text) if re.fullmatch(r"[0-9]{1,2}", text) else 0


def duration_s(tags: Tags) -> int:
    """A ferry's time from end to end, or 0."""
    text = tags.get("duration", "")
    match = _CLOCK_DURATION.fullmatch(text) or _ISO_DURATION.fullmatch(text)
    hours, minutes, seconds = (int(part or 0) for part in match.groups()) if match else (0, 0, 0)
    return 3600 * hours + 60 * minutes + seconds
