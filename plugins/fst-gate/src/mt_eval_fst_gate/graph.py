"""The states and arcs of a transducer file, checked before hfst sees it."""

import mmap
import re
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Protocol

from mt_eval_harness.errors import InputError

FLAG = re.compile(r"@([PNRDCU])\.([^.@]+)(?:\.([^@]*))?@")
WILDCARDS = ("@_IDENTITY_SYMBOL_@", "@_UNKNOWN_SYMBOL_@", "@_DEFAULT_SYMBOL_@")
EPSILON = "@_EPSILON_SYMBOL_@"
AGAIN = "Download or build it again."

Arc = tuple[str, str, int]
"""What it reads (a symbol, a flag or nothing), what it writes, and where it leads."""


class Graph(Protocol):
    """State 0 is the start."""

    inputs: set[str]
    """What words are made of: no flags, epsilons or wildcards."""
    outputs: set[str]
    """The symbols that are written but never read."""
    flags: set[str]

    def final(self, state: int) -> bool: ...

    def arcs(self, state: int, symbol: str) -> Iterable[Arc]:
        """Those that read `symbol`; for "", those that read nothing or a flag."""

    def reading(self, state: int) -> list[tuple[str, int]]:
        """What each arc that reads a symbol reads, and where it leads."""


def splitter(symbols: Iterable[str]) -> re.Pattern[str]:
    """Finds a word's symbols, longest first, as hfst does. It passes over unknown letters."""
    longer = sorted((s for s in symbols if len(s) > 1), key=len, reverse=True)
    single = "".join(re.escape(s) for s in symbols if len(s) == 1)
    return re.compile("|".join([*map(re.escape, longer), f"[{single}]" if single else "(?!)"]))


def _ordinary(symbols: Iterable[str]) -> set[str]:
    return {s for s in symbols if s and s not in WILDCARDS and not FLAG.fullmatch(s)}


_NONE, _NOWHERE, _ARC_TABLE = 0xFFFF, 0xFFFFFFFF, 1 << 31
_INDEX, _ARC = struct.Struct("<HI"), struct.Struct("<HHI")


class Optimised:
    """HFST's optimized-lookup format, read in place."""

    def __init__(self, path: Path) -> None:
        cut = InputError(f"it is cut short or damaged. {AGAIN}")
        try:
            with path.open("rb") as file:
                data = self._data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            at = 8 + struct.unpack_from("<H", data, 5)[0] if data[:5] == b"HFST\0" else 0
            read, count, indices, self._size, _, _, weighted = struct.unpack_from("<HH5I", data, at)
            data.seek(at + 56)
            names = []
            for _ in range(count):
                if (end := data.find(b"\0")) < 0:
                    raise cut
                names.append(data.read(end + 1 - data.tell())[:-1].decode())
        except (struct.error, ValueError):
            raise cut from None
        self._indices, self._index_at, self._width = indices, data.tell(), 12 if weighted else 8
        self._arcs_at = self._index_at + indices * _INDEX.size
        end = self._arcs_at + self._size * self._width
        if data[end : end + 5] == b"HFST\0":
            raise InputError("it holds several transducers. Give a file with only the analyser.")
        if end != len(data) or not names:
            raise cut
        self._names = ["", *names[1:]]
        self._read = min(read, len(names))
        self._numbers = {name: number for number, name in enumerate(self._names[:read])}
        self.flags = {name for name in names if FLAG.fullmatch(name)}
        self._silent = {0} | {number for number, name in enumerate(names) if name in self.flags}
        self.inputs = _ordinary(names[1:read])
        self.outputs = _ordinary(names[read:])

    def _arc(self, row: int) -> tuple[int, int, int]:
        if row >= self._size:
            return _NONE, _NONE, _NOWHERE
        return _ARC.unpack_from(self._data, self._arcs_at + row * self._width)

    def _index(self, row: int) -> tuple[int, int]:
        if row >= self._indices:
            return _NONE, _NOWHERE
        return _INDEX.unpack_from(self._data, self._index_at + row * _INDEX.size)

    def final(self, state: int) -> bool:
        if state >= _ARC_TABLE:
            return self._arc(state - _ARC_TABLE) == (_NONE, _NONE, 1)
        symbol, target = self._index(state)
        return symbol == _NONE and target != _NOWHERE

    def arcs(self, state: int, symbol: str) -> Iterator[Arc]:
        number = self._numbers[symbol]
        if state >= _ARC_TABLE:
            row = state + 1
        else:
            found, row = self._index(state + 1 + number)
            if found != number:
                return
        wanted = {number} if symbol else self._silent
        while (arc := self._arc(row - _ARC_TABLE))[0] in wanted:
            yield self._names[arc[0]], "" if arc[1] in self._silent else self._names[arc[1]], arc[2]
            row += 1

    def reading(self, state: int) -> list[tuple[str, int]]:
        if state >= _ARC_TABLE:  # such a state has only one symbol
            starts = [(self._arc(state + 1 - _ARC_TABLE)[0], state + 1)]
        else:
            at = self._index_at + (state + 1) * _INDEX.size
            rows = self._data[at : min(at + self._read * _INDEX.size, self._arcs_at)]
            starts = [own for n, own in enumerate(_INDEX.iter_unpack(rows)) if own[0] == n]
        found = []
        for number, row in starts:
            if number not in self._silent and number < self._read:
                while (arc := self._arc(row - _ARC_TABLE))[0] == number:
                    found.append((self._names[number], arc[2]))
                    row += 1
        return found


