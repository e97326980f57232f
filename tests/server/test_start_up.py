"""Calls that arrive while Thataway is starting, and failures while it opens its data."""

import ast
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest

from scripts.import_contracts import unlocked_imports
from tests.server.start_storm import FRONT_ENDS, ROOT, WATCHED, storm
from tests.support.serving import wait_until
from thataway.server import warm_up
from thataway.server.warm_up import WarmUp, WarmUpState

ENGINES = {"numba", "numpy", "osmium", "pyarrow", "shapely", "tantivy"}


@pytest.fixture(scope="module")
def start(home_with, tmp_path_factory):
    with storm(home_with("newport", gtfs=["newport.zip"]), tmp_path_factory.mktemp("storm")) as start_once:
        yield start_once


@pytest.mark.parametrize("front_end", FRONT_ENDS)
def test_every_tool_at_once_is_answered_at_the_start_and_nothing_is_imported_without_the_lock(start, front_end):
    assert start(front_end, seed=0) == []


def test_the_watch_names_a_package_that_a_thread_imports_without_the_lock():
    program = f"import threading, {WATCHED[-1]}; threading.Thread(target=__import__, args=['xml.dom']).start()"
    heard = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True, check=True)
    assert "Imported without the lock: xml.dom" in heard.stderr


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        ("import numpy", []),
        ("def f():\n import numpy", [2]),
        ("class A:\n async def f(self):\n  if x:\n   from a import b", [4]),
        ("f = lambda: importlib.import_module('numpy')", [1]),
        ("def f():\n with import_lock():\n  import numpy\n import numba", [4]),
        ("def f():\n with import_lock():\n  def later():\n   import numpy", [4]),
    ],
)
def test_the_contract_finds_imports_in_functions_without_the_lock(source, lines):
    assert list(unlocked_imports(ast.parse(source))) == lines


def test_neither_the_command_line_nor_a_server_loads_an_engine_before_it_answers():
    program = "import sys, thataway.cli.app, thataway.server.launch, thataway.server.over_http; print(*sys.modules)"
    assert ENGINES.isdisjoint(subprocess.check_output([sys.executable, "-c", program], text=True).split())


def test_a_warm_up_that_fails_is_tried_again(monkeypatch):
    monkeypatch.setattr(warm_up, "_FIRST_RETRY_S", 0.01)
    monkeypatch.setattr(warm_up, "gc", SimpleNamespace(freeze=lambda: None))
    disk = SimpleNamespace(is_full=True)

    def open_data():
        if disk.is_full:
            raise OSError("No space left on device")

    with closing(WarmUp(SimpleNamespace(warm_up=open_data))) as warming:
        wait_until(lambda: warming.state is WarmUpState.FAILING)
        disk.is_full = False
        wait_until(lambda: warming.state is WarmUpState.DONE)
