"""Why a service is unused or does not work."""

from thataway.core.notices import Notice


class UnusedOffline(Notice):
    for_model = "Not asked under --offline."


class UnusedUntil(Notice):
    how: str
    for_model = "To use it, {how}."


class UnexpectedAnswer(Notice):
    service: str
    expected: str
    for_model = "{service} answered, but not with {expected}. Check its address, and any proxy in between."


class FileUnreadable(Notice):
    reason: str
    for_model = "The file cannot be read: {reason}."


class SharedStateFails(Notice):
    cause: str
    for_model = "{cause} Each process then keeps caches, rate limits and pins for itself."


class CheckCrashed(Notice):
    exception: str
    for_model = "The check itself failed ({exception}); the log says where."


class ContactWouldBring(Notice):
    services: tuple[str, ...]
    for_model = (
        "These services require a contact: {services}."
        " Set THATAWAY_CONTACT to your e-mail address or site, which is then sent to every service that is asked."
    )
