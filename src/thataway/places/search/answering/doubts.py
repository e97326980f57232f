"""What a reader must know about the first place of an answer."""

from collections.abc import Iterator, Sequence

from thataway.core.notices import Notice
from thataway.core.place import Kind, Place
from thataway.places.gazetteer.gazetteer import Gazetteer
from thataway.places.house_numbers import number_keys
from thataway.places.record import Record
from thataway.places.search import notices as say
from thataway.places.search.answering.results import LANDMARK_PROMINENCE
from thataway.places.search.candidates.candidate import FITS_FROM, Candidate
from thataway.places.search.candidates.kinds import Listed
from thataway.places.search.reading import Reading
from thataway.places.search.scoring.ranking import SURE_FROM, Ranking
from thataway.places.search.words.annotation import Annotation
from thataway.places.search.words.text import hull
from thataway.places.sources.osm.tagging import is_stop
from thataway.places.vocabulary.categories import label, main_kind
from thataway.places.vocabulary.matching import EVERYDAY
from thataway.places.vocabulary.meanings import Role
from thataway.places.vocabulary.needs import Topic
from thataway.places.vocabulary.weights import HINT

FAR_FROM_BIAS_M = 50_000
_NEXT_DOOR_M, _SAME_BLOCK_M = 60, 150


def doubts(
    reading: Reading, ranking: Ranking, places: Sequence[Listed], place: Place, gazetteer: Gazetteer
) -> list[Notice]:
    best = ranking.candidates[0]
    kind = main_kind(place.tags)
    name = place.name or f"an unnamed {label(kind).lower() if kind else 'place'}"
    notices = [*_about_the_place(reading, best, name), *_about_where(reading, best, places, place, gazetteer)]
    if (
        _is_only_where(best, reading.marks)
        or _may_be_a_chain(best, reading.marks)
        or best.features.get("left of its title")
        or (ranking.probability < SURE_FROM and not _is_plain(best, reading.marks, notices))
    ):
        notices.append(unmatched(reading, best, name))
    return notices


def _is_only_where(best: Candidate, marks: Annotation) -> bool:
    """Whether a name before its address was not found, or a county after its town."""
    is_address = best.match.number or best.record.kind is Kind.STREET
    is_after_town = best.scope.town and best.left & marks.proper & marks.text.commas > best.scope.town.own
    return bool(is_after_town or (is_address and best.left & marks.core & -marks.core & ~marks.text.digits))


def _may_be_a_chain(best: Candidate, marks: Annotation) -> bool:
    """Many chains bear the name of a product that they do not sell: "Boots store"."""
    product = best.kind.mask if best.kind and best.kind.topic is Topic.PRODUCT else 0
    return bool(product & marks.text.capitalised & ~marks.role(Role.CATEGORY))


def _is_plain(best: Candidate, marks: Annotation, notices: Sequence[Notice]) -> bool:
    """Whether nothing more is to be said: it is the very name or kind asked for, or `notices` say how it differs."""
    subject = marks.core & ~best.scope.mask
    if best.words_left(marks) or notices:
        return not best.words_left(marks)
    if best.kind:
        is_everyday = (
            best.kind.strength >= EVERYDAY and best.kind.fit(best.record.categories) == 1 and not best.kind.topic
        )
        return is_everyday and not subject & ~best.kind.mask
    # The town of "station in Minsk" says where, and names no station.
    where = best.scope.mask if best.scope.town and best.scope.town.is_set_off else 0
    is_named = best.match.is_exact and bool(best.match.mask & ~where)
    return is_named and not subject & ~(best.match.mask | best.address_words | best.kind_words)


def unmatched(reading: Reading, best: Candidate, name: str) -> Notice:
    text = reading.marks.text
    if left := best.words_left(reading.marks):
        return say.Unmatched(text.quote(left), name)
    if not best.kind:
        return say.MatchesInPart(name)
    if best.kind.topic is Topic.GUIDE:
        return say.ChosenFromTheMap()
    key = max(best.record.categories, key=lambda key: best.kind.weights.get(key, 0) if best.kind else 0)
    return say.ReadAsKind(text.quote(best.kind.mask), label(key.removeprefix(HINT)))


