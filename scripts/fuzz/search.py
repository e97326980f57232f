"""Whole queries, on the packaged sample."""

import tempfile
from contextlib import suppress
from functools import cache

from scripts.fuzz import Target
from thataway import Thataway
from thataway.core.errors import ThatawayError
from thataway.core.geo import Point
from thataway.places.query import Bias, Query


@cache
def _thataway() -> Thataway:
    return Thataway(home=tempfile.mkdtemp(), offline=True)


def _query(data: bytes) -> None:
    finder = _thataway().services.finder
    query = Query(data.decode(errors="replace"), Bias(Point(60.17, 24.94)) if len(data) % 2 else None, limit=5)
    with suppress(ThatawayError):
        answer = finder.search(query)
        assert answer.places or "".join(map(str, answer.notices))
        finder.describe(answer, "")
    with suppress(ThatawayError):
        assert finder.resolve(query).place.label


TARGETS = {
    "query": Target(
        _query,
        [
            text.encode()
            for text in (
                "vegan cafes or bars within 500 m of Ateneum, Helsinki, open now",
                "Flat 7, Annankatu 25 A 12, 00100 Helsinki, FI",
                "corner of Mikonkatu & Aleksanterinkatu; hotels between Kiasma and Stockmann",
                "ヘルシンキ駅の近くのラーメン; кафе в Хельсинки; ATM near 60.17, 24.94",
            )
        ],
    )
}
