"""Starts a server. The HTTP side is imported only when it is chosen, so that a stdio client waits less."""

import logging
import os
import signal
from collections.abc import Sequence

from thataway.core.clock import Clock
from thataway.core.imports import import_lock
from thataway.core.logs import start_logging
from thataway.core.settings import Settings
from thataway.core.state import open_store
from thataway.server import over_stdio
from thataway.tools.registry import offered
from thataway.weather.terms import startup_notice

_log = logging.getLogger(__name__)


def launch(settings: Settings, stdio: bool, regions: Sequence[str]) -> None:
    # Ctrl-C then acts as SIGTERM does. A KeyboardInterrupt would wait for builds, and for the thread that reads stdin.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    start_logging(settings.log_level, structured=True)
    open_store(settings).close()  # It connects to nothing, but refuses a malformed URL.
    tools = offered(settings.tools)
    if stdio:
        _prepare(settings, regions)
        over_stdio.serve(settings, tools)
        # A normal exit would wait for a build under way, which is safe to cut short.
        os._exit(0)
    else:
        with import_lock():
            from thataway.server import over_http

        with over_http.listen(settings) as listener:
            _prepare(settings, regions)
            over_http.serve(settings, listener)


def _prepare(settings: Settings, regions: Sequence[str]) -> None:
    if notice := startup_notice(settings):
        _log.info("%s", notice)
    if regions:
        with import_lock():
            from thataway.regions.background.start import add_if_missing

        add_if_missing(regions, settings, Clock(settings.now))
