"""Tests of web addresses and host names."""

from contextlib import suppress
from ipaddress import ip_address


def is_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def is_loopback(host: str) -> bool:
    return host.lower() == "localhost" or (is_ip_address(host) and ip_address(host).is_loopback)


def is_ip_address(host: str) -> bool:
    with suppress(ValueError):
        return bool(ip_address(host).version)
    return False
