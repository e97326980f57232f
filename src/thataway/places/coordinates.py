"""Positions as people type them: "48.8584, 2.2945", "48.8584° N 2.2945° E", "48°51'30"N 2°17'40"E"."""

import re
from typing import NamedTuple

from thataway.core.errors import InvalidArgument
from thataway.core.geo import Point
from thataway.core.notices import Notice

_MAX_LENGTH = 100
_SIGNS = str.maketrans("º˚′’‘´″”“−–，（）[]", "°°''''\"\"\"--,()()")
_NUMBER = r"\d{1,3}(?:[.,]\d+)?"
_ANGLE = rf"[-+]?{_NUMBER}(?: ?°)?(?:(?<=°) ?{_NUMBER} ?'?|[ :]{_NUMBER} ?'?)?(?:(?:(?<=')|[ :]) ?{_NUMBER} ?\"?)?"
_PLAIN = r"[-+]?\d{1,3}(?:\.\d+)?"
_BETWEEN = r"(?: ?[,;/] ?| )"
_LAT_LABEL, _LNG_LABEL = r"lat(?:itude)?[ :=]+", r"(?:lng|lon|long|longitude)[ :=]+"
_FORMS = [
    re.compile(form, re.IGNORECASE | re.ASCII)
    for form in (
        rf"(?P<a>{_PLAIN}){_BETWEEN}(?P<b>{_PLAIN})",
        r"(?P<a>[-+]?\d{1,3},\d{3,})(?:[,;] ?| )(?P<b>[-+]?\d{1,3},\d{3,})",
        rf"{_LAT_LABEL}(?P<a>{_PLAIN}){_BETWEEN}{_LNG_LABEL}(?P<b>{_PLAIN})",
        rf"{_LNG_LABEL}(?P<b>{_PLAIN}){_BETWEEN}{_LAT_LABEL}(?P<a>{_PLAIN})",
        rf"(?P<a>{_ANGLE}) ?(?P<a_side>[NSEW]){_BETWEEN}?(?P<b>{_ANGLE}) ?(?P<b_side>[NSEW])",
        rf"(?P<a_side>[NSEW]) ?(?P<a>{_ANGLE}){_BETWEEN}?(?P<b_side>[NSEW]) ?(?P<b>{_ANGLE})",
        rf"(?=[^ ,]+°.*°)(?P<a>{_ANGLE}){_BETWEEN}(?=[-+\d.]+°)(?P<b>{_ANGLE})",
    )
]
_PROOF = re.compile(r"°|lat|\d[.,]\d{3}|\.\d.*\.\d|\d[ :]\d+[ :]\d+ ?[NS]|[NS] ?\d+[ :]\d+[ :]\d", re.IGNORECASE)
_SIXTY = 60


class PositionOutOfRange(Notice):
    text: str
    for_model = (
        "{text!r} is not a position on Earth. Give the latitude (-90 to 90) first, then the longitude (-180 to 180)."
    )


class InvalidAngle(Notice):
    text: str
    for_model = "{text!r} is not an angle: minutes and seconds go up to 60."


class _Angle(NamedTuple):
    degrees: float
    side: str


def parse_point(text: str) -> Point | None:
    """The position that a whole text gives, latitude first unless it says otherwise.

    Bare whole numbers ("12, 5", "12 N 5 W") are more likely to be part of an address, and give None.
    """
    if len(text) > _MAX_LENGTH:
        return None
    plain = " ".join(text.translate(_SIGNS).replace("''", '"').split()).removeprefix("geo:").strip("@(). ")
    if not _PROOF.search(plain):
        return None
    match = next(filter(None, (form.fullmatch(plain) for form in _FORMS)), None)
    if not match:
        return None
    first, second = (_angle(match[name], match.groupdict().get(f"{name}_side", "")) for name in "ab")
    if first.side in ("E", "W"):
        first, second = second, first
    if first.side in ("E", "W") or second.side in ("N", "S"):
        return None
    if abs(first.degrees) > 90 or abs(second.degrees) > 180:
        raise InvalidArgument(PositionOutOfRange(text))
    return Point(first.degrees, second.degrees)


def _angle(text: str, side: str) -> _Angle:
    parts = [float(number.replace(",", ".")) for number in re.findall(r"\d+(?:[.,]\d+)?", text)]
    if any(part > _SIXTY for part in parts[1:]):
        raise InvalidArgument(InvalidAngle(text.strip()))
    size = sum(part / _SIXTY**place for place, part in enumerate(parts))
    is_negative = text.startswith("-") or side.upper() in ("S", "W")
    return _Angle(-size if is_negative else size, side.upper())
