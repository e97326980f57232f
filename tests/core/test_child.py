import os
import time

from thataway.core.child import Child
from thataway.core.errors import NotFound
from thataway.core.notices import Audience
from thataway.links.notices import RouteLink

HERE = "tests.core.test_child"


def refuse(progress):
    print("a library's noise")
    progress("Reading", 0.5)
    raise NotFound(RouteLink())


def crash(progress):
    os._exit(9)


def linger(progress):
    time.sleep(60)


def ended(monkeypatch, function):
    monkeypatch.setenv("PYTHONPATH", os.getcwd(), prepend=os.pathsep)  # noqa: PTH109
    child = Child(f"{HERE}:{function}")
    if function == "linger":
        child.kill()
    assert child.ended.wait(60)
    return child


def test_progress_and_an_error_reach_the_parent_in_both_wordings(monkeypatch):
    child = ended(monkeypatch, "refuse")
    assert (child.stage, child.share, type(child.error)) == ("Reading", 0.5, NotFound)
    assert [child.error.notice.words(one) for one in Audience] == [RouteLink().words(one) for one in Audience]


def test_a_crash_or_a_kill_is_an_error(monkeypatch):
    assert "status 9" in str(ended(monkeypatch, "crash").error)
    assert ended(monkeypatch, "linger").error
