"""Resolves Maps URLs, and holds the pin store and the Places API client."""

from collections.abc import Sequence
from typing import cast

from thataway.core.errors import ThatawayError
from thataway.core.http import Http
from thataway.core.settings import Settings
from thataway.core.state import Store
from thataway.links.link import Link, ShortLink
from thataway.links.parsing import read_url
from thataway.links.pins import Pins
from thataway.links.places_api import PlacesApi
from thataway.links.short_links import ShortLinks


class Links:
    def __init__(self, settings: Settings, http: Http, store: Store) -> None:
        self._short_links = ShortLinks(http, store)
        self.pins = Pins(store)
        key = settings.google_api_key
        places_api = PlacesApi(key, settings.google_places_url, http, store) if key else None
        self.places_api = places_api if places_api and http.permits(places_api.service) else None
        """None without the user's own key, or where `offline` forbids its use."""

    def read(self, urls: Sequence[str]) -> list[Link | ThatawayError]:
        """Parses each URL, expanding short links first. A URL that is not about one place gives its error."""
        parsed = [_parsed(url) for url in urls]
        long_urls = self._short_links.expand(one for one in parsed if isinstance(one, ShortLink))
        followed = [_parsed(long_urls[one]) if isinstance(one, ShortLink) else one for one in parsed]
        return cast(list[Link | ThatawayError], followed)  # A long URL never reads as a short link.


def _parsed(url: str | ThatawayError) -> Link | ShortLink | ThatawayError:
    try:
        return read_url(url) if isinstance(url, str) else url
    except ThatawayError as error:
        return error
