"""Runs the server in several processes."""

import logging
import multiprocessing
import signal
import threading
from typing import override

from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors.multiprocess import Multiprocess, Process

_log = logging.getLogger(__name__)


class WorkerSupervisor(Multiprocess):
    """Replaces a worker that has died.

    uvicorn's own also kills one that is slow to answer a ping, as every worker is while it starts on a busy machine.
    """

    @override
    def init_processes(self) -> None:
        self.processes += [self._start_worker() for _ in range(self.processes_num)]

    @override
    def keep_subprocess_alive(self) -> None:
        for index, worker in enumerate(self.processes):
            if worker.exitcode == STARTUP_FAILURE:
                self.should_exit.set()
            if worker.exitcode is not None and not self.should_exit.is_set():
                _log.warning("A worker stopped with status %d, and is replaced.", worker.exitcode)
                self.processes[index] = self._start_worker()

    def _start_worker(self) -> Process:
        worker = Process(self.config, self.sockets)
        # The worker inherits this, so Ctrl-C during its imports prints no traceback. We then stop it with SIGTERM.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            worker.start()
        finally:
            signal.signal(signal.SIGINT, handler)
        return worker


def stop_with_supervisor() -> None:
    """Workers that outlived a killed supervisor would keep the port from the next server."""
    if supervisor := multiprocessing.parent_process():

        def watch() -> None:
            supervisor.join()
            signal.raise_signal(signal.SIGTERM)

        threading.Thread(target=watch, name="supervisor-watch", daemon=True).start()
