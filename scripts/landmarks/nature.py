"""Reads lakes, seas, ranges, deserts and islands from Natural Earth's 1:10 million shapefiles."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import shapefile
import shapely
from shapely.geometry import shape

from thataway.core.clock import country_at
from thataway.core.geo import Point
from thataway.core.ids import Origin, PlaceId
from thataway.places.folding import fold
from thataway.places.gazetteer.area import Level
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.landmarks.landmark import Fame, Landmark, landmark_kinds

_LAYERS = ("lakes", "geography_regions_polys", "geography_regions_points", "geography_marine_polys")
_KINDS = {
    feature_class: kind
    for kind, classes in {
        "lake": "lake,reservoir,alkaline lake",
        "island": "island,island group",
        "range": "range/mtn",
        "desert": "desert",
        "cape": "cape",
        "falls": "waterfall",
        "valley": "valley,gorge",
        "sea": "sea,ocean",
        "bay": "gulf,bay,strait,sound,channel,lagoon,fjord,inlet",
        "reef": "reef",
        "region": "plateau,pen/cape,peninsula,geoarea,coast,plain,delta,basin,isthmus,wetlands,depression,pole",
    }.items()
    for feature_class in classes.split(",")
}
_LANGUAGES = ("ar", "de", "es", "fr", "hi", "it", "ja", "ko", "nl", "pl", "pt", "ru", "tr", "zh")
# The greatest scale rank, which is 0 for what even the smallest world map shows.
_FAMES = ((1, Fame.WORLDWIDE), (3, Fame.NATIONAL), (6, Fame.REGIONAL), (99, Fame.OBSCURE))
_ABBREVIATED = re.compile(r"\w\.")
_IN_ONE_COUNTRY_M = 400_000


def read_nature(folder: Path, gazetteer: Gazetteer) -> Iterator[Landmark]:
    for layer in _LAYERS:
        with shapefile.Reader(folder / f"ne_10m_{layer}.shp") as reader:
            for item in reader.iterShapeRecords():
                row = {key.lower(): value for key, value in item.record.as_dict().items()}
                if row["name"] and row["featurecla"].lower() in _KINDS:
                    landmark = _landmark(row, shapely.make_valid(shape(item.shape)), gazetteer)
                    yield from [] if _is_a_state(landmark, gazetteer) else [landmark]


def _is_a_state(landmark: Landmark, gazetteer: Gazetteer) -> bool:
    """As Iceland and Alaska are, which the gazetteer has already."""
    return any(
        area.level <= Level.STATE and area.point.distance_to(landmark.point) <= _IN_ONE_COUNTRY_M + landmark.radius_m
        for area, *_ in gazetteer.named(fold(landmark.names[0]))
    )


def _landmark(row: Mapping[str, Any], outline: shapely.Geometry, gazetteer: Gazetteer) -> Landmark:
    kind = _KINDS[row["featurecla"].lower()]
    largest = max(shapely.get_parts(outline), key=lambda part: part.area)
    middle = largest.centroid if largest.contains(largest.centroid) else largest.representative_point()
    point = Point(round(middle.y, 4), round(middle.x, 4))
    edge = [Point(lat, lng) for lng, lat in shapely.get_coordinates(largest.convex_hull)]
    radius_m = round(max(landmark_kinds()["peak"].radius_m, *map(point.distance_to, edge)), -2)
    countries = {country_at(one) for one in (point, *edge)} - {""}
    is_in_one = len(countries) == 1 and radius_m <= _IN_ONE_COUNTRY_M and kind not in ("sea", "bay")
    country = gazetteer.country(countries.pop()) if is_in_one else None
    # `name` may be abbreviated or in capitals, and `name_en` may lack its "Lake".
    written = row["name"].title() if row["name"].isupper() else row["name"]
    is_shortened = row["name"].isupper() or _ABBREVIATED.search(written)
    main = (row["name_en"] if is_shortened else "") or written
    if " " not in main and row["name_en"].startswith(f"{main} "):
        main = written = row["name_en"]
    if kind == "lake" and " " not in main:
        main = f"Lake {main}"
    others = [row[f"name_{language}"] for language in ("en", *_LANGUAGES)]
    # A lake that is just "Baker" in German must not answer to that word.
    others = [name for name in others if name and (kind == "island" or name not in main.split())]
    fame = next(fame for greatest, fame in _FAMES if row["scalerank"] <= greatest)
    return Landmark(
        PlaceId(Origin.NATURAL_EARTH, row["ne_id"], point),
        kind,
        fame,
        radius_m,
        country.country_code if country else "",
        country.geonames_id if country else 0,
        True,
        tuple(
            dict.fromkeys(
                [
                    main[0].upper() + main[1:],
                    *([] if _ABBREVIATED.search(written) or kind == "lake" else [written]),
                    *others,
                ]
            )
        ),
        {},
    )
