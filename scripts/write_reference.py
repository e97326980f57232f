"""Writes docs/tools.md and docs/settings.md from the models: `.venv/bin/python scripts/write_reference.py`."""

from pathlib import Path

from thataway.core.settings import ENV_PREFIX, Settings
from thataway.tools.common.json_schema import input_schema, output_schema
from thataway.tools.registry import TOOLS

DOCS = Path(__file__).parent.parent / "docs"
MADE_BY = "<!-- Written by scripts/write_reference.py. -->"
# Shown once, at the top, instead of under every field that has them.
SHARED_SHAPES = {
    ("address", "latLng", "placeId"): "Location",
    ("latitude", "longitude"): "LatLng",
    ("title", "url"): "Attribution",
    ("degrees", "unit"): "Temperature",
}

TOOLS_INTRO = """\
# Tool reference

Input takes camelCase or snake_case names. Bold fields are required, or always present. Output leaves out what is empty
or unknown. Any answer may carry `notices`: sentences without which it would mislead.

| Type | Fields |
|---|---|
| Location | Exactly one of `address`, `latLng` and `placeId` |
| LatLng | `latitude`, `longitude` |
| Attribution | `title`, which ends in ` - ` and the sources, and `url` |
| Temperature | `degrees`, and `unit`: `CELSIUS` or `FAHRENHEIT` |
"""
SETTINGS_INTRO = f"""\
# Settings

Each setting is a variable (`{ENV_PREFIX}API_KEYS`), a flag (`--api-keys`) and a keyword of the library (`api_keys`). A
flag or keyword beats the variable. Lists are separated by commas. Give keys as variables, since others on the machine
can see a command's flags.

A URL left unset means the public service, which `OFFLINE` forbids. A URL that you set is always used. The data folder
is `~/.local/share/thataway` on Linux, `~/Library/Application Support/thataway` on macOS, and
`%LOCALAPPDATA%\\thataway` on Windows.

| `{ENV_PREFIX}…` | Meaning | Default |
|---|---|---|"""


def field_rows(schema, definitions, shown, prefix=""):
    for name, field in schema.get("properties", {}).items():
        is_list = field.get("type") == "array"
        shape = field["items"] if is_list else field
        shape = definitions.get(shape.get("$ref", "").rpartition("/")[2], shape)
        names = tuple(shape.get("properties", ()))
        path = f"{prefix}{name}{'[]' if is_list else ''}"
        known = SHARED_SHAPES.get(names) or shown.get(names)
        label = f"**`{path}`**" if name in schema.get("required", ()) else f"`{path}`"
        if path != "notices[]":
            limit = f", up to {field['maxItems']}" if "maxItems" in field else ""
            yield f"| {label} | {known or type_of(shape)}{limit} | {field.get('description', '')} |"
        if names and not known:
            shown[names] = f"as `{path}`"
            yield from field_rows(shape, definitions, shown, f"{path}.")


def type_of(shape):
    if "enum" in shape:
        return ", ".join(f"`{value}`" for value in shape["enum"])
    kind = shape.get("format", shape["type"])
    bounds = f", {shape['minimum']:g} to {shape['maximum']:g}" if {"minimum", "maximum"} <= shape.keys() else ""
    return (kind if isinstance(kind, str) else " or ".join(kind)) + bounds


def tools_page():
    lines = [MADE_BY, TOOLS_INTRO]
    for tool in TOOLS.values():
        listed = "" if tool.listed_by_default else f" Offered only under `{ENV_PREFIX}TOOLS=all`, or by name."
        lines += [f"## {tool.name}\n", f"REST: `POST /v1:{tool.rest_method}`.{listed}\n"]
        lines.append("\n>\n".join(f"> {paragraph}" for paragraph in tool.description.splitlines()) + "\n")
        for heading, schema in (("Input", input_schema(tool.request)), ("Output", output_schema(tool.response))):
            lines += [
                f"| {heading} | Type | Notes |",
                "|---|---|---|",
                *field_rows(schema, schema.get("$defs", {}), {}),
                "",
            ]
    return "\n".join(lines)


def settings_page():
    lines = [MADE_BY, SETTINGS_INTRO]
    for name, field in Settings.model_fields.items():
        default = f"`{field.default}`" if field.default and not field.default_factory else ""
        lines.append(f"| `{name.upper()}` | {field.description} | {default} |")
    return "\n".join(lines) + "\n"


PAGES = {DOCS / "tools.md": tools_page, DOCS / "settings.md": settings_page}

if __name__ == "__main__":
    for path, page in PAGES.items():
        path.write_text(page(), "utf-8")
