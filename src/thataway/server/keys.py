"""Tells callers apart by their API keys."""

import hashlib
import hmac
from collections.abc import Iterator, Sequence

from starlette.requests import HTTPConnection

from thataway.core.errors import Unauthenticated
from thataway.server.notices import KeyMissing, KeyNotValid
from thataway.services.context import SOLE_CALLER

_CALLER_NAME_BYTES = 16


class Keys:
    def __init__(self, keys: Sequence[str]) -> None:
        self._digests = [_digest(key) for key in keys]

    def caller_of(self, request: HTTPConnection) -> str:
        """A hash of the caller's key, which is the same on every replica. Raises Unauthenticated."""
        if not self._digests:
            # A client moved from Google still sends its Google key; it is ignored.
            return SOLE_CALLER
        sent = [_digest(key) for key in _keys_in(request) if key]
        # Every pair is compared, as digests of one length, so that the time taken tells nothing.
        valid = [known for one in sent for known in self._digests if hmac.compare_digest(one, known)]
        if not valid:
            raise Unauthenticated(KeyNotValid() if sent else KeyMissing())
        return valid[0][:_CALLER_NAME_BYTES].hex()


def _keys_in(request: HTTPConnection) -> Iterator[str]:
    yield request.headers.get("x-goog-api-key", "")
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        yield token
    yield request.query_params.get("key", "")


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.strip().encode()).digest()
