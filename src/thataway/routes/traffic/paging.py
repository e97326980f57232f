"""Downloads all pages of an Open511 feed. The other formats have only one."""

from collections.abc import Callable
from typing import Any

import httpx2
import orjson

from thataway.core.errors import Unavailable
from thataway.core.http import MAX_REPLY_BYTES
from thataway.routes.traffic.open511 import has_next_page, is_from_drivebc

MAX_PAGES = 100
DRIVEBC_MAX_LIMIT = 500


def download_pages(fetch: Callable[[str], bytes], url: str) -> bytes:
    """The feed as one document. If a later page cannot be had, the document still links to a next page."""
    body = fetch(url)
    page = _page(body)
    if page is None:
        return body
    events, address, size = _by_identity(page), httpx2.URL(url), len(body)
    is_complete = False
    for _ in range(MAX_PAGES):
        try:
            following = _next_address(page, address)
            is_complete = following is None
            if following is None or following.netloc != address.netloc or size > MAX_REPLY_BYTES:
                break
            # The scheme stays: a server behind a proxy may link to http.
            address = following.copy_with(scheme=address.scheme)
            body = fetch(str(address))
        except (Unavailable, httpx2.InvalidURL, ValueError, TypeError):
            break
        if (page := _page(body)) is None:
            break
        fresh, size = _by_identity(page), size + len(body)
        if fresh.keys() <= events.keys():
            # Only an empty page is the end: one that repeats shows that the server ignored the offset.
            is_complete = not fresh or not has_next_page(page)
            break
        events |= fresh
    return orjson.dumps({"events": list(events.values()), "pagination": {"next_url": None if is_complete else "?"}})


def _page(body: bytes) -> dict[str, Any] | None:
    try:
        feed = orjson.loads(body) if b'"events"' in body else None
    except orjson.JSONDecodeError:
        return None
    return feed if isinstance(feed, dict) and isinstance(feed.get("events"), list) else None


def _by_identity(page: dict[str, Any]) -> dict[str, Any]:
    """Events move between pages while those are read, so one may come twice."""
    return {str((isinstance(event, dict) and event.get("id")) or event): event for event in page["events"]}


def _next_address(page: dict[str, Any], address: httpx2.URL) -> httpx2.URL | None:
    match page.get("pagination"):
        case {"next_url": str(link)} if link:
            following = address.join(link)
            return following.copy_with(params=address.params.merge(following.params))  # Keeps the user's key.
        case {"offset": offset} if has_next_page(page) or _fills_drivebc_limit(page, address):
            skipped = int(address.params.get("offset", offset)) + len(page["events"])
            return address.copy_merge_params({"offset": skipped, "limit": DRIVEBC_MAX_LIMIT})
    return None


def _fills_drivebc_limit(page: dict[str, Any], address: httpx2.URL) -> bool:
    return any(map(is_from_drivebc, page["events"])) and address.params.get("limit") == str(len(page["events"]))
