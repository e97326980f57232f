"""Google's wire conventions, and the types that several tools share."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cache
from types import UnionType
from typing import Annotated, Any, ClassVar, Literal, Self, Union, get_args, get_origin

import orjson
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, InstanceOf, StringConstraints, model_validator
from pydantic.alias_generators import to_camel
from pydantic.json_schema import SkipJsonSchema

from thataway.core.geo import Point
from thataway.core.ids import ID_PREFIX, RESOURCE_PREFIX
from thataway.core.place import Place
from thataway.core.text import clean
from thataway.tools.common.drawing import Drawing

MAX_TEXT_LENGTH = 500
MAX_BATCH_SIZE = 20
_COORDINATE_DECIMALS = 7
_ALWAYS_TIDY = frozenset({int, float, dict, list})
# No name looks like one of these, and models do send them as addresses.
_PLACE_ID = re.compile(rf"{RESOURCE_PREFIX}[\w-]+|({ID_PREFIX}|ChIJ)[\w-]{{23,24}}", re.ASCII)
_LINK = re.compile(r"https?://|[\w.]*(goo\.gl|g\.co|google)[a-z.]*/", re.IGNORECASE)
# Each branch begins with its character, which lets the scan skip all others.
_MARKUP = re.compile(r"[][<>`*~\\]|_(?<![^\W_]_)|_(?![^\W_])|&(?=#?\w+;)|/(?<=:/)(?=/)|\.(?<=\b[Ww]{3}\.)")
_LOOKALIKES = dict(zip("[]<>`*~\\_&/.", "()‹›'∗∼⧵＿＆∕․", strict=True))

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_TEXT_LENGTH)]
LanguageCode = Annotated[str, StringConstraints(max_length=35), AfterValidator(lambda code: code.replace("_", "-"))]
RegionCode = Annotated[str, StringConstraints(strip_whitespace=True, to_upper=True, pattern=r"^[A-Za-z]{2}$")]


class Message(BaseModel):
    """JSON in camelCase. A field at its default is left out, as Google leaves out what is empty."""

    model_config = ConfigDict(
        alias_generator=to_camel, validate_by_name=True, extra="forbid", allow_inf_nan=False, defer_build=True
    )

    def to_wire(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=True)


class Input(Message):
    """A message that callers send, read as models really write it."""

    drops_empty_objects: ClassVar[bool] = False
    """Whether a field that is `{}` counts as absent."""

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, sent: Any) -> Any:
        """Read an object or list that came as a string, an enum in any case, and null or "" as absent. Clean text."""
        if not isinstance(sent, dict) and not isinstance(sent := _unquoted(sent), dict):
            return sent
        if {} in sent.values() and cls.drops_empty_objects:
            sent = {key: value for key, value in sent.items() if value != {}}
        spellings, types = _fields_of(cls)
        if sent.keys() <= types.keys() and _ALWAYS_TIDY.issuperset(map(type, sent.values())):
            return sent
        tidy: dict[str, Any] = {}
        for key, given in sent.items():
            value = clean(given) if isinstance(given, str) else given
            if key in spellings and (value is None or value == ""):
                continue
            name: str = spellings.get(key) or key
            if list in types.get(name, ()):
                value = _unquoted(value)
            elif Literal in types.get(name, ()) and isinstance(value, str):
                value = value.strip().upper()
            elif isinstance(value, bool) and types.get(name, set()) & {int, float}:
                raise ValueError(f"{name} must be a number")
            if tidy.setdefault(name, value) != value:
                raise ValueError(f"{name} is given in both spellings, with different values. Send it once")
        return tidy


@cache
def _fields_of(model: type[BaseModel]) -> tuple[dict[str, str], dict[str, set[Any]]]:
    """The wire name for each accepted spelling, and the types that each wire name may have."""
    spellings = {spelling: to_camel(name) for name in model.model_fields for spelling in (name, to_camel(name))}
    return spellings, {to_camel(name): _types_in(field.annotation) for name, field in model.model_fields.items()}


def _types_in(annotation: Any) -> set[Any]:
    origin = get_origin(annotation)
    if origin is Annotated:
        return _types_in(get_args(annotation)[0])
    return (
        set().union(*map(_types_in, get_args(annotation))) if origin in (Union, UnionType) else {origin or annotation}
    )


def _unquoted(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        try:
            return orjson.loads(value)
        except orjson.JSONDecodeError as error:
            raise ValueError(f"a string was sent that is not valid JSON ({error.msg})") from None
    return value


class Response(Message):
    notices: list[str] = Field([], description="Caveats to pass on to the user.")
    drawing: SkipJsonSchema[InstanceOf[Drawing] | None] = Field(None, exclude=True, repr=False)


class LatLng(Input):
    latitude: float = Field(ge=-90, le=90)
    longitude: float = Field(ge=-180, le=180)

    @classmethod
    def of(cls, point: Point) -> Self:
        return cls(latitude=round(point.lat, _COORDINATE_DECIMALS), longitude=round(point.lng, _COORDINATE_DECIMALS))

    @property
    def point(self) -> Point:
        return Point(self.latitude, self.longitude)


class Location(Input):
    """Google's Location and Waypoint."""

    drops_empty_objects = True

    address: Text | None = Field(None, description="An address or a place name, with its town.")
    lat_lng: LatLng | None = None
    place_id: Text | None = Field(None, description="An ID from another tool.")

    @property
    def point(self) -> Point | None:
        return Point(position.latitude, position.longitude) if (position := self.lat_lng) else None

    @model_validator(mode="after")
    def _exactly_one(self) -> Self:
        if self.lat_lng is not None and self.address is self.place_id is None:
            return self
        # Models that must fill every field send 0,0 beside the one that they mean.
        if (self.address or self.place_id) and self.lat_lng and self.lat_lng.point == (0, 0):
            self.lat_lng = None
        if self.address and not self.place_id and _PLACE_ID.fullmatch(self.address):
            self.address, self.place_id = None, self.address
        if self.address and is_link(self.address):
            raise ValueError("the address is a link. Pass it to resolve_maps_urls, then send its place as placeId")
        given = [name for name, value in vars(self).items() if value is not None]
        if len(given) != 1:
            found = " and ".join(map(to_camel, given)) or "none"
            raise ValueError(f"set exactly one of address, latLng and placeId; found {found}")
        return self


class Attribution(Message):
    title: str
    url: str

    @classmethod
    def crediting(cls, subject: str, sources: Iterable[str], url: str) -> Self:
        """Google's pattern for a title, which clients cut at the last " - "."""
        return cls(title=_inert(f"{subject} - {', '.join(dict.fromkeys(sources))}"), url=url)


def _inert(title: str) -> str:
    """Replaces markup with lookalikes. Clients show a title as plain text, Markdown or HTML, so escapes will not do."""
    return _MARKUP.sub(lambda found: _LOOKALIKES[found[0]], title)


def is_link(text: str) -> bool:
    return bool(_LINK.match(text))


def resource_name(place: Place | str) -> str:
    """`places/<id>`, of a place or of a bare ID."""
    return f"{RESOURCE_PREFIX}{place if isinstance(place, str) else place.id}"


def duration_text(seconds: float) -> str:
    return f"{round(seconds)}s"


def time_text(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
