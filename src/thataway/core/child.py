"""Runs a function in a process of its own, which ends when this one does.

There a long build neither holds this process's interpreter lock nor leaves its memory behind.
"""

import gc
import logging
import math
import os
import pickle
import pkgutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import Any

from thataway.core.errors import FailedPrecondition, ThatawayError
from thataway.core.logs import start_logging
from thataway.core.notices import Audience, Notice, Worded
from thataway.core.progress import Progress

_NICENESS = 10
_REPORT_EVERY_S = 0.2
_ALLOCATIONS_BETWEEN_COLLECTIONS = 5_000_000
"""The jobs are builds, which make millions of objects and hardly a cycle."""

_log = logging.getLogger(__name__)


class ChildStopped(Notice):
    status: int
    for_model = "Its build stopped with status {status}. Memory may have run out."


class Child:
    """Calls `function(*arguments, progress)`, named as "module:function" so that this process need not import it."""

    def __init__(self, function: str, *arguments: Any, stage: str = "Fetching map data") -> None:
        self.stage, self.share = stage, 0.0
        """The child's latest report of progress."""
        self.error: ThatawayError | None = None
        self.ended = threading.Event()
        self.ended_at = math.inf
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        threading.Thread(target=self._follow, args=(function, arguments), name="child", daemon=True).start()

    def kill(self) -> None:
        self._process.kill()
        self.ended.wait()

    def wait(self, progress: Progress) -> None:
        """Passes on the child's progress, and raises its error. If `progress` raises, the child is killed."""
        try:
            while not self.ended.wait(_REPORT_EVERY_S):
                progress(self.stage, self.share)
        finally:
            self.kill()
        if self.error:
            raise self.error

    def _follow(self, function: str, arguments: tuple[Any, ...]) -> None:
        with suppress(OSError), self._process as process:
            assert process.stdin
            assert process.stdout
            with suppress(EOFError, OSError, pickle.UnpicklingError):
                pickle.dump((function, arguments), process.stdin)
                process.stdin.flush()
                while True:
                    self._hear(pickle.load(process.stdout))
            process.wait()
        if self._process.returncode and not self.error:
            self.error = FailedPrecondition(ChildStopped(self._process.returncode))
        self.ended_at = time.monotonic()
        self.ended.set()

    def _hear(self, message: tuple[str, float] | ThatawayError) -> None:
        if isinstance(message, ThatawayError):
            self.error = message
        else:
            self.stage, self.share = message


def lower_priority() -> None:
    """For a child whose remaining work no call is waiting for."""
    if sys.platform != "win32":
        os.nice(_NICENESS)


def _end_with_parent() -> None:
    """The parent's end of the pipe closes when it exits or is killed."""
    # On Windows, a thread that waits on standard input itself stalls the loading of libraries.
    pipe = os.dup(sys.stdin.fileno())
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())

    def watch() -> None:
        os.read(pipe, 1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which decides.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    function, arguments = pickle.load(sys.stdin.buffer)
    _end_with_parent()
    # Whatever a library prints must not get among the messages.
    messages, lock = os.fdopen(os.dup(sys.stdout.fileno()), "wb"), threading.Lock()
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    start_logging("warning", structured=True)

    def send(message: object) -> None:
        with lock:
            pickle.dump(message, messages)
            messages.flush()

    try:
        pkgutil.resolve_name(function)(*arguments, lambda stage, share: send((stage, share)))
    except ThatawayError as error:
        # The error's own notice could make the parent import this job's modules, on a thread that may not.
        send(type(error)(Worded(*(error.notice.words(audience) for audience in Audience))))
    except Exception:
        _log.exception("A background job failed")
        os._exit(1)
    os._exit(0)


if __name__ == "__main__":
    _main()
