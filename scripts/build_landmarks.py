"""Write the landmarks that ship in `src/thataway/places/landmarks/data`:

    micromamba create -y -p FOLDER -c conda-forge --no-deps cartopy_offlinedata=0.25.0
    uv run --with-requirements scripts/landmarks/requirements.txt python -m scripts.build_landmarks FOLDER

Run it again after any change to the list, the gazetteer, `fold` or `terms_of`.
"""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import marisa_trie

from scripts.landmarks.listed import read_list
from scripts.landmarks.nature import read_nature
from scripts.landmarks.travel import read_travel
from thataway.places.folding import fold, spellings
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.landmarks import table
from thataway.places.landmarks.landmark import Landmark
from thataway.places.landmarks.table import KeyType
from thataway.places.terms import MINOR, keys_of, terms_of

SHAPEFILES = "share/cartopy/shapefiles/natural_earth/physical"
MOST_WITH_A_TERM = 40


def keys(landmark: Landmark) -> Iterator[str]:
    yield KeyType.ID + table.id_key(landmark.id)
    yield from (KeyType.CODE + fold(landmark.facts[key]) for key in ("iata", "icao") if key in landmark.facts)
    for folded in (spelling for name in landmark.names for spelling in spellings(name)):
        yield from (KeyType.NAME + key for key in keys_of(folded))
        yield from (KeyType.TERM + term for term in terms_of(folded) if term.isascii() and term not in MINOR)


def write(landmarks: Sequence[Landmark]) -> None:
    rows = defaultdict(set)
    for row, landmark in enumerate(landmarks):
        for key in keys(landmark):
            rows[key].add(row)
    telling = (key for key in rows if key[0] != KeyType.TERM or len(rows[key]) <= MOST_WITH_A_TERM)
    save(table.KEYS_FILE, ((key, row.to_bytes(table.ROW_BYTES)) for key in telling for row in rows[key]))
    save(table.ROWS_FILE, ((str(row), table.pack(landmark)) for row, landmark in enumerate(landmarks)))


def save(name: str, entries: Iterable[tuple[str, bytes]]) -> None:
    path = table.DATA_FOLDER / name
    # Writing over the file would crash a running server that has it mapped.
    path.unlink(missing_ok=True)
    marisa_trie.BytesTrie(sorted(entries)).save(str(path))


def main() -> None:
    gazetteer = Gazetteer()
    found = [*read_list(gazetteer), *read_travel(gazetteer), *read_nature(Path(sys.argv[1]) / SHAPEFILES, gazetteer)]
    # A sea that is cut at the 180th meridian has two rows, and a code may serve two airports.
    unique: dict[str, Landmark] = {}
    for landmark in sorted(found, key=lambda one: -one.fame):
        unique.setdefault(table.id_key(landmark.id), landmark)
    write(list(unique.values()))
    print(f"{len(unique)} landmarks")


if __name__ == "__main__":
    main()
