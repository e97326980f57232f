"""The wheel, installed far from the checkout."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.serving import environment

ROOT = Path(__file__).parent.parent
MAX_INSTALLED_BYTES = 650 * 10**6


@pytest.mark.thorough
def test_an_installed_wheel_routes_on_the_sample_offline(tmp_path):
    uv = shutil.which("uv", path=ROOT / ".tools" / "bin") or "uv"
    venv = tmp_path / "venv"
    subprocess.run([uv, "build", "--quiet", "--wheel", "--out-dir", tmp_path], cwd=ROOT, check=True)
    subprocess.run([uv, "venv", "--quiet", "--python", ROOT / ".venv", venv], cwd=ROOT, check=True)
    wheel = next(tmp_path.glob("*.whl"))
    subprocess.run([uv, "pip", "install", "-q", "-p", venv, "-c", "constraints.txt", wheel], cwd=ROOT, check=True)

    trip = json.dumps({"origin": {"address": "Kiasma, Helsinki"}, "destination": {"address": "Kauppatori"}})
    command = [venv / "bin" / "thataway", "call", "compute_routes", trip, "--offline"]
    printed = subprocess.check_output(command, cwd=tmp_path, env=environment(home=tmp_path / "home"))
    assert 800 < json.loads(printed)["routes"][0]["distanceMeters"] < 3000
    files = [path for path in (venv / "lib").rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) <= MAX_INSTALLED_BYTES
