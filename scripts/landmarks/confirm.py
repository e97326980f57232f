"""Record which positions of the model-written list an independent source agrees with:

    python -m scripts.landmarks.confirm POSITIONS.jsonl.gz

Each line of that file is a Wikipedia article's `title`, `lat`, `lon` and `names` by language. Nothing is taken from
it or from the gazetteer: an entry only gets a line in `confirmed.txt`. Then run `scripts.build_landmarks`.
"""

import gzip
import json
import re
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from scripts.landmarks.listed import CONFIRMED_FILE, confirmation, read_list
from thataway.core.geo import Point
from thataway.places.folding import fold
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.landmarks.landmark import Landmark

TOLERANCE_M = 300

_QUALIFIER = re.compile(r" \(.*\)$")


def read_positions(path: Path) -> Mapping[str, Sequence[Point]]:
    """The positions under each folded title."""
    positions = defaultdict(list)
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for article in map(json.loads, lines):
            for name in {article["title"], *article["names"].values()}:
                positions[fold(_QUALIFIER.sub("", name))].append(Point(article["lat"], article["lon"]))
    return positions


def gap_m(landmark: Landmark, positions: Mapping[str, Sequence[Point]]) -> float | None:
    """How far it lies from the nearest article with one of its names."""
    points = (point for name in landmark.names for point in positions.get(fold(name), ()))
    return min(map(landmark.point.distance_to, points), default=None)


def is_confirmed(landmark: Landmark, positions: Mapping[str, Sequence[Point]], gazetteer: Gazetteer) -> bool:
    areas = (area for name in landmark.names for area, *_ in gazetteer.named(fold(name)))
    gaps = [gap_m(landmark, positions), *(area.point.distance_to(landmark.point) for area in areas)]
    return any(gap is not None and gap <= max(TOLERANCE_M, landmark.radius_m) for gap in gaps)


def main() -> None:
    gazetteer, positions = Gazetteer(), read_positions(Path(sys.argv[1]))
    landmarks = read_list(gazetteer)
    lines = [confirmation(one) for one in landmarks if is_confirmed(one, positions, gazetteer)]
    CONFIRMED_FILE.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    print(f"{len(lines)} of {len(landmarks)} confirmed")


if __name__ == "__main__":
    main()
