"""Caching, limits and fail-over."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from types import SimpleNamespace

import httpx2
import pytest

from tests.support.loopback import Answer, Asked
from tests.support.weather_asking import LONDON, ask
from tests.support.weather_service import FORECAST_PATH, MET_FRESH_S, MET_PATH
from thataway.core import pacing
from thataway.core.errors import FailedPrecondition, Unavailable
from thataway.core.http import Http
from thataway.core.settings import Settings
from thataway.services.context import Context, Services
from thataway.tools.lookup_weather import TOOL
from thataway.weather.providers import cache, client
from thataway.weather.terms import startup_notice

PARIS = (48.86, 2.35)
DOWN = Answer(b"", 503)


@pytest.fixture
def public(service, tmp_path):
    """`public(**settings)` is the tool with its default addresses. Requests reach no socket; `hosts` lists them."""
    opened = []

    def start(**overrides):
        hosts = []

        def respond(request):
            hosts.append(request.url.host)
            answer = service.answer(Asked("GET", request.url.path, dict(request.url.params), request.headers, b""))
            body = {"content" if isinstance(answer.body, bytes) else "json": answer.body}
            return httpx2.Response(answer.status, headers=answer.headers, **body)

        settings = Settings(**{"home": tmp_path, "now": service.now, "offline": False, **overrides})
        services = Services(settings, Http(settings, httpx2.MockTransport(respond)))
        opened.append(services)
        return SimpleNamespace(hosts=hosts, call=lambda _, sent: TOOL.call(sent, Context(services)).to_wire())

    yield start
    for services in opened:
        services.close()


def source_of(answer):
    return answer["attribution"]["title"].rpartition(" - ")[2]


def test_only_a_rounded_position_leaves_and_neighbours_share_its_answer(open_meteo, service):
    thataway = open_meteo()
    ask(thataway, (51.50741, -0.12782))
    ask(thataway, (51.5089, -0.1311), "2026-06-12", unitsSystem="IMPERIAL")
    assert [(asked.query["latitude"], asked.query["longitude"]) for asked in service.asked] == [("51.51", "-0.13")]


def test_concurrent_misses_make_one_request(open_meteo, service):
    service.faults[FORECAST_PATH] = lambda: time.sleep(0.2)
    thataway = open_meteo()
    with ThreadPoolExecutor(16) as threads:
        answers = list(threads.map(lambda _: ask(thataway), range(16)))
    assert answers == [answers[0]] * 16
    assert len(service.asked) == 1


def test_a_slow_miss_does_not_hold_up_another_place(open_meteo, service):
    thataway = open_meteo()
    ask(thataway)
    arrived, release = threading.Event(), threading.Event()
    service.faults[FORECAST_PATH] = lambda: arrived.set() or (release.wait(3) and None)
    with ThreadPoolExecutor(1) as threads:
        slow = threads.submit(ask, thataway, PARIS)
        arrived.wait(3)
        ask(thataway)
        assert not slow.done()
        release.set()


def test_another_worker_reads_the_shared_store(open_meteo, service):
    assert ask(open_meteo()) == ask(open_meteo())
    assert len(service.asked) == 1


def test_runs_with_different_frozen_clocks_do_not_share_answers(open_meteo):
    ask(open_meteo("2026-06-10T10:00Z"))
    assert "temperature" in ask(open_meteo("2026-01-10T10:00Z"))


def test_a_place_dropped_from_memory_comes_back_from_the_store(open_meteo, service, monkeypatch):
    monkeypatch.setattr(cache, "_KEPT_IN_PROCESS", 1)
    thataway = open_meteo()
    first, _, again = (ask(thataway, where) for where in (LONDON, PARIS, LONDON))
    assert (first, len(service.asked)) == (again, 2)


def test_a_forecast_is_renewed_after_a_quarter_of_an_hour(open_meteo, service, wait):
    thataway = open_meteo()
    ask(thataway)
    service.changes = lambda _: {"temperature_2m": 3}
    wait(14 * 60)
    assert ask(thataway)["temperature"]["degrees"] != 3
    wait(2 * 60)
    assert ask(thataway)["temperature"]["degrees"] == 3


def test_met_norway_is_not_asked_before_expires_and_then_only_for_changes(met_norway, service, wait):
    first = ask(met_norway)
    wait(MET_FRESH_S - 10)
    ask(met_norway)
    assert len(service.asked) == 1
    wait(20)
    assert ask(met_norway) == ask(met_norway) == first
    since = [asked.headers["If-Modified-Since"] for asked in service.asked]
    assert since == [None, "Wed, 10 Jun 2026 10:00:00 GMT"]


def test_met_norway_is_told_who_asks_and_may_compress(service, open_thataway):
    settings = {"weather_service": "met-norway", "met_norway_url": service.url, "contact": "ops@example.org"}
    ask(open_thataway(now=service.now, **settings))
    headers = service.asked[0].headers
    assert headers["User-Agent"].startswith("Thataway/")
    assert "ops@example.org" in headers["User-Agent"]
    assert "gzip" in headers["Accept-Encoding"]


def test_a_retired_version_is_used_and_logged(met_norway, service, caplog):
    usual = service.answer(Asked("GET", MET_PATH, {"lat": "51.51", "lon": "-0.13"}, {"User-Agent": "test"}, b""))
    service.faults[MET_PATH] = Answer(usual.body, 203)
    assert "temperature" in ask(met_norway)
    assert "retiring" in caplog.text


def test_a_hanging_service_gives_a_clear_error_and_is_then_not_waited_for(open_meteo, service, monkeypatch):
    monkeypatch.setattr(client, "TIMEOUT_S", 0.2)
    release = threading.Event()
    service.faults[FORECAST_PATH] = lambda: release.wait(5) and DOWN
    thataway = open_meteo()
    for where in (LONDON, PARIS):
        with pytest.raises(Unavailable, match="Open-Meteo did not answer within"):
            ask(thataway, where)
    release.set()
    assert len(service.asked) <= 1


def test_the_pause_doubles_with_each_failure_and_ends_with_a_success(open_meteo, service, wait):
    service.faults[FORECAST_PATH] = DOWN
    thataway = open_meteo()
    for _ in range(10):
        with pytest.raises(Unavailable, match="503"):
            ask(thataway)
        wait(3)
    assert len(service.asked) == 4  # At 0, 3, 9 and 18 s.
    service.faults.clear()
    wait(6)
    assert "temperature" in ask(thataway)


def test_retry_after_holds_back_every_worker(open_meteo, service, wait):
    service.faults[FORECAST_PATH] = Answer(b"", 429, {"Retry-After": 300})
    for _ in range(2):
        with pytest.raises(Unavailable, match=r"429.*Try again in \d+ s"):
            ask(open_meteo())
        wait(200)
    assert len(service.asked) == 1
    service.faults.clear()
    assert "temperature" in ask(open_meteo())


def test_in_an_outage_the_last_forecast_stands_in_for_a_while_with_its_age(open_meteo, service, wait):
    first = ask(open_meteo())
    service.faults[FORECAST_PATH] = DOWN
    wait(2 * 3600)
    thataway = open_meteo()
    assert ask(thataway) == first | {"notices": ["No newer forecast could be had, so this one is 120 minutes old."]}
    wait(5 * 3600)
    with pytest.raises(Unavailable):
        ask(thataway)


@pytest.mark.parametrize("fault", [DOWN, Answer(b"", 429), Answer(b"<html>"), Answer({"hourly": {"time": []}})])
def test_the_public_service_fails_over_to_met_norway(public, service, fault):
    service.faults[FORECAST_PATH] = fault
    tool = public(contact="ops@example.org")
    assert source_of(ask(tool)) == "MET Norway"
    assert tool.hosts == ["api.open-meteo.com", "api.met.no"]


@pytest.mark.parametrize("degrees", [None, 2977])
def test_a_useless_temperature_fails_over(open_meteo, service, degrees):
    service.changes = lambda _: {"temperature_2m": degrees} if service.asked[-1].path == FORECAST_PATH else {}
    assert source_of(ask(open_meteo(met_norway_url=service.url))) == "MET Norway"


@pytest.mark.parametrize(
    ("settings", "host"),
    [
        ({"contact": "ops@example.org", "open_meteo_url": "http://meteo.example.org"}, "meteo.example.org"),
        ({"contact": "ops@example.org", "open_meteo_api_key": "s3cret"}, "customer-api.open-meteo.com"),
        ({"contact": "ops@example.org", "weather_service": "open-meteo"}, "api.open-meteo.com"),
        ({}, "api.open-meteo.com"),
    ],
)
def test_met_norway_is_not_asked_behind_an_own_instance_a_key_a_choice_or_no_contact(public, service, settings, host):
    service.faults[FORECAST_PATH] = DOWN
    tool = public(**settings)
    with pytest.raises(Unavailable, match="503"):
        ask(tool)
    assert tool.hosts == [host]


def test_choosing_met_norway_needs_a_contact(public):
    tool = public(weather_service="met-norway")
    with pytest.raises(FailedPrecondition, match="THATAWAY_CONTACT"):
        ask(tool)
    assert not tool.hosts


def test_choosing_met_norway_keeps_air_quality_off_the_non_commercial_service(public):
    tool = public(weather_service="met-norway", contact="ops@example.org")
    answer = ask(tool, capabilities=["WEATHER", "AIR_QUALITY"])
    assert "THATAWAY_OPEN_METEO_API_KEY" in answer["notices"][0]
    assert tool.hosts == ["api.met.no"]


@pytest.mark.parametrize(("key", "prefix"), [(None, ""), ("s3cret", "customer-")])
def test_air_quality_has_a_host_of_its_own(public, service, key, prefix):
    service.api_key = key
    tool = public(open_meteo_api_key=key)
    ask(tool, capabilities=["AIR_QUALITY"])
    assert tool.hosts == [f"{prefix}air-quality-api.open-meteo.com"]


def test_offline_nothing_is_asked_and_the_error_names_the_way_out(public):
    tool = public(offline=True, contact="ops@example.org")
    with pytest.raises(Unavailable, match=r"--offline.*THATAWAY_OPEN_METEO_URL"):
        ask(tool)
    assert not tool.hosts


def test_a_key_and_a_position_reach_no_error_log_or_file(open_meteo, service, caplog, tmp_path):
    thataway = open_meteo(open_meteo_api_key="s3cret")
    with pytest.raises(Unavailable, match="API key is invalid"):
        ask(thataway)
    service.api_key = "s3cret"
    ask(thataway)
    for fault in (Answer({"reason": "s3cret has lapsed"}, 400), DOWN):
        service.faults[FORECAST_PATH] = fault
        with pytest.raises(Unavailable) as failure:
            ask(thataway, PARIS)
        assert "s3cret" not in str(failure.value)
    assert "503" in caplog.text
    assert not any(secret in caplog.text for secret in ("s3cret", "48.86"))
    assert not any(b"s3cret" in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())


@pytest.mark.usefixtures("wait")
@pytest.mark.parametrize(("key", "requests"), [(None, 272), ("s3cret", 300)])
def test_the_free_limit_counts_a_request_by_its_weight_across_workers(public, service, key, requests):
    """22 variables weigh 2.2 calls, of 600 a minute."""
    service.faults[FORECAST_PATH] = Answer(b"", 400)
    workers = [public(open_meteo_api_key=key) for _ in range(2)]
    for turn in range(300):
        with suppress(Unavailable):
            ask(workers[turn % 2])
    assert sum(len(worker.hosts) for worker in workers) == requests


def test_a_burst_to_met_norway_waits_its_turn(met_norway, service, wait, monkeypatch):
    service.faults[MET_PATH] = Answer(b"", 400)
    began = time.time()
    monkeypatch.setattr(pacing, "time", SimpleNamespace(monotonic=time.time))
    monkeypatch.setattr(pacing, "sleep", wait)
    for _ in range(16):
        with pytest.raises(Unavailable, match="400"):
            ask(met_norway)
    assert time.time() - began == 3


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, "non-commercial"),
        ({"open_meteo_url": "https://api.open-meteo.com"}, "non-commercial"),
        ({"weather_service": "met-norway"}, "THATAWAY_CONTACT"),
        ({"weather_service": "met-norway", "contact": "ops@example.org"}, None),
        ({"open_meteo_api_key": "s3cret"}, None),
        ({"open_meteo_url": "http://meteo.example.org"}, None),
        ({"offline": True}, None),
    ],
)
def test_the_start_up_notice_is_for_those_whom_the_terms_bind(settings, words):
    notice = startup_notice(Settings(**{"offline": False, **settings}))
    assert words in str(notice) if words else notice is None
