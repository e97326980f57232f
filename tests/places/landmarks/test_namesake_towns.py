import pytest


@pytest.mark.parametrize(("query", "landmark_is_in"), [("Yushan", "Taiwan"), ("La Gomera", "Spain")])
def test_a_town_that_wins_over_a_landmark_of_that_very_name_says_so(query, landmark_is_in, toy_home, open_thataway):
    answer = open_thataway(toy_home).call("search_places", {"textQuery": query})
    assert landmark_is_in in " ".join(answer["notices"])


@pytest.mark.parametrize("query", ["Paris", "Bombay", "La Gomera, Guatemala"])
def test_a_town_that_is_clearly_meant_has_no_notice(query, toy_home, open_thataway):
    assert "notices" not in open_thataway(toy_home).call("search_places", {"textQuery": query})


@pytest.mark.parametrize("query", ["V&A", "C&A"])
def test_an_initial_is_not_taken_for_a_province(query, toy_home, open_thataway):
    assert "state or region" not in open_thataway(toy_home).call("search_places", {"textQuery": query}).get(
        "summary", ""
    )
