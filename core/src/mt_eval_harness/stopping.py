"""Ctrl-C, `kill` and a closed terminal as a request to stop. No other module handles a signal."""

import contextlib
import os
import signal
import socket
import threading
import time
from collections.abc import Callable, Coroutine, Iterator
from contextvars import ContextVar
from typing import Any, TypeVar

__all__ = ["on_signals"]

T = TypeVar("T")
_STOPS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]
_LONGEST_SLEEP, _SECONDS_TO_FINISH, _SECONDS_TO_EXIT = 0.1, 5, 1
_SHOW_CURSOR = "\x1b[?25h\n"
_is_interruptible = ContextVar("is_interruptible", default=False)


@contextlib.contextmanager
def on_signals(stop: Callable[[], object] | None = None) -> Iterator[None]:
    """Each calls `stop`, or else raises KeyboardInterrupt. This works only in the main thread."""
    process = os.getpid()

    def handle(number: int, _: object) -> None:
        if os.getpid() != process:  # a child that a method forked, and now wants to end
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
        if stop is None:
            raise KeyboardInterrupt
        stop()

    with contextlib.ExitStack() as stack:
        for number in _STOPS if threading.current_thread() is threading.main_thread() else ():
            if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                stack.callback(signal.signal, number, signal.signal(number, handle))
        yield


@contextlib.contextmanager
def interruptible() -> Iterator[None]:
    """Around a component's code. If it blocks the loop, a signal raises KeyboardInterrupt in it."""
    earlier = _is_interruptible.get()
    _is_interruptible.set(True)
    try:
        yield
    finally:
        _is_interruptible.set(earlier)


def run_until_done(work: Coroutine[Any, Any, T], stop: Callable[[], None]) -> T:
    """On a loop of its own. A signal calls `stop`, which must bring the work to its end."""
    import asyncio

    loop = asyncio.new_event_loop()

    def handle() -> None:
        loop.set_exception_handler(lambda *_: None)  # a stop leaves tasks behind on purpose
        stop()
        if asyncio.current_task(loop) and _is_interruptible.get():
            raise KeyboardInterrupt

    def stay_awake() -> None:
        """`handle` waits for the main thread to run, and a signal does not always wake it."""
        loop.call_later(_LONGEST_SLEEP, stay_awake)

    with contextlib.closing(loop), on_signals(handle):
        main = loop.create_task(work)
        stay_awake()
        while not main.done():
            # Raised in a method's own task, the first two end the loop too. Its guard gets them.
            with contextlib.suppress(KeyboardInterrupt, SystemExit, asyncio.CancelledError):
                loop.run_until_complete(main)
        loop.run_until_complete(loop.shutdown_asyncgens())
    return main.result()


@contextlib.contextmanager
def deadline(advice: str = "") -> Iterator[None]:
    """Ends the process soon after a signal, whatever is stuck in it.

    A thread keeps watch, since no handler runs while the main one is in a library's C code.
    """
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


def let_ctrl_c_end_the_process() -> None:
    """Once a command is over, Python waits for any thread that a method has left."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


if hasattr(os, "register_at_fork"):  # a signal to a method's own child process is not one to us
    os.register_at_fork(after_in_child=lambda: signal.set_wakeup_fd(-1))
