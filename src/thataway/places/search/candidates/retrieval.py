"""Retrieves the records that may be named in a query. One rare word is enough."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from thataway.core.geo import Box
from thataway.core.place import Kind
from thataway.places.folding import fold
from thataway.places.name_words import variants
from thataway.places.record import Record
from thataway.places.search.candidates.candidate import FITS_FROM
from thataway.places.search.names.addresses import corners, houses
from thataway.places.search.names.alignment import slips_allowed
from thataway.places.search.names.name_match import NEARLY_WHOLE, NameMatch
from thataway.places.search.trace import Trace
from thataway.places.search.where.scope import Scope
from thataway.places.search.words.annotation import Annotation
from thataway.places.search.words.text import Mask, first, hull, positions, union
from thataway.places.source import WHOLE_NAME, Hit, PlaceSource, Wanted
from thataway.places.sources.osm.tagging import is_stop
from thataway.places.terms import keys_of

_MOST_KEYS, _MOST_HITS = 6, 40
_NAMESAKES, _STREET_PIECES, _PARTIAL, _BESIDE_EXACT = 3, 10, 8, 4
_RINGS_M = (400, 2_000, 8_000)
_NAMED_AFTER_M, _SHORTEST_HALF = 500, 3
_MOST_MISSPELT, _MOST_RARE, _MOST_SOURCES = 2, 2, 4
_NEARNESS_HALVES_AT_M = 1_500
_EXTRA_TERM_COST, _TOWN_WORD = 0.03, 0.3


class Retriever:
    """The matches in one scope. Each call adds to them."""

    def __init__(self, scope: Scope, marks: Annotation, allowed: Mask, limit: int, trace: Trace) -> None:
        """`allowed` are the words that a name may take."""
        self.scope, self._marks, self._allowed, self._limit, self._trace = scope, marks, allowed, limit, trace
        self._matcher, self._box = scope.matcher, scope.box
        self.subject = marks.core & allowed & ~scope.mask
        """The words that are left to account for."""
        self.matches: list[NameMatch] = []
        self._seen: set[tuple[object, int]] = set()

    @property
    def exact(self) -> NameMatch | None:
        """A name or an address that is letter for letter all that the query asks for."""
        whole = (one for one in self.matches if one.is_exact and not self.subject & ~one.mask and not one.approximate)
        return next((one for one in whole if not is_stop(one.record.tags)), None)

    def whole_names(self, least: Mask = 0) -> None:
        """Places whose whole name is a stretch of the query. The stretch must include the words in `least`."""
        marks, frequency = self._marks, self._matcher.frequency
        telling = ~self.scope.mask if self.subject else marks.text.all
        keys = [
            (key, mask)
            for key, mask in marks.stretches.items()
            if mask & telling
            and mask & least == least
            and mask != least
            and not mask & ~self._allowed
            and frequency(WHOLE_NAME + key)
        ]
        keys.sort(key=lambda entry: -self._matcher.weigh(entry[1] & ~marks.kind_words) - entry[1].bit_count() / 10)
        for key, mask in keys[:_MOST_KEYS]:
            is_whole = not self.subject & ~mask
            wanted, most = Wanted(keys=[key]), self._limit + _NAMESAKES if is_whole else _NAMESAKES
            if any(number.mask & ~mask for number in marks.numbers):
                self._add(self._find(wanted._replace(kinds=[Kind.STREET]))[:_STREET_PIECES])
            self._add(self._nearest(wanted)[:most] if is_whole else self._find(wanted)[:most], key)
            if self.exact:
                break

    def everything(self) -> None:
        """The cheap look-ups first, and the others only if those give no exact name."""
        marks, scope = self._marks, self.scope
        self.whole_names()
        if (exact := self.exact) and (exact.number or self._is_unrivalled(exact)):
            return
        words = (marks.core | marks.text.capitalised & ~marks.minor) & ~scope.mask
        self.any_words(words | (scope.town.own if scope.town and self.subject else 0))
        if self.exact:
            return
        placings = [stretch & words for stretch, _ in marks.placings if stretch & self.subject]
        for part in (*placings[:2], *marks.alternatives, words & ~hull(union(placings)) if placings else 0):
            if part & self.subject & ~marks.kind_words and self.subject & ~part:
                self.any_words(part)
        streets = (match for match in self.matches if match.record.kind in (Kind.STREET, Kind.ADDRESS))
        if marks.numbers and not any(match.number and match.is_exact for match in streets):
            self.any_words(self.subject, kinds=[Kind.STREET])
        elif street_words := marks.street_words & self.subject & ~union(match.mask for match in streets):
            self.any_words((street_words | marks.text.beside(street_words)) & self.subject, kinds=[Kind.STREET])
        self.rare_words()
        self.misspelt()
        self.derived()
        if scope.origin:
            self.branches(self.matches)

    def _is_unrivalled(self, exact: NameMatch) -> bool:
        """One word may be a shop's whole name, and yet mean a landmark that has it too."""
        text, frequency = self._marks.text, self._matcher.frequency
        if not exact.mask & self.subject & ~self._marks.kind_words or exact.name_weight < NEARLY_WHOLE:
            return False
        bearers = frequency(WHOLE_NAME + exact.name.replace(" ", ""))
        return text.count(self.subject) > 1 or frequency(text.tokens[first(self.subject)].term) <= bearers

    def any_words(self, mask: Mask, box: Box | None = None, kinds: Collection[Kind] = ()) -> None:
        """Places with some of these words in their names, those with more and rarer ones first."""
        groups, sources = self._groups(mask), self.scope.sources
        most = _BESIDE_EXACT if self.exact or box else _PARTIAL
        if len(sources) > _MOST_SOURCES:
            sources = sorted(sources, key=lambda source: -_promise(source, groups))[:_MOST_SOURCES]
        for turn, source in enumerate(sources if groups else ()):
            self._add(source.best(groups, box or self._box, _BESIDE_EXACT if turn else most, kinds), groups)

    def rare_words(self) -> None:
        """Places with a telling word that the others have crowded out."""
        marks, matcher = self._marks, self._matcher
        telling = self.subject & (marks.proper | marks.text.capitalised) & ~marks.kind_words
        left = telling & ~union(match.mask & ~match.loose for match in self.matches)
        for at in sorted(positions(left), key=lambda at: -matcher.weights[at])[:_MOST_RARE]:
            if self.subject != 1 << at and not matcher.unknown >> at & 1:
                term = marks.text.tokens[at].term
                groups = [{term: float(len(marks.text))}, *self._groups(self.subject & ~(1 << at))]
                for source in self.scope.sources:
                    if source.frequency(term):
                        self._add(source.best(groups, self._box, _NAMESAKES), groups)

    def branches(self, matches: Sequence[NameMatch]) -> None:
        """The nearest bearers of a name that the query has only in part, or misspelt."""
        named = (
            one for one in matches if one.share >= NEARLY_WHOLE and one.mask & self.subject & ~self._marks.kind_words
        )
        if best := max(named, key=lambda one: self._matcher.weigh(one.mask & self.subject), default=None):
            keys = keys_of(best.name)
            if not best.is_exact and max(self._matcher.frequency(WHOLE_NAME + key) for key in keys) > 1:
                self._add(self._nearest(Wanted(keys=keys))[: self._limit], best.name)

    def _groups(self, mask: Mask) -> list[dict[str, float]]:
        """For each word, the index terms and category keys that would match it, with their weights."""
        marks, matcher = self._marks, self._matcher
        groups = {}
        for at in positions(mask):
            term, weight = marks.text.tokens[at].term, matcher.weights[at]
            weight *= _TOWN_WORD if self.scope.mask >> at & 1 else 1
            groups[at] = {other: like * min(weight, matcher.rarity(other)) for other, like in variants(term)}
            groups[at][term] = weight
        for term, at in matcher.aligner.glued.items():
            if (mask & self.subject) >> at & 3 == 3 and matcher.frequency(term):
                groups[at][term] = matcher.weigh(3 << at)
        for kind in marks.kinds:
            if overlap := kind.mask & mask:
                group, weight = groups[first(overlap)], matcher.weights[first(overlap)] * NEARLY_WHOLE
                group |= {
                    key: fit * weight
                    for key, fit in kind.weights.items()
                    if fit * weight > group.get(key, 0) and fit >= FITS_FROM
                }
                group |= {term: matcher.weight(term) for term in kind.names}
        return list(groups.values())

    def misspelt(self) -> None:
        """Places with a word that is a slip or two from one that no name has."""
        tokens, matcher = self._marks.text.tokens, self._matcher
        unknown = self.subject & matcher.unknown & ~self._marks.kind_words
        suspects = [at for at in positions(unknown & self._marks.proper) if slips_allowed(tokens[at].term)]
        known = {tokens[at].term for at in positions(self.subject & ~matcher.unknown & ~self._marks.kind_words)}
        for at in positions(self.subject & (unknown | self._marks.proper))[:_MOST_MISSPELT]:
            for halves in self._halves(tokens[at].term):
                self._add(self._find(Wanted(terms=halves))[:_NAMESAKES], halves)
        for at in suspects[:_MOST_MISSPELT]:
            wanted = Wanted(terms=[tokens[at].term], slips=1)
            hits = self._find(wanted)
            if len(hits) > _BESIDE_EXACT:
                hits = self._find(wanted._replace(terms=[*wanted.terms, *known])) or hits
                hits.sort(key=lambda hit: _EXTRA_TERM_COST * hit.name_length - hit.prominence / 10)
            self._add(hits[: self._limit], wanted)
        if (unknown or self.subject & self._marks.proper) and self._marks.text.count(self.subject) <= _BESIDE_EXACT:
            key = matcher.aligner.subject_key
            self._add(self._find(Wanted(keys=[key], slips=1))[: self._limit], key)

    def _halves(self, term: str) -> list[tuple[str, str]]:
        """The two words in which a name may write it."""
        cuts = ((term[:at], term[at:]) for at in range(_SHORTEST_HALF, len(term) - _SHORTEST_HALF + 1))
        return [halves for halves in cuts if all(map(self._matcher.frequency, halves))][:1]

    def derived(self) -> None:
        """Street corners, and what a stop or a sign is named after."""
        self.matches += corners(self._marks, self.matches)
        for match in [one for one in self.matches if one.is_exact and is_stop(one.record.tags)][:1]:
            name = fold(match.record.tags.get("name", ""))
            if name and name != match.name:
                wanted, box = Wanted(keys=keys_of(name)), Box.around(match.record.point, _NAMED_AFTER_M)
                records = (hit.load() for hit in self._find(wanted, box)[:_NAMESAKES])
                self.matches += [replace(match, record=record) for record in records if not is_stop(record.tags)]

    def include(self, records: Iterable[Record]) -> None:
        for record in records:
            match = self._matcher.match(record, self._allowed)
            self.matches.append(match)
            if record.kind is Kind.STREET and match.mask:
                self.matches += houses(record, self._marks, self._matcher, self._allowed)

    def _add(self, hits: Sequence[Hit], reason: object = "streets") -> None:
        self._trace.note("retrieve", len(hits), "for", reason)
        self.include(self._unseen(hits))

    def _unseen(self, hits: Sequence[Hit]) -> Iterator[Record]:
        for hit in hits:
            if (key := (hit.point, hit.number)) not in self._seen:
                self._seen.add(key)
                yield hit.load()

    def _find(self, wanted: Wanted, box: Box | None = None) -> list[Hit]:
        sources = self.scope.sources
        if len(sources) > 1 and wanted.keys and not wanted.slips:
            sources = [one for one in sources if any(one.frequency(WHOLE_NAME + key) for key in wanted.keys)]
        hits = [hit for source in sources for hit in source.find(wanted, box or self._box, _MOST_HITS)]
        if len(hits) > _NAMESAKES and (zone := self.scope.zone):
            gaps = zone.gaps([hit.point for hit in hits])
            return [hit for _, hit in sorted(zip(gaps, hits, strict=True), key=lambda entry: _far(*entry))]
        return sorted(hits, key=lambda hit: -hit.prominence)

    def _nearest(self, wanted: Wanted) -> list[Hit]:
        """The nearest branches of a chain may not be among its most prominent."""
        hits, origin = self._find(wanted), self.scope.origin
        if origin is None:
            return hits
        for radius_m in _RINGS_M if len(hits) >= _MOST_HITS else ():
            hits += (near := self._find(wanted, origin.box(radius_m)))
            if sum(gap <= radius_m for gap in origin.gaps([hit.point for hit in near])) >= self._limit:
                break
        gaps = zip(origin.gaps([hit.point for hit in hits]), hits, strict=True)
        nearest = {(hit.point, hit.number): hit for _, hit in sorted(gaps, key=lambda entry: entry[0])}
        return [*hits[:1], *nearest.values()]


def _promise(source: PlaceSource, groups: Sequence[Mapping[str, float]]) -> float:
    """The best score that a record of a source could have."""
    return sum(max([weight for term, weight in group.items() if source.frequency(term)], default=0) for group in groups)


def _far(gap_m: float, hit: Hit) -> float:
    return -hit.prominence - 1 / (1 + gap_m / _NEARNESS_HALVES_AT_M)
