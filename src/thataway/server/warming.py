"""Opens the data in the background, so that neither the handshake nor the first call waits for it."""

import gc
import logging
import threading

from thataway.core.errors import ThatawayError
from thataway.services.context import Services

_log = logging.getLogger(__name__)


def warm_up(services: Services, delay_s: float = 0) -> threading.Event:
    """Start, and give an event that is set once the attempt is over."""
    over = threading.Event()

    def run() -> None:
        try:
            services.warm_up()
        except ThatawayError as error:
            _log.warning("%s", error)
        except Exception:
            _log.exception("The data could not be opened")
        # What is loaded by now lives as long as the process; the collector need not walk it during calls.
        gc.freeze()
        over.set()

    timer = threading.Timer(delay_s, run)
    timer.daemon = True
    timer.start()
    return over
