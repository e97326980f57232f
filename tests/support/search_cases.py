"""Makes fresh search cases from an extract's own tags, and scores a search on them. It shares no code with the search.

A case is {"kind", "query", "accept": [[lat, lng, metres], …]}; the first result must lie in one of the circles.
A case without circles is right only if nothing is found.
"""

import json
import random
import re
import unicodedata
from collections import Counter, defaultdict
from itertools import islice
from typing import NamedTuple

import osmium

from thataway.core.clock import zone_at
from thataway.core.errors import ThatawayError
from thataway.core.geo import Point

POI_KEYS = ("amenity", "shop", "tourism", "leisure", "office", "craft", "healthcare", "historic")
OTHER_NAMES = ("name:en", "alt_name", "official_name", "short_name")
SLACK_M = 60
QUESTIONS = (
    "what are the opening hours of {name} in {town}?",
    "website for {name}, {town}",
    "When does {name} in {town} close tomorrow",
    "does {name}, {town} have wifi",
    "find {name} in {town}",
    "{name} {town} contact details",
    "is {name} in {town} wheelchair accessible?",
    "where is {name} ({town})",
)
KINDS = {
    ("amenity", "pharmacy"): ("nearest pharmacy to", "where can I find a pharmacy near"),
    ("amenity", "cafe"): ("coffee close to", "cafés around"),
    ("amenity", "bank"): ("any banks near",),
    ("amenity", "restaurant"): ("good restaurants near", "restaurant within walking distance of"),
    ("amenity", "fuel"): ("gas stations near", "petrol station next to"),
    ("tourism", "hotel"): ("hotels close to",),
    ("shop", "supermarket"): ("closest supermarket to",),
}
SHORT_FORMS = {
    "Street": "St",
    "Avenue": "Ave.",
    "Road": "Rd",
    "Drive": "Dr",
    "Boulevard": "Blvd",
    "Highway": "Hwy",
    "North": "N",
    "South": "S.",
    "East": "E",
    "West": "W",
    "Caddesi": "Cd.",
    "Sokak": "Sk.",
    "strasse": "str.",
}
# Model-labelled: real places that none of the extracts holds, and towns that none covers.
ABSENT = (
    "Gramercy Oyster Parlour",
    "Hotel Zum Blauen Walfisch",
    "Tour Perret",
    "Royal Pavilion Tea Rooms",
    "Luigi's Pizza",
    "Prospect Park Zoo",
    "Hotel Adlon",
    "Golden Gate Bakery",
    "St Swithin's Church",
    "Museum of Broken Relationships",
    "Blue Heron Cafe",
    "14 Nightingale Crescent",
    "Kirschblütenweg 7",
    "Tokyo Sushi Palace",
    "Harrods",
)
UNCOVERED = ("Lisbon", "Denver, CO", "Osaka", "Leeds, UK", "Graz", "Nairobi")


class Mapped(NamedTuple):
    tags: dict
    point: Point
    radius_m: float

    def circle(self, slack_m=SLACK_M):
        return [*self.point, self.radius_m + slack_m]


def mapped_objects(extract):
    keys = osmium.filter.KeyFilter(*POI_KEYS, "name", "addr:housenumber")
    for item in osmium.FileProcessor(extract, osmium.osm.NODE | osmium.osm.WAY).with_locations().with_filter(keys):
        spots = [node.location for node in (item.nodes if item.is_way() else [item]) if node.location.valid()]
        if spots:
            lats, lngs = [spot.lat for spot in spots], [spot.lon for spot in spots]
            low, high = Point(min(lats), min(lngs)), Point(max(lats), max(lngs))
            middle = Point((low.lat + high.lat) / 2, (low.lng + high.lng) / 2)
            yield Mapped(dict(islice(item.tags, len(item.tags))), middle, low.distance_to(high) / 2)


