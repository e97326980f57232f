"""Notices: everything that Thataway tells its caller in words, as the caveat of an answer or the reason for an error.

A notice is a value. Its class is its kind, and its annotated attributes are its fields:

    class NoTimetable(Notice):
        region: str
        for_model = "The region {region} has no timetable. Try WALK, or ask the user to run `{program} add …{home}`."
        for_person = "{region} has no timetable. Add one with: {program} add …{home}"
"""

import re
from collections.abc import Iterable
from enum import Enum
from typing import Any, ClassVar, dataclass_transform

from thataway.core.commands import folder_options, program

_SPARE_SPACES = re.compile(r"(?<=\S) {2,}")


class Audience(Enum):
    MODEL = "model"
    PERSON = "person"


# Not a real dataclass: generating the methods of several hundred would add a quarter of a second to each start.
@dataclass_transform(frozen_default=True)
class Notice:
    """Its wordings are `str.format` templates over its fields, its properties, `{program}` and `{home}`.

    `{home}` ends a command. It is the option that selects the data folder of the call that made the notice.

    A field that is a notice, or a list or tuple of them, is worded for the same audience. Other lists and tuples are
    joined with commas, and None is left out.
    """

    for_model: ClassVar[str]
    for_person: ClassVar[str] = ""
    """Needed where the model's wording names a tool or a request field, or tells it what to send."""
    field_names: ClassVar[tuple[str, ...]] = ()
    _names_home: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        cls._names_home = "{home}" in getattr(cls, "for_model", "") + cls.for_person
        cls.field_names += tuple(cls.__annotations__)

    def __init__(self, *values: Any, **named: Any) -> None:
        vars(self).update(zip(self.field_names[: len(values)], values, strict=True), **named)
        if self._names_home:
            vars(self)["home"] = folder_options.get()

    def words(self, audience: Audience = Audience.MODEL) -> str:
        template = self.for_person if audience is Audience.PERSON and self.for_person else self.for_model
        return _SPARE_SPACES.sub(" ", template.format_map(_Fields(self, audience))).strip()

    def __str__(self) -> str:
        return self.words()

    def __repr__(self) -> str:
        return f"{type(self).__name__}{self._values()!r}"

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other._values() == self._values()

    def __hash__(self) -> int:
        return hash(self.words())

    def _values(self) -> tuple[Any, ...]:
        return tuple(getattr(self, name) for name in self.field_names)


class _Fields:
    """What a template may name."""

    def __init__(self, notice: Notice, audience: Audience) -> None:
        self._notice, self._audience = notice, audience

    def __getitem__(self, name: str) -> Any:
        value: Any = program() if name == "program" else getattr(self._notice, name)
        if isinstance(value, Notice):
            return value.words(self._audience)
        if type(value) in (list, tuple):
            if all(isinstance(item, Notice) for item in value):
                return " ".join(sentences(value, self._audience))
            return ", ".join(map(str, value))
        return "" if value is None else value


class Several(Notice):
    """Notices told one after another."""

    notices: tuple[Notice, ...]
    for_model = "{notices}"


class Verbatim(Notice):
    """Words that exist already, such as those read from a manifest."""

    text: str
    for_model = "{text}"


class Worded(Notice):
    """Another process's notice, in both its wordings."""

    model: str
    person: str
    for_model = "{model}"
    for_person = "{person}"


def sentences(notices: Iterable[Notice], audience: Audience) -> list[str]:
    """The notices in words, each once."""
    return list({notice.words(audience): None for notice in notices})