_ESCAPES = {"@_SPACE_@": " ", "@_TAB_@": "\t", "@_COLON_@": ":"}
_EPSILONS = ("@0@", EPSILON, "<eps>", "<epsilon>")
_DEAD_ENDS = 3  # a file written by hand may have one or two


class Att:
    """AT&T text. Several transducers, parted by `--`, are one union. Weights are dropped."""

    def __init__(self, text: str) -> None:
        self.table: dict[int, dict[str, list[Arc]]] = {0: {}}
        self.finals: set[int] = set()
        # lttoolbox writes epsilon as ε, which elsewhere is a letter.
        greek = "α" in text or any(epsilon in text for epsilon in _EPSILONS)
        self._names = _ESCAPES | dict.fromkeys(_EPSILONS if greek else ["ε"], "")
        self._states: dict[tuple[int, int], int] = {}
        self._part, self._started = 0, False
        for number, line in enumerate(text.split("\n"), 1):
            try:
                self._add(line.removesuffix("\r"))
            except ValueError:
                raise InputError(
                    f"line {number} is not AT&T text: {line[:40]!r}. {AGAIN}"
                ) from None
        # Real files have dead ends, but states are written in order: not past the last one.
        known = self.table.keys() | self.finals
        last = max((name for name, state in self._states.items() if state in known), default=(0, 0))
        dead = sum(name > last for name in self._states)
        if not self.finals or dead >= (_DEAD_ENDS if text.endswith("\n") else 1):
            raise InputError(f"its paths lead nowhere, so it seems to be cut short. {AGAIN}")
        arcs = [arc for state in self.table.values() for group in state.values() for arc in group]
        read = {arc[0] for arc in arcs}
        self.flags = {name for name in read if FLAG.fullmatch(name)}
        self.inputs = _ordinary(read)
        self.outputs = _ordinary({arc[1] for arc in arcs} - read)

    def _state(self, name: str) -> int:
        return self._states.setdefault((self._part, int(name)), len(self._states) + 1)

    def _add(self, line: str) -> None:
        if not line.strip():
            return
        if line.strip() == "--":
            self._part, self._started = self._part + 1, False
            return
        fields = line.rstrip("\t").split("\t") if "\t" in line else line.split()
        if len(fields) > 5:
            raise ValueError
        if len(fields) in (2, 5):
            float(fields.pop())
        source = self._state(fields[0])
        if not self._started or fields[0] == "0":
            # The start is state 0, or in a file that has none, the first one named.
            starts = self.table[0].setdefault("", [])
            starts[-1 if self._started else len(starts) :] = [("", "", source)]
            self._started = True
        if len(fields) == 1:
            self.finals.add(source)
            return
        read, written = (self._names.get(name, name) for name in (fields[2], fields[-1]))
        arc = read, "" if FLAG.fullmatch(written) else written, self._state(fields[1])
        key = "" if FLAG.fullmatch(read) else read
        self.table.setdefault(source, {}).setdefault(key, []).append(arc)

    def final(self, state: int) -> bool:
        return state in self.finals

    def arcs(self, state: int, symbol: str) -> Iterable[Arc]:
        return self.table.get(state, {}).get(symbol, ())

    def reading(self, state: int) -> list[tuple[str, int]]:
        groups = self.table.get(state, {}).items()
        return [(symbol, target) for symbol, arcs in groups if symbol for _, _, target in arcs]

    def all_arcs(self) -> Iterator[tuple[int, str, str, int]]:
        """With epsilons named, flags on both sides and no wildcards, as hfst wants them."""
        for source, groups in self.table.items():
            for arcs in groups.values():
                for read, written, target in arcs:
                    if read not in WILDCARDS and written not in WILDCARDS:
                        flag = read if read in self.flags else EPSILON
                        yield source, read or EPSILON, written or flag, target
