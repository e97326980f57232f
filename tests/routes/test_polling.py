import threading
from contextlib import ExitStack, closing

import pytest

from tests.support.loopback import Answer
from tests.support.serving import wait_until
from thataway.core.http import Http, Service
from thataway.core.settings import Settings
from thataway.routes import polling
from thataway.routes.polling import PolledSource, Poller


@pytest.fixture
def poll():
    with ExitStack() as opened:

        def start(*locations, stale_after_s=60, user_set=True):
            sources = [
                PolledSource(Service("The feed", user_set), str(at), lambda body: [int(body)]) for at in locations
            ]
            http = opened.enter_context(closing(Http(Settings())))
            return opened.enter_context(closing(Poller(sources, http, interval_s=0.01, stale_after_s=stale_after_s)))

        yield start


def test_a_file_is_read_at_once_and_parsed_again_only_when_it_changes(poll, tmp_path):
    (file := tmp_path / "feed").write_text("1")
    poller = poll(file)
    (first,) = poller.current()
    assert first == [1]
    assert poller.current()[0] is first
    file.write_text("22")
    wait_until(lambda: poller.current() == [[22]], 10)


def test_a_value_outlives_a_failure_until_it_is_stale_and_the_log_holds_no_key(poll, loopback, caplog):
    server = loopback(lambda asked: Answer(b"1"))
    lasting, brief = poll(f"{server.url}/?key=SECRET"), poll(f"{server.url}/?key=SECRET", stale_after_s=0.5)
    wait_until(lambda: lasting.current() == brief.current() == [[1]], 10)
    server.respond = lambda asked: Answer(b"SECRET")
    wait_until(lambda: brief.current() == [None], 10)
    assert lasting.current() == [[1]]
    assert caplog.messages == ["The feed was not refreshed: ValueError"] * 2


def test_a_source_that_hangs_holds_up_neither_the_others_nor_the_caller(poll, loopback, tmp_path, monkeypatch):
    monkeypatch.setattr(polling, "FIRST_WAIT_S", 0.1)
    released = threading.Event()
    (tmp_path / "feed").write_text("2")
    poller = poll(loopback(lambda asked: released.wait(10) and Answer(b"1")).url, tmp_path / "feed")
    wait_until(lambda: poller.current() == [None, [2]], 5)
    released.set()
    wait_until(lambda: poller.current() == [[1], [2]], 10)


def test_offline_forbids_a_url_that_the_user_did_not_set(poll, loopback):
    server = loopback(lambda asked: Answer(b"1"))
    assert (poll(server.url, user_set=False).current(), server.asked) == ([None], [])


def test_a_source_is_read_only_while_somebody_uses_it(poll, loopback, monkeypatch):
    monkeypatch.setattr(polling, "IDLE_AFTER_S", 0)
    server, others = loopback(lambda asked: Answer(str(len(server.asked)).encode())), set(threading.enumerate())
    poller = poll(server.url)
    assert not server.asked
    for reading in (1, 2):
        assert poller.current() == [[reading]]
        wait_until(lambda: all(thread.name != "thataway-poller" for thread in set(threading.enumerate()) - others), 10)
