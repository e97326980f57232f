"""Write the gazetteer that ships in `src/thataway/places/gazetteer/data`. It needs npm, and takes about two minutes:

    uv run --with-requirements scripts/gazetteer/requirements.txt python -m scripts.build_gazetteer

Run it again after any change to `fold`.
"""

import json
import re
from array import array
from pathlib import Path

import marisa_trie

from scripts.gazetteer import geography, naming, sources, translating
from scripts.gazetteer.sources import Record
from thataway.places.gazetteer import postcode_files, tables
from thataway.places.gazetteer.area import Level

# In a postcode pattern, a hyphen or space that is required. People leave them out.
SEPARATOR = r"(?<=\d\})(?:-|\\s)(?![?*])"


def replace(path: Path, content: bytes) -> None:
    """Writing over a file would crash a running server that has it mapped."""
    path.unlink(missing_ok=True)
    path.write_bytes(content)


def storage_order(record: Record) -> tuple[int, ...]:
    lat, lng = (round(degrees * tables.STEPS_PER_DEGREE) for degrees in record.point)
    return min(record.level, Level.TOWN), lat // tables.BAND_STEPS, lng, record.geonames_id


def write_areas(keys: dict[Record, int]) -> None:
    labels = marisa_trie.Trie(record.name for record in keys)
    replace(tables.DATA_FOLDER / tables.LABELS_FILE, labels.tobytes())
    by_id = sorted(keys, key=lambda record: record.geonames_id)
    columns = {
        "geonames_id": (record.geonames_id for record in keys),
        "lat": (round(record.point.lat * tables.STEPS_PER_DEGREE) for record in keys),
        "lng": (round(record.point.lng * tables.STEPS_PER_DEGREE) for record in keys),
        "population": (record.population for record in keys),
        "parent": (keys.get(record.parent, tables.NO_PARENT) for record in keys),
        "label": (labels[record.name] for record in keys),
        "by_id": (keys[record] for record in by_id),
        "radius": (round(record.radius_m / tables.RADIUS_STEP_M) for record in keys),
        "country": (int.from_bytes(record.country_code.encode()) for record in keys),
        "level": (record.level for record in keys),
        "prominence": (round(record.prominence * tables.PROMINENCE_STEPS) for record in keys),
    }
    packed = (array(code, columns[name]).tobytes() for name, code in tables.COLUMNS.items())
    replace(tables.DATA_FOLDER / tables.AREAS_FILE, b"".join(packed))


def write_names(keys: dict[Record, int]) -> None:
    claimed = naming.claimed_names(keys)
    names = (
        (phrase, bytes([how]) + key.to_bytes(tables.KEY_BYTES))
        for record, key in keys.items()
        for phrase, how in naming.phrases(record, claimed).items()
    )
    replace(tables.DATA_FOLDER / tables.NAMES_FILE, marisa_trie.BytesTrie(names).tobytes())
    translations = (
        (f"{key} {language}", name.encode())
        for record, key in keys.items()
        for language, name in record.translations.items()
        if name != record.name
    )
    replace(tables.DATA_FOLDER / tables.TRANSLATIONS_FILE, marisa_trie.BytesTrie(translations).tobytes())


def write_postcodes() -> None:
    us_codes = postcode_files.compile_table(sources.npm_file(*sources.US_POSTCODES).decode())
    replace(postcode_files.US_TABLE, us_codes.tobytes())
    countries = sources.geonames_table("countries")
    shapes = {code: shape for code, facts in countries.items() if (shape := facts["postalcoderegex"].strip())}
    shapes = {code: re.sub(SEPARATOR, r"\g<0>?", shape) for code, shape in shapes.items()}
    postcode_files.SHAPES_FILE.write_text(json.dumps(shapes, indent=0, sort_keys=True) + "\n", encoding="utf-8")


def main() -> None:
    records = sources.read_records()
    translating.translate(records)
    keys = {record: key for key, record in enumerate(sorted(geography.survey(records), key=storage_order))}
    write_areas(keys)
    write_names(keys)
    write_postcodes()


if __name__ == "__main__":
    main()
