"""How widely known a place is, from the evidence in its tags."""

import math
import re
from collections.abc import Mapping

_ITEM = re.compile(r"Q(\d{1,10})\b")
_LANGUAGE = re.compile(r" name:[a-z]{2,3}(?!\S)")
# Each piece of evidence closes this share of the gap to full fame.
_SHARES = {"wikipedia": 0.2, "wikidata": 0.12, "wikimedia_commons": 0.05, "image": 0.03, "heritage": 0.06}
_ATTRACTION, _WORLD_HERITAGE, _OLDEST_ITEM, _MOST_LANGUAGES = 0.18, 0.4, 0.5, 0.7
# Wikidata numbered the subjects of the largest Wikipedias first, so a low number means many articles.
_OLD_ITEM_DIGITS, _NEW_ITEM_DIGITS = 4.7, 7.2
# Bilingual towns give every shop a few names.
_LOCAL_LANGUAGES, _WORLD_LANGUAGES = 2, 40


def languages_of(tags: Mapping[str, str]) -> int:
    """The number of languages in which the map names a place."""
    return len(_LANGUAGE.findall(" " + " ".join(tags)))


def is_world_heritage(tags: Mapping[str, str]) -> bool:
    return tags.get("heritage") == "1" or "ref:whc" in tags


def fame_of(tags: Mapping[str, str]) -> float:
    """From 0 to 1. A chain's branches often carry the article and the names of their brand, which do not count."""
    if "brand" in tags and tags.get("wikidata") in (None, tags.get("brand:wikidata")) and "wikipedia" not in tags:
        return 0.0
    shares = [share for key, share in _SHARES.items() if key in tags]
    shares += [_ATTRACTION * (tags.get("tourism") == "attraction"), _WORLD_HERITAGE * is_world_heritage(tags)]
    if item := _ITEM.match(tags.get("wikidata", "")):
        shares.append(_OLDEST_ITEM * _between(math.log10(1 + int(item[1])), _NEW_ITEM_DIGITS, _OLD_ITEM_DIGITS))
    if (languages := languages_of(tags)) > _LOCAL_LANGUAGES:
        shares.append(_MOST_LANGUAGES * _between(*map(math.log, (languages, _LOCAL_LANGUAGES, _WORLD_LANGUAGES))))
    return round(1 - math.prod([1 - share for share in shares]), 3)


def _between(value: float, none: float, full: float) -> float:
    return min(1.0, max(0.0, (value - none) / (full - none)))
