import time
from contextlib import ExitStack, closing

import pytest

from tests.support.loopback import Answer
from thataway.core.errors import Unavailable
from thataway.core.http import Http
from thataway.core.remote import PublicInstance, open_remote
from thataway.core.settings import Settings
from thataway.core.state import open_store
from thataway.routes.transit.motis import TRANSITOUS


@pytest.fixture
def server(loopback):
    return loopback(lambda asked: Answer({"asked": asked.query}))


@pytest.fixture
def connect(server, tmp_path):
    def open_one(user_url=None, requests_per_s=1000, needs_contact=False, **overrides):
        settings = Settings.load(**{"home": tmp_path, "offline": False} | overrides)
        public = PublicInstance("Public", server.url, "Be gentle.", requests_per_s, {"X-Client-Id": "thataway"})
        public = public._replace(needs_contact=needs_contact)
        http, store = (stack.enter_context(closing(opener(settings))) for opener in (Http, open_store))
        return open_remote("Photon", user_url, public, settings, http, store)

    with ExitStack() as stack:
        yield open_one


def test_a_public_server_is_used_only_when_asked_for_and_its_terms_are_shown(connect, server, caplog):
    assert connect() is None
    assert connect(online=True, offline=True) is None
    connect(online=True).ask("/api", keep_s=0)
    assert "Be gentle." in caplog.text
    assert server.asked[0].headers["X-Client-Id"] == "thataway"


@pytest.mark.parametrize("contact", [None, "", " \n"])
def test_a_public_server_that_requires_a_contact_is_not_asked_without_one(connect, server, caplog, contact):
    assert TRANSITOUS.needs_contact
    assert connect(online=True, needs_contact=True, contact=contact) is None
    assert "--contact" in caplog.text
    connect(online=True, needs_contact=True, contact="ops@example.org\n").ask("/plan", keep_s=0)
    assert server.asked[0].headers["User-Agent"].endswith("(ops@example.org)")


def test_the_users_own_server_is_used_even_offline_and_without_a_limit(connect, server):
    remote = connect(server.url, requests_per_s=0.01, offline=True, online=True)
    for _ in range(3):
        remote.ask("/route", json={"a": 1}, keep_s=0)
    assert [(asked.method, asked.body) for asked in server.asked] == [("POST", b'{"a":1}')] * 3


def test_answers_are_cached_for_all_processes_by_request(connect, server):
    answers = [connect(online=True).ask("/api", params={"q": q}, keep_s=60).json()["asked"]["q"] for q in "aba"]
    assert (answers, len(server.asked)) == (["a", "b", "a"], 2)


def test_calls_wait_their_turn_under_the_rate_limit(connect):
    remote, began = connect(online=True, requests_per_s=20), time.monotonic()
    for _ in range(4):
        remote.ask("/api", keep_s=0)
    assert time.monotonic() - began >= 3 / 20


def test_a_call_that_would_wait_too_long_is_refused_at_once(connect, server):
    remote = connect(online=True, requests_per_s=0.01)
    remote.ask("/api", keep_s=0)
    with pytest.raises(Unavailable, match="too many are waiting"):
        remote.ask("/api", keep_s=0)
    assert len(server.asked) == 1


def test_a_server_that_says_slow_down_is_left_in_peace(connect, server):
    server.respond = lambda _: Answer(status=429, headers={"Retry-After": "60"})
    remote = connect(online=True)
    for complaint in ("429", "asked for a pause"):
        with pytest.raises(Unavailable, match=complaint):
            remote.ask("/api", keep_s=60)
    assert len(server.asked) == 1


@pytest.mark.parametrize("answer", [Answer(status=503), Answer(b"<html>")])
def test_a_failure_is_raised_and_not_cached(connect, server, answer):
    remote, healthy = connect(server.url), server.respond
    server.respond = lambda _: answer
    with pytest.raises(Unavailable, match="Your Photon server"):
        remote.ask("/api", keep_s=60)
    server.respond = healthy
    assert remote.ask("/api", keep_s=60).json() == {"asked": {}}


def test_a_refusal_is_handed_to_the_caller_to_read(connect, server):
    server.respond = lambda _: Answer({"error_code": 442}, status=400)
    assert connect(server.url).ask("/route", keep_s=60).json() == {"error_code": 442}
