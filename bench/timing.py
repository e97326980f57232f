"""Times contenders side by side, so that a ratio holds even when the machine's speed drifts."""

import statistics
import time
from typing import NamedTuple


class Timing(NamedTuple):
    median_ms: float
    p95_ms: float

    @classmethod
    def of(cls, seconds):
        ordered = sorted(seconds)
        return cls(statistics.median(ordered) * 1000, ordered[int(0.95 * (len(ordered) - 1))] * 1000)

    def __str__(self):
        return f"median {self.median_ms:.3f} ms, p95 {self.p95_ms:.3f} ms"


def side_by_side(contenders, inputs, *, block=10, clock=time.perf_counter, warming=0):
    """Call each contender once with each input, taking turns every `block` inputs and rotating who goes first.

    The first `warming` inputs are not timed.
    """
    inputs = list(inputs)
    order = list(contenders)
    seconds = {name: [] for name in order}
    for start in range(0, len(inputs), block):
        for name in order:
            for one in inputs[start : start + block]:
                began = clock()
                contenders[name](one)
                seconds[name].append(clock() - began)
        order.append(order.pop(0))
    return {name: Timing.of(times[warming:]) for name, times in seconds.items()}
