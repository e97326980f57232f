"""Records what each stage of a search did, for `thataway search --explain`."""


class Trace:
    """Keeps the things themselves, and writes them out only when asked: that costs a search next to nothing."""

    def __init__(self) -> None:
        self._notes: list[tuple[str, tuple[object, ...]]] = []

    def note(self, stage: str, *things: object) -> None:
        self._notes.append((stage, things))

    def __str__(self) -> str:
        return "\n".join(f"{stage:<9} {' '.join(map(str, things))}" for stage, things in self._notes)
