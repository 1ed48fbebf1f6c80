"""Telling a transducer's format from its content, and compiling it once."""

import bz2
import contextlib
import gzip
import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mt_eval_fst_gate.graph import AGAIN, Att, Optimised
from mt_eval_fst_gate.runtime import import_hfst
from mt_eval_fst_gate.tags import count_tags
from mt_eval_harness.errors import InputError

_PACKED: dict[bytes, Callable[[bytes], bytes]] = {
    b"\xfd7zXZ\0": lzma.decompress,
    b"\x1f\x8b": gzip.decompress,
    b"BZh": bz2.decompress,
}
_DAMAGE = (OSError, EOFError, ValueError, RuntimeError, lzma.LZMAError, zlib.error)
_FORMATS = "Give an analyser as .hfstol, .hfst, AT&T text, lexc or .zhfst."


def load(path: Path, stem: Path) -> tuple[Path | Att, bool]:
    """An optimized-lookup file or else AT&T arcs, and whether it is a spell checker's.

    What takes work to make is kept under `stem`, which stands for the file's content.
    """
    kept = {False: stem.with_suffix(".hfstol"), True: stem.with_suffix(".speller")}
    for speller, target in kept.items():
        with contextlib.suppress(OSError, InputError):  # a damaged copy is made again
            Optimised(target)
            return target, speller
    original = path.read_bytes()
    data, speller = _unpack(original)
    if data is original and _is_optimised(data) and str(path).isascii():
        return path, False
    target = kept[speller]
    draft = target.with_suffix(f".{os.getpid()}.tmp")
    try:
        if _is_optimised(data):
            draft.write_bytes(data)
        elif data.startswith(b"HFST\0"):
            _save(_from_binary(data, draft), draft)
        elif re.search(r"^\s*LEXICON\s", text := _text(data), re.MULTILINE):
            _save(_from_lexc(text, draft), draft)
        elif not re.match(r"\s*\d+\s", text):
            raise InputError(f"it is not a transducer. {_FORMATS}")
        elif import_hfst():
            _save(_from_att(Att(text)), draft)
        else:
            return Att(text), speller
        Optimised(draft)
        draft.replace(target)  # whole or not at all, for another process that wants it too
    finally:
        draft.unlink(missing_ok=True)
    return target, speller


def _unpack(data: bytes) -> tuple[bytes, bool]:
    try:
        for magic, decompress in _PACKED.items():
            if data.startswith(magic):
                data = decompress(data)
        if not data.startswith(b"PK\3\4"):
            return data, False
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            names = [n for n in archive.namelist() if re.search(r"(^|/)acceptor\..*hfst", n)]
            if not names:
                raise InputError(f"it is a zip with no acceptor.default.hfst. {_FORMATS}")
            return archive.read(min(names, key=lambda name: ("default" not in name, name))), True
    except (*_DAMAGE, zipfile.BadZipFile):
        raise InputError(f"it is an archive that is cut short or damaged. {AGAIN}") from None


def _is_optimised(data: bytes) -> bool:
    if data.startswith(b"HFST\0"):
        return b"\0type\0HFST_OL" in data[:200]
    return data[56:].startswith(b"@_EPSILON_SYMBOL_@\0")  # from before HFST had a header


def _text(data: bytes) -> str:
    if data.startswith(b"version https://git-lfs"):
        raise InputError("it is a Git LFS pointer, not the transducer. Run `git lfs pull`.")
    if data.startswith(b"##foma-net"):
        raise InputError(
            'it is a foma file, which is not read. Convert it: `foma -e "load stack FILE" -e '
            '"invert net" -e "write att analyser.att" -s`.'
        )
    if data.startswith(b"LTTB") or b"main@standard" in data:
        raise InputError(
            "it is an lttoolbox file, which is not read. Convert it: `lt-print FILE > my.att`."
        )
    if not data.strip():
        raise InputError(f"it is empty. {AGAIN}")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"it is neither an HFST file nor UTF-8 text. {_FORMATS}") from None


def _hfst(kind: str, commands: str) -> Any:
    if hfst := import_hfst():
        return hfst
    raise InputError(
        f"{kind} needs the hfst package, which installs only on Python 3.11 and 3.12 for x86-64 "
        f"Linux and macOS. Run it there, or convert the file: `{commands} -o analyser.hfstol`."
    )


def _from_binary(data: bytes, scratch: Path) -> Any:
    hfst = _hfst("an .hfst file that is not optimised for look-up", "hfst-fst2fst -O FILE")
    scratch.write_bytes(data)
    stream = hfst.HfstInputStream(str(scratch))
    transducer = stream.read()
    if not stream.is_eof():
        raise InputError("it holds several transducers. Give a file with only the analyser.")
    stream.close()
    return transducer


def _from_lexc(text: str, scratch: Path) -> Any:
    hfst = _hfst("lexc", "hfst-lexc FILE | hfst-invert | hfst-fst2fst -O")
    scratch.write_text(text.replace("\r\n", "\n") + "\n", encoding="utf-8")
    code = re.sub(r"%.|!.*", lambda found: "x" if found[0][0] == "%" else "", text)
    wanted = set(re.findall(r'([^\s;"<>]+)\s*(?:"[^"\n]*"\s*)?;', code[code.find("LEXICON") :]))
    # The compiler would drop these paths, and their words would be rejected with no reason given.
    if missing := wanted - {"#", *re.findall(r"LEXICON\s+(\S+)", code)}:
        raise InputError(
            f"it uses LEXICON {min(missing)} but does not define it. Give the whole lexc source "
            "as one file, or the compiled analyser."
        )
    transducer = hfst.compile_lexc_file(str(scratch))
    if transducer is None or not re.search(r"(;|\bEND)\s*$", code):
        raise InputError("it is lexc that does not compile. `hfst-lexc FILE` shows the line.")
    # By custom lexc has the analysis on the left, so it compiles to a generator.
    pairs = hfst.HfstBasicTransducer(transducer).get_transition_pairs()
    if count_tags({left for left, _ in pairs}) >= count_tags({right for _, right in pairs}):
        transducer.invert()
    return transducer


def _from_att(att: Att) -> Any:
    hfst = import_hfst()
    basic = hfst.HfstBasicTransducer()
    for source, read, written, target in att.all_arcs():
        basic.add_transition(source, target, read, written, 0)
    for state in att.finals:
        basic.add_state(state)
        basic.set_final_weight(state, 0)
    return hfst.HfstTransducer(basic)


def _save(transducer: Any, path: Path) -> None:
    hfst = import_hfst()
    kind = hfst.ImplementationType.HFST_OLW_TYPE
    transducer.convert(kind)
    stream = hfst.HfstOutputStream(filename=str(path), type=kind)
    stream.write(transducer)
    stream.close()
