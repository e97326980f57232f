import importlib
import pickle
import pkgutil
import re
import string

import pytest

import thataway
from thataway.core.commands import program
from thataway.core.errors import NotFound
from thataway.core.notices import Audience, Notice, sentences


class Missing(Notice):
    name: str
    for_model = "{name} is missing. Send placeId, or run `{program} add`."
    for_person = "{name} is missing."


class Because(Notice):
    hint: Notice | None
    causes: list[Notice]
    names: list[str]
    for_model = "Failed. {hint} {causes} Try {names}."


def test_a_notice_is_worded_for_its_audience_and_so_are_those_inside_it():
    notice = Because(None, [Missing("A"), Missing(name="{B}")], ["x", "y"])
    assert notice.words(Audience.PERSON) == "Failed. A is missing. {B} is missing. Try x, y."
    assert str(NotFound(Missing("A"))) == "A is missing. Send placeId, or run `thataway add`."


def test_notices_are_values():
    assert Missing("A") == pickle.loads(pickle.dumps(NotFound(Missing("A")))).notice != Missing("B")
    assert sentences([Missing("A"), Missing("A")], Audience.PERSON) == ["A is missing."]


def test_a_command_is_the_one_that_started_the_program(monkeypatch, tmp_path):
    monkeypatch.setenv("THATAWAY_PROGRAM", "/my apps/run")
    assert "`'/my apps/run' add`" in str(Missing("A"))
    monkeypatch.delenv("THATAWAY_PROGRAM")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert program().endswith(" -m thataway")


def kinds_of(base):
    for kind in base.__subclasses__():
        yield kind
        yield from kinds_of(kind)


@pytest.fixture(scope="module")
def kinds():
    for module in pkgutil.walk_packages(thataway.__path__, "thataway."):
        importlib.import_module(module.name)
    return [kind for kind in kinds_of(Notice) if kind.__module__.startswith("thataway.") and hasattr(kind, "for_model")]


def test_every_template_names_only_fields_that_its_notice_has(kinds):
    assert len(kinds) > 50
    for kind in kinds:
        for template in (kind.for_model, kind.for_person):
            named = {re.split(r"[.\[]", field)[0] for _, field, _, _ in string.Formatter().parse(template) if field}
            assert named <= {"program", "home", *kind.field_names, *dir(kind)}, kind


def test_no_wording_names_a_command_that_the_user_may_not_have(kinds):
    assert [kind for kind in kinds if re.search(r"thataway [a-z]", kind.for_model + " " + kind.for_person)] == []


def test_a_person_is_not_told_of_tools_or_shown_markdown(kinds):
    for_agents = re.compile(r"`|\b(search|compute|resolve|lookup)_[a-z]|\b(latLng|placeId|locationBias)\b")
    assert [kind.__name__ for kind in kinds if for_agents.search(kind.for_person or kind.for_model)] == []


def test_every_command_that_changes_regions_names_the_data_folder(kinds):
    without_home = re.compile(r"\{program\} (add|update)(?![^`]*\{home\})")
    assert [kind for kind in kinds if without_home.search(kind.for_model) or without_home.search(kind.for_person)] == []


def test_a_command_names_the_folder_of_the_instance_that_answers(toy_home, open_thataway):
    here = {"latLng": {"latitude": -45.03, "longitude": 168.66}}
    with pytest.raises(NotFound) as failure:
        open_thataway(toy_home).call("next_departures", {"location": here})
    assert f"add region:toy --gtfs FEED --regions-folder {toy_home / 'regions'}`" in str(failure.value)
