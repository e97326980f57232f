"""Services that limit concurrent requests, answer slowly, or refuse in words of their own."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.loopback import Answer
from tests.support.serving import wait_until
from tests.support.weather_asking import ask
from tests.support.weather_service import AIR_PATH, FORECAST_PATH
from thataway.core.cancellation import Cancellation, Cancelled
from thataway.core.errors import Unavailable
from thataway.weather.providers import client

QUEUE_FULL = Answer({"error": True, "reason": "Too many concurrent requests"}, 429)
PLACES = [(50 + number / 10, 8) for number in range(24)]


class OneAtATime:
    """Open-Meteo's free service: it runs one request an address, and refuses those beyond five in flight."""

    def __init__(self, service):
        self.refused = 0
        self._in_flight, self._running = threading.Semaphore(5), threading.Lock()
        service.faults[FORECAST_PATH] = service.faults[AIR_PATH] = self

    def __call__(self, *_):
        if not self._in_flight.acquire(blocking=False):
            self.refused += 1
            return QUEUE_FULL
        with self._running:
            time.sleep(0.03)
        return self._in_flight.release()


def test_parallel_calls_are_all_answered_and_none_is_refused(open_meteo, service):
    limiter, thataway = OneAtATime(service), open_meteo()
    with ThreadPoolExecutor(16) as threads:
        forecasts = threads.map(lambda place: ask(thataway, place), PLACES[:8])
        air = threads.map(lambda place: ask(thataway, place, capabilities=["AIR_QUALITY"]), PLACES[:8])
    assert ["temperature" in answer for answer in forecasts] == ["airQuality" in answer for answer in air] == [True] * 8
    assert limiter.refused == 0


def test_workers_that_together_overfill_the_queue_try_again(open_meteo, service):
    limiter, workers = OneAtATime(service), [open_meteo() for _ in range(3)]
    with ThreadPoolExecutor(len(PLACES)) as threads:
        answers = list(threads.map(ask, workers * 8, PLACES))
    assert all("temperature" in answer for answer in answers)
    assert len(service.asked) == len(PLACES) + limiter.refused


def test_a_queue_that_stays_full_is_left_alone_for_seconds_only(open_meteo, service, wait, monkeypatch):
    monkeypatch.setattr(client, "QUEUE_FULL_PATIENCE_S", 0.05)
    service.faults[FORECAST_PATH] = QUEUE_FULL
    thataway = open_meteo()
    with pytest.raises(Unavailable, match="429"):
        ask(thataway)
    service.faults.clear()
    wait(3)
    assert "temperature" in ask(thataway)


def test_calls_queued_behind_a_failing_service_are_not_sent(open_meteo, service, wait):
    service.faults[FORECAST_PATH] = lambda *_: time.sleep(0.1) or Answer(b"", 503)
    thataway = open_meteo()
    with ThreadPoolExecutor(len(PLACES)) as threads:
        failures = [call.exception() for call in [threads.submit(ask, thataway, place) for place in PLACES]]
    assert all("503" in str(failure) for failure in failures)
    assert len(service.asked) <= 4


def test_when_the_call_that_fetches_is_cancelled_one_that_waits_for_it_takes_over(open_meteo, service):
    released, first, thataway = threading.Event(), Cancellation(), open_meteo()
    service.faults[FORECAST_PATH] = lambda *_: released.wait(30) and None

    def abandoned():
        with first.applied():
            ask(thataway)

    with ThreadPoolExecutor() as threads:
        leader = threads.submit(abandoned)
        wait_until(lambda: service.asked)
        follower = threads.submit(ask, thataway)
        time.sleep(0.05)
        first.cancel()
        assert isinstance(leader.exception(), Cancelled)
        released.set()
        assert "temperature" in follower.result()


def test_a_services_own_words_lose_their_hidden_characters(open_meteo, service):
    hostile = "Bad\x1b[2J \u202edate\U000e0041\nfor s3\u200bcret"
    service.faults[FORECAST_PATH] = Answer({"reason": hostile}, 400)
    with pytest.raises(Unavailable, match=r"refused the request: Bad\[2J date for …\.$"):
        ask(open_meteo(open_meteo_api_key="s3cret"))
