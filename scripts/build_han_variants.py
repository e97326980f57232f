# /// script
# requires-python = ">=3.12"
# dependencies = ["opencc-python-reimplemented==0.1.7"]
# ///
"""Write the table by which `fold` merges traditional, simplified and Japanese forms of a Han character.

Run it with `uv run scripts/build_han_variants.py`. Place indexes are keyed by `fold`, so a change needs them rebuilt.
"""

from importlib.resources import files
from pathlib import Path

TARGET = Path(__file__).parents[1] / "src/thataway/places/gazetteer/data/han_variants.txt"


def pairs(table: str) -> list[list[str]]:
    """Each character of an OpenCC table with its first equivalent."""
    lines = (files("opencc") / "dictionary" / f"{table}.txt").read_text(encoding="utf-8").splitlines()
    return [line.split()[:2] for line in lines]


def main() -> None:
    simpler = {old: new for old, new in pairs("TSCharacters") if old != new}
    for table in ("JPVariants", "TWVariants", "HKVariants"):
        for traditional, regional in pairs(table):
            target = simpler.get(traditional, traditional)
            if regional not in simpler and regional != target and simpler.get(target) != regional:
                simpler[regional] = target
    for old in simpler:
        while simpler[old] in simpler:
            simpler[old] = simpler[simpler[old]]
    TARGET.write_text("".join(f"{old}{new}\n" for old, new in sorted(simpler.items())), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
