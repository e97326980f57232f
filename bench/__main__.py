"""Every speed benchmark, one after another: `python -m bench FOLDER`. docs/performance.md has the method.

FOLDER keeps the peers and the built regions for later runs. PostgreSQL's user must be able to enter it.
"""

import subprocess
import sys
from pathlib import Path

from bench.routes import extract_of
from tests.support.shared import SHARED_DATA


def main(folder):
    town, cases = extract_of("aachen"), SHARED_DATA / "cases" / "search-aachen.jsonl"
    nigiri = folder / "nigiri"
    if not nigiri.exists():  # It has no wheel for our Python.
        subprocess.run(["uv", "venv", "--quiet", "--python", "3.11", nigiri], check=True)
        subprocess.run(["uv", "pip", "install", "--quiet", "--python", nigiri, "pynigiri"], check=True)
    for name, *arguments in (
        ("scale", town, cases, folder / "scale"),
        ("search", town, cases, folder / "nominatim"),
        ("interfaces", folder),
        ("serving", folder),
        ("routes", "--build", folder / "streets"),
        ("planning", folder / "streets"),
        ("on_demand", folder / "overture"),
        ("transit", nigiri / "bin" / "python"),
    ):
        print(f"\n== bench.{name}", flush=True)
        subprocess.run([sys.executable, "-m", f"bench.{name}", *arguments], check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
