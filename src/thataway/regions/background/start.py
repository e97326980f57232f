"""`serve --region`: adds missing regions while the server answers. Importing this loads no engine."""

import threading
from collections.abc import Sequence

from thataway.core.clock import Clock
from thataway.core.imports import import_lock
from thataway.core.settings import Settings


def add_if_missing(names: Sequence[str], settings: Settings, clock: Clock) -> None:
    """Returns at once. Each name, file or URL becomes a region of its own, one after another."""

    def run() -> None:
        with import_lock():
            from thataway.regions.background.supervisor import add_all

        add_all(names, settings, clock)

    threading.Thread(target=run, name="add-regions", daemon=True).start()
