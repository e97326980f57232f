from starlette.requests import Request

from thataway.core.settings import Settings
from thataway.server.map.client_settings import stdio_launch

LOCAL = Request({"type": "http", "path": "/", "headers": [(b"host", b"localhost:8000")]})


def test_no_setting_that_may_hold_a_key_is_told():
    keyed = {"google_api_key": "s3cret", "traffic": "https://t.example/?k=s3cret", "api_keys": "s3cret"}
    urls = {"photon_url": "https://me:s3cret@p.example", "valhalla_url": "https://v.example"}
    style = "https://m.example/style.json?key=s3cret"
    launch = stdio_launch(Settings.load(**keyed, **urls, map_style_url=style, port=9000), LOCAL)
    assert "s3cret" not in str(launch)
    assert set(launch["withheld"]) == {
        f"THATAWAY_{name}" for name in ("GOOGLE_API_KEY", "TRAFFIC", "PHOTON_URL", "MAP_STYLE_URL")
    }
    assert launch["env"]["THATAWAY_VALHALLA_URL"] == "https://v.example"
    assert "THATAWAY_PORT" not in launch["env"]


def test_a_server_on_a_network_tells_nobody_its_paths():
    assert stdio_launch(Settings.load(host="0.0.0.0", api_keys="k"), LOCAL) is None
