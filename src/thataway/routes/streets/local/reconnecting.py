"""Finds other roads for pairs of places whose nearest roads do not connect.

The nearest road may be cut off by the map's edge or a barrier, or shut in at that hour. Routes and tables both come
here, so they agree.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from thataway.core.cancellation import checkpoint
from thataway.routes.streets.local.snapping import Anchor, Snapper
from thataway.routes.streets.local.tables import table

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
    others: dict[tuple[int, int], list[Anchor]] = {}
    found: dict[Pair, Connection] = {}

    def choices(side: int, index: int) -> list[Anchor]:
        if (side, index) not in others:
            around = snapper.others(ends[side][index])
            others[side, index] = [one for one in around if (side, one.edge) not in failed]
        return others[side, index]

    for attempt in range(2):
        groups = defaultdict(list)
        for pair in (pair for pair in pairs if pair not in found):
            side = (components[1][pair[1]] >= components[0][pair[0]]) ^ attempt
            groups[side, pair[side]].append(pair)
        for (side, index), group in groups.items():
            found |= _moved(
                snapper, side, choices(side, index), {pair: ends[1 - side][pair[1 - side]] for pair in group}
            )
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
    for choice in choices:
        checkpoint()
        waiting = [(pair, partner) for pair, partner in partners.items() if pair not in found]
        if not waiting:
            break
        rows = [choice.hits[None], np.array([partner.hits for _, partner in waiting])]
        seconds, metres = table(snapper.searcher, rows[side], rows[1 - side], snapper.request)
        if np.isfinite(seconds).any() and snapper.serves(choice):
            for (pair, partner), duration_s, distance_m in zip(waiting, seconds.flat, metres.flat, strict=True):
                if duration_s < np.inf:
                    source, target = (partner, choice) if side else (choice, partner)
                    found[pair] = Connection(source, target, duration_s, distance_m)
    return found
