import threading
from concurrent.futures import Future, ThreadPoolExecutor

import pytest

from thataway.core.cancellation import (
    CallThreads,
    Cancellation,
    Cancelled,
    checkpoint,
    holding,
    result_of,
    shielded,
    sleep,
    wait_for,
)
from thataway.core.once import once

FOR_GOOD_S = 60


def cancelled_soon():
    cancellation = Cancellation()
    threading.Timer(0.02, cancellation.cancel).start()
    return cancellation.applied()


def take_a_held_lock():
    with holding(threading.Semaphore(0)):
        pass


def wait_in_a_pool():
    with CallThreads(2) as threads:
        list(threads.map(sleep, [FOR_GOOD_S] * 10))


@pytest.mark.parametrize(
    "wait",
    [
        lambda: sleep(FOR_GOOD_S),
        lambda: wait_for(threading.Event(), FOR_GOOD_S),
        lambda: result_of(Future(), FOR_GOOD_S),
        take_a_held_lock,
        wait_in_a_pool,
    ],
)
def test_every_wait_ends_when_the_call_is_cancelled(wait):
    with cancelled_soon(), pytest.raises(Cancelled):
        wait()


@pytest.mark.parametrize("timeout_s", [-1, 0, 0.07])
def test_a_wait_ends_when_its_time_is_up(timeout_s):
    assert not wait_for(threading.Event(), timeout_s)
    with pytest.raises(TimeoutError):
        result_of(Future(), timeout_s)


def test_shielded_work_goes_on_and_the_call_stops_after_it():
    with cancelled_soon():
        with shielded():
            sleep(0.1)
        with pytest.raises(Cancelled):
            wait_for(threading.Event(), FOR_GOOD_S)


class Engine:
    def __init__(self, open_it):
        self._open = open_it

    @once
    def data(self):
        return self._open()


def test_a_failure_to_open_is_not_kept_and_a_success_is():
    divisors = iter([0, 1])
    engine = Engine(lambda: 1 / next(divisors))
    with pytest.raises(ZeroDivisionError):
        _ = engine.data
    assert (engine.data, engine.data) == (1, 1)


def test_a_cancelled_call_finishes_what_it_is_opening_but_does_not_wait_for_anothers():
    began, released, opener = threading.Event(), threading.Event(), Cancellation()
    engine = Engine(lambda: began.set() or (wait_for(released, FOR_GOOD_S) and (checkpoint() or "open")))

    def open_it():
        with opener.applied():
            return engine.data

    with ThreadPoolExecutor(1) as thread:
        opened = thread.submit(open_it)
        began.wait()
        opener.cancel()
        with cancelled_soon(), pytest.raises(Cancelled):
            _ = engine.data
        released.set()
    assert opened.result() == "open"
