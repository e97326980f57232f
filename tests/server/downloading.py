"""Runs `thataway` with one more tool, `download`, which reports progress as a call that waits for an area does."""

from thataway.__main__ import main
from thataway.core.cancellation import sleep
from thataway.tools.common.tool import Tool
from thataway.tools.common.wire import Input, Response
from thataway.tools.registry import TOOLS


class DownloadRequest(Input):
    reports: int


def download(request, context):
    for done in range(request.reports):
        context.progress("Fetching Oslo", done / request.reports)
        sleep(0.05)
    return Response(notices=["Done."])


if __name__ == "__main__":
    TOOLS["download"] = Tool("download", "Download", "Waits.", DownloadRequest, Response, download, "download")
    main()
