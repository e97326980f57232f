"""Reads the paths, URLs and feeds that the user gives to `add`."""

import os
from collections.abc import Sequence
from pathlib import Path

from thataway.core.errors import InvalidArgument
from thataway.core.urls import is_url
from thataway.regions.acquire import notices
from thataway.regions.acquire.local_files import split_member
from thataway.regions.store.manifest import Feed
from thataway.regions.store.names import FILE_ENDING, INSTALLED_PREFIX, feed_name, file_name, numbered, without_ending


def is_place_name(argument: str) -> bool:
    if is_url(argument) or argument.startswith(INSTALLED_PREFIX) or FILE_ENDING.search(argument):
        return False
    # Path.is_file raises for a name that is too long.
    return not argument.startswith(("/", ".", "~")) and "\\" not in argument and not os.path.isfile(argument)  # noqa: PTH113


def readable_path(argument: str) -> Path:
    path = Path(argument).expanduser().resolve()
    if not path.exists():
        raise InvalidArgument(notices.NoSuchFile(argument))
    if not (path.is_file() or path.is_dir()) or not os.access(path, os.R_OK):
        raise InvalidArgument(notices.NotReadable(argument))
    return path


def named_feeds(arguments: Sequence[str]) -> dict[str, Feed]:
    """The feeds of `--gtfs`, by the argument as it was typed."""
    locations = {argument: _feed_location(argument) for argument in arguments}
    names = numbered([feed_name(location) for location in locations.values()])
    return {given: Feed(name=name, location=at) for name, (given, at) in zip(names, locations.items(), strict=True)}


def live_feeds(arguments: Sequence[str], named: dict[str, Feed], inherited: Sequence[Feed]) -> dict[Feed, list[str]]:
    """The sources of `--gtfs-rt` for each feed: one of `--gtfs`, or one of a region that is given as a source."""
    aliases = {alias: feed for feed in inherited for alias in _aliases(feed)}
    aliases |= {alias: feed for feed in named.values() for alias in _aliases(feed)} | named
    feeds = list(named.values()) or list(inherited)
    live: dict[Feed, list[str]] = {}
    for argument in arguments:
        alias = max((alias for alias in aliases if argument.startswith(f"{alias}=")), key=len, default="")
        if not alias and len(feeds) != 1:
            raise InvalidArgument(notices.LiveFeedUnassigned([feed.name for feed in feeds] or ["none"]))
        source = argument.removeprefix(f"{alias}=")
        location = source if is_url(source) else str(readable_path(source))
        live.setdefault(aliases[alias] if alias else feeds[0], []).append(location)
    return live


def _aliases(feed: Feed) -> list[str]:
    file = feed.location and without_ending(file_name(feed.location))
    return [alias for alias in (file, feed.catalogue_id, feed.name) if alias]


def _feed_location(argument: str) -> str:
    if is_url(argument):
        return argument
    path, member = split_member(argument)
    return str(readable_path(str(path))) + (f"#{member}" if member else "")
