"""One check for each outside service. None reads a cache, and none sends anything of the user's but their keys."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from http import HTTPStatus
from pathlib import Path
from tempfile import TemporaryDirectory

from thataway.core.clock import Clock, zone_at
from thataway.core.errors import Unavailable
from thataway.core.geo import Box, Point
from thataway.core.http import Http, Service
from thataway.core.notices import Notice
from thataway.core.outages import ServiceErrorStatus
from thataway.core.progress import no_progress
from thataway.core.remote import PublicInstance, open_remote
from thataway.core.settings import Settings
from thataway.core.state import Shelf, Store, shared_store
from thataway.core.state.store import StoreFailure
from thataway.core.urls import is_url
from thataway.links import places_api, short_links
from thataway.places.gazetteer import postcode_files
from thataway.places.sources.photon.client import PUBLIC_PHOTON
from thataway.places.sources.wikidata import client as wikidata
from thataway.regions.acquire.bbbike import BBBike
from thataway.regions.acquire.catalogue import fetch_catalogue
from thataway.regions.acquire.elevation import TERRAIN_TILES_URL
from thataway.regions.acquire.geofabrik import Geofabrik
from thataway.regions.acquire.overture.client import OvertureClient, RowQuery
from thataway.routes.streets.remote.client import PUBLIC_VALHALLA
from thataway.routes.traffic.formats import traffic_source
from thataway.routes.traffic.here import HereFlow
from thataway.routes.transit.motis import TRANSITOUS
from thataway.services.doctor import notices
from thataway.services.doctor.check import Check
from thataway.weather import terms
from thataway.weather.air_quality import EUROPEAN_INDEX
from thataway.weather.periods import WEATHER_HORIZON, RequestedTime
from thataway.weather.providers.met_norway import MetNorway
from thataway.weather.providers.open_meteo import OpenMeteo
from thataway.weather.providers.open_meteo_air import OpenMeteoAir
from thataway.weather.providers.open_meteo_api import OpenMeteoApi

_HELSINKI = Point(60.17, 24.94)
_ELEVATION_TILE = "N60/N60E024.hgt.gz"
_GZIP_START, _ZIP_START = b"\x1f\x8b", b"PK"
_MAX_OVERTURE_BYTES = 50 * 10**6
_PROBES = Shelf("doctor", max_entries=1)


class ServiceChecks:
    def __init__(self, settings: Settings, http: Http, store: Store) -> None:
        """`store` must be empty, so that no cached answer passes for a live one."""
        self._settings, self._http, self._store = settings, http, store

    def all(self) -> list[Check]:
        return [*self._weather(), *self._map_data(), *self._links(), *self._remote(), *self._traffic(), self._state()]

    def _unused(self, own_url: str | None, is_on: object = True, how: str = "") -> Notice | None:
        if self._settings.offline and not own_url:
            return notices.UnusedOffline()
        return None if is_on else notices.UnusedUntil(how)

    def _weather(self) -> Iterator[Check]:
        settings, clock = self._settings, Clock(self._settings.now)
        api, is_met_first = OpenMeteoApi(settings, self._http, self._store), settings.weather_service == "met-norway"

        def forecast(source: OpenMeteo | MetNorway) -> None:
            if not source.cache.fresh("", partial(source.query, _HELSINKI)).steps:
                raise Unavailable(notices.UnexpectedAnswer("It", "a forecast"))

        def air_quality() -> None:
            period = RequestedTime(clock.now(), zone_at(_HELSINKI)).period(WEATHER_HORIZON)
            OpenMeteoAir(api, self._store).series(_HELSINKI, period, [EUROPEAN_INDEX.variable])

        unused = self._unused(settings.open_meteo_url, not is_met_first, "unset THATAWAY_WEATHER_SERVICE")
        yield Check("Open-Meteo", "Forecasts", partial(forecast, OpenMeteo(api, clock, self._store)), unused)
        unused = self._unused(
            settings.open_meteo_url, terms.may_ask_open_meteo(settings), "set an Open-Meteo key or URL"
        )
        yield Check("Open-Meteo air", "Air quality and pollen", air_quality, unused)
        may_ask = terms.may_ask_met_norway(settings)
        how = "set THATAWAY_WEATHER_SERVICE=met-norway" if may_ask else "set THATAWAY_CONTACT"
        unused = self._unused(settings.met_norway_url, terms.fails_over(settings) or (is_met_first and may_ask), how)
        yield Check("MET Norway", "Forecasts", partial(forecast, MetNorway(settings, self._http, self._store)), unused)

    def _map_data(self) -> Iterator[Check]:
        settings, http = self._settings, self._http

        def overture() -> None:
            with TemporaryDirectory() as folder:
                client, boxes = OvertureClient(settings, http, Path(folder)), [Box.around(_HELSINKI, 10)]
                client.rows(RowQuery("place", boxes, ["bbox"], _MAX_OVERTURE_BYTES), partial(no_progress, ""))

        yield Check("Overture Maps", "Places and streets on demand", overture, self._unused(settings.overture_url))
        unused = self._unused(settings.geofabrik_url)
        yield Check("Geofabrik", "Map data for regions", lambda: Geofabrik(settings, http).extracts, unused)
        unused = self._unused(
            settings.bbbike_url, settings.asks_bbbike, "set THATAWAY_FETCH=full, or THATAWAY_BBBIKE_URL"
        )
        yield Check("BBBike", "Smaller maps of cities", BBBike(settings, http).cities, unused)
        unused = self._unused(settings.feed_catalogue_url)
        yield Check("Mobility Database", "Finding timetables", partial(fetch_catalogue, settings, http), unused)
        unused = self._unused(settings.elevation_url, settings.elevation, "set THATAWAY_ELEVATION=true")
        probe = self._file("Terrain Tiles", settings.elevation_url, TERRAIN_TILES_URL, _ELEVATION_TILE, _GZIP_START)
        yield Check("Terrain Tiles", "Hills", probe, unused)
        unused = self._unused(settings.wikidata_url, settings.asks_wikidata, "set THATAWAY_CONTACT")
        query = wikidata.query_for(Box.around(_HELSINKI, 100))
        yield Check(
            "Wikidata",
            "Fame, names and descriptions",
            lambda: wikidata.items_in(wikidata.ask(query, settings, http)),
            unused,
        )
        probe = self._file("GeoNames", settings.postcodes_url, postcode_files.PUBLIC_URL, "FI.zip", _ZIP_START)
        yield Check("GeoNames", "Postcodes", probe, self._unused(settings.postcodes_url))

    def _file(self, name: str, own_url: str | None, public_url: str, path: str, start: bytes) -> Callable[[], None]:
        """A probe that reads how one download starts. The user's own mirror may lack the file."""

        def probe() -> None:
            service = Service(name, user_set=bool(own_url))
            with self._http.stream(service, f"{own_url or public_url}/{path}") as response:
                if own_url and response.status_code == HTTPStatus.NOT_FOUND:
                    return
                if not response.is_success:
                    raise Unavailable(ServiceErrorStatus(name, response.status_code))
                if next(response.iter_raw(len(start)), b"") not in (start, _GZIP_START):
                    raise Unavailable(notices.UnexpectedAnswer(name, path))

        return probe

    def _links(self) -> Iterator[Check]:
        settings = self._settings
        probe = short_links.ShortLinks(self._http, self._store).check_reachable
        yield Check("Google short links", "Expanding shared links", probe, self._unused(None))
        api = places_api.PlacesApi(settings.google_api_key or "", settings.google_places_url, self._http, self._store)
        unused = self._unused(settings.google_places_url, settings.google_api_key, "set THATAWAY_GOOGLE_API_KEY")
        yield Check("Google Places", "Exact Google place IDs", api.check_key, unused)

    def _remote(self) -> Iterator[Check]:
        settings = self._settings

        def check(name: str, purpose: str, own_url: str | None, public: PublicInstance, path: str, field: str) -> Check:
            def probe() -> None:
                remote = open_remote(name, own_url, public, settings, self._http, self._store)
                assert remote
                answer = remote.ask(path, keep_s=0).checked().json()
                if not (isinstance(answer, dict) and field in answer):
                    raise Unavailable(notices.UnexpectedAnswer(remote.service.name, f"the JSON of {name}"))

            is_on = own_url or (settings.online and public.admits(settings))
            how = f"pass --online{' and --contact' * public.needs_contact}, or --{name.lower()}-url"
            return Check(name, f"{purpose} outside regions", probe, self._unused(own_url, is_on, how))

        yield check("Photon", "Places", settings.photon_url, PUBLIC_PHOTON, "/api?q=Helsinki&limit=1", "features")
        yield check("Valhalla", "Routes", settings.valhalla_url, PUBLIC_VALHALLA, "/status", "version")
        yield check("MOTIS", "Transit", settings.motis_url, TRANSITOUS, "/api/v1/map/initial", "zoom")

    def _traffic(self) -> Iterator[Check]:
        settings = self._settings

        def read(service: Service, location: str) -> None:
            source = traffic_source(service, location)
            if is_url(location):
                source.parse(source.download(lambda url: self._http.fetch(service, url).checked().body, location))
                return
            try:
                source.parse(Path(location).read_bytes())
            except OSError as error:
                raise Unavailable(notices.FileUnreadable(error.strerror or type(error).__name__)) from None

        for number, location in enumerate(settings.traffic, 1):
            service = Service(f"Traffic source {number}", user_set=True)
            yield Check(service.name, "Closures and speeds", partial(read, service, location))
        unused = self._unused(settings.traffic_api_url, settings.traffic_api_key, "set THATAWAY_TRAFFIC_API_KEY")
        yield Check(
            "HERE", "Live speeds", partial(HereFlow(settings, self._http).read, Box.around(_HELSINKI, 100)), unused
        )

    def _state(self) -> Check:
        def write() -> None:
            try:
                with closing(shared_store(self._settings)) as store:
                    store.put(_PROBES, "", b"", ttl_s=1)
            except StoreFailure as failure:
                raise Unavailable(notices.SharedStateFails(str(failure))) from None

        return Check("Valkey" if self._settings.valkey_url else "State file", "Caches and rate limits", write)


def contact_advice(settings: Settings) -> Notice | None:
    """What setting a contact would turn on."""
    if settings.contact or settings.offline:
        return None
    return notices.ContactWouldBring(
        (
            "MET Norway (forecasts when Open-Meteo fails)",
            "Wikidata (the fame, other names and descriptions of places)",
            "Transitous (transit outside regions, with --online)",
        )
    )
