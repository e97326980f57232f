"""The process that carries out a server's background build. Its proposal comes on stdin; a failure goes to stdout."""

import os
import pickle
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

from thataway.core.errors import ThatawayError
from thataway.core.http import Http
from thataway.core.settings import Settings
from thataway.regions import changes
from thataway.regions.acquire.downloader import Downloader
from thataway.regions.acquire.proposal import Proposal, named_area
from thataway.regions.background.status import BuildStatus
from thataway.regions.build.outline import as_text

_POST_EVERY_S = 0.5


class _Reporter:
    def __init__(self, proposal: Proposal, home: Path) -> None:
        area = named_area(proposal.sources)
        self._name, self._area, self._home = proposal.name, None if area.is_empty else as_text(area), home
        self._shares: dict[str, float] = {}
        self._posted_at = 0.0
        self._lock = threading.Lock()

    def __call__(self, stage: str, done: float) -> None:
        with self._lock:
            is_news = stage not in self._shares or done == 1
            self._shares[stage] = done
            if is_news or time.monotonic() > self._posted_at + _POST_EVERY_S:
                stages = "; ".join(f"{name}: {share:.0%}" for name, share in self._shares.items() if share < 1)
                BuildStatus(name=self._name, stages=stages or f"{stage}: done", area=self._area).post(self._home)
                self._posted_at = time.monotonic()


def _end_with_server() -> None:
    """The server's end of the pipe closes when it exits or is killed. Its next start resumes the download."""
    # On Windows, a thread that waits on standard input itself stalls the loading of libraries.
    pipe = os.dup(sys.stdin.fileno())
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())

    def watch() -> None:
        os.read(pipe, 1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _main() -> None:
    proposal, values, clock = pickle.load(sys.stdin.buffer)
    settings = Settings(**values)
    _end_with_server()
    try:
        with closing(Http(settings)) as http:
            changes.add(proposal, Downloader(settings, http), clock, _Reporter(proposal, settings.home))
    except ThatawayError as error:
        sys.stdout.buffer.write(str(error).encode())
        sys.exit(1)


if __name__ == "__main__":
    _main()