def fresh_cases(extract, seed, each=30):
    """Up to `each` cases of every kind. Any object that bears the name that is asked for is accepted."""
    chance = random.Random(seed)
    town, number_first, zone = FRESH_EXTRACTS[extract.name.partition(".")[0]]
    objects = [one for one in mapped_objects(extract) if zone in (None, zone_at(one.point).key)]
    bearers = defaultdict(list)
    for one in objects:
        for name in {plain(value) for key, value in one.tags.items() if "name" in key or key == "brand"}:
            bearers[name].append(one)
    places = [one for one in objects if len(one.tags.get("name", "")) > 3 and not one.tags.keys().isdisjoint(POI_KEYS)]
    places = [one for one in places if one.tags.get("shop") != "vacant"]
    wordings = {
        "name": lambda name: f"{name}, {town}",
        "name-as-typed": lambda name: f"{plain(name)} {town.lower().replace(',', '')}",
        "typo": lambda name: (slip := with_typo(name, chance)) and plain(slip) not in bearers and f"{slip}, {town}",
        "question": lambda name: chance.choice(QUESTIONS).format(name=name, town=town),
    }

    def named(kind, names, wording):
        asked = ((wording(name), bearers[plain(name)]) for name in chance.sample(names, len(names)))
        cases = (_case(kind, query, [one.circle() for one in same]) for query, same in asked if query)
        return list(islice(cases, each))

    names = sorted({one.tags["name"] for one in places})
    others = sorted({one.tags[key] for one in places for key in OTHER_NAMES if key in one.tags} - {*names})
    sole = [one for one in places if len(bearers[plain(one.tags["name"])]) == 1]
    absent = [name for name in ABSENT if plain(name) not in bearers]
    return [
        *(case for kind, wording in wordings.items() for case in named(kind, names, wording)),
        *named("other-name", [name for name in others if ";" not in name], wordings["name"]),
        *islice(_address_cases(objects, town, chance, number_first), 2 * each),
        *islice(_category_cases(objects, sole, town, chance), each),
        *(_case("absent", f"{name}, {town}", []) for name in absent),
        *(_case("uncovered", f"{name}, {chance.choice(UNCOVERED)}", []) for name in chance.sample(names, each // 2)),
    ]


def _address_cases(objects, town, chance, number_first):
    houses = defaultdict(list)
    for one in objects:
        if "addr:street" in one.tags and re.match(r"\d", one.tags.get("addr:housenumber", "")):
            houses[one.tags["addr:street"], one.tags["addr:housenumber"]].append(one)
    for turn, (street, number) in enumerate(chance.sample(sorted(houses), len(houses))):
        same = houses[street, number]
        written = (
            re.sub(rf"({'|'.join(SHORT_FORMS)})\b", lambda word: SHORT_FORMS[word[0]], street) if turn % 2 else street
        )
        line = f"{number} {written}" if number_first else f"{written} {number}"
        code = same[0].tags.get("addr:postcode", "") if turn % 3 == 0 else ""
        where = f"{town} {code}" if number_first else f"{code} {town}"
        yield _case("address", f"{line}, {where.strip()}", [one.circle(40) for one in same])


def _category_cases(objects, anchors, town, chance):
    """Right is any of the kind that is at most half as far again as the nearest, or 100 m further."""
    of_kind = {tag: [one for one in objects if one.tags.get(tag[0]) == tag[1]] for tag in KINDS}
    for anchor in chance.sample(anchors, len(anchors)):
        tag = chance.choice([tag for tag in KINDS if of_kind[tag]])
        gaps = [(anchor.point.distance_to(one.point), one) for one in of_kind[tag] if one is not anchor]
        nearest = min((gap for gap, _ in gaps), default=None)
        if nearest is not None and nearest < 2_000 and anchor.tags.get(tag[0]) != tag[1]:
            circles = [one.circle(30) for gap, one in gaps if gap <= 1.5 * nearest + 100 + 2 * anchor.radius_m]
            yield _case("category-near", f"{chance.choice(KINDS[tag])} {anchor.tags['name']}, {town}", circles)


def _case(kind, query, accept):
    return {"kind": kind, "query": query, "accept": accept}


def plain(name):
    """As a hasty person types it: no capitals, Latin accents or punctuation."""
    letters = re.sub(r"(?<=[a-z])[\u0300-\u036f]+|['’.]", "", unicodedata.normalize("NFD", name.lower()))
    return " ".join(re.sub(r"[-,\"()/|:]", " ", unicodedata.normalize("NFC", letters)).split())


def with_typo(name, chance):
    """One letter swapped, dropped, doubled or wrong, inside a word of at least six."""
    words = list(re.finditer(r"[A-Za-zÀ-ӿ]{6,}", name))
    if not words:
        return None
    word = chance.choice(words)
    at = chance.randrange(word.start() + 1, word.end() - 1)
    slip = chance.choice([name[at + 1] + name[at], name[at + 1], name[at] + name[at : at + 2], "e" + name[at + 1]])
    return name[:at] + slip + name[at + 2 :]


def read_cases(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def first_point(thataway, query):
    try:
        places = thataway.call("search_places", {"textQuery": query}).get("places")
    except ThatawayError:
        return None
    return Point(*places[0]["location"].values()) if places else None


class Score:
    """`search(query)` gives the position of the first result, or None."""

    def __init__(self, cases, search):
        self.verdicts = [(case, _verdict(case, search(case["query"]))) for case in cases]
        self.kinds = list(dict.fromkeys(case["kind"] for case in cases))

    def share(self, verdict, kind=None):
        counts = Counter(given for case, given in self.verdicts if kind in (None, case["kind"]))
        return counts[verdict] / counts.total()

    @property
    def misses(self):
        return [f"{verdict}: {case['query']}" for case, verdict in self.verdicts if verdict != "right"]

    def __str__(self):
        kinds = ", ".join(f"{kind} {self.share('right', kind):.1%}" for kind in self.kinds)
        return f"{self.share('right'):.1%} right and {self.share('wrong'):.1%} wrong of {len(self.verdicts)} ({kinds})"


def _verdict(case, found):
    if found is None:
        return "empty" if case["accept"] else "right"
    is_accepted = any(Point(*found).distance_to(Point(lat, lng)) <= metres for lat, lng, metres in case["accept"])
    return "right" if is_accepted else "wrong"


class Fresh(NamedTuple):
    town: str
    number_first: bool = False
    zone: str | None = None
    """Keeps out what lies across a border."""


FRESH_EXTRACTS = {
    "helsinki-centre": Fresh("Helsinki"),
    "tokyo-merged": Fresh("Tokyo"),
    "taipei-block": Fresh("Taipei"),
    "ankara-north": Fresh("Ankara"),
    "imperial-county": Fresh("California", number_first=True, zone="America/Los_Angeles"),
    "maldives": Fresh("Maldives"),
    "liechtenstein-2021": Fresh("Liechtenstein", zone="Europe/Vaduz"),
    "baltimore": Fresh("Baltimore, MD", number_first=True),
}
