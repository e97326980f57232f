"""Turns a caller's arguments into a request, or raises an error that says how to correct them."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from thataway.core.errors import InvalidArgument
from thataway.core.notices import Notice, Several
from thataway.core.text import clean
from thataway.tools.common import notices

_MAX_FAULTS_TOLD = 6
_MAX_NAME_ECHOED = 60
_LIKENESS_FOR_A_HINT = 0.45


def read_request[Request: BaseModel](model: type[Request], arguments: Any) -> Request:
    try:
        return model.model_validate(arguments)
    except ValidationError as error:
        # An unknown field is the usual cause of a missing one, so it is told first.
        faults = sorted(error.errors(include_url=False), key=lambda fault: fault["type"] != "extra_forbidden")
        raise InvalidArgument(Several(tuple(_notice(model, fault) for fault in faults[:_MAX_FAULTS_TOLD]))) from None


def _notice(model: type[BaseModel], fault: ErrorDetails) -> Notice:
    parts = (f"[{part}]" if isinstance(part, int) else f".{part[:_MAX_NAME_ECHOED]}" for part in fault["loc"])
    path = clean("".join(parts)).removeprefix(".") or "request"
    match fault["type"]:
        case "missing":
            return notices.MissingField(path)
        case "extra_forbidden":
            known = _field_names(model, fault["loc"][:-1])
            likely = get_close_matches(str(fault["loc"][-1])[:_MAX_NAME_ECHOED], known, 1, _LIKENESS_FOR_A_HINT)
            return notices.UnknownField(path, notices.LikelyField(likely[0]) if likely else None, known)
        case "model_type":
            return notices.NotAnObject(path, _field_names(model, fault["loc"]))
        case _:
            return notices.InvalidField(path, clean(fault["msg"]).removeprefix("Value error, ").rstrip("."))


def _field_names(model: type[BaseModel], path: tuple[int | str, ...]) -> list[str]:
    """The wire names of the object that a path leads to."""
    for part in path:
        for field in model.model_fields.values():
            if field.alias == part:
                model = next(_models_in(field.annotation), model)
                break
    return [field.alias or name for name, field in model.model_fields.items()]


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
