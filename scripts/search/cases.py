"""Reads labelled search cases, and resolves their labels against OSM extracts.

A case file is named EXTRACT.tsv. Lines that start with `#` are comments, and the others are
`kind<TAB>query<TAB>label`. The label `-` says that no answer is right. Any other label is a list of
alternatives joined by ` | `, each an OSM ID (`n123`, `w45`, `r6`) or conditions joined by ` & `:

    key=a,b         the tag, or one of its `;`-separated parts, is a or b
    key=*           the tag is present
    key~regex       the tag contains a match, in any letter case
    near=ID:METRES  the object's centre is that close to the centre of ID

As a script, it reports each alternative that matches nothing, and can write the cases as JSONL.
"""

import argparse
import json
import math
import re
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import osmium

EXTRACTS = Path(__file__).resolve().parents[3] / "shared" / "data" / "osm"
CASE_FILES = sorted((Path(__file__).parent / "cases").glob("*.tsv"))
ABSENT = "-"
MARGIN_METRES = 40
METRES_PER_DEGREE = 111_195
# An extract also holds a few far-off members of its relations, which must not stretch its box.
OUTLIER_SHARE = 0.002

Point = tuple[float, float]
Case = dict[str, Any]


class Feature(NamedTuple):
    """A tagged OSM object, with the circle in which an answer counts as that object."""

    id: str
    lat: float
    lng: float
    radius: int
    tags: dict[str, str]


def metres(a: Point, b: Point) -> float:
    """The distance between two nearby points."""
    return METRES_PER_DEGREE * math.hypot(a[0] - b[0], (a[1] - b[1]) * math.cos(math.radians(a[0])))


def _corners(points: Iterable[Point]) -> tuple[Point, Point]:
    lats, lngs = zip(*points, strict=True)
    return (min(lats), min(lngs)), (max(lats), max(lngs))


def _parse(path: Path) -> Iterator[Feature]:
    corners: dict[str, tuple[Point, Point]] = {}
    for item in osmium.FileProcessor(path):
        if item.is_node():
            points = [(item.lat, item.lon)]
        elif item.is_way():
            points = [point for node in item.nodes for point in corners.get(f"n{node.ref}", ())]
        else:
            points = [point for member in item.members for point in corners.get(f"{member.type}{member.ref}", ())]
        if not points:
            continue
        osm_id = f"{item.type_str()}{item.id}"
        low, high = corners[osm_id] = _corners(points)
        if item.tags:
            lat, lng = (round((a + b) / 2, 5) for a, b in zip(low, high, strict=True))
            yield Feature(osm_id, lat, lng, round(MARGIN_METRES + metres(low, high) / 2), dict(item.tags))


def _read(path: Path) -> list[Feature]:
    stat = path.stat()
    cached = Path(tempfile.gettempdir()) / f"thataway-cases-{path.name}-{stat.st_size}-{stat.st_mtime_ns}.json"
    if not cached.exists():
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", delete=False) as draft:
            draft.write(json.dumps(list(_parse(path))))
        Path(draft.name).replace(cached)
    return [Feature(*row) for row in json.loads(cached.read_text("utf-8"))]


class Extract:
    """The tagged objects of one OSM extract, and its box (south, west, north, east)."""

    def __init__(self, path: Path) -> None:
        self.features = {feature.id: feature for feature in _read(path)}
        self._by_key: dict[str, list[Feature]] = defaultdict(list)
        for feature in self.features.values():
            for key in feature.tags:
                self._by_key[key].append(feature)
        nodes = [feature for feature in self._by_key["name"] if feature.id.startswith("n")]
        lats, lngs = sorted(node.lat for node in nodes), sorted(node.lng for node in nodes)
        outliers = int(len(nodes) * OUTLIER_SHARE)
        self.box = [lats[outliers], lngs[outliers], lats[-1 - outliers], lngs[-1 - outliers]]

    def select(self, alternative: str) -> list[Feature]:
        """The objects that one alternative of a label accepts."""
        if re.fullmatch(r"[nwr]\d+", alternative):
            return [self.features[alternative]] if alternative in self.features else []
        found = None
        for condition in alternative.split(" & "):
            parts = re.fullmatch(r"([^=~\s]+)([=~])(.+)", condition)
            if not parts:
                raise ValueError(f"{condition!r} is neither an OSM ID nor a condition")
            found = self._narrow(found, *parts.groups())
        return found or []

    def _narrow(self, found: list[Feature] | None, key: str, operator: str, value: str) -> list[Feature]:
        if key == "near":
            osm_id, reach = value.split(":")
            centres = [(centre.lat, centre.lng) for centre in self.select(osm_id)]
            pool = self.features.values() if found is None else found
            return [f for f in pool if any(metres(centre, (f.lat, f.lng)) <= float(reach) for centre in centres)]
        tagged = self._by_key[key] if found is None else [f for f in found if key in f.tags]
        if operator == "~":
            pattern = re.compile(value, re.IGNORECASE)
            return [f for f in tagged if pattern.search(f.tags[key])]
        if value == "*":
            return tagged
        wanted = set(value.split(","))
        return [f for f in tagged if any(part.strip() in wanted for part in f.tags[key].split(";"))]


@cache
def open_extract(name: str, folder: Path = EXTRACTS) -> Extract:
    return Extract(folder / f"{name}.osm.pbf")


def _rows(path: Path) -> Iterator[tuple[str, str, list[str]]]:
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        if not line.strip() or line.startswith("#"):
            continue
        fields = line.split("\t")
        if len(fields) != 3:
            raise ValueError(f"{path}:{number}: expected a kind, a query and a label, separated by tabs")
        kind, query, label = fields
        yield kind, query, [] if label == ABSENT else label.split(" | ")


def load(path: Path, folder: Path = EXTRACTS) -> list[Case]:
    """The cases of one file. One whose label matches nothing is left out, as it would pass for an absent place."""
    extract = open_extract(path.stem, folder)
    cases = []
    for kind, query, alternatives in _rows(path):
        circles = {(f.lat, f.lng, f.radius) for alternative in alternatives for f in extract.select(alternative)}
        case = {"kind": kind, "query": query, "accept": [list(c) for c in sorted(circles)], "extract": path.stem}
        if not alternatives:
            cases.append(case | {"box": extract.box})
        elif circles:
            cases.append(case)
    return cases


def unmatched(path: Path, folder: Path = EXTRACTS) -> list[tuple[str, str]]:
    """Each query of a file with an alternative that matches nothing, and that alternative."""
    extract = open_extract(path.stem, folder)
    return [
        (query, each) for _, query, alternatives in _rows(path) for each in alternatives if not extract.select(each)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, default=CASE_FILES, help="case files (default: all)")
    parser.add_argument("--extracts", type=Path, default=EXTRACTS, help="the folder of EXTRACT.osm.pbf files")
    parser.add_argument("--out", type=Path, help="write EXTRACT.jsonl files to this folder")
    args = parser.parse_args()
    faults = 0
    for path in args.files:
        for query, alternative in unmatched(path, args.extracts):
            print(f"{path.name}: {query}: nothing matches {alternative}")
            faults += 1
        cases = load(path, args.extracts)
        print(f"{path.name}: {len(cases)} cases")
        if args.out:
            args.out.mkdir(parents=True, exist_ok=True)
            lines = "".join(json.dumps(case, ensure_ascii=False) + "\n" for case in cases)
            (args.out / f"{path.stem}.jsonl").write_text(lines, "utf-8")
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
