import re
import shutil
from collections import Counter
from functools import partial
from pathlib import Path

import pytest

from scripts.search import cases as labelled
from scripts.search.score import outcomes
from scripts.search.training import Case
from tests.support import pelias
from tests.support.search_cases import Score, first_point, fresh_cases, read_cases
from tests.support.shared import shared
from thataway.core.errors import NotCovered, ThatawayError
from thataway.core.geo import Point
from thataway.core.ids import PlaceId
from thataway.places.query import Query
from thataway.regions.sample import SAMPLE_EXTRACT

AGENT_QUERIES = Path(__file__).with_name("agent_queries.tsv")
FREE_QUERIES = Path(__file__).with_name("free_queries.tsv")
MOST_FREE_MISSES = 5
TOWNS = ("monaco-2026", "minsk-centre", "aachen", "newport", "manhattan-midtown")
FRESH = ("helsinki-centre", "tokyo-merged", "baltimore", "liechtenstein-2021")


def cases_of(*towns):
    return [case for town in towns for case in read_cases(shared(f"cases/search-{town}.jsonl"))]


def assert_accurate(score, least_of_a_kind):
    assert score.share("right") >= 0.97, score.misses
    assert score.share("wrong") <= 0.015, score.misses
    assert all(score.share("right", kind) >= least_of_a_kind for kind in score.kinds), str(score)


def test_queries_as_agents_word_them_hold_on_the_packaged_sample(sample_settings, open_thataway, tmp_path):
    """The model is fitted on these cases, so this guards against a fall and says nothing of other cities."""
    (cases,) = (path for path in labelled.CASE_FILES if path.stem == "helsinki-centre")
    shutil.copyfile(SAMPLE_EXTRACT, tmp_path / f"{cases.stem}.osm.pbf")
    finder, tally = open_thataway(sample_settings["home"]).services.finder, Counter()
    for row in labelled.load(cases, tmp_path):
        tally.update(outcomes(Case("", "", row["kind"], Query(row["query"]), row["accept"]), finder)[0])
    assert tally["all"] >= 200
    assert tally["right"] >= 0.78 * tally["all"], tally
    assert tally["wrong with no notice"] <= 0.025 * tally["all"], tally
    assert tally["absent right"] >= 0.8 * (tally["absent"] - tally["absent unjudged"]), tally
    assert tally["one place wrong"] <= 0.04 * tally["one place"], tally


@pytest.mark.parametrize("town", [TOWNS[0], *(pytest.param(town, marks=pytest.mark.thorough) for town in TOWNS[1:])])
def test_the_cases_of_a_town_hold_with_that_town_alone(town, home_with, open_thataway):
    assert_accurate(Score(cases_of(town), partial(first_point, open_thataway(home_with(town)))), 0.9)


@pytest.mark.thorough
def test_the_cases_hold_with_all_the_towns_installed(home_with, open_thataway, tmp_path):
    for town in TOWNS:
        shutil.copytree(home_with(town) / "regions", tmp_path / "all" / "regions", dirs_exist_ok=True)
    assert_accurate(Score(cases_of(*TOWNS), partial(first_point, open_thataway(tmp_path / "all"))), 0.93)


@pytest.mark.thorough
@pytest.mark.parametrize("extract", FRESH)
def test_fresh_cases_hold_in_other_towns(extract, home_with, open_thataway):
    cases = fresh_cases(shared(f"osm/{extract}.osm.pbf"), seed=7)
    score = Score(cases, partial(first_point, open_thataway(home_with(extract))))
    assert score.share("right") >= 0.95, score.misses
    assert score.share("right", "absent") == score.share("right", "uncovered") == 1, score.misses


@pytest.mark.thorough
@pytest.mark.parametrize("extract", ["liechtenstein-2021", "baltimore"])
def test_queries_as_agents_type_them_are_understood(extract, home_with, open_thataway):
    thataway = open_thataway(home_with(extract))
    rows = [line.split("\t") for line in AGENT_QUERIES.read_text("utf-8").splitlines() if line.startswith(extract)]
    for _, query, pattern in rows:
        try:
            summary = thataway.call("search_places", {"textQuery": query}).get("summary", "-")
        except NotCovered:
            summary = "-"
        assert summary == "-" if pattern == "-" else re.search(pattern, summary.partition("\n")[0]), query


def verdict(finder, query, label, circle=""):
    try:
        places = finder.search(Query(query)).places
    except ThatawayError:
        places = []
    if not places or label == "-":
        return "wrong" if places else "right" if label == "-" else "empty"
    patterns = (condition.split("~") for condition in label.split(";"))
    tags = {"addr:street": places[0].name, **places[0].tags}  # An address has its street in its name.
    fits = all(re.search(pattern, tags.get(key, "")) for key, pattern in patterns)
    if circle:
        lat, lng, metres = map(float, circle.split())
        fits = fits and places[0].point.distance_to(Point(lat, lng)) <= metres
    return "right" if fits else "wrong"


@pytest.mark.thorough
def test_free_wording_does_not_get_worse(home_with, open_thataway):
    rows = [line.split("\t") for line in FREE_QUERIES.read_text("utf-8").splitlines() if not line.startswith("#")]
    finders = {extract: open_thataway(home_with(extract)).services.finder for extract in {row[0] for row in rows}}
    verdicts = {row[0]: verdict(finders[extract], *row) for extract, *row in rows}
    misses = {query: word for query, word in verdicts.items() if word != "right"}
    assert len(misses) <= MOST_FREE_MISSES, misses
    assert "wrong" not in misses.values(), misses


@pytest.mark.thorough
def test_the_worlds_towns_are_found_with_no_region(open_thataway):
    thataway = open_thataway()

    def first_result(text, region_code):
        try:
            places = thataway.call("search_places", {"textQuery": text, "regionCode": region_code}).get("places")
        except ThatawayError:
            return None
        place = places and thataway.services.finder.lookup(PlaceId.parse(places[0]["id"]))
        return place and pelias.Answer(place.name, place.country_code)

    score = pelias.score(first_result)
    assert score.share_right >= pelias.TARGET, score.misses


def test_a_famous_square_goes_before_the_taxi_rank_and_the_stops_named_after_it(sample_settings, open_thataway):
    finder = open_thataway(sample_settings["home"]).services.finder
    assert finder.search(Query("Senaatintori, Helsinki")).places[0].tags.get("highway") == "pedestrian"


@pytest.mark.thorough
@pytest.mark.parametrize("text", ["main train station in Minsk", "main railway station, Minsk"])
def test_the_town_that_says_where_is_not_the_exact_name_of_a_lesser_station(home_with, open_thataway, text):
    answer = open_thataway(home_with("minsk-centre")).services.finder.search(Query(text))
    assert answer.places[0].tags["name"] == "Минск-Пассажирский" or answer.notices
