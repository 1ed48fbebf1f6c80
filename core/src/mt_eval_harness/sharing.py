"""A community's terms for its text: where it may be sent."""

import ipaddress
from collections.abc import Iterable
from typing import get_args
from urllib.parse import urlsplit

from mt_eval_harness.config import Sharing

__all__ = ["is_loopback", "strictest"]


def strictest(terms: Iterable[Sharing | None]) -> Sharing:
    """Terms that were never stated count as `no-training`."""
    stated: list[Sharing] = [item or "no-training" for item in terms]
    return max(stated, key=get_args(Sharing).index)


def stricter(*terms: Sharing | None) -> Sharing | None:
    """The strictest of those that are stated, if any is."""
    stated = [item for item in terms if item]
    return strictest(stated) if stated else None


def is_loopback(address: str) -> bool:
    """Whether a URL, host or host:port is on this machine. No name is looked up."""
    try:
        host = urlsplit(address if "//" in address else f"//{address}").hostname or address
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
