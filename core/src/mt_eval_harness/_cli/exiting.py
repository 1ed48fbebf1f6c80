"""Ending the process without Python's last search for garbage, which takes a tenth of the time."""

import atexit
import gc


def skip_cleanup() -> None:
    """Not for a command that runs a method: that search is what closes a file that it left open."""
    atexit.register(gc.freeze)
