"""Downloading one file, within limits of size and time."""

import contextlib
import http.client
import queue
import ssl
import threading
import urllib.request

import truststore

from mt_eval_harness.errors import InputError

MOST_BYTES = 50_000_000
MOST_SECONDS = 60.0


def download(url: str, advice: str) -> bytes:
    """The whole body, through any proxy that the system names. `advice` ends each error."""
    outcomes: queue.SimpleQueue[bytes | str] = queue.SimpleQueue()
    outcome: bytes | str = f"it took more than {MOST_SECONDS:g} seconds"
    # A socket's timeout starts again with each byte, so it cannot bound a server that drips.
    threading.Thread(target=lambda: outcomes.put(_body_or_fault(url)), daemon=True).start()
    with contextlib.suppress(queue.Empty):
        outcome = outcomes.get(timeout=MOST_SECONDS)
    if isinstance(outcome, str):
        raise InputError(f"Cannot download {url}: {outcome}. Nothing was saved. {advice}")
    return outcome


def _body_or_fault(url: str) -> bytes | str:
    try:
        # The system's certificates: Python on macOS has none, and a workplace may add its own.
        secure = urllib.request.HTTPSHandler(context=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
        with urllib.request.build_opener(secure).open(url, timeout=2 * MOST_SECONDS) as reply:
            body: bytes = reply.read(MOST_BYTES + 1)
            if len(body) > MOST_BYTES:
                return f"it is larger than {MOST_BYTES:,} bytes"
            return "the connection was cut" if reply.length else body
    except (ValueError, http.client.InvalidURL):  # their text may quote a proxy's password
        return "the address, or that of your proxy, is not valid"
    except (http.client.HTTPException, ConnectionResetError):
        return "the connection was cut"
    except OSError as error:
        return str(error).removeprefix("<urlopen error ").removesuffix(">")
