"""Whom an HTTP request wants notices and errors worded for."""

from starlette.requests import HTTPConnection

from thataway.core.notices import Audience

AUDIENCE_HEADER = "Thataway-Audience"


def audience_of(request: HTTPConnection) -> Audience:
    is_person = request.headers.get(AUDIENCE_HEADER, "").lower() == Audience.PERSON.value
    return Audience.PERSON if is_person else Audience.MODEL
