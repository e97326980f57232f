"""The cases that the search model is fitted on: the labelled ones, and variations made from them and from the maps."""

import json
import random
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import shapely

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from scripts.search import cases as labelled
from scripts.search.synthetic import synthetic_cases
from tests.support.search_cases import FRESH_EXTRACTS, fresh_cases
from thataway.core.clock import Clock
from thataway.core.coverage import Coverage
from thataway.core.errors import NotCovered
from thataway.core.geo import Box, Point
from thataway.core.http import Http
from thataway.core.notices import Verbatim
from thataway.core.settings import Settings
from thataway.places.finder import Finder
from thataway.places.index.reader import PlaceIndex
from thataway.places.query import Bias, Query
from thataway.places.search.scoring.model import RankingModel
from thataway.places.search.searcher import Searcher

SHARED_CASES = labelled.EXTRACTS.parent / "cases"
ONE_PLACE = frozenset(
    {"landmark", "imperfect", "address", "transport", "chain", "town", "absent"}
    | {"name", "name-as-typed", "other-name", "typo", "question", "address-short", "uncovered"}
)
"""The kinds of case that name one place."""

GENERATED_WEIGHT, SYNTHETIC_WEIGHT, VARIATION_WEIGHT = 0.3, 0.5, 0.5
VARIED_SHARE = 0.08
TOWNS = 400
TOWN_RADIUS_M = 100
BIAS_SPREAD_DEGREES = 0.01


@dataclass(frozen=True)
class Case:
    group: str
    """Where it comes from: asked, written, generated, varied, uncovered or towns."""
    extract: str
    kind: str
    query: Query
    accept: Sequence[Sequence[float]]
    weight: float = 1

    def accepts(self, point: Point) -> bool:
        return any(labelled.metres(point, (lat, lng)) <= radius for lat, lng, radius in self.accept)


def open_finder(folder: Path, model: RankingModel) -> Finder:
    """Over the indexes that scripts/search/build_indexes.py wrote."""
    indexes = [
        PlaceIndex(file.parent, Coverage(shapely.from_wkt(file.read_text("utf-8"))), file.parent.name)
        for file in sorted(folder.glob("*/coverage.wkt"))
    ]
    settings = Settings.load(offline=True)

    def not_covered(_: object) -> NotCovered:
        return NotCovered(Verbatim("Not covered."))

    return Finder(settings, Clock(), Http(settings), lambda: indexes, not_covered, list, model=model)


def all_cases(searcher: Searcher) -> list[Case]:
    extracts = {index.region_name for index in searcher.sources.installed()}
    chance = random.Random(1)
    cases = [*_labelled(), *_generated()]
    # What is asked about a town that no region covers has no answer in the regions.
    elsewhere = [
        replace(case, group="uncovered", extract="", accept=()) for case in cases if case.extract not in extracts
    ]
    cases = [case for case in cases if case.extract in extracts]
    cases += [
        Case("synthetic", extract, kind, Query(text), accept, SYNTHETIC_WEIGHT)
        for extract, kind, text, accept in synthetic_cases(searcher, chance)
    ]
    return [
        *cases,
        *elsewhere,
        *(varied for case in cases for varied in _variations(case, searcher, chance)),
        *_towns(searcher, chance),
    ]


def _case(group: str, extract: str, row: labelled.Case, weight: float = 1) -> Case:
    return Case(group, extract, row["kind"], Query(row["query"]), row["accept"], weight)


def jsonl_rows(path: Path) -> list[labelled.Case]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def _labelled() -> Iterator[Case]:
    asked = [
        _case("asked", path.stem.removeprefix("asked-"), row)
        for path in sorted(SHARED_CASES.glob("asked-*.jsonl"))
        for row in jsonl_rows(path)
    ]
    yield from asked
    for path in labelled.CASE_FILES:
        yield from (_case("written", path.stem, row) for row in labelled.load(path))


def _generated() -> Iterator[Case]:
    for path in sorted(SHARED_CASES.glob("search-*.jsonl")):
        yield from (
            _case("generated", path.stem.removeprefix("search-"), row, GENERATED_WEIGHT) for row in jsonl_rows(path)
        )
    for extract in FRESH_EXTRACTS:
        cache = Path(tempfile.gettempdir()) / f"thataway-generated-{extract}.json"
        if not cache.exists():
            cache.write_text(json.dumps(fresh_cases(labelled.EXTRACTS / f"{extract}.osm.pbf", seed=1, each=8)), "utf-8")
        yield from (_case("made", extract, row, GENERATED_WEIGHT) for row in json.loads(cache.read_text("utf-8")))


def _variations(case: Case, searcher: Searcher, chance: random.Random) -> Iterator[Case]:
    """In lower case; with a bias in place of the town; and with neither."""
    varied, text = replace(case, group="varied", weight=case.weight * VARIATION_WEIGHT), case.query.text
    if chance.random() < VARIED_SHARE and text != text.lower():
        yield replace(varied, query=Query(text.lower()))
    if chance.random() > 2 * VARIED_SHARE:
        return
    reading = searcher.read(case.query)
    town, tokens = reading.where, reading.marks.text.tokens
    if not (town and town.covered and town.area.is_settlement and town.mask.bit_length() == len(tokens)):
        return
    kept = reading.marks.core & ((town.mask & -town.mask) - 1)
    bare = text[: tokens[kept.bit_length() - 1].end] if kept else ""
    if len(bare.split()) <= 1 and case.kind in ("landmark", "transport", "absent"):
        return
    lat, lng = case.accept[0][:2] if case.accept else town.area.point
    if bare and (chance.random() < 1 / 2 or case.kind not in ONE_PLACE or not case.accept):
        lat, lng = (degrees + chance.uniform(-1, 1) * BIAS_SPREAD_DEGREES for degrees in (lat, lng))
        yield replace(varied, query=Query(bare, Bias(Point(lat, lng))))
    elif bare and case.kind != "chain":
        yield replace(varied, query=Query(bare))


def _towns(searcher: Searcher, chance: random.Random) -> Iterator[Case]:
    """Towns of the world and of the extracts: alone, with their state, or with a bias or a question."""
    gazetteer = searcher.gazetteer
    towns = [town for town in gazetteer.towns_in(Box(-45, -125, 62, 150)) if town.population]
    near = [gazetteer.by_id(key) for index in searcher.sources.installed() for key in index.towns]
    sampled = chance.choices(towns, [town.population**0.5 for town in towns], k=TOWNS)
    for town in (*sampled, *filter(None, near)):
        state = gazetteer.address(town).partition(", ")[0]
        nearby = Bias(Point(town.point.lat + chance.uniform(-1, 1), town.point.lng))
        queries = [Query(town.name), Query(town.name.lower()), Query(f"{town.name}, {state}"), Query(town.name, nearby)]
        queries += [
            Query(f"where is {town.name}"),
            Query(f"{town.name} city centre"),
            Query(town.name, None, "", town.country_code),
        ]
        query = chance.choice(queries)
        named = gazetteer.find(town.name, query.bias, query.region_code)
        accept = [(*area.point, TOWN_RADIUS_M) for area in (town, *([named.area] if named else []))]
        yield Case("towns", "", "town", query, accept, GENERATED_WEIGHT)
