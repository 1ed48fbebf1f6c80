"""What the readers of XML share."""

import io
import re
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_bytes
from mt_eval_harness.limits import check_depth, check_parts

_ROOT = re.compile(r"\s*(?:(?:<!--.*?-->|<[?!][^>]*>)\s*)*+<([\w:]+)", re.DOTALL)


def opening(start: bytes) -> str:
    """The ASCII in a file's first bytes, whether it is in UTF-8, UTF-16 or a code page."""
    return start.replace(b"\0", b"").decode("ascii", "ignore")


def root_of(start: bytes) -> str | None:
    found = _ROOT.match(opening(start))
    return found[1].lower() if found else None


def parse(path: Path) -> Element:
    """The tree, with namespaces taken off its tags. Entities that a file defines are refused."""
    from defusedxml import DefusedXmlException, ElementTree

    data = read_bytes(path, unpack=True)
    check_parts(
        path, data.count(b"<") - data.count(b"</") + data.count(b"="), "tags and attributes"
    )
    depth, content = 0, io.BytesIO(data)
    try:
        for event, element in ElementTree.iterparse(content, ("start", "end")):
            element.tag = element.tag.rpartition("}")[2]
            depth += 1 if event == "start" else -1
            check_depth(path, depth)
    except DefusedXmlException:
        raise InputError(
            f"{path} defines XML entities, which are never expanded. Remove them."
        ) from None
    except (ParseError, ValueError, LookupError) as error:
        raise InputError(f"{path} is not valid XML: {error}. Fix it there.") from None
    root: Element = element
    return root


def attribute(element: Element, name: str) -> str | None:
    """In whichever namespace a tool has put it."""
    return next((v for key, v in element.attrib.items() if key.rpartition("}")[2] == name), None)


def text_of(element: Element | None) -> str:
    """With the line breaks of an indented file as spaces."""
    text = "" if element is None else "".join(element.itertext())
    return " ".join(filter(None, map(str.strip, text.split("\n"))))
