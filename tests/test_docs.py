"""The manual's examples run, its links lead somewhere, and its references match the models."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from scripts.write_reference import PAGES
from tests.support.serving import environment
from thataway.cli.app import command_line
from thataway.core.settings import ENV_PREFIX, Settings

ROOT = Path(__file__).parent.parent
MANUAL = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
QUESTIONS = ("search", "route", "weather", "resolve", "call")
# An example that needs other data than the sample says so in a comment, and is only checked against the options.
NEEDS_MORE = "# needs "


def blocks(*languages):
    for page in MANUAL:
        for language, text in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL):
            if language in languages:
                yield page.name, text


def commands(*programs):
    """Each command, with what it prints where a console block shows that."""
    start = rf"^(?:\$ )?(?:{ENV_PREFIX}\w+=\S+ )*(?:{'|'.join(map(re.escape, programs))}) "
    for page, text in blocks("sh", "console"):
        for found in re.finditer(start + r"((?:'[^']*'|\\\n|.)*)\n", text, re.MULTILINE):
            printed = text[found.end() :].partition("$ ")[0] if found[0].startswith("$") else ""
            yield pytest.param(found[1].replace("\\\n", ""), printed, id=f"{page}: {found[1][:50]}")


@pytest.mark.parametrize(("line", "printed"), list(commands("thataway", "./run")))
def test_a_command_works_as_shown(line, printed, sample_settings, monkeypatch):
    name, *arguments = shlex.split(line, comments=True)
    group = command_line(None)
    if name == "test":
        assert arguments == []
    elif name not in QUESTIONS or NEEDS_MORE in line:
        assert isinstance(group.commands[name].make_context(name, arguments), click.Context)
    else:
        monkeypatch.setattr("thataway.cli.options.start_logging", lambda *_, **__: None)
        result = CliRunner(env=environment(**sample_settings)).invoke(group, [name, *arguments])
        assert result.exit_code == 0, result.output
        assert not re.search(r"^(Nothing was found|There is no route|\{\}$)", result.stdout)
        if printed:
            assert json.loads(result.stdout) == json.loads(printed)


@pytest.mark.parametrize(("line", "printed"), list(commands("curl")))
def test_a_request_by_curl_finds_a_place(line, printed, server):
    arguments = shlex.split(line.replace("http://127.0.0.1:8000", server.url))
    answer = json.loads(subprocess.check_output(["curl", "--noproxy", "*", *arguments]))
    assert answer.get("result", {}).get("structuredContent", answer)["places"]


@pytest.mark.parametrize(("page", "code"), list(blocks("python")))
def test_a_python_example_runs(page, code, sample_settings, monkeypatch):
    monkeypatch.setenv("THATAWAY_HOME", str(sample_settings["home"]))
    assert "assert " in code
    exec(compile(code, page, "exec"), {})


@pytest.mark.parametrize(("page", "text"), list(blocks("json")))
def test_a_json_example_is_json(page, text):
    assert json.loads(text)


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_links_and_settings_exist(page):
    text = page.read_text("utf-8")
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", text)
    assert [target for target in targets if not (page.parent / target).exists()] == []
    assert {name.lower() for name in re.findall(rf"{ENV_PREFIX}([A-Z_]+)", text)} <= Settings.model_fields.keys()


@pytest.mark.parametrize("page", [*MANUAL, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_a_link_to_a_section_finds_its_heading(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)\)", page.read_text("utf-8")):
        headings = re.findall(r"^#+ (.+)", (page.parent / (target or page.name)).read_text("utf-8"), re.MULTILINE)
        assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings], target


def test_the_readme_links_to_every_page():
    readme, *pages = MANUAL
    assert [page.name for page in pages if f"(docs/{page.name})" not in readme.read_text("utf-8")] == []


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_a_reference_is_what_the_models_give(path):
    assert path.read_text("utf-8") == PAGES[path](), "run scripts/write_reference.py"
