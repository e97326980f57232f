"""Middleware that refuses a foreign Host or Origin, and a body that is too large, deep or slow."""

import asyncio
import re
from contextlib import suppress
from itertools import accumulate
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Receive, Scope, Send

from thataway.core.errors import InvalidArgument, PermissionDenied, ThatawayError
from thataway.core.settings import Settings
from thataway.core.urls import is_ip_address, is_loopback
from thataway.server.audience import audience_of
from thataway.server.disconnects import run_until_disconnect
from thataway.server.notices import BodyTooDeep, BodyTooLarge, BodyTooSlow, HostNotAllowed, OriginNotAllowed
from thataway.server.refusals import refusal

MAX_BODY_BYTES = 2**20
MAX_NESTING = 32
BODY_TIMEOUT_S = 30
PROBES = ("/healthz", "/readyz")
"""Not checked: load balancers ask for these under any host name, and they hold nothing private."""

_ESCAPE = re.compile(rb"\\.", re.DOTALL)
_ALL_BUT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_DEPTH_CHANGE = {ord("["): 1, ord("{"): 1, ord("]"): -1, ord("}"): -1}


class _Refused(Exception):
    def __init__(self, error: ThatawayError, status: int | None = None) -> None:
        self.error, self.status = error, status


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._hosts = {host if host == "*" else _host_name(host) for host in settings.allowed_hosts}
        self._hosts.add(settings.host.lower())
        self._origins = set(allowed_origins(settings))
        self._on_network = not is_loopback(settings.host)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in PROBES:
            return await self._app(scope, receive, send)
        request = Request(scope, receive)
        try:
            self._check_sender(request.headers)
            body = await _checked_body(request)
        except _Refused as refused:
            return await refusal(refused.error, audience_of(request), refused.status)(scope, receive, send)
        except ClientDisconnect:
            return None
        return await run_until_disconnect(self._app, scope, body, receive, send)

    def _check_sender(self, headers: Headers) -> None:
        """Stops a web page from reaching us through the user's browser, by DNS rebinding or directly."""
        host = headers.get("host", "").lower()
        name = _host_name(host)
        # Rebinding needs a name, so a bare address is safe.
        if not (is_loopback(name) or self._hosts & {name, "*"} or (self._on_network and is_ip_address(name))):
            raise _Refused(PermissionDenied(HostNotAllowed(name)), 421)
        origin = headers.get("origin", "").lower()
        site = origin.partition("://")[2]
        if origin and not (site == host or is_loopback(_host_name(site)) or self._origins & {origin, "*"}):
            raise _Refused(PermissionDenied(OriginNotAllowed(origin)))


def allowed_origins(settings: Settings) -> list[str]:
    """The allowed origins as browsers send them: in lower case, with no slash at the end."""
    return [origin.lower().rstrip("/") for origin in settings.allowed_origins]


def _host_name(host_and_port: str) -> str:
    with suppress(ValueError):
        return urlsplit(f"//{host_and_port}").hostname or ""
    return ""


async def _checked_body(request: Request) -> bytes:
    body = bytearray()
    _check_size(int(request.headers.get("content-length", 0)))
    try:
        async with asyncio.timeout(BODY_TIMEOUT_S):
            async for chunk in request.stream():
                body += chunk
                _check_size(len(body))
    except TimeoutError:
        raise _Refused(InvalidArgument(BodyTooSlow(BODY_TIMEOUT_S)), 408) from None
    if _is_too_deep(bytes(body)):
        raise _Refused(InvalidArgument(BodyTooDeep(MAX_NESTING)))
    return bytes(body)


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise _Refused(InvalidArgument(BodyTooLarge(MAX_BODY_BYTES)), 413)


def _is_too_deep(json_text: bytes) -> bool:
    outside_strings = b"".join(_ESCAPE.sub(b"", json_text).split(b'"')[::2])
    changes = map(_DEPTH_CHANGE.__getitem__, outside_strings.translate(None, _ALL_BUT_BRACKETS))
    return any(map(MAX_NESTING.__lt__, accumulate(changes)))
