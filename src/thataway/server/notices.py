"""What the server itself tells a caller or its operator."""

from thataway.core.notices import Notice


class KeysNeeded(Notice):
    host: str
    for_model = "Other machines could reach {host}, so it needs keys. Set THATAWAY_API_KEYS, or leave out --host."


class CannotListen(Notice):
    host: str
    port: int
    reason: str
    for_model = "Cannot listen on {host} port {port}: {reason}. Choose another with --host or --port."


class HostNotAllowed(Notice):
    host: str
    for_model = "The host {host!a} is not allowed. To allow it, add it to THATAWAY_ALLOWED_HOSTS."


class OriginNotAllowed(Notice):
    origin: str
    for_model = "The origin {origin!a} is not allowed. To allow it, add it to THATAWAY_ALLOWED_ORIGINS."


_HOW_TO_SEND = "Send one of this server's keys as the X-Goog-Api-Key header, as a bearer token, or as ?key=."


class KeyMissing(Notice):
    for_model = f"The API key is missing. {_HOW_TO_SEND}"
    for_person = "This server needs an API key."


class KeyNotValid(Notice):
    for_model = f"The API key is not valid. {_HOW_TO_SEND}"
    for_person = "The API key is not valid."


class BodyTooSlow(Notice):
    seconds: int
    for_model = "The request body did not arrive within {seconds} s."


class BodyTooDeep(Notice):
    levels: int
    for_model = "The request is nested more than {levels} levels deep."


class BodyTooLarge(Notice):
    max_bytes: int
    for_model = "The request is larger than the limit of {max_bytes:,} bytes."


class BodyNotJson(Notice):
    fault: str
    for_model = "The request body is not valid JSON: {fault}."


class NoSuchEndpoint(Notice):
    fault: str
    for_model = "{fault}. MCP is at POST /mcp, and /openapi.json lists the REST methods."


class ToolNotOffered(Notice):
    offered: tuple[str, ...]
    for_model = "Unknown tool. The tools are: {offered}."
    for_person = "This server does not offer that. To offer everything, start it with: {program} serve --tools all"


class NoSuchResource(Notice):
    for_model = "There is no such resource."


class PlaceInLinkDamaged(Notice):
    for_model = "This link names no place: it may have been cut short. Search for the place by its name."


class QueueFull(Notice):
    tool: str
    for_model = "The server is busy with too many {tool} calls. Try again in a moment."
    for_person = "The server is busy. Try again in a moment."


class RateLimitUsedUp(Notice):
    limit: int
    wait_s: int
    for_model = "The limit of {limit} calls a minute is used up. Try again in {wait_s} s."


class CallTimedOut(Notice):
    seconds: float
    for_model = "No answer was ready within {seconds:g} s. Try again, or ask for less."


class CallFailed(Notice):
    for_model = "Thataway failed on this request; the server's log says where."
