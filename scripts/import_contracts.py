"""An import-linter contract: what is imported after start-up is imported under the lock in core/imports.py."""

import ast
from collections.abc import Iterator
from pathlib import Path

from importlinter import Contract, ContractCheck, fields, output

_IMPORTING_FUNCTIONS = ("import_module", "__import__")


class LockedImports(Contract):
    folder = fields.StringField()

    def check(self, graph, verbose) -> ContractCheck:
        faults = [
            f"{path}:{line}"
            for path in sorted(Path(str(self.folder)).rglob("*.py"))
            for line in unlocked_imports(ast.parse(path.read_bytes()))
        ]
        return ContractCheck(kept=not faults, metadata={"faults": faults})

    def render_broken_contract(self, check: ContractCheck) -> None:
        output.print_error("Move these to the top of the file, or into `with import_lock():` (thataway.core.imports):")
        for fault in check.metadata["faults"]:
            output.print_error(f"  {fault}", bold=False)


def unlocked_imports(node: ast.AST, in_function: bool = False) -> Iterator[int]:
    """The lines that import inside a function without the lock."""
    if in_function and _is_import(node):
        yield node.lineno
    if isinstance(node, ast.With) and any(_called_name(item.context_expr) == "import_lock" for item in node.items):
        in_function = False
    elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
        in_function = True
    for child in ast.iter_child_nodes(node):
        yield from unlocked_imports(child, in_function)


def _is_import(node: ast.AST) -> bool:
    return isinstance(node, ast.Import | ast.ImportFrom) or _called_name(node) in _IMPORTING_FUNCTIONS


def _called_name(node: ast.AST) -> str:
    return ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else ""
