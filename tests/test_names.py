import ast
from collections import defaultdict
from pathlib import Path

import thataway

SOURCE = Path(thataway.__file__).parent


def test_no_public_class_name_has_two_meanings():
    homes = defaultdict(list)
    for path in SOURCE.rglob("*.py"):
        for node in ast.parse(path.read_text("utf-8")).body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                homes[node.name].append(str(path.relative_to(SOURCE)))
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}
