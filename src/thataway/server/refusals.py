"""Errors as HTTP answers, in Google's form."""

from starlette.responses import JSONResponse

from thataway.core.errors import Code, ResourceExhausted, ThatawayError
from thataway.core.notices import Audience

HTTP_STATUS = {
    Code.INVALID_ARGUMENT: 400,
    Code.FAILED_PRECONDITION: 400,
    Code.UNAUTHENTICATED: 401,
    Code.PERMISSION_DENIED: 403,
    Code.NOT_FOUND: 404,
    Code.RESOURCE_EXHAUSTED: 429,
    Code.INTERNAL: 500,
    Code.UNAVAILABLE: 503,
    Code.DEADLINE_EXCEEDED: 504,
}
_ERROR_INFO = "type.googleapis.com/google.rpc.ErrorInfo"


def refusal(error: ThatawayError, audience: Audience, status: int | None = None) -> JSONResponse:
    status = status or HTTP_STATUS[error.code]
    details = [{"@type": _ERROR_INFO, "reason": error.code.name, "domain": "thataway"}]
    body = {"code": status, "message": error.notice.words(audience), "status": error.code.name, "details": details}
    return JSONResponse({"error": body}, status, headers_for(error))


def headers_for(error: ThatawayError) -> dict[str, str]:
    if isinstance(error, ResourceExhausted):
        return {"Retry-After": str(error.retry_after_s)}
    return {"WWW-Authenticate": 'Bearer realm="thataway"'} if error.code is Code.UNAUTHENTICATED else {}
