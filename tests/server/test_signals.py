"""A server that is told to stop while it starts does so at once, and quietly."""

import os
import signal
import subprocess
import sys
import time

import pytest

from tests.support.serving import THATAWAY, Piped, environment

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="It sends POSIX signals.")
STOPPED_WITHIN_S = 15


@pytest.mark.parametrize(("number", "workers"), [(signal.SIGINT, 1), (signal.SIGINT, 2), (signal.SIGTERM, 2)])
def test_a_signal_just_after_the_port_opens(sample_settings, number, workers):
    command, variables = [*THATAWAY, "serve", "--port", "0"], environment(**sample_settings, workers=workers)
    with subprocess.Popen(command, env=variables, stderr=subprocess.PIPE, text=True, process_group=0) as server:
        next(line for line in server.stderr if "/mcp" in line)
        time.sleep(0.5)
        os.killpg(server.pid, number)  # As a terminal or a service manager does.
        assert server.communicate(timeout=STOPPED_WITHIN_S)[1] == ""


def test_ctrl_c_ends_a_server_whose_stdin_is_still_open(sample_settings):
    with Piped(**sample_settings) as server:
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(STOPPED_WITHIN_S) == -signal.SIGINT


def test_a_malformed_valkey_url_stops_the_start():
    ended = subprocess.run([*THATAWAY, "serve", "--stdio"], env=environment(valkey_url="x"), capture_output=True)
    assert ended.returncode == 1
    assert b"THATAWAY_VALKEY_URL is wrong" in ended.stderr
