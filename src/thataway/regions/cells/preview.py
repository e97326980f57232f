"""Chooses the few rows of a dense area that one query is likely to need."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from thataway.core.geo import Point

NEAREST_ROWS = 3_000
MATCHES_A_WORD = 1_500
"""A word in more names than this picks only the nearest of them."""

_WORD = re.compile(r"[^\W\d]{3,}|[^\W\d\x00-\u2fff]{2}")
_MOST_WORDS = 8
_STEM_LETTERS = 5


def likely_rows(rows: pa.Table, labels: pa.ChunkedArray, point: Point, text: str) -> pa.Table:
    """The rows nearest to the point, and those whose label has the start of one of the text's words."""
    lat, lng = (pc.struct_field(rows["bbox"], edge).to_numpy() for edge in ("ymin", "xmin"))
    by_distance = np.argsort(np.hypot(lat - point.lat, (lng - point.lng) * np.cos(np.radians(point.lat))))
    chosen, labels = [by_distance[:NEAREST_ROWS]], _plain(labels)
    for word in _plain(pa.array(_WORD.findall(text)[:_MOST_WORDS], pa.string())).to_pylist():
        has_word = pc.fill_null(pc.match_substring(labels, word[:_STEM_LETTERS]), False).to_numpy()
        chosen.append(by_distance[has_word[by_distance]][:MATCHES_A_WORD])
    return rows.take(np.unique(np.concatenate(chosen)))


def _plain(texts: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """In lower case, and without accents or apostrophes."""
    return pc.replace_substring_regex(pc.utf8_lower(pc.utf8_normalize(texts, "NFKD")), r"[\pM'’]", "")
