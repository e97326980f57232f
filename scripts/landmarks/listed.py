"""Reads the model-written list in `list/`.

    = FR                     the country of the lines that follow
    @ Paris                  their town, as the gazetteer names it; `@` alone is the countryside
    5 tower 48.8584 2.2945 Eiffel Tower|fr:Tour Eiffel|La dame de fer

An entry is its fame (see `Fame`), kind, latitude, longitude and names, the main one first. `park/2` overrides the
kind's usual radius, in kilometres. The ID is a digest of the country and the main name, so keep those as they are.
"""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

from thataway.core.geo import Box, Point
from thataway.core.ids import Origin, PlaceId
from thataway.places.folding import fold
from thataway.places.gazetteer.area import Area, Level
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.landmarks.landmark import Fame, Landmark, landmark_kinds

LIST_FOLDER = Path(__file__).parent / "list"
CONFIRMED_FILE = Path(__file__).parent / "confirmed.txt"
TOWN_REACH_M = 30_000

_ENTRY = re.compile(r"([1-5]) ([a-z]+)(?:/([\d.]+))? (\S+) (\S+) (.+)")
_LANGUAGE = re.compile(r"([a-z]{2}):(.+)")
_ID_BYTES = 6
_STATE_REACH_M = 60_000


def confirmation(landmark: Landmark) -> str:
    """Its line in `confirmed.txt`, which no longer matches once the entry is moved."""
    return f"{landmark.point.lat:g} {landmark.point.lng:g} {landmark.names[0]}"


def read_list(gazetteer: Gazetteer) -> list[Landmark]:
    """Raises ValueError, naming every entry that is listed twice or lies far from its town."""
    confirmed = set(CONFIRMED_FILE.read_text("utf-8").splitlines())
    landmarks: dict[int, Landmark] = {}
    faults = []
    for where, town, entry in _entries():
        area = _town(gazetteer, town, entry) if town else state_at(gazetteer, entry.point, entry.country_code)
        if town and not area:
            faults.append(f"{where}: {entry.names[0]} is not near any {town} in {entry.country_code}")
        if entry.id.number in landmarks:
            faults.append(f"{where}: {entry.names[0]} is listed twice")
        landmarks[entry.id.number] = entry._replace(
            area_id=area.geonames_id if area else 0, is_confirmed=confirmation(entry) in confirmed
        )
    if faults:
        raise ValueError("\n".join(faults))
    return list(landmarks.values())


def state_at(gazetteer: Gazetteer, point: Point, country_code: str) -> Area | None:
    """The state of the country's nearest towns if they agree on it, else the country."""
    towns = [
        town for town in gazetteer.towns_in(Box.around(point, _STATE_REACH_M)) if town.country_code == country_code
    ]
    nearest = sorted(towns, key=lambda town: town.point.distance_to(point))[:3]
    states = {parent for town in nearest for parent in gazetteer.parents(town) if parent.level is Level.STATE}
    return states.pop() if len(states) == 1 and len(nearest) > 1 else gazetteer.country(country_code)


def _town(gazetteer: Gazetteer, name: str, landmark: Landmark) -> Area | None:
    towns = (
        area
        for area, *_ in gazetteer.named(fold(name))
        if area.country_code == landmark.country_code
        and area.is_settlement
        and area.point.distance_to(landmark.point) <= area.radius_m + landmark.radius_m + TOWN_REACH_M
    )
    return next(towns, None)


def _entries() -> Iterator[tuple[str, str, Landmark]]:
    for path in sorted(LIST_FOLDER.glob("*.txt")):
        country_code = town = ""
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
            if line.startswith("="):
                country_code, town = line[1:].strip(), ""
            elif line.startswith("@"):
                town = line[1:].strip()
            elif entry := _ENTRY.fullmatch(line):
                yield f"{path.name}:{number}", town, _landmark(entry, country_code)
            elif not line.startswith("#"):
                raise ValueError(f"{path.name}:{number}: not an entry")


def _landmark(entry: re.Match[str], country_code: str) -> Landmark:
    fame, kind, radius_km, lat, lng, written = entry.groups()
    names, facts = [], {}
    for name in written.split("|"):
        tagged = _LANGUAGE.fullmatch(name)
        names.append(tagged[2] if tagged else name)
        if tagged:
            facts[f"name:{tagged[1]}"] = tagged[2]
    digest = hashlib.blake2b(f"{country_code} {names[0]}".encode(), digest_size=_ID_BYTES).digest()
    place_id = PlaceId(Origin.LANDMARK, int.from_bytes(digest), Point(float(lat), float(lng)))
    usual_m = landmark_kinds()[kind].radius_m
    radius_m = round(float(radius_km) * 1000) if radius_km else usual_m
    return Landmark(place_id, kind, Fame(int(fame)), radius_m, country_code, 0, False, tuple(names), facts)
