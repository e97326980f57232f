"""Logs on stderr: sentences on a terminal, else one JSON object a line. They hold no query, position or key."""

import logging
import select
import sys
import traceback
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, TextIO, override

import orjson

from thataway.core.text import clean

_READER_PATIENCE_S = 0.5


def start_logging(level: str, *, structured: bool) -> None:
    handler = (_LossyHandler if structured else logging.StreamHandler)(sys.stderr)
    handler.setFormatter(_JsonLines() if structured and not sys.stderr.isatty() else _Sentences())
    # Libraries log URLs and whole requests at the lower levels.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("thataway").setLevel(level.upper())


def _facts(record: logging.LogRecord) -> dict[str, Any]:
    """A record without the parts that may quote a request: a library's arguments, and an exception's message."""
    is_ours = record.name.partition(".")[0] == "thataway"
    facts = {"message": record.getMessage() if is_ours else str(record.msg), **getattr(record, "facts", {})}
    if record.exc_info and record.exc_info[0]:
        facts["exception"] = record.exc_info[0].__name__
        facts["stack"] = [f"{at.filename}:{at.lineno} {at.name}" for at in traceback.extract_tb(record.exc_info[2])]
    return facts


class _LossyHandler(logging.StreamHandler[TextIO]):
    """Drops records while nobody reads them. A client that leaves a server's stderr unread must not stall it."""

    _is_dropping = False

    @override
    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError, ValueError):  # Windows cannot ask this of a pipe.
            self._is_dropping = not select.select(
                [], [self.stream], [], 0 if self._is_dropping else _READER_PATIENCE_S
            )[1]
        if not self._is_dropping:
            super().emit(record)


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        heading = {"time": datetime.fromtimestamp(record.created, UTC), "level": record.levelname.lower()}
        return orjson.dumps(heading | {"logger": record.name} | _facts(record), default=str).decode()


class _Sentences(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        facts = _facts(record)
        stack = facts.pop("stack", [])
        line = " ".join([facts.pop("message"), *(f"{name}={value}" for name, value in facts.items())])
        level = f"{record.levelname.capitalize()}: " if record.levelno >= logging.WARNING else ""
        return "\n    ".join([level + clean(line), *stack])
