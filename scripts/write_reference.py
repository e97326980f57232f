"""Writes docs/tools.md and docs/settings.md from the models: `.venv/bin/python scripts/write_reference.py`."""

from collections import Counter, defaultdict
from operator import itemgetter
from pathlib import Path

from thataway.core.settings import ENV_PREFIX, Settings
from thataway.tools.common.json_schema import input_schema, output_schema
from thataway.tools.registry import TOOLS

DOCS = Path(__file__).parent.parent / "docs"
MADE_BY = "<!-- Written by scripts/write_reference.py. -->"

TOOLS_INTRO = """\
# Tool reference

Input takes camelCase or snake_case names. Bold fields are required, or always present. `[]` marks a list, and a field
with no type and no fields of its own is a string. Output leaves out what is empty or unknown. Any answer may carry
`notices`: sentences without which it would mislead. Types with a capital are listed [at the end](#shared-types).
"""
SETTINGS_INTRO = f"""\
# Settings

Each setting is a variable (`{ENV_PREFIX}API_KEYS`), a flag (`--api-keys`) and a keyword of the library (`api_keys`). A
flag or keyword beats the variable. Lists are separated by commas. Give keys as variables, since others on the machine
can see a command's flags.

A URL that you set is used in place of the public service, even under `OFFLINE`. The data folder
is `~/.local/share/thataway` on Linux, `~/Library/Application Support/thataway` on macOS, and
`%LOCALAPPDATA%\\thataway` on Windows.

| `{ENV_PREFIX}…` | Meaning |
|---|---|"""


def fields_of(shape, definitions):
    """Each field's name and schema, with the schema of its value or of its list's items."""
    for name, field in shape.get("properties", {}).items():
        value = field.get("items", field)
        if name != "notices":
            yield name, field, definitions.get(value.get("$ref", "").rpartition("/")[2], value)


def signature(shape):
    return tuple(shape.get("properties", ()))


def shared_types():
    """The objects that occur more than once, by their fields' names: each one's class name, schema and definitions."""
    class_names, uses, found = {}, Counter(), {}

    def visit(shape, definitions):
        for _, _, value in fields_of(shape, definitions):
            uses[signature(value)] += 1
            if signature(value) and signature(value) not in found:
                found[signature(value)] = value, definitions
                visit(value, definitions)

    for tool in TOOLS.values():
        for model, schema in (
            (tool.request, input_schema(tool.request)),
            (tool.response, output_schema(tool.response)),
        ):
            class_names |= {
                signature(shape): name for name, shape in model.model_json_schema().get("$defs", {}).items()
            }
            visit(schema, schema.get("$defs", {}))
    return {names: (class_names[names], *place) for names, place in found.items() if uses[names] > 1}


def field_lines(shape, definitions, shared, indent=""):
    """A nested list. Fields with the same type and the same note share a line."""
    labels = defaultdict(list)
    for name, field, value in fields_of(shape, definitions):
        label = f"`{name}{'[]' if 'items' in field else ''}`"
        if signature(value) in shared:
            kind, inner = shared[signature(value)][0], ()
        else:
            kind, inner = type_of(value), tuple(field_lines(value, definitions, shared, f"{indent}  "))
        kind = ", ".join(filter(None, [kind, f"up to {field['maxItems']}" if "maxItems" in field else ""]))
        labels[kind, field.get("description"), inner].append(
            f"**{label}**" if name in shape.get("required", ()) else label
        )
    for (kind, note, inner), names in labels.items():
        yield f"{indent}- {', '.join(names)}{f' ({kind})' if kind else ''}{f': {note}' if note else ''}"
        yield from inner


def type_of(shape):
    if "enum" in shape:
        return ", ".join(f"`{value}`" for value in shape["enum"])
    kind = shape.get("format", shape["type"])
    if kind == "string" or signature(shape):
        return ""
    bounds = f", {shape['minimum']:g} to {shape['maximum']:g}" if {"minimum", "maximum"} <= shape.keys() else ""
    return (kind if isinstance(kind, str) else " or ".join(kind)) + bounds


def tools_page():
    shared = shared_types()
    lines = [MADE_BY, TOOLS_INTRO]
    for tool in TOOLS.values():
        listed = "" if tool.listed_by_default else f" Offered only under `{ENV_PREFIX}TOOLS`."
        lines += [f"## {tool.name}\n", f"REST: `POST /v1:{tool.rest_method}`.{listed}\n"]
        lines.append("\n>\n".join(f"> {paragraph}" for paragraph in tool.description.splitlines()) + "\n")
        for heading, schema in (("Input", input_schema(tool.request)), ("Output", output_schema(tool.response))):
            lines += [f"{heading}:\n", *field_lines(schema, schema.get("$defs", {}), shared), ""]
    lines.append("## Shared types\n")
    for name, shape, definitions in sorted(shared.values(), key=itemgetter(0)):
        lines += [f"- {name}", *field_lines(shape, definitions, shared, "  ")]
    return "\n".join(lines) + "\n"


def settings_page():
    lines = [MADE_BY, SETTINGS_INTRO]
    for name, field in Settings.model_fields.items():
        default = f" Default `{field.default}`." if field.default and not field.default_factory else ""
        lines.append(f"| `{name.upper()}` | {' '.join(field.description.split())}{default} |")
    return "\n".join(lines) + "\n"


PAGES = {DOCS / "tools.md": tools_page, DOCS / "settings.md": settings_page}

if __name__ == "__main__":
    for path, page in PAGES.items():
        path.write_text(page(), "utf-8")
