"""Plus codes: full ("849VCWC8+R9"), or short and followed by a locality ("CWC8+R9 Mountain View, CA")."""

import re
from typing import NamedTuple

from openlocationcode import openlocationcode

from thataway.core.errors import InvalidArgument
from thataway.core.geo import Point
from thataway.core.notices import Notice

_DIGIT = "[23456789CFGHJMPQRVWX]"
# Shorter codes than these need a reference within a kilometre, and look like ordinary text.
_CODE = re.compile(
    rf"(?<![\w+])(?:(?:{_DIGIT}{{2}}){{2,4}}\+{_DIGIT}{{2,7}}|{_DIGIT}{{4}}(?:{_DIGIT}{{4}}|{_DIGIT}{{2}}00|0000)\+)(?![\w+])",
    re.IGNORECASE | re.ASCII,
)


class ShortPlusCode(Notice):
    code: str
    for_model = (
        "{code} is a short plus code, which repeats all over the world. "
        'Add its town and country, as in "{code} Nairobi, Kenya", or give the full code.'
    )


class PlusCode(NamedTuple):
    code: str
    locality: str
    """The rest of the text."""

    @property
    def is_short(self) -> bool:
        return bool(openlocationcode.isShort(self.code))

    def point(self, near: Point | None = None) -> Point:
        """The centre of its cell. A short code repeats about every 100 km, and means the cell nearest to `near`."""
        code = self.code
        if self.is_short:
            if near is None:
                raise InvalidArgument(ShortPlusCode(code))
            code = openlocationcode.recoverNearest(code, near.lat, near.lng)
        return Point(*openlocationcode.decode(code).latlng())


def find_plus_code(text: str) -> PlusCode | None:
    match = _CODE.search(text) if "+" in text else None
    if not match or not (openlocationcode.isFull(match[0]) or openlocationcode.isShort(match[0])):
        return None
    around = (text[: match.start()], text[match.end() :])
    return PlusCode(match[0].upper(), ", ".join(filter(None, (part.strip(" ,、") for part in around))))
