"""Listens for HTTP, in one process or several."""

import logging
import math
import os
import socket
import sys
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any, cast

import uvicorn
import uvicorn.lifespan.on
import uvicorn.loops.auto
from starlette.applications import Starlette
from uvicorn.config import STARTUP_FAILURE

from thataway.core.allocator import limit_fragmentation
from thataway.core.errors import FailedPrecondition
from thataway.core.logs import start_logging
from thataway.core.settings import Settings
from thataway.core.urls import is_loopback
from thataway.server.app import create_app
from thataway.server.connections import HttpConnection, IdleConnections, connection_limit
from thataway.server.metrics import SHARED_FOLDER_VARIABLE
from thataway.server.notices import CannotListen, KeysNeeded
from thataway.server.workers import WorkerSupervisor, stop_with_supervisor
from thataway.tools.registry import offered

# uvicorn would import its event loop and lifespan once other threads run, without the import lock.
if sys.platform != "win32":
    import uvicorn.loops.uvloop

BACKLOG = 2048
SHUTDOWN_MARGIN_S = 2

_log = logging.getLogger(__name__)


def listen(settings: Settings) -> socket.socket:
    if not is_loopback(settings.host) and not settings.api_keys:
        raise FailedPrecondition(KeysNeeded(settings.host))
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family, backlog=BACKLOG)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise FailedPrecondition(CannotListen(settings.host, settings.port, reason)) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(settings: Settings, listener: socket.socket) -> None:
    """Returns after SIGTERM or SIGINT, once the calls under way are finished."""
    host = f"[{settings.host}]" if listener.family == socket.AF_INET6 else settings.host
    address = f"http://{host}:{listener.getsockname()[1]}"
    _log.info("Serving MCP at %s/mcp, and a map at %s/", address, address)
    config = uvicorn.Config(
        partial(_worker_app, settings),
        factory=True,
        workers=settings.workers,
        http=cast(Any, partial(HttpConnection, idle=IdleConnections(settings.idle_timeout, connection_limit()))),
        lifespan="on",
        ws="none",
        log_config=None,
        access_log=False,  # A URL may hold a key.
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=math.ceil(settings.idle_timeout),
        timeout_graceful_shutdown=round(settings.call_timeout) + SHUTDOWN_MARGIN_S,
    )
    if settings.workers == 1:
        uvicorn.Server(config).run([listener])
        return
    with TemporaryDirectory(prefix="thataway-metrics-") as folder:
        os.environ[SHARED_FOLDER_VARIABLE] = folder
        supervisor = WorkerSupervisor(config, sockets=[listener])
        supervisor.run()
    if any(worker.exitcode == STARTUP_FAILURE for worker in supervisor.processes):
        sys.exit(STARTUP_FAILURE)


def _worker_app(settings: Settings) -> Starlette:
    start_logging(settings.log_level, structured=True)
    limit_fragmentation()
    stop_with_supervisor()
    return create_app(settings, offered(settings.tools))
