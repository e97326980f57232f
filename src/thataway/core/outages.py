"""Notices that say why an outside service gave no answer. They never hold a URL, which may hold a key or a position."""

from thataway.core.notices import Notice


class ServiceOffline(Notice):
    service: str
    for_model = "{service} cannot be asked, because Thataway is running with --offline."


class ServiceUnreachable(Notice):
    service: str
    cause: str
    for_model = "{service} could not be reached ({cause})."


class BadNetworkVariables(Notice):
    cause: str
    for_model = (
        "No request can be made ({cause}). Check SSL_CERT_FILE, and that ALL_PROXY, HTTPS_PROXY and HTTP_PROXY"
        " are unset or name an HTTP proxy."
    )


class ServiceTimedOut(Notice):
    service: str
    seconds: float
    for_model = "{service} did not answer within {seconds:.3g} s."


class ServiceErrorStatus(Notice):
    service: str
    status: int
    for_model = "{service} answered with HTTP status {status}."


class ReplyNotJson(Notice):
    service: str
    for_model = "{service} sent an answer that is not JSON."


class ReplyTooLarge(Notice):
    service: str
    max_bytes: int
    for_model = "{service} sent more than the limit of {max_bytes:,} bytes."


class PublicServerPaused(Notice):
    service: str
    for_model = "{service} has asked for a pause. Try again later, or add the region."


class PublicServerBusy(Notice):
    service: str
    requests_per_s: float
    for_model = (
        "{service} allows {requests_per_s:g} request(s) a second, and too many are waiting."
        " Try again, or add the region with `{program} add{home}`."
    )
    for_person = "{service} has too many requests waiting. Try again, or add the region with: {program} add PLACE{home}"
