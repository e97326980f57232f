"""Scores the candidates, and says how likely the best is to be right."""

from collections.abc import Sequence
from typing import NamedTuple

from thataway.places.search.candidates.candidate import Candidate, Interpretation
from thataway.places.search.scoring.model import RankingModel, log_odds, shares
from thataway.places.sources.osm.tagging import is_stop
from thataway.places.vocabulary.weights import HINT

ANSWERS_FROM = 0.38
"""Below this probability, a search gives nothing."""
SURE_FROM = 0.94
"""Below this, it says what is doubtful."""
ACTS_FROM = 0.75
"""Below this probability of being the one place meant, a tool that acts on one place fails."""

CLEAR_LEAD = 0.15
"""In prominence."""

_RENAMES_FROM, _CLOSE_CALL = 0.6, 0.5
_SAME_SITE_M, _NEXT_DOOR_M = 60, 250
_NEGLIGIBLE = 1e-4
_CONTENDERS = 4
# Features of the best candidate that help to tell how far its share can be trusted.
_ALSO_TELLING = (
    *(
        "accounts for all",
        "left share",
        "left words",
        "left of its title",
        "left of a title that is all",
        "says nowhere",
    ),
    *("kind lead", "kind is plural", "kind is implied", "kind has one place", "kind fit", "kind with name words"),
    *("name exact and all", "name share", "name is a minor one", "is alone with its words", "name has typos"),
    *("is area", "has an anchor", "prominence", "stop", "street"),
)


class Ranking(NamedTuple):
    candidates: Sequence[Candidate] = ()
    """Best first."""
    evidence: Sequence[float] = ()
    """What the probabilities are made from."""
    probability: float = 0
    """That the first is a right answer."""
    probability_of_one: float = 0
    """That it is the one place that the query means."""

    @property
    def is_a_miss(self) -> bool:
        """Where the query is a title, a place that lacks some of its words must be likelier than others need be."""
        is_renamed = self.candidates and self.candidates[0].features.get("left of a title that is all")
        return self.probability < (_RENAMES_FROM if is_renamed else ANSWERS_FROM)


def rank(candidates: Sequence[Candidate], model: RankingModel) -> Ranking:
    if not candidates:
        return Ranking()
    scores = model.scores([candidate.features for candidate in candidates])
    for candidate, score, share in zip(candidates, scores.tolist(), shares(scores).tolist(), strict=True):
        candidate.score, candidate.share = score, share
    ordered = sorted(candidates, key=lambda candidate: -candidate.score)
    likely = [candidate for candidate in ordered if candidate.share > _NEGLIGIBLE]
    # Several interpretations may lead to one place, and several places may serve one interpretation equally well.
    best = max(
        likely[:_CONTENDERS] or ordered[:1],
        key=lambda one: one.share / 2 + sum(other.share for other in likely if _agree(one, other)),
    )
    best = next(one for one in ordered if is_same_site(one, best))
    best = next((one for one in likely[:_CONTENDERS] if _is_better_known(one, best)), best)
    at_site = sum(other.share for other in likely if is_same_site(best, other))
    agreeing = sum(other.share for other in likely if _agree(best, other))
    is_kind = best.interpretation is Interpretation.KIND
    shared = [log_odds(share) for share in (at_site, agreeing, sum(other.share for other in likely))]
    evidence = [1, *shared, is_kind, is_kind * shared[0], *(best.features.get(name, 0) for name in _ALSO_TELLING)]
    probabilities = (model.probability(question, evidence) for question in ("right", "one"))
    return Ranking([best, *(one for one in ordered if one is not best)], evidence, *probabilities)


def is_same_site(one: Candidate, other: Candidate) -> bool:
    return one is other or one.point.distance_to(other.point) <= _SAME_SITE_M


def is_namesake(one: Candidate, other: Candidate) -> bool:
    """Whether both are taken for the same words under the same name, as the branches of a chain are."""
    return not (one.kind or other.kind) and one.match.mask == other.match.mask and one.match.name == other.match.name


def _is_better_known(one: Candidate, other: Candidate) -> bool:
    """Than a namesake that is hardly likelier, where no word or distance tells the two apart."""
    is_close = one.share >= _CLOSE_CALL * other.share and one.scope is other.scope and one.distance_m is None
    is_alike = is_namesake(one, other) and one.left == other.left and one.outside_m <= other.outside_m
    return is_close and is_alike and one.record.prominence >= other.record.prominence + CLEAR_LEAD


def _agree(one: Candidate, other: Candidate) -> bool:
    """Whether `one` is a right answer if the query means what `other` takes it to."""
    if one.listing and other.listing:
        is_as_full = not one.left & ~other.left and not other.features.get("kind is in a title")
        is_as_near = (one.distance_m or 0) <= (other.distance_m or 0) + _NEXT_DOOR_M
        if (
            is_as_full
            and is_as_near
            and one.scope is other.scope
            and not other.listing.keys.isdisjoint(one.record.categories)
        ):
            return True
    if one.kind_words & ~other.kind_words & other.match.mask and is_stop(other.record.tags):
        return one.point.distance_to(other.point) <= _NEXT_DOOR_M  # The stop is named after it.
    # The station called "University" is not the university, though the university will do for those who say so.
    # A kind that only the name speaks for does not tell namesakes apart.
    is_lesser = other.kind_words & ~one.kind_words and not any(key.startswith(HINT) for key in other.record.categories)
    is_as_good = one.scope is other.scope and not one.area and not is_lesser
    # The branch that is named after the area asked for is one of the chain's there.
    is_its_branch = not other.match.mask & ~one.match.mask and one.match.name.startswith(f"{other.match.name} ")
    return is_same_site(one, other) or (is_as_good and (is_namesake(one, other) or (other.is_brand and is_its_branch)))
