"""Whether a text that is the name of a town means that town."""

from thataway.core.place import Kind
from thataway.places.folding import fold
from thataway.places.gazetteer.area import AreaMatch as FoundArea
from thataway.places.gazetteer.area import Level
from thataway.places.gazetteer.ranking import BELIEVABLE_QUALITY
from thataway.places.query import Query
from thataway.places.search.pipeline import Outcome, local_worth
from thataway.places.search.text import Text
from thataway.places.vocabulary.meanings import Role

PLAINLY_NAMED = 0.9
_FAR_FROM_BIAS_M = 150_000
_SMALL_TOWN, _LARGE_TOWN = 5_000, 50_000


def is_far_fetched(found: FoundArea, text: Text, query: Query) -> bool:
    area, is_obscure = found.area, found.quality < BELIEVABLE_QUALITY
    if text.commas():
        return False
    if text.category and not _is_sizeable(found, query):
        return True
    kinds = text.phrases_of(Role.CATEGORY)
    last_kind = next((text.folded(kind.start) for kind in kinds if kind.start and kind.end == len(text)), "")
    # "Oxford University" is not the place called University in Oxford, Mississippi.
    if last_kind == fold(area.name):
        return True
    # With a bias in Aachen, "Hauptbahnhof" is not the quarter of that name in Braunschweig.
    is_minor = (is_obscure or last_kind or area.level is Level.DISTRICT) and area.prominence < BELIEVABLE_QUALITY
    if query.bias and is_minor and query.bias.centre.distance_to(area.point) > _FAR_FROM_BIAS_M:
        return True
    # Casablanca is listed under "White House" too. Such translations mean something else to whoever types them.
    is_translation = (
        len(text) > 1 and query.text.isascii() and set(text.folded().split()).isdisjoint(fold(area.name).split())
    )
    return is_obscure and is_translation


def _is_sizeable(found: FoundArea, query: Query) -> bool:
    """Whether a town outweighs the kind of place that its name also means, as Boulder and Reading do."""
    area = found.area
    if query.bias or found.quality < 1:
        return area.prominence >= BELIEVABLE_QUALITY and found.quality >= PLAINLY_NAMED
    return area.population >= (_SMALL_TOWN if area.country_code == query.region_code else _LARGE_TOWN)


def outweighs(outcome: Outcome, area: FoundArea, worth: float, query: Query) -> bool:
    """Whether what the regions gave is likelier to be meant than the town that the whole text names."""
    found, mention, town = outcome.found, outcome.mention, area.area
    is_in_another_city = mention is not None and mention.area.is_settlement and not mention.area.contains(town)
    if not found or found.is_category or not found.best.is_literal:
        # "Central Park, New York" is in the city, though a village in the state once had that name.
        if is_in_another_city and area.quality < PLAINLY_NAMED and mention and mention.span[0]:
            return True
        return bool(found) and area.quality < BELIEVABLE_QUALITY and found.best.is_whole
    record = found.best.record
    if town.point.distance_to(record.point) <= town.radius_m:
        if record.kind is Kind.DISTRICT and mention and mention.firm and area.quality < PLAINLY_NAMED:
            return True  # A city may be listed under the name of one of its quarters.
        # The station or the hotel that is named after its town is not the town.
        is_the_ground_itself = "place" in record.tags or record.kind is Kind.STREET
        return town.level is Level.DISTRICT and (
            is_the_ground_itself or (bool(record.wkb) and record.prominence > worth)
        )
    if mention and mention.firm:
        return town.population < _SMALL_TOWN or is_in_another_city
    return local_worth(found.best, query) > worth
