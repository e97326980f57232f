"""The outcome of `add` or `update`."""

from dataclasses import dataclass, field

from thataway.core.notices import Notice
from thataway.regions.store.manifest import Manifest


@dataclass
class ChangeReport:
    built: Manifest | None = None
    """None if the region stays as it was."""
    failures: list[Notice] = field(default_factory=list)
    """What the user named and did not get. Any of these makes the command fail."""
    warnings: list[Notice] = field(default_factory=list)

    def note(self, notice: Notice, *, is_failure: bool) -> None:
        (self.failures if is_failure else self.warnings).append(notice)
