"""Seeded requests for every tool, drawn from an extract. No name, position or URL is used twice."""

import random
from itertools import islice

import osmium

from tests.support.search_cases import read_cases
from tests.support.shared import SHARED_DATA
from thataway.core.geo import Point

PLACE_KEYS = {"amenity", "shop", "tourism", "leisure", "office"}
KINDS = ("cafes", "pharmacy", "restaurants", "supermarket")
MATRIX_SIDE = 25


def at(point):
    return {"latLng": {"latitude": point.lat, "longitude": point.lng}}


class Workload:
    def __init__(self, extract, town, coverage):
        self._chance = random.Random(11)
        named = {}
        for entity in osmium.FileProcessor(extract).with_locations().with_filter(osmium.filter.EmptyTagFilter()):
            spot = entity if entity.is_node() else entity.nodes[0] if entity.is_way() else None
            if spot is None or not spot.location.valid():
                continue
            tags, point = dict(entity.tags), Point(spot.location.lat, spot.location.lon)
            if "name" in tags and PLACE_KEYS & tags.keys():
                named[f"{tags['name']}, {town}"] = point
            if {"addr:street", "addr:housenumber"} <= tags.keys():
                named[f"{tags['addr:street']} {tags['addr:housenumber']}, {town}"] = point
        places = [(text, point) for text, point in named.items() if coverage.holds(point)]
        self._chance.shuffle(places)
        self._points = [point for _, point in places]
        self._texts = (text for text, _ in places)
        files = SHARED_DATA.glob(f"cases/asked-{extract.name.partition('.')[0]}.jsonl")
        self._asked = (case["query"] for file in files for case in read_cases(file))

    def texts(self, count):
        texts = list(islice(self._texts, count))
        assert len(texts) == count, "the extract has too few names for this many calls"
        return texts

    def position(self):
        return at(Point(*(axis + self._chance.uniform(-1e-4, 1e-4) for axis in self._chance.choice(self._points))))

    def search(self):
        return {"textQuery": self.texts(1)[0]}

    def asked(self):
        """A search as agents word it."""
        return {"textQuery": next(self._asked)}

    def category(self):
        bias = {"circle": {"center": self.position()["latLng"]}}
        return {"textQuery": self._chance.choice(KINDS), "locationBias": bias}

    def route_by_names(self):
        return {end: {"address": text} for end, text in zip(("origin", "destination"), self.texts(2), strict=True)}

    def route_by_positions(self):
        return {"origin": self.position(), "destination": self.position()}

    def names(self):
        return {"queries": [{"text": text} for text in self.texts(20)]}

    def weather(self):
        """The one request that repeats, since it is the cached call that is timed."""
        return {"location": {"address": "London, UK"}}

    def long_url(self):
        lat, lng = self.position()["latLng"].values()
        feature = ":".join(hex(self._chance.getrandbits(63)) for _ in range(2))
        data = f"!3m1!4b1!4m6!3m5!1s{feature}!8m2!3d{lat:.7f}!4d{lng:.7f}!16s%2Fg%2F11b6d8mk0c"
        return {
            "urls": [f"https://www.google.com/maps/place/Corner+Shop/@{lat:.4f},{lng:.4f},17z/data={data}?entry=ttu"]
        }

    def along_route(self):
        return {"textQuery": self._chance.choice(KINDS), "routeEndpoints": self.route_by_positions()}

    def matrix(self):
        return {side: [self.position() for _ in range(MATRIX_SIDE)] for side in ("origins", "destinations")}

    def reachable_area(self):
        return {"origin": self.position(), "minutes": 10, "travelMode": "WALK", "textQuery": self._chance.choice(KINDS)}

    def transit(self):
        return self.route_by_positions() | {"travelMode": "TRANSIT"}

    def departures(self):
        return {"location": self.position()}
