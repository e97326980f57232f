"""A property that is computed on first use, once, however many threads ask."""

import threading
from collections.abc import Callable
from typing import Any, cast

from thataway.core.cancellation import holding, shielded


class once[Value]:  # noqa: N801 - it is used as a decorator
    """Only a value is kept: after a failure, the next reader tries again.

    A cancelled reader stops waiting for another thread's work, but finishes its own, since the others need the value.
    """

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute
        self._name = compute.__name__

    def __get__(self, instance: object, owner: type | None = None) -> Value:
        # The stored value hides this descriptor, so only the first readers come here.
        kept = vars(instance)
        with holding(kept.setdefault(f"_{self._name}_lock", threading.Lock())), shielded():
            if self._name not in kept:
                kept[self._name] = self._compute(instance)
        return cast(Value, kept[self._name])
