"""Builds the place index of each extract that has search cases: `python scripts/search/build_indexes.py FOLDER`."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from scripts.search.cases import EXTRACTS
from scripts.search.training import SHARED_CASES
from thataway.core.coverage import Coverage
from thataway.core.progress import no_progress
from thataway.places.index.build import build_index
from thataway.regions.acquire.local_files import local_map
from thataway.regions.build.assembly import assemble
from thataway.regions.store.manifest import MapSource


def build(name: str, folder: Path) -> None:
    source = MapSource(kind="file", location=str(EXTRACTS / f"{name}.osm.pbf"), label=name)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as work:
        data = assemble([local_map(source)], Path(work), no_progress)
        build_index(data.path, Coverage(data.shape), folder, no_progress)
    (folder / "coverage.wkt").write_text(data.shape.wkt, "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("extracts", nargs="*", help="only these")
    args = parser.parse_args()
    for extract in args.extracts or sorted(path.stem.removeprefix("asked-") for path in SHARED_CASES.glob("asked-*")):
        build(extract, args.folder / extract)
