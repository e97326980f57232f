"""The `thataway` command. It hands the server's launcher to the command line, which may not import it."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from thataway.core.imports import import_lock
from thataway.core.settings import Settings


def main() -> None:
    with import_lock(), _collector_paused():
        from thataway.cli.app import command_line
    command_line(_launch)(prog_name="thataway")


def _launch(settings: Settings, stdio: bool, regions: Sequence[str]) -> None:
    # Importing the MCP SDK takes most of a second, which no other command should pay.
    with import_lock(), _collector_paused():
        from thataway.server.launch import launch
    launch(settings, stdio, regions)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Imports make no garbage, so collecting during them would only slow the start."""
    gc.disable()
    yield
    gc.freeze()
    gc.enable()


if __name__ == "__main__":
    main()
