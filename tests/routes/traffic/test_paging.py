import json
from urllib.parse import parse_qsl, urlsplit

import pytest

from thataway.core.errors import Unavailable
from thataway.core.notices import Verbatim
from thataway.routes.traffic.formats import read_traffic
from thataway.routes.traffic.notices import UnreadPages
from thataway.routes.traffic.paging import download_pages

URL = "https://roads.example/events?key=k"


def events(count):
    closed = {"status": "ACTIVE", "roads": [{"state": "CLOSED"}], "schedule": {"intervals": ["2027-01-01T00:00/"]}}
    return [
        closed | {"id": f"drivebc.ca/{n}", "geography": {"type": "Point", "coordinates": [-122, 49 + n / 1e4]}}
        for n in range(count)
    ]


def download(count, link=lambda end: {}, url=URL, fails_from=10**6):
    asked = []

    def fetch(address):
        asked.append(address)
        query = dict(parse_qsl(urlsplit(address).query))
        assert query["key"] == "k"
        start = int(query.get("offset", 0))
        end = start + min(500, int(query.get("limit", 50)))
        if start >= fails_from:
            raise Unavailable(Verbatim("Down."))
        pagination = {"offset": str(start)} | (link(end) if end < count else {})
        return json.dumps({"events": events(count)[start:end], "pagination": pagination}).encode()

    report = read_traffic(download_pages(fetch, url))
    return len(report.conditions), list(report.faults), len(asked)


@pytest.mark.parametrize(("count", "requests"), [(0, 1), (49, 1), (50, 2), (320, 2), (550, 3), (620, 3)])
def test_every_drivebc_event_is_read_though_no_page_links_to_the_next(count, requests):
    assert download(count) == (count, [], requests)


def test_a_limit_in_the_url_does_not_cut_the_feed_short():
    assert download(45, url=f"{URL}&limit=20") == (45, [], 2)


def test_links_to_further_pages_are_followed_with_the_users_key():
    assert download(120, lambda end: {"next_url": f"/events?offset={end}"}) == (120, [], 3)


def test_a_link_to_another_host_is_not_followed():
    assert download(120, lambda end: {"next_url": "https://elsewhere.example/"}) == (50, [UnreadPages()], 1)


def test_a_page_that_fails_is_reported_and_the_others_apply():
    assert download(120, fails_from=50) == (50, [UnreadPages()], 2)


def test_a_saved_first_page_is_reported_as_incomplete():
    assert read_traffic(json.dumps({"events": events(50), "pagination": {"offset": "0"}}).encode()).faults == [
        UnreadPages()
    ]
