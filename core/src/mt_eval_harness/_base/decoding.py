"""From bytes to text, and from text to JSON."""

import codecs
import json
import logging
import re
from pathlib import Path
from typing import Any

from mt_eval_harness import limits
from mt_eval_harness._base import kinds
from mt_eval_harness.errors import InputError

_EMPTY = (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)

logging.getLogger("bs4.dammit").disabled = True  # it would report what we refuse in our own words


class NotText(InputError):
    def __init__(self, path: Path, kind: kinds.Kind) -> None:
        super().__init__(f"{path} is {kind.name}, not text. {kind.way_out or ''}".strip())
        self.kind = kind


def codec(encoding: str) -> str:
    """Python's own name for a text encoding."""
    try:
        "".encode(encoding)
    except (LookupError, ValueError):
        raise InputError(f"No encoding is called '{encoding}'. Try cp1252 or mac_roman.") from None
    return codecs.lookup(encoding).name


def decode(data: bytes, path: Path, encoding: str | None, keep_line_ends: bool = False) -> str:
    """By the byte-order mark, or as UTF-8, or in `encoding`. Line ends become LF, unless kept.

    A lone CR is a line end only where such CRs outnumber the LFs. Any other stays as it is.
    """
    from bs4.dammit import UnicodeDammit

    allowed = ["utf-8", codec(encoding or "utf-8")]
    if data in _EMPTY:
        return ""
    if kind := kinds.binary_kind(data):
        raise NotText(path, kind)
    if b"\0" in data or allowed[1].startswith("iso2022"):  # these and UTF-16 may pass as UTF-8
        allowed.reverse()
    found = UnicodeDammit(data, user_encodings=allowed)
    allowed.append(codec(found.detector.sniffed_encoding or "utf-8"))
    text = found.unicode_markup or ""
    is_guess = codec(found.original_encoding or "utf-8") not in allowed
    if is_guess or found.contains_replacement_characters or "\0" in text:
        raise _refusal(data, path, encoding or "UTF-8")
    if keep_line_ends:
        return text
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n")
        if len(re.findall("\r+", text)) > text.count("\n"):
            text = text.replace("\r", "\n")
    return text.lstrip("\ufeff").replace("\n\ufeff", "\n") if "\ufeff" in text else text


def _refusal(data: bytes, path: Path, encoding: str) -> InputError:
    if kinds.looks_binary(data):
        return NotText(path, kinds.BINARY)
    if (fault := data.find(0)) >= 0:
        problem = (
            "a NUL byte, so this is not plain text, or is UTF-16 that is cut short or has no "
            "byte-order mark. For that, give --encoding utf-16-le; or else save it as UTF-8."
        )
    else:
        try:
            data.decode(encoding)
        except UnicodeError as error:
            fault = getattr(error, "start", 0)
        near = data[max(0, fault - 20) : fault + 20].decode("cp1252", "replace")
        problem = (
            f"this is not {encoding} text. As Windows-1252 it reads {near!r}. If that is right, "
            "give --encoding cp1252; or else name its encoding there, or save it as UTF-8."
        )
    line = data.count(b"\n", 0, fault) + 1
    return InputError(f"{path}, line {line}: {problem}")


def split_lines(text: str) -> list[str]:
    """U+2028, U+0085 and form feeds end no line. A stray CR becomes a space."""
    return text.removesuffix("\n").replace("\r", " ").split("\n") if text else []


def parse_json(text: str, path: Path, first_line: int = 1) -> Any:
    """A log may have any number of values, as long as its file is large enough for them."""
    if len(text) > limits.PARTS:
        on_disk = path.stat().st_size if path.is_file() else len(text)
        limits.check_values(path, text, max(limits.PARTS, on_disk // 2))
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno + first_line - 1}, column {error.colno}"
        raise InputError(f"{path}, {place}: not valid JSON ({error.msg}). Fix it there.") from None
    except RecursionError:
        raise limits.too_deep(path) from None
    except ValueError:
        raise InputError(f"{path} holds a number too long to read. Put it in quotes.") from None
    limits.check_json_nesting(path, value)
    return value
