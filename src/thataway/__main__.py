"""The `thataway` command. It hands the server's launcher to the command line, which may not import it."""

import gc
import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from thataway.core.imports import import_lock

if TYPE_CHECKING:
    from thataway.core.settings import Settings


def main() -> None:
    with import_lock(), _loading():
        from thataway.cli.app import command_line
    command_line(_launch)(prog_name="thataway")


def _launch(settings: "Settings", stdio: bool, regions: Sequence[str]) -> None:
    # Importing the MCP SDK takes most of a second, which no other command should pay.
    with import_lock(), _loading():
        from thataway.server.launch import launch
    launch(settings, stdio, regions)


@contextmanager
def _loading() -> Iterator[None]:
    """Pauses the collector, since imports make no garbage, and lets Ctrl-C end the process without a traceback."""
    gc.disable()
    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    yield
    signal.signal(signal.SIGINT, handler)
    gc.freeze()
    gc.enable()


if __name__ == "__main__":
    main()
