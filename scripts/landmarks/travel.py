"""Reads airports and railway stations from OpenTravelData, as PyPI's `neobase` ships it."""

import csv
import re
from collections.abc import Iterator, Mapping
from importlib.resources import files

from scripts.landmarks.listed import state_at
from thataway.core.geo import Point
from thataway.core.ids import Origin, PlaceId
from thataway.places.folding import fold
from thataway.places.gazetteer.area import Area
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.landmarks.landmark import Fame, Landmark, landmark_kinds

_KINDS = {"AIRP": "airport", "RSTN": "station"}
_LANGUAGES = frozenset({"ar", "de", "es", "fr", "it", "ja", "ko", "nl", "pl", "pt", "ru", "tr", "zh"})
# The least page rank, which is 1 for the best-connected airport in the world.
_FAMES = ((0.25, Fame.WORLDWIDE), (0.06, Fame.NATIONAL), (0.012, Fame.REGIONAL), (0, Fame.OBSCURE))
_SERVES_WITHIN_M = 120_000
_GEONAMES_ID = re.compile(r"\|(\d{4,})\|")
_LETTERS_AND_DIGITS = 36


def read_travel(gazetteer: Gazetteer) -> Iterator[Landmark]:
    """The best connected first."""
    with (files("neobase") / "optd_por_public.csv").open(encoding="utf-8") as lines:
        rows = csv.DictReader(lines, delimiter="^", quoting=csv.QUOTE_NONE)
        for row in sorted(rows, key=lambda row: -float(row["page_rank"] or 0)):
            # A row with an envelope is a former use of its code.
            if row["fcode"] in _KINDS and row["iata_code"] and row["latitude"] and not row["envelope_id"]:
                yield _landmark(row, gazetteer)


def _landmark(row: Mapping[str, str], gazetteer: Gazetteer) -> Landmark:
    kind, country_code = _KINDS[row["fcode"]], row["country_code"]
    point = Point(round(float(row["latitude"]), 5), round(float(row["longitude"]), 5))
    fame = next(fame for least, fame in _FAMES if float(row["page_rank"] or 0) >= least)
    names, facts = [row["name"]], {}
    for language, name, flags in (one.split("|") for one in row["alt_name_section"].split("=") if one.count("|") == 2):
        is_wanted = language in ("", "en") or (language in _LANGUAGES and (fame > Fame.OBSCURE or kind == "station"))
        if is_wanted and "h" not in flags and name != row["iata_code"] and not _is_a_town(name, point, gazetteer):
            names.append(name)
    town = _town_served(row, point, gazetteer)
    if kind == "airport":
        facts = {key: row[f"{key}_code"] for key in ("iata", "icao") if row[f"{key}_code"]}
        names += [f"{town.name} Airport"] if town else []
    elif _is_a_town(row["name"], point, gazetteer):
        names[0] = f"{row['name']} Railway Station"
    state = state_at(gazetteer, point, country_code)
    # Newark's airport serves New York, but is in New Jersey.
    area = town if town and (not state or state.key in town.lineage) else state
    number = int(row["iata_code"] + kind[0], _LETTERS_AND_DIGITS)
    return Landmark(
        PlaceId(Origin.OPENTRAVELDATA, number, point),
        kind,
        max(fame, Fame.REGIONAL) if kind == "station" else fame,
        landmark_kinds()[kind].radius_m,
        country_code,
        area.geonames_id if area else 0,
        True,
        tuple(dict.fromkeys(names)),
        facts,
    )


def _town_served(row: Mapping[str, str], point: Point, gazetteer: Gazetteer) -> Area | None:
    """A town over the border is left out, or the airport would be given an address in the wrong country."""
    served = filter(None, (gazetteer.by_id(int(number)) for number in _GEONAMES_ID.findall(row["city_detail_list"])))
    town = min(served, key=lambda town: town.point.distance_to(point), default=None)
    is_near = town and town.is_settlement and town.point.distance_to(point) <= _SERVES_WITHIN_M
    return town if town and is_near and town.country_code == row["country_code"] else None


def _is_a_town(name: str, point: Point, gazetteer: Gazetteer) -> bool:
    return any(area.point.distance_to(point) <= _SERVES_WITHIN_M for area, *_ in gazetteer.named(fold(name)))
