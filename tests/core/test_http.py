import ctypes
import gzip
import socket
import threading
import time
from contextlib import closing, suppress
from types import SimpleNamespace

import httpx2
import pytest

from tests.support.loopback import Answer
from thataway.core.cancellation import Cancellation, Cancelled
from thataway.core.errors import Unavailable
from thataway.core.http import Http, Service
from thataway.core.settings import Settings

PUBLIC, OWN = Service("A public service"), Service("Your server", user_set=True)


@pytest.fixture
def http():
    with closing(Http(Settings.load(offline=True, contact="ops@example.org"))) as client:
        yield client


def test_offline_allows_only_what_the_user_set(http, loopback):
    server = loopback(lambda asked: Answer({"ok": True}))
    with pytest.raises(Unavailable, match="--offline"):
        http.fetch(PUBLIC, server.url)
    assert server.asked == []
    assert http.fetch(OWN, server.url).json() == {"ok": True}


def test_requests_name_us_and_keep_no_cookie(http, loopback):
    server = loopback(lambda asked: Answer(headers={"Set-Cookie": "visitor=1"}))
    http.fetch(OWN, server.url)
    http.fetch(OWN, server.url)
    assert server.asked[1].headers["User-Agent"].startswith("Thataway/")
    assert server.asked[1].headers["User-Agent"].endswith("(ops@example.org)")
    assert "Cookie" not in server.asked[1].headers


def test_a_service_that_hangs_is_given_up_without_showing_its_url(http, loopback):
    released = threading.Event()
    server = loopback(lambda asked: released.wait(30) and Answer())
    with pytest.raises(Unavailable, match=r"^Your server did not answer within 0.05 s.$"):
        http.fetch(OWN, f"{server.url}/?apikey=secret", timeout_s=0.05)
    released.set()


def test_a_host_programs_log_gets_its_own_urls_and_none_of_ours(http, loopback, caplog):
    server = loopback(lambda asked: Answer(headers={"Link": "/?apikey=secret"} if asked.query else {}))
    caplog.set_level("DEBUG")
    http.fetch(OWN, f"{server.url}/?apikey=secret")
    httpx2.get(f"{server.url}/theirs")
    assert "/theirs" in caplog.text
    assert "secret" not in caplog.text


def test_the_size_limit_counts_the_unpacked_answer(http, loopback):
    server = loopback(lambda asked: Answer(gzip.compress(bytes(10**6)), headers={"Content-Encoding": "gzip"}))
    with pytest.raises(Unavailable, match="limit of 100,000 bytes"):
        http.fetch(OWN, server.url, max_bytes=100_000)


@pytest.fixture
def trickling():
    """`trickling(start)` is a server that sends `start` and then a byte at a time. `hung_up` is set when we leave."""
    listener = socket.create_server(("127.0.0.1", 0))
    server = SimpleNamespace(url=f"http://127.0.0.1:{listener.getsockname()[1]}", hung_up=threading.Event())

    def trickle(start):
        with listener.accept()[0] as client, suppress(ConnectionError):
            client.sendall(start)
            for _ in range(3000):
                time.sleep(0.01)
                client.sendall(b"x")
            return
        server.hung_up.set()

    with listener:
        yield lambda start: threading.Thread(target=trickle, args=[start], daemon=True).start() or server


SLOW_HEADERS, SLOW_BODY = b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n"


@pytest.mark.parametrize("start", [SLOW_HEADERS, SLOW_BODY])
def test_an_answer_that_trickles_in_is_given_up_at_the_deadline(http, trickling, start):
    server = trickling(start)
    with pytest.raises(Unavailable, match=r"within 0\.5 s"):
        http.fetch(OWN, server.url, timeout_s=0.5)
    assert server.hung_up.wait(10)


def test_a_download_may_be_slow_but_its_headers_may_not(http, trickling):
    with http.stream(OWN, trickling(SLOW_BODY).url, timeout_s=0.5) as response:
        assert next(response.iter_bytes(70)) == b"x" * 70
    with pytest.raises(Unavailable, match="within"), http.stream(OWN, trickling(SLOW_HEADERS).url, timeout_s=0.5):
        pass


def test_slow_redirects_share_one_deadline(http, loopback):
    server = loopback(lambda asked: time.sleep(0.1) or Answer(status=302, headers={"Location": "/again"}))
    with pytest.raises(Unavailable, match=r"within 0\.3 s"):
        http.fetch(OWN, server.url, timeout_s=0.3)


@pytest.mark.parametrize("start", [SLOW_HEADERS, SLOW_BODY])
def test_a_cancelled_call_hangs_up(http, trickling, start):
    server, cancellation = trickling(start), Cancellation()
    threading.Timer(0.5, cancellation.cancel).start()
    with cancellation.applied(), pytest.raises(Cancelled):
        http.fetch(OWN, server.url, timeout_s=60)
    assert server.hung_up.wait(10)


def test_requests_that_were_given_up_do_not_use_up_the_pool(http, loopback):
    server = loopback(lambda asked: Answer(bytes(10**5)))
    for turn in range(150):
        with suppress(Unavailable):
            http.fetch(OWN, server.url, timeout_s=0.0002 * (turn % 30), max_bytes=1)
    assert len(http.fetch(OWN, server.url).body) == 10**5


@pytest.mark.parametrize("location", ["http://127.0.0.1:99999/", "http://[::1", "ftp://127.0.0.1/"])
def test_a_redirect_to_a_bad_address_is_an_outage_like_any_other(http, loopback, location):
    server = loopback(lambda asked: Answer(status=302, headers={"Location": location}))
    with pytest.raises(Unavailable, match="could not be reached"):
        http.fetch(OWN, server.url)


def test_time_for_which_this_process_is_stalled_is_not_held_against_the_service(http, loopback):
    def hold_the_gil(asked):
        ctypes.PyDLL(None).usleep(1_500_000)
        time.sleep(0.05)
        return Answer(b"late")

    assert http.fetch(OWN, loopback(hold_the_gil).url, timeout_s=1).body == b"late"


@pytest.mark.parametrize(("name", "value"), [("SSL_CERT_FILE", "missing.pem"), ("all_proxy", "gopher://127.0.0.1")])
def test_a_bad_network_variable_is_named_and_not_held_against_later_requests(http, loopback, name, value):
    server = loopback(lambda asked: Answer(b"ok"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(name, value)
        patch.setenv("no_proxy", "example.org")
        with pytest.raises(Unavailable, match=name.upper()):
            http.fetch(OWN, server.url)
    assert http.fetch(OWN, server.url).body == b"ok"
