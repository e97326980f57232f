"""The command and the environment with which a desktop client starts a server like this one."""

import sys
from typing import Any
from urllib.parse import urlsplit

from starlette.requests import Request

from thataway.core.settings import ENV_PREFIX, Settings
from thataway.core.urls import is_loopback, is_url

_ONLY_FOR_HTTP = frozenset(
    {"host", "port", "workers", "api_keys", "allowed_hosts", "allowed_origins", "rate_limit", "idle_timeout"}
)
_SET_BY_PROXIES = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")


def stdio_launch(settings: Settings, request: Request) -> dict[str, Any] | None:
    """None for a visitor from another machine, to whom this one's paths are of no use and no concern."""
    is_local = is_loopback(settings.host) and is_loopback(request.url.hostname or "")
    if not is_local or any(header in request.headers for header in _SET_BY_PROXIES):
        return None
    chosen = settings.model_dump(mode="json", exclude_defaults=True, exclude=set(_ONLY_FOR_HTTP))
    texts = {name: _text(value) for name, value in ({"home": str(settings.home)} | chosen).items()}
    secret = [name for name, text in texts.items() if _may_hold_a_key(name, text)]
    return {
        # A desktop client has neither this shell's PATH nor its folder.
        "command": sys.executable,
        "args": ["-P", "-m", "thataway", "serve", "--stdio"],
        "env": {_variable(name): text for name, text in texts.items() if name not in secret},
        "withheld": list(map(_variable, secret)),
    }


def _may_hold_a_key(name: str, text: str) -> bool:
    if is_url(text):
        url = urlsplit(text)
        if url.query or url.username or url.password:
            return True
    return not Settings.model_fields[name].repr


def _variable(name: str) -> str:
    return ENV_PREFIX + name.upper()


def _text(value: Any) -> str:
    return ",".join(value) if isinstance(value, list) else str(value).lower() if isinstance(value, bool) else str(value)
