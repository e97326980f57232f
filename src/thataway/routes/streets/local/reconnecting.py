"""Finds other roads for pairs of places whose nearest roads do not connect.

The nearest road may be cut off by the map's edge or a barrier, or shut in at that hour. Routes and tables both come
here, so they agree.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from thataway.core.cancellation import checkpoint
from thataway.routes.arrays import Array
from thataway.routes.streets.interface import CHECKED_GAP_M
from thataway.routes.streets.local.snapping import TIES, Anchor, Snapper
from thataway.routes.streets.local.tables import table
from thataway.routes.streets.network.spatial import HIT

type Pair = tuple[int, int]


class Connection(NamedTuple):
    source: Anchor
    target: Anchor
    seconds: float
    metres: float


def reconnect(
    snapper: Snapper,
    ends: tuple[Mapping[int, Anchor], Mapping[int, Anchor]],
    pairs: Collection[Pair],
    failed: Collection[tuple[int, int]] = (),
) -> dict[Pair, Connection]:
    """Moves the end that is on the smaller network; failing that the other; failing that both, to the largest.

    `failed` holds the side and the edge of anchors that are not to be offered again.
    """
    components = [{index: snapper.component(one) for index, one in anchors.items()} for anchors in ends]
    found: dict[Pair, Connection] = {}

    @cache
    def choices(side: int, index: int, is_close: bool = False) -> list[Anchor]:
        around = snapper.others(ends[side][index], only_close=is_close)
        return [one for one in around if (side, one.edge) not in failed]

    for moves_larger, is_close in ((False, True), (False, False), (True, False)):
        groups = defaultdict(list)
        for pair in (pair for pair in pairs if pair not in found):
            side = int(components[1][pair[1]] >= components[0][pair[0]]) ^ moves_larger
            groups[side, pair[side]].append(pair)
        for (side, index), group in groups.items():
            partners = {pair: ends[1 - side][pair[1 - side]] for pair in group}
            found |= _moved(snapper, side, choices(side, index, is_close), partners)
    largest: dict[int, Anchor | None] = {}
    groups = defaultdict(list)
    for pair in (pair for pair in pairs if pair not in found):
        if pair[0] not in largest:
            largest[pair[0]] = next(filter(snapper.serves, sorted(choices(0, pair[0]), key=snapper.component)), None)
        groups[1, pair[1]].append(pair)
    for (side, index), group in groups.items():
        found |= _moved(snapper, side, choices(side, index), {pair: one for pair in group if (one := largest[pair[0]])})
    return found


def _moved(
    snapper: Snapper, side: int, choices: Sequence[Anchor], partners: dict[Pair, Anchor]
) -> dict[Pair, Connection]:
    """For each partner, the first choice that connects with it and serves its place."""
    found: dict[Pair, Connection] = {}
    if not choices or not partners:
        return found
    checkpoint()
    rows = [_rows(choices), _rows(partners.values())]
    figures = table(snapper.searcher, rows[side], rows[1 - side], snapper.request)
    for choice, (seconds, metres) in zip(choices, figures.transpose(1 + side, 0, 2 - side).tolist(), strict=True):
        joined = [one for one in zip(partners, seconds, metres, strict=True) if one[1] < np.inf and one[0] not in found]
        for pair, duration_s, distance_m in joined if joined and snapper.serves(choice) else ():
            source, target = (partners[pair], choice) if side else (choice, partners[pair])
            if _gets_nearer(source, target):
                found[pair] = Connection(source, target, duration_s, distance_m)
    return found


def _gets_nearer(source: Anchor, target: Anchor) -> bool:
    """False where the gaps are longer than the whole way between the places, as they are for a road somewhere else."""
    gaps_m = source.gap_m + target.gap_m - CHECKED_GAP_M
    return gaps_m < 0 or gaps_m < source.approach.point.distance_to(target.approach.point)


def _rows(anchors: Iterable[Anchor]) -> Array:
    """numpy would compare the fields of every row."""
    return np.frombuffer(bytearray().join(anchor.hits.tobytes() for anchor in anchors), HIT).reshape(-1, TIES)
