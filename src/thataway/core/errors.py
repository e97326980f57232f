"""Failures that a caller is told about. A message says what is wrong and what to do next."""

from enum import IntEnum

from thataway.core.notices import Notice


class Code(IntEnum):
    """The values of google.rpc.Code that we use."""

    INVALID_ARGUMENT = 3
    DEADLINE_EXCEEDED = 4
    NOT_FOUND = 5
    PERMISSION_DENIED = 7
    RESOURCE_EXHAUSTED = 8
    FAILED_PRECONDITION = 9
    INTERNAL = 13
    UNAVAILABLE = 14
    UNAUTHENTICATED = 16


class ThatawayError(Exception):
    """A failure that the caller is told about. As a string, it is worded for a model."""

    code = Code.INTERNAL

    def __init__(self, notice: Notice) -> None:
        self.notice = notice
        super().__init__(self.notice)


class InvalidArgument(ThatawayError):
    """The request, a setting or an input file is at fault."""

    code = Code.INVALID_ARGUMENT


class NotFound(ThatawayError):
    """The data that covers the request holds no answer."""

    code = Code.NOT_FOUND


class NotCovered(NotFound):
    """No installed data covers the request."""


class FailedPrecondition(ThatawayError):
    """The installation is in no state to do this: a full disk, a damaged region, a missing setting."""

    code = Code.FAILED_PRECONDITION


class DownloadTooLarge(FailedPrecondition):
    """It was refused before it began. A smaller area may do."""


class Unavailable(ThatawayError):
    """Something we rely on did not answer, or is not ready. A later try may work."""

    code = Code.UNAVAILABLE


class DeadlineExceeded(ThatawayError):
    """The call ran past its time limit."""

    code = Code.DEADLINE_EXCEEDED


class Unauthenticated(ThatawayError):
    """The caller sent no valid key."""

    code = Code.UNAUTHENTICATED


class PermissionDenied(ThatawayError):
    """The request came from a page, or under a host name, that is not allowed."""

    code = Code.PERMISSION_DENIED


class ResourceExhausted(ThatawayError):
    """The caller is past its rate limit, or the server's queue is full."""

    code = Code.RESOURCE_EXHAUSTED

    def __init__(self, notice: Notice, retry_after_s: int = 1) -> None:
        super().__init__(notice)
        self.retry_after_s = retry_after_s
