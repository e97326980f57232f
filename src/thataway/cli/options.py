"""The settings as flags, made from the one model that defines them."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, get_origin

import click

from thataway.core.logs import start_logging
from thataway.core.settings import ENV_PREFIX, Settings

SERVER_SETTINGS = frozenset(
    {"host", "port", "workers", "api_keys", "allowed_hosts", "allowed_origins", "rate_limit", "call_timeout"}
    | {"idle_timeout", "tools", "map_style_url"}
)
_SHOWN_ON_EVERY_COMMAND = frozenset({"home", "now", "offline", "online"})

type Command = Callable[Concatenate[Settings, ...], None]


def with_settings(command: Command) -> Callable[..., None]:
    """Give a command the settings' flags, and pass it a Settings first. Its help lists only the common ones."""
    names = [name for name in Settings.model_fields if name not in SERVER_SETTINGS]
    return _with_flags(command, names, _SHOWN_ON_EVERY_COMMAND.__contains__)


def with_server_settings(command: Command) -> Callable[..., None]:
    """Like `with_settings`, with every setting there is, all listed."""
    return _with_flags(command, list(Settings.model_fields), lambda name: True)


def _with_flags(command: Command, names: list[str], is_shown: Callable[[str], bool]) -> Callable[..., None]:
    @wraps(command)
    def run(**options: Any) -> None:
        given = {name: value for name in names if (value := options.pop(name)) not in (None, ())}
        lists = {name: ",".join(value) for name, value in given.items() if isinstance(value, tuple)}
        settings = Settings.load(**given | lists)
        start_logging(settings.log_level, structured=False)
        command(settings, **options)

    flagged: Callable[..., None] = run
    for name in reversed(names):
        field = Settings.model_fields[name]
        flag = name.replace("_", "-")
        flagged = click.option(
            f"--{flag}/--no-{flag}" if field.annotation is bool else f"--{flag}",
            metavar=None if field.annotation is bool else name.rpartition("_")[2].upper(),
            help=f"{field.description} [{ENV_PREFIX}{name.upper()}]",
            hidden=not is_shown(name),
            **({"multiple": True} if get_origin(field.annotation) is tuple else {"default": None}),
        )(flagged)
    return flagged
