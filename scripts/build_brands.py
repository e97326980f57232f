"""Derive the other names of chains from the npm package name-suggestion-index, and from chain_nicknames.txt.

    npm pack name-suggestion-index && tar xzf name-suggestion-index-*.tgz
    python scripts/build_brands.py package

Run it again after a change to `fold`.
"""

import argparse
import json
import re
from collections import Counter, defaultdict
from pathlib import Path

import marisa_trie

from thataway.places.folding import fold
from thataway.places.sources.osm.naming import BRANDS, brand_key
from thataway.places.vocabulary.tables import read_entries

NICKNAMES = Path(__file__).with_name("chain_nicknames.txt")
NAME_TAG = re.compile(
    r"(?:brand|short_name|official_name|alt_name)(?::(?:ar|de|en|es|fi|fr|it|ja|ko|nl|pl|pt|ru|tr|zh)(?:-\w+)?)?"
)
MOST_NAMES = 28


def chains(package):
    """The entries of each chain, by the key of its Wikidata item."""
    found = defaultdict(list)
    for path, category in json.loads((package / "dist/json/nsi.json").read_text(encoding="utf-8"))["nsi"].items():
        for item in category["items"] if path.startswith("brands/") else ():
            if "brand:wikidata" in item["tags"]:
                found[brand_key(item["tags"]["brand:wikidata"], item["tags"])].append(item)
    return found


def names_of(entries, nicknames):
    names = [fold(value) for item in entries for key, value in item["tags"].items() if NAME_TAG.fullmatch(key)]
    # Of the other names that mappers have used, those that only add words to one of these.
    longer = [fold(name) for item in entries for name in item.get("matchNames", ())]
    names += [name for name in longer if any(name.startswith(f"{short} ") for short in names)]
    known_as = [nickname for name in names for nickname in nicknames.get(name, ())]
    # One spelling stands for those that differ only in their spaces.
    return list({name.replace(" ", ""): name for name in [*known_as, *names] if len(name) > 1}.values())[:MOST_NAMES]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("package", type=Path, help="the unpacked npm package")
    nicknames = {fold(name): [*map(fold, others.split(", "))] for name, others in read_entries(NICKNAMES)}
    by_item, owners = chains(parser.parse_args().package), defaultdict(Counter)
    for item, entries in by_item.items():
        owners[item][item] += 1
        for tags in (entry["tags"] for entry in entries):
            for name in filter(None, map(tags.get, ("name", "name:en", "brand"))):
                owners[brand_key(fold(name), tags)][item] += 1
    names = {item: names_of(entries, nicknames) for item, entries in by_item.items()}
    # A name that several chains bear goes to the one with most of its entries.
    mains = {key: item for key, items in owners.items() for item, count in items.items() if count > items.total() / 2}
    sole = {key: names[item] for key, item in mains.items() if key and item}
    rows = ((key, ";".join(others).encode()) for key, others in sorted(sole.items()) if len(others) > 1)
    marisa_trie.BytesTrie(rows).save(str(BRANDS))


if __name__ == "__main__":
    main()
