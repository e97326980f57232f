"""Expands Google's short links. Only their redirects are read, never a page."""

import time
from collections.abc import Iterable
from concurrent.futures import wait
from urllib.parse import urljoin

from httpx2 import codes

from thataway.core.cancellation import CallThreads
from thataway.core.errors import InvalidArgument, NotFound, ThatawayError, Unavailable
from thataway.core.http import Http, Service
from thataway.core.state import Shelf, Store
from thataway.links import notices
from thataway.links.link import ShortLink
from thataway.links.unwrapping import unwrap

MAX_HOPS = 5
TOTAL_TIME_S = 5.0
CACHE_TTL_S = 30 * 86_400

_GOOGLE = Service("Google's link shortener")
_LONG_URLS = Shelf("short-links", 20_000)
_ANSWERS_HEAD = "https://maps.app.goo.gl/"


class ShortLinks:
    def __init__(self, http: Http, store: Store, total_time_s: float = TOTAL_TIME_S) -> None:
        self._http = http
        self._store = store
        self._total_time_s = total_time_s

    def expand(self, links: Iterable[ShortLink]) -> dict[ShortLink, str | ThatawayError]:
        """Each one's long URL, or why there is none. Those not seen before are fetched all at once."""
        kept = {link: self._store.get(_LONG_URLS, link.url) for link in set(links)}
        outcomes: dict[ShortLink, str | ThatawayError] = {link: url.decode() for link, url in kept.items() if url}
        if unseen := kept.keys() - outcomes.keys():
            deadline = time.monotonic() + self._total_time_s
            threads = CallThreads(len(unseen), "short-link")
            futures = {link: threads.submit(self._outcome, link, deadline) for link in unseen}
            threads.shutdown(wait=False)
            wait(futures.values(), self._total_time_s)
            outcomes |= {link: future.result() if future.done() else self._late() for link, future in futures.items()}
        return outcomes

    def check_reachable(self) -> None:
        """Raises unless the shortener answers, whatever its status."""
        self._http.fetch(_GOOGLE, _ANSWERS_HEAD, method="HEAD", follow_redirects=False)

    def _outcome(self, link: ShortLink, deadline: float) -> str | ThatawayError:
        try:
            url = self._follow(link, deadline)
        except ThatawayError as error:
            return error
        self._store.put(_LONG_URLS, link.url, url.encode(), CACHE_TTL_S)
        return url

    def _follow(self, link: ShortLink, deadline: float) -> str:
        if not self._http.permits(_GOOGLE):
            raise NotFound(notices.ShortLinkOffline())
        for _ in range(MAX_HOPS):
            location = self._location_of(link, deadline)
            try:
                url = urljoin(link.url, location)
                following = unwrap(url)
            except (InvalidArgument, ValueError):
                raise InvalidArgument(notices.ShortLinkLeavesGoogle()) from None
            if not isinstance(following, ShortLink):
                return url
            link = following
        raise InvalidArgument(notices.ShortLinkLoops(MAX_HOPS))

    def _location_of(self, link: ShortLink, deadline: float) -> str:
        left_s = deadline - time.monotonic()
        if left_s <= 0:
            raise self._late()
        method = "HEAD" if link.url.startswith(_ANSWERS_HEAD) else "GET"
        with self._http.stream(_GOOGLE, link.url, method=method, timeout_s=left_s, follow_redirects=False) as response:
            status, location = response.status_code, response.headers.get("location", "")
        if codes.is_redirect(status) and location:
            return str(location)
        if status in (codes.BAD_REQUEST, codes.NOT_FOUND, codes.GONE):
            raise NotFound(notices.ShortLinkUnknown())
        if codes.is_success(status):
            raise NotFound(notices.ShortLinkNotRedirected())
        raise Unavailable(notices.ShortenerFailed(status))

    def _late(self) -> Unavailable:
        return Unavailable(notices.ShortenerTooSlow(self._total_time_s))
