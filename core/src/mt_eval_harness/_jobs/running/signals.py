"""Ctrl-C, `kill` and a closed terminal as a request to stop."""

import asyncio
import contextlib
import os
import signal
import threading
from collections.abc import Callable, Iterator

from mt_eval_harness._jobs.running.workers import IN_PIPELINE

_LONGEST_SLEEP = 0.1


@contextlib.contextmanager
def stopping_on_signals(
    loop: asyncio.AbstractEventLoop, stop: Callable[[], None]
) -> Iterator[None]:
    """Only the main thread can take signals; in any other, this does nothing."""
    process = os.getpid()

    def handle(number: int, _: object) -> None:
        if os.getpid() != process:  # a child that a method forked, and now wants to end
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
        stop()
        if asyncio.current_task(loop) and IN_PIPELINE.get():
            raise KeyboardInterrupt  # a component is blocking the loop

    def stay_awake() -> None:
        """`handle` waits for the main thread to run, and a signal does not always wake it."""
        loop.call_later(_LONGEST_SLEEP, stay_awake)

    numbers = [signal.SIGINT, signal.SIGTERM]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup
        numbers.append(signal.SIGHUP)
    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in numbers:
                stack.callback(signal.signal, number, signal.signal(number, handle))
            stay_awake()
        yield
