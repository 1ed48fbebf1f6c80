"""Running a program once, with no shell, within bounds of time and output."""

import asyncio
import contextlib
import os
import signal
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

_LARGEST_OUTPUT = 64 * 2**20
_MESSAGE_BYTES = 400


class Outcome(NamedTuple):
    output: str
    problem: str | None
    said: str
    """The end of its standard error."""
    is_late: bool = False


class _Collector(asyncio.SubprocessProtocol):
    def __init__(self) -> None:
        self.output, self.said = bytearray(), b""
        self.ended = asyncio.Event()
        self._open = {1, 2, "process"}

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 2:
            self.said = (self.said + data)[-_MESSAGE_BYTES:]
        elif len(self.output) <= _LARGEST_OUTPUT:
            self.output += data
        else:
            self.ended.set()

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        self._close(fd)

    def process_exited(self) -> None:
        self._close("process")

    def _close(self, part: object) -> None:
        self._open.discard(part)
        if not self._open:
            self.ended.set()


async def run(words: Sequence[str], text: str, folder: Path, seconds: float) -> Outcome:
    """If it does not end by itself, it is killed with whatever it started."""
    try:
        transport, collector = await asyncio.get_running_loop().subprocess_exec(
            _Collector, *words, cwd=folder, start_new_session=True
        )
    except OSError as error:
        return Outcome("", f"could not start ({error.strerror})", "")
    try:
        stdin = transport.get_pipe_transport(0)
        assert isinstance(stdin, asyncio.WriteTransport)
        stdin.write(text.encode())
        stdin.write_eof()
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(collector.ended.wait(), seconds)
        status = transport.get_returncode()
    finally:
        if transport.get_returncode() is None or not collector.ended.is_set():
            with contextlib.suppress(OSError, AttributeError):  # Windows has no process groups
                os.killpg(transport.get_pid(), signal.SIGKILL)
        transport.close()
    said = " ".join(collector.said.decode(errors="replace").split())
    if len(collector.output) > _LARGEST_OUTPUT:
        return Outcome("", f"wrote over {_LARGEST_OUTPUT >> 20} MiB", said)
    if not collector.ended.is_set():
        return Outcome(
            "", f"did not finish within {seconds:g} s (the option `timeout`)", said, True
        )
    if status:
        how = f"exited with {status}" if status > 0 else f"was killed by signal {-status}"
        printed = " ".join(collector.output[-_MESSAGE_BYTES:].decode(errors="replace").split())
        return Outcome("", how, said or printed)
    try:
        return Outcome(collector.output.decode("utf-8-sig"), None, said)
    except UnicodeDecodeError:
        return Outcome("", "wrote something that is not UTF-8", said)
