"""Explains an exception that stopped a region from being opened or rebuilt."""

import logging
from pathlib import Path

from thataway.core.disk import full_disk
from thataway.core.errors import ThatawayError
from thataway.core.notices import Notice
from thataway.regions import notices

_log = logging.getLogger(__name__)


def cause_of(error: Exception, *written_folders: Path) -> Notice:
    if isinstance(error, ThatawayError):
        return error.notice
    if full := full_disk(error, *written_folders):
        return full
    if isinstance(error, OSError) and error.strerror:
        return notices.SystemFailure(error.strerror)
    _log.error("A region could not be opened or rebuilt", exc_info=error)
    return notices.UnexpectedFailure(type(error).__name__)