def _about_the_place(reading: Reading, best: Candidate, name: str) -> Iterator[Notice]:
    match, marks = best.match, reading.marks
    if best.scope.town and best.lacks_the_towns_name(marks) and not (match.is_exact and match.mask & ~best.kind_words):
        yield say.NothingCalled(marks.text.quote(hull(best.scope.town.own | best.kind_words)))
    elif best.kind and not best.kind_words & marks.plurals:
        subject = marks.core & ~best.scope.mask
        titles = (title for title in marks.titles if not subject & ~title and hull(subject) & marks.minor)
        yield from (say.NothingCalled(marks.text.quote(title)) for title in titles)
    if best.kind and best.listing:
        if best.listing.is_outside and best.scope.zone:
            yield say.NoneInside(best.scope.zone.name)
        if best.kind.fit(best.record.categories) < FITS_FROM:
            yield say.WiderKind(marks.text.quote(best.kind.mask))
        return
    if match.approximate:
        yield match.approximate
    if match.slips:
        yield say.ClosestSpelling(name)
    if is_stop(best.record.tags) and not best.kind_words:
        yield say.OnlyAStop(name)
    if marks.topics & best.left and not best.left & marks.core:
        yield say.TopicNotAnswered()


def _about_where(
    reading: Reading, best: Candidate, places: Sequence[Listed], place: Place, gazetteer: Gazetteer
) -> Iterator[Notice]:
    town, anchor, bias = best.scope.town, best.scope.anchor, reading.query.bias
    if anchor:
        is_rough_address = not best.kind and anchor.match and anchor.match.number
        yield from () if is_rough_address or best.address_words & anchor.mask else anchor.notices
        if anchor.match and not (best.kind or anchor.is_near) and _is_elsewhere(best, anchor.match.record):
            yield say.OtherAddress(anchor.zone.name)
    named = anchor.match.record if anchor and anchor.match else None if best.kind or anchor else best.record
    if town:
        is_bounded = best.scope.town_zone and best.scope.town_zone.outline
        if best.outside_m and is_bounded and named is best.record and not town.own & best.match.mask:
            yield say.JustOutside(place.name, town.area.name)
        if town.greater and not town.own & best.match.mask:
            yield say.InstalledNamesake(*(gazetteer.place(area).label for area in (town.area, town.greater)))
    elif named and bias:
        if (gap_m := bias.centre.distance_to(named.point)) > FAR_FROM_BIAS_M + (bias.radius_m or 0):
            yield say.FarFromBias(place.label, gap_m / 1000)
    elif named and ((len({one.record.locality for one in places}) > 1 and not best.kind) or best.is_brand):
        yield say.FromEverywhere()
    elif named and not (_is_known(named) or _says_where(reading, best, named)):
        yield say.MaybeNamesake(place.label)


def _is_elsewhere(best: Candidate, address: Record) -> bool:
    """Whether a named place is at another address than the one given with it."""
    own, given = (record.tags.get("addr:housenumber") for record in (best.record, address))
    distance_m = best.distance_m or 0
    if address.kind is Kind.ADDRESS and own and given:
        return set(number_keys(own)).isdisjoint(number_keys(given)) or distance_m > _SAME_BLOCK_M
    is_on_it = best.scope.anchor is not None and bool(best.address_words & best.scope.anchor.mask)
    return (
        address.kind in (Kind.ADDRESS, Kind.STREET)
        and not is_on_it
        and distance_m > _NEXT_DOOR_M + best.record.radius_m
    )


def _says_where(reading: Reading, best: Candidate, named: Record) -> bool:
    """Whether other words than its name, or a town within that, agree with where it is."""
    zones = (one.covered.zone for one in reading.mentions if one.covered and one.area.is_settlement)
    return bool(best.nearby_words or best.address_words) or any(zone.gaps([named.point]) == [0] for zone in zones)


def _is_known(record: Record) -> bool:
    """Only such a place is unlikely to be the namesake of a famous one that is not installed."""
    return record.prominence >= LANDMARK_PROMINENCE and ("wikidata" in record.tags or "wikipedia" in record.tags)
