"""Stands in for Google: URLs in its formats, and a way to send requests for its hosts to a loopback server."""

import httpx2
import s2cell

from thataway.links.google_ids import FeatureId

MAPS = "https://www.google.com/maps"


class ToLoopback(httpx2.AsyncHTTPTransport):
    """Sends every request to one loopback server, which finds the URL that was meant in `X-Meant`."""

    def __init__(self, server):
        super().__init__(verify=False)  # Nothing is sent over TLS, and loading certificates is slow.
        self._port = httpx2.URL(server.url).port

    async def handle_async_request(self, request):
        request.headers["X-Meant"] = str(request.url)
        request.url = request.url.copy_with(scheme="http", host="127.0.0.1", port=self._port)
        return await super().handle_async_request(request)


def feature_near(point, cid=1):
    """The text of a feature id whose cell lies at the point, and its place ID."""
    feature = FeatureId(s2cell.lat_lon_to_cell_id(*point), cid)
    return f"{feature.cell:#x}:{feature.cid:#x}", feature.place_id


def pinned_url(name, feature, point):
    return f"{MAPS}/place/{name}/data=!4m5!3m4!1s{feature}!8m2!3d{point[0]}!4d{point[1]}"
