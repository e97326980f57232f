"""Every setting. Each is a `THATAWAY_*` variable, a command-line flag and a keyword of the library."""

import shlex
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import platformdirs
from pydantic import AfterValidator, AwareDatetime, BeforeValidator, Field, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from thataway.core.errors import InvalidArgument
from thataway.core.notices import Notice
from thataway.core.text import clean
from thataway.core.urls import is_loopback

ENV_PREFIX = "THATAWAY_"


def _split_at_commas(value: Any) -> Any:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


def _base_url(value: str) -> str:
    parts = urlsplit(value)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("it must be a URL that starts with http:// or https://")
    return value.rstrip("/")


Words = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split_at_commas)]
Url = Annotated[str, AfterValidator(_base_url)]
Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]


def _default_home() -> Path:
    return platformdirs.user_data_path("thataway", appauthor=False)


class BadSettings(Notice):
    faults: str
    for_model = "A setting is wrong. {faults}."


class Settings(BaseSettings):
    """A URL left unset means the public service, which `offline` forbids. One that is set is always used."""

    model_config = SettingsConfigDict(
        env_prefix=ENV_PREFIX,
        env_ignore_empty=True,
        frozen=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        str_strip_whitespace=True,
    )

    home: Folder = Field(default_factory=_default_home)
    """The data folder."""
    regions_folder: Folder | None = None
    """Where regions are kept, if not in the data folder. A server only reads it."""
    now: AwareDatetime | None = None
    """Freezes the clock at this RFC 3339 time."""
    offline: bool = False
    """Make no request, except to URLs that you set."""
    online: bool = False
    """Outside installed regions, use the public Photon, Valhalla and MOTIS servers (personal use only)."""
    fetch: Literal["full", "quick", "off"] | None = None
    """What to download unasked: `quick` areas, `full` regions too, or `off`. By default `full`, but `off` on a network
    address or under a frozen clock."""
    fetch_cache_mb: int = Field(2000, ge=1)
    """The disk that fetched areas may take."""
    fetch_town_mb: int = Field(500, ge=1)
    """The most that is downloaded unasked for one town's region."""
    fetch_month_mb: int = Field(2000, ge=1)
    """The most that is downloaded unasked for regions in 30 days."""
    contact: Annotated[str, AfterValidator(clean)] | None = None
    """Your e-mail address or site, sent to public services in the User-Agent."""
    tools: Words = ()
    """The tools to offer: `all`, or their names. By default, Google's six."""
    valkey_url: str | None = Field(None, repr=False)
    """A Valkey or Redis server through which replicas share caches, rate limits and pins."""

    host: str = "127.0.0.1"
    """The address to listen on. Any but loopback needs API keys."""
    port: int = Field(8000, ge=0, le=65535)
    """The port to listen on."""
    workers: int = Field(1, ge=1, le=256)
    """How many server processes to run."""
    api_keys: Words = Field((), repr=False)
    """Keys of which a caller must send one."""
    allowed_hosts: Words = ()
    """Host names, besides loopback, under which the server may be reached."""
    allowed_origins: Words = ()
    """Web origins whose pages may call the server."""
    rate_limit: int | None = Field(None, ge=1)
    """Calls a minute allowed to each key."""
    call_timeout: float = Field(30, gt=0)
    """Seconds after which a call is given up."""
    idle_timeout: float = Field(55, gt=0)
    """Seconds after which a connection that waits for its client is closed."""
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """The least serious messages to log."""
    map_style_url: Url | None = None
    """A MapLibre style for the map, instead of OpenFreeMap's."""

    weather_service: Literal["auto", "open-meteo", "met-norway"] = "auto"
    """`auto` is Open-Meteo, whose public service fails over to MET Norway once `contact` is set."""
    open_meteo_url: Url | None = None
    """Your own Open-Meteo instance: the part before /v1/forecast."""
    open_meteo_api_key: str | None = Field(None, repr=False)
    """A key for Open-Meteo's commercial service."""
    met_norway_url: Url | None = None
    """A proxy for MET Norway: the part before /weatherapi."""
    postcodes_url: Url | None = None
    """A mirror of GeoNames' folder of postcode files."""

    traffic: Words = Field((), repr=False)
    """Files or URLs of live speeds and closures."""
    traffic_api_key: str | None = Field(None, repr=False)
    """Your key for the HERE Traffic API, for live speeds."""
    traffic_api_url: Url | None = None
    """A proxy for the HERE Traffic API: the part before /v7/flow."""

    photon_url: Url | None = None
    """A Photon server, for places outside installed regions."""
    valhalla_url: Url | None = None
    """A Valhalla server, for street routes outside installed regions."""
    motis_url: Url | None = None
    """A MOTIS server, for public transport outside installed regions."""
    google_api_key: str | None = Field(None, repr=False)
    """Your Google Places API key, to locate Google's place IDs exactly."""
    google_places_url: Url | None = None
    """A proxy for the Google Places API."""
    geofabrik_url: Url | None = None
    """A mirror of Geofabrik's download server."""
    bbbike_url: Url | None = None
    """A mirror of BBBike's folder of city extracts."""
    overture_url: Url | None = None
    """A mirror of Overture Maps: catalog.json, RELEASE/collections.parquet and release/RELEASE/theme=…"""
    elevation: bool = True
    """Download heights with a region, so that walks and rides know hills."""
    elevation_url: Url | None = None
    """A mirror of the `skadi` folder of Terrain Tiles."""
    wikidata_url: Url | None = None
    """A Wikidata Query Service, before `/sparql`."""
    feed_catalogue_url: Url | None = None
    """A copy of the Mobility Database's feeds_v2.csv."""

    @property
    def fetch_mode(self) -> Literal["full", "quick", "off"]:
        """`fetch` or its default, as far as `offline` allows. A mirror of the user's own turns cells on."""
        is_personal = is_loopback(self.host) and not self.now
        mode = self.fetch or ("full" if is_personal else "quick" if self.overture_url else "off")
        if self.offline and mode != "off":
            return "quick" if self.overture_url else "off"
        return mode

    @property
    def folder_options(self) -> str:
        """The option that makes a command work on these regions, after a space. Empty for the default folder."""
        if self.regions_folder:
            return f" --regions-folder {shlex.quote(str(self.regions_folder))}"
        return "" if self.home == _default_home() else f" --home {shlex.quote(str(self.home))}"

    @property
    def asks_bbbike(self) -> bool:
        """Only for towns that are added unasked. Whoever has a mirror of Geofabrik wants maps from there."""
        return bool(self.bbbike_url or (self.fetch_mode == "full" and not self.geofabrik_url))

    @property
    def asks_wikidata(self) -> bool:
        """The public service requires a contact."""
        return bool(self.wikidata_url or (self.contact and not self.offline and self.fetch_mode != "off"))

    @classmethod
    def load(cls, **overrides: Any) -> "Settings":
        """Reads the environment. Keywords take precedence over it."""
        try:
            return cls(**overrides)
        except ValidationError as error:
            faults = (f"{ENV_PREFIX}{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors())
            raise InvalidArgument(BadSettings(clean("; ".join(faults)))) from None
