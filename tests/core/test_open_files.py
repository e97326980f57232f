import subprocess
import sys

import pytest

from tests.support.serving import THATAWAY, environment


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such limit")
def test_a_route_is_found_in_a_process_that_starts_with_too_few_files_for_its_region(sample_settings):
    limited = ["sh", "-c", 'ulimit -Sn 24 && exec "$@"', "sh", *THATAWAY]
    route = [*limited, "route", "Kiasma, Helsinki", "Ateneum, Helsinki"]
    done = subprocess.run(route, env=environment(**sample_settings), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Ateneum" in done.stdout
