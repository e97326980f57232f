"""Google's place IDs, and the feature ids that its URLs hold instead of them."""

import base64
import re
import struct
from typing import NamedTuple, Self

import s2cell

from thataway.core.geo import Point

# An ID is a protocol buffer in base64url, so its first letter is one of a few field tags.
_ANY_ID = re.compile(r"[CEGI][A-Za-z0-9_-]{26,499}")
_FEATURE_PLACE_ID = re.compile(r"ChIJ[A-Za-z0-9_-]{23}")
# Programs that make file names of links turn the colon into an underscore.
_FEATURE_ID = re.compile(r"0x([0-9a-f]{1,16})[:_]0x([0-9a-f]{1,16})", re.IGNORECASE)
_LAYOUT = struct.Struct("<3sQcQ")
_BEFORE_CELL, _BEFORE_CID = b"\x0a\x12\x09", b"\x11"


class FeatureId(NamedTuple):
    """`0x<cell>:0x<cid>`. The CID tells places apart; many URLs have zero for the cell."""

    cell: int
    cid: int

    @classmethod
    def parse(cls, text: str) -> Self | None:
        halves = _FEATURE_ID.fullmatch(text)
        return cls(int(halves[1], 16), int(halves[2], 16)) if halves else None

    @classmethod
    def of(cls, place_id: str) -> Self | None:
        """The one inside a place ID. Those of addresses have none."""
        if not _FEATURE_PLACE_ID.fullmatch(place_id):
            return None
        _, cell, _, cid = _LAYOUT.unpack(base64.urlsafe_b64decode(place_id + "="))
        return cls(cell, cid)

    @property
    def place_id(self) -> str:
        """Empty unless both halves are known."""
        if not (self.cell and self.cid):
            return ""
        return base64.urlsafe_b64encode(_LAYOUT.pack(_BEFORE_CELL, self.cell, _BEFORE_CID, self.cid)).decode()[:-1]


def is_google_id(text: str) -> bool:
    return _ANY_ID.fullmatch(text) is not None


def rough_position(place_id: str) -> Point | None:
    """Where an ID's S2 cell lies: mostly within a few kilometres of the place, sometimes on another continent."""
    feature = FeatureId.of(place_id)
    if not (feature and s2cell.cell_id_is_valid(feature.cell)):
        return None
    return Point(*s2cell.cell_id_to_lat_lon(feature.cell))
