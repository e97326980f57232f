"""Listens for HTTP, in one process or several."""

import logging
import os
import socket
from functools import partial
from tempfile import TemporaryDirectory

import uvicorn
from starlette.applications import Starlette
from uvicorn.supervisors import Multiprocess

from thataway.core.errors import FailedPrecondition
from thataway.core.logs import start_logging
from thataway.core.settings import Settings
from thataway.core.urls import is_loopback
from thataway.server.allocator import limit_fragmentation
from thataway.server.app import create_app
from thataway.server.metrics import SHARED_FOLDER_VARIABLE
from thataway.tools.registry import offered

# Longer than a load balancer's usual 60 s, so that it never sends on a connection that we are closing.
KEEP_ALIVE_S = 75
SHUTDOWN_MARGIN_S = 2

_log = logging.getLogger(__name__)


def listen(settings: Settings) -> socket.socket:
    if not is_loopback(settings.host) and not settings.api_keys:
        raise FailedPrecondition(
            f"Other machines could reach {settings.host}, so it needs keys. Set THATAWAY_API_KEYS, or leave out --host."
        )
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise FailedPrecondition(
            f"Cannot listen on {settings.host} port {settings.port}: {reason}. Choose another with --host or --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(settings: Settings, listener: socket.socket) -> None:
    """Until a signal comes; calls under way are then finished."""
    host = f"[{settings.host}]" if listener.family == socket.AF_INET6 else settings.host
    address = f"http://{host}:{listener.getsockname()[1]}"
    _log.info("Serving MCP at %s/mcp, and a map at %s/", address, address)
    config = uvicorn.Config(
        partial(_worker_app, settings),
        factory=True,
        workers=settings.workers,
        lifespan="on",
        ws="none",
        log_config=None,
        access_log=False,  # A URL may hold a key.
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=KEEP_ALIVE_S,
        timeout_graceful_shutdown=round(settings.call_timeout) + SHUTDOWN_MARGIN_S,
    )
    if settings.workers == 1:
        uvicorn.Server(config).run([listener])
        return
    with TemporaryDirectory(prefix="thataway-metrics-") as folder:
        os.environ[SHARED_FOLDER_VARIABLE] = folder
        Multiprocess(config, sockets=[listener]).run()


def _worker_app(settings: Settings) -> Starlette:
    start_logging(settings.log_level, structured=True)
    limit_fragmentation()
    return create_app(settings, offered(settings.tools))
