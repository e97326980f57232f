import pytest

from thataway.core.errors import InvalidArgument
from thataway.core.settings import Settings


def test_lists_are_read_as_people_type_them(monkeypatch):
    monkeypatch.setenv("THATAWAY_API_KEYS", " one, two ,,")
    assert Settings.load().api_keys == ("one", "two")


def test_what_the_caller_gives_beats_the_environment(monkeypatch):
    monkeypatch.setenv("THATAWAY_PORT", "1")
    assert (Settings.load().port, Settings.load(port=2).port) == (1, 2)


@pytest.mark.parametrize(
    ("name", "value"),
    [("NOW", "2024-01-01T10:00"), ("OPEN_METEO_URL", "localhost:8080"), ("WORKERS", "0"), ("CALL_TIMEOUT", "inf")],
)
def test_a_wrong_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(f"THATAWAY_{name}", value)
    with pytest.raises(InvalidArgument, match=f"THATAWAY_{name}"):
        Settings.load()


def test_printed_settings_hold_no_secret():
    secrets = dict.fromkeys(["api_keys", "google_api_key", "open_meteo_api_key", "traffic_api_key"], "s3cret")
    assert "s3cret" not in repr(Settings.load(**secrets))


@pytest.mark.parametrize(
    ("given", "mode"),
    [
        ({}, "full"),
        ({"host": "0.0.0.0"}, "off"),
        ({"now": "2030-06-01T08:00:00Z"}, "off"),
        ({"now": "2030-06-01T08:00:00Z", "fetch": "quick"}, "quick"),
        ({"now": "2030-06-01T08:00:00Z", "overture_url": "http://mirror"}, "quick"),
        ({"offline": True, "fetch": "full"}, "off"),
        ({"offline": True, "overture_url": "http://mirror"}, "quick"),
        ({"fetch": "off", "overture_url": "http://mirror"}, "off"),
    ],
)
def test_what_is_fetched_unasked(given, mode):
    assert Settings.load(**{"offline": False} | given).fetch_mode == mode
