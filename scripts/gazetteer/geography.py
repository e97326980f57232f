"""Estimating what the sources leave out: sizes, centres, which town a district belongs to, and prominence."""

import math
from collections import defaultdict

from scripts.gazetteer.sources import KNOWLEDGE, Record
from thataway.core.geo import Point, wrap_longitude
from thataway.places.folding import fold
from thataway.places.gazetteer.area import Level

# These give 7 km for 250,000 people and 26 km for nine million.
RADIUS_FACTOR_M = 60
RADIUS_EXPONENT = 0.38
MIN_RADIUS_M = 1_000
SPRAWL = 1.4
DISTRICT_SHRINK = 0.5
TOWNS_WITHIN_RADIUS = 0.98

HOST_MIN_POPULATION = 10_000
SWALLOWED_SIZE_RATIO = 8
# How far from a town's centre, in radii, a place with each feature code is taken for its district.
DISTRICT_REACH = {"PPLX": 1.5, "PPLA5": 1.0, "": 0.5, "PPL": 0.25}

# Prominence is worked out in powers of ten of population.
POWERS = 10
UNKNOWN_POPULATION = 200
FAME_WEIGHT = 0.5
FEATURE_BONUS = {"PPLC": 0.5, "PPLG": 0.3, "PPLA": 0.15}
LEVEL_BONUS = {Level.COUNTRY: 1.2, Level.STATE: -0.1, Level.COUNTY: -0.3, Level.TOWN: 0, Level.DISTRICT: -0.2}
LEAST_FOR_COUNTRY = 7.3
LEAST_FOR_POSTAL_STATE = 6.4
NAMESAKE_MARGIN = 1.2
NAMESAKE_SHARE = {Level.COUNTRY: 0.1, Level.STATE: 0.04, Level.COUNTY: 0.04}


def survey(records: list[Record]) -> list[Record]:
    """The records that can be given a position, completed."""
    towns = [record for record in records if record.level is Level.TOWN]
    members = defaultdict(list)
    for town in towns:
        sprawl = SPRAWL if town.country_code in KNOWLEDGE["postal_states"] else 1
        town.radius_m = max(MIN_RADIUS_M, sprawl * RADIUS_FACTOR_M * town.population**RADIUS_EXPONENT)
        for area in town.lineage:
            if area.country_code == town.country_code:
                members[area].append(town)
    _attach_districts(towns)
    for town in towns:
        town.prominence = _prominence(town)
    for area, its_towns in members.items():
        _measure(area, its_towns)
    return [record for record in records if record.level >= Level.TOWN or record in members]


def _state(town: Record) -> Record:
    return next(area for area in town.lineage if area.level <= Level.STATE)


def _attach_districts(towns: list[Record]) -> None:
    hosts = defaultdict(list)
    for town in sorted(towns, key=lambda town: -town.population):
        nearby = hosts[_state(town)]
        reach = DISTRICT_REACH.get(town.feature, 0)
        ratio = 1 if town.feature == "PPLX" else SWALLOWED_SIZE_RATIO
        candidates = {
            host: remoteness
            for host in (nearby if reach else ())
            if abs(host.point.lat - town.point.lat) < 1
            and host.population > town.population * ratio
            and (remoteness := host.point.distance_to(town.point) / host.radius_m) <= _reach(town, host, reach)
        }
        if candidates:
            town.parent = min(candidates, key=lambda host: (host.parent is not town.parent, candidates[host]))
        if candidates or town.feature == "PPLX":
            town.level, town.radius_m = Level.DISTRICT, max(MIN_RADIUS_M, town.radius_m * DISTRICT_SHRINK)
        elif town.population >= HOST_MIN_POPULATION:
            nearby.append(town)


def _reach(town: Record, host: Record, reach: float) -> float:
    """A place in another county is no district, unless the host is the whole state's city."""
    if town.name.startswith(f"{host.name} ") and town.name[len(host.name) + 1].isdigit():
        return DISTRICT_REACH["PPLX"]
    in_other_county = town.parent is not host.parent and town.parent.level is host.parent.level is Level.COUNTY
    return 0 if in_other_county else reach


def _prominence(record: Record) -> float:
    powers = math.log10(record.population or UNKNOWN_POPULATION) + LEVEL_BONUS[record.level]
    if record.level >= Level.TOWN:
        powers += FAME_WEIGHT * math.log10(1 + len(record.aliases)) + FEATURE_BONUS.get(record.feature, 0)
    elif record.level is Level.COUNTRY:
        powers = max(powers, LEAST_FOR_COUNTRY)
    elif record.level is Level.STATE and record.country_code in KNOWLEDGE["postal_states"] + ["GB"]:
        powers = max(powers, LEAST_FOR_POSTAL_STATE)
    return min(1, max(0, powers / POWERS))


def _measure(area: Record, towns: list[Record]) -> None:
    """Its centre is the town nearest to the middle of them all, so it is never in the sea."""
    first = towns[0].point.lng
    east = sum(wrap_longitude(town.point.lng - first) for town in towns) / len(towns)
    middle = Point(sum(town.point.lat for town in towns) / len(towns), wrap_longitude(first + east))
    area.point = min((town.point for town in towns), key=middle.distance_to)
    reaches = sorted(area.point.distance_to(town.point) + town.radius_m for town in towns)
    area.radius_m = reaches[int(len(reaches) * TOWNS_WITHIN_RADIUS)]
    area.population = area.population or sum(town.population for town in towns if town.level is Level.TOWN)
    area.prominence = _prominence(area)
    # "São Paulo" and "Luxembourg" mean the city, and not the area that is named after it.
    names = {fold(name) for name in (area.name, *(area.aliases if area.level > Level.COUNTRY else ()))}
    for town in towns:
        if town.population >= area.population * NAMESAKE_SHARE[area.level] and _shares_name(town, area, names):
            area.prominence = max(0, min(area.prominence, town.prominence - NAMESAKE_MARGIN / POWERS))


def _shares_name(town: Record, area: Record, names: set[str]) -> bool:
    # Oklahoma City and Mexico City are also listed as plain "Oklahoma" and "Mexico".
    strict = area.level is Level.COUNTRY or area.country_code in KNOWLEDGE["postal_states"]
    return not names.isdisjoint(map(fold, (town.name, *town.short_forms, *(() if strict else town.aliases))))
