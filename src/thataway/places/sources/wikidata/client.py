"""Asks the Wikidata Query Service for the best-known items in a box."""

import re
from collections.abc import Iterator, Mapping
from string import Template
from typing import Any

from thataway.core.errors import Unavailable
from thataway.core.geo import Box
from thataway.core.http import Http, Reply, Service
from thataway.core.outages import ReplyNotJson
from thataway.core.settings import Settings
from thataway.core.text import clean
from thataway.places.sources.wikidata.items import Item

PUBLIC_URL = "https://query.wikidata.org"
TURN_S = _TIMEOUT_S = 65
"""The service itself gives up after 60 s."""

_MOST_ITEMS = 1500
# `mul` is the label for all languages that have none of their own.
_LANGUAGES = ("mul", "en", "ar", "de", "es", "fr", "it", "ja", "ko", "nl", "pl", "pt", "ru", "tr", "zh")
_QUERY = Template(r"""
SELECT ?item (SAMPLE(?at) AS ?point) (SAMPLE(?links) AS ?sitelinks)
  (GROUP_CONCAT(DISTINCT CONCAT(?role, ":", STR(?text)); separator="\n") AS ?facts)
WHERE {
  {
    SELECT ?item ?at ?links WHERE {
      SERVICE wikibase:box {
        ?item wdt:P625 ?at .
        bd:serviceParam wikibase:cornerSouthWest "Point($west $south)"^^geo:wktLiteral .
        bd:serviceParam wikibase:cornerNorthEast "Point($east $north)"^^geo:wktLiteral .
      }
      ?item wikibase:sitelinks ?links .
    }
    ORDER BY DESC(?links) LIMIT $most
  }
  { ?item rdfs:label ?text FILTER(LANG(?text) IN ($languages)) BIND(LANG(?text) AS ?role) }
  UNION { ?item skos:altLabel ?text FILTER(LANG(?text) IN ($languages)) BIND("alias" AS ?role) }
  UNION { ?item schema:description ?text FILTER(LANG(?text) = "en") BIND("description" AS ?role) }
  UNION { ?item wdt:P3749 ?text BIND("cid" AS ?role) }
}
GROUP BY ?item
""")
_ITEM = re.compile(r".*/(Q\d+)")
_POINT = re.compile(r"Point\((\S+) (\S+)\)")
_LONGEST_TEXT, _MOST_ALIASES = 250, 40


def query_for(box: Box) -> str:
    corners = {side: f"{degrees:.5f}" for side, degrees in box._asdict().items()}
    return _QUERY.substitute(corners, most=_MOST_ITEMS, languages=", ".join(f'"{code}"' for code in _LANGUAGES))


def ask(query: str, settings: Settings, http: Http) -> Reply:
    return http.fetch(
        Service("Wikidata", user_set=settings.wikidata_url is not None),
        f"{settings.wikidata_url or PUBLIC_URL}/sparql",
        params={"query": query},
        headers={"Accept": "application/sparql-results+json"},
        timeout_s=_TIMEOUT_S,
    )


def items_in(reply: Reply) -> list[Item]:
    """Raises Unavailable for an error, and for the cut-off answer that a query which times out leaves."""
    try:
        return [item for row in reply.checked().json()["results"]["bindings"] for item in _item(row)]
    except (KeyError, TypeError, ValueError, AttributeError):
        raise Unavailable(ReplyNotJson(reply.service.name)) from None


def _item(row: Mapping[str, Any]) -> Iterator[Item]:
    values = {name: cell["value"] for name, cell in row.items()}
    item, point = _ITEM.fullmatch(values["item"]), _POINT.fullmatch(values["point"])
    # A position on another globe has that globe's address before it.
    if not (item and point):
        return
    lines = (line.partition(":") for line in values["facts"].split("\n"))
    facts = [(role, clean(text[:_LONGEST_TEXT])) for role, _, text in lines if text]
    labels = {role: text for role, text in facts if role in _LANGUAGES}
    if "mul" in labels:
        labels.setdefault("en", labels.pop("mul"))
    aliases = [text for role, text in facts if role == "alias"][:_MOST_ALIASES]
    description, cid = (dict(facts).get(role, "") for role in ("description", "cid"))
    lat, lng = float(point[2]), float(point[1])
    if abs(lat) <= 90 and abs(lng) <= 180:
        yield Item(
            item[1], lat, lng, abs(int(values["sitelinks"])), labels, aliases, description, cid * cid.isdecimal()
        )
