"""JSON Schemas of the tools' models, in the plain form that every model API accepts."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema

type Schema = dict[str, Any]

_DEFINITIONS = "#/$defs/"
# Strict model APIs refuse some of these, and the rest only cost tokens. Requests are still checked against them.
_LEFT_OUT = frozenset(
    {"title", "default", "pattern", "minLength", "maxLength", "exclusiveMinimum", "exclusiveMaximum", "propertyNames"}
)
_BOUNDS = frozenset({"minimum", "maximum"})


class _NullIsAbsent(GenerateJsonSchema):
    def nullable_schema(self, schema: Any) -> Schema:
        return self.generate_inner(schema["schema"])


def input_schema(model: type[BaseModel]) -> Schema:
    """With no `$ref`, `$defs`, `oneOf` or `anyOf`."""
    root, definitions = _generate(model)
    return _plain(root, definitions, _LEFT_OUT)


def output_schema(model: type[BaseModel]) -> Schema:
    """Types that occur more than once stay in `$defs`, which keeps the tool list small."""
    root, definitions = _generate(model)
    uses = Counter(_references([root, definitions]))
    inlined = {name: schema for name, schema in definitions.items() if uses[name] == 1}
    left_out = _LEFT_OUT | _BOUNDS
    shared = {name: _plain(schema, inlined, left_out) for name, schema in definitions.items() if name not in inlined}
    return _plain(root, inlined, left_out) | ({"$defs": shared} if shared else {})


def _generate(model: type[BaseModel]) -> tuple[Schema, dict[str, Schema]]:
    root = model.model_json_schema(schema_generator=_NullIsAbsent)
    definitions = root.pop("$defs", {})
    for schema in (root, *definitions.values()):
        schema.pop("description", None)  # A class's docstring is for programmers.
    return root, definitions


def _references(node: Any) -> Iterator[str]:
    if isinstance(node, dict):
        if "$ref" in node:
            yield node["$ref"].removeprefix(_DEFINITIONS)
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from _references(child)


def _plain(schema: Schema, inlined: dict[str, Schema], left_out: frozenset[str]) -> Schema:
    if target := inlined.get(schema.get("$ref", "").removeprefix(_DEFINITIONS)):
        schema = target | {keyword: value for keyword, value in schema.items() if keyword != "$ref"}
    plain: Schema = {}
    for keyword, value in schema.items():
        if keyword == "properties":
            plain[keyword] = {name: _plain(field, inlined, left_out) for name, field in value.items()}
        elif keyword in ("items", "additionalProperties"):
            if isinstance(value, dict):
                plain[keyword] = _plain(value, inlined, left_out)
        elif keyword == "const":
            plain["enum"] = [value]
        elif keyword not in left_out:
            plain[keyword] = value
    return plain
