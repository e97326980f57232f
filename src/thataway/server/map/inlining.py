"""Makes one document of an HTML file, its style sheets and its scripts."""

import re
from pathlib import Path

WEB_FOLDER = Path(__file__).resolve().parent / "web"

_PART = re.compile(
    r'<link rel="stylesheet" href="(?P<style>.+?)" />|<script (?P<module>type="module" )?src="(.+?)"></script>'
)
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "(.+?)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:async )?(?:function|class|const) (\w+))", re.MULTILINE)


def inlined(name: str) -> str:
    return _PART.sub(_inline, _read(WEB_FOLDER / name))


def _inline(reference: re.Match[str]) -> str:
    if reference["style"]:
        return f"<style>{_read(WEB_FOLDER / reference['style'])}</style>"
    if reference["module"]:
        modules: dict[Path, str] = {}
        _link(WEB_FOLDER / reference[3], modules)
        return f'<script type="module">const modules = [];\n{"".join(modules.values())}</script>'
    return f"<script>{_read(WEB_FOLDER / reference[3])}</script>"


def _link(path: Path, modules: dict[Path, str]) -> int:
    """Adds a module after those that it imports, as a block that records its exports, and gives its number.

    A chat client's content policy allows no script from a URL, not even from a `data:` one. Only named imports and
    exported declarations are understood.
    """
    if path not in modules:
        source = _IMPORT.sub(
            lambda line: f"const {line[1]} = modules[{_link((path.parent / line[2]).resolve(), modules)}];", _read(path)
        )
        modules[path] = f"{{\n{_EXPORT.sub('', source)}modules.push({{ {', '.join(_EXPORT.findall(source))} }});\n}}\n"
    return list(modules).index(path)


def _read(path: Path) -> str:
    return path.read_text("utf-8")
