"""Opens the data in the background, so that neither the handshake nor the first call waits for it."""

import gc
import logging
import threading
from enum import Enum

from thataway.core.errors import ThatawayError
from thataway.services.context import Services

_FIRST_RETRY_S = 1
_LONGEST_RETRY_S = 30

_log = logging.getLogger(__name__)


class WarmUpState(Enum):
    STARTING = "starting"
    FAILING = "failing"
    DONE = "done"


class WarmUp:
    """Starts at once, and tries again after each failure until it succeeds or is closed."""

    def __init__(self, services: Services, delay_s: float = 0) -> None:
        self.state = WarmUpState.STARTING
        self._services = services
        self._closed = threading.Event()
        threading.Thread(target=self._run, args=(delay_s,), name="warm-up", daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def _run(self, delay_s: float) -> None:
        while not self._closed.wait(delay_s):
            try:
                self._services.warm_up()
            except ThatawayError as error:
                _log.warning("%s", error)
            except Exception:
                _log.exception("The data could not be opened")
            else:
                # What is loaded by now lives as long as the process; the collector need not walk it during calls.
                gc.freeze()
                self.state = WarmUpState.DONE
                return
            self.state = WarmUpState.FAILING
            delay_s = min(max(2 * delay_s, _FIRST_RETRY_S), _LONGEST_RETRY_S)
