"""The vocabulary's phrases in a query, each with its tokens."""

from collections.abc import Iterator

from thataway.places.search.words.text import Mask
from thataway.places.vocabulary.meanings import Phrase, Role


class PhraseSpans:
    def __init__(self) -> None:
        self._spans: list[tuple[Mask, Phrase]] = []
        self._roles: dict[Role, Mask] = {}

    def __iter__(self) -> Iterator[tuple[Mask, Phrase]]:
        return iter(self._spans)

    def add(self, mask: Mask, phrase: Phrase) -> None:
        self._spans.append((mask, phrase))
        self._roles[phrase.role] = self._roles.get(phrase.role, 0) | mask

    def role(self, *roles: Role) -> Mask:
        """The tokens of the phrases that have any of some roles."""
        mask = 0
        for role in roles:
            mask |= self._roles.get(role, 0)
        return mask
