"""Cancels the handling of a request when its client leaves."""

import asyncio

from starlette.types import ASGIApp, Message, Receive, Scope, Send


async def run_until_disconnect(app: ASGIApp, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
    """Runs the app on a request whose body has been read, so the next message from `receive` is the disconnect."""
    unread = [body]

    async def replay() -> Message:
        return {"type": "http.request", "body": unread.pop()} if unread else await receive()

    async def send_and_stop_watching(message: Message) -> None:
        # The end of an answer also counts as a disconnect, and the app must be left to tidy up after it.
        if message["type"] == "http.response.body" and not message.get("more_body"):
            watcher.cancel()
        await send(message)

    async def watch() -> None:
        await receive()
        until_disconnect.reschedule(0)

    try:
        async with asyncio.timeout(None) as until_disconnect:
            watcher = asyncio.create_task(watch())
            try:
                await app(scope, replay, send_and_stop_watching)
            finally:
                watcher.cancel()
    except TimeoutError:
        if not until_disconnect.expired():
            raise
