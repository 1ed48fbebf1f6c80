"""Ending the process soon after a signal, whatever is stuck in it."""

import contextlib
import os
import signal
import socket
import threading
import time
from collections.abc import Iterator

_SECONDS_TO_FINISH, _SECONDS_TO_EXIT = 5, 1
_STOPS = {getattr(signal, name, None) for name in ("SIGINT", "SIGTERM", "SIGHUP")}
_SHOW_CURSOR = "\x1b[?25h\n"


@contextlib.contextmanager
def deadline(advice: str) -> Iterator[None]:
    """A thread keeps watch, since no handler runs while the main one is in a library's C code."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    listener, writer = socket.socketpair()
    writer.setblocking(False)
    finished = threading.Event()
    threading.Thread(target=_watch, args=(listener, finished, advice), daemon=True).start()
    earlier = signal.set_wakeup_fd(writer.fileno())
    try:
        yield
    finally:
        signal.set_wakeup_fd(earlier)
        writer.close()
        finished.set()


def _watch(listener: socket.socket, finished: threading.Event, advice: str) -> None:
    with listener:
        while (received := listener.recv(1)) and received[0] not in _STOPS:
            pass
        if not received:
            return
        if finished.wait(_SECONDS_TO_FINISH):
            time.sleep(_SECONDS_TO_EXIT)  # Python would wait for every thread
        else:
            message = f"Stopped: it was interrupted, and did not end by itself in time.{advice}\n"
            with contextlib.suppress(OSError):
                os.write(2, f"{_SHOW_CURSOR if os.isatty(2) else ''}{message}".encode())
        os._exit(1)


if hasattr(os, "register_at_fork"):  # a signal to a method's own child process is not one to us
    os.register_at_fork(after_in_child=lambda: signal.set_wakeup_fd(-1))
