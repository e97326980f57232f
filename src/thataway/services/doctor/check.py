"""What a check is, and how checks are run."""

import logging
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from enum import StrEnum
from typing import NamedTuple

from thataway.core.errors import ThatawayError
from thataway.core.notices import Notice
from thataway.services.doctor.notices import CheckCrashed

_log = logging.getLogger(__name__)


class Check(NamedTuple):
    service: str
    purpose: str
    probe: Callable[[], object]
    """Makes a small real request. It raises ThatawayError if the service does not work."""
    unused: Notice | None = None
    """Why these settings do not use the service, and how to turn it on. The probe is then not run."""


class CheckStatus(StrEnum):
    WORKS = "works"
    FAILS = "fails"
    UNUSED = "unused"


class CheckResult(NamedTuple):
    check: Check
    status: CheckStatus
    notice: Notice | None = None
    seconds: float | None = None


def run_checks(checks: Sequence[Check]) -> list[CheckResult]:
    """All at once, so that a machine with no internet waits for one time-out only."""
    with ThreadPoolExecutor(len(checks)) as threads:
        return list(threads.map(_run, checks))


def _run(check: Check) -> CheckResult:
    if check.unused:
        return CheckResult(check, CheckStatus.UNUSED, check.unused)
    began = time.monotonic()
    try:
        check.probe()
    except ThatawayError as error:
        return CheckResult(check, CheckStatus.FAILS, error.notice)
    except Exception as error:
        _log.exception("The check of %s failed", check.service)
        return CheckResult(check, CheckStatus.FAILS, CheckCrashed(type(error).__name__))
    return CheckResult(check, CheckStatus.WORKS, seconds=time.monotonic() - began)
