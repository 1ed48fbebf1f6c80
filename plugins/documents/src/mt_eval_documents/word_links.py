"""Links that Word stores as fields. Meanwhile each is held as other links are."""

from collections.abc import Iterator

import attrs
from lxml import etree

from mt_eval_documents.word_text import Element, split_runs


@attrs.frozen
class FieldLink:
    holder: Element
    is_simple: bool
    """Whether the field was one element."""
    opening: list[Element] = attrs.Factory(list)
    closing: list[Element] = attrs.Factory(list)

    def unwrap(self) -> None:
        if self.is_simple:
            self.holder.tag = str(self.holder.tag).replace("hyperlink", "fldSimple")
        elif (parent := self.holder.getparent()) is not None:
            at = parent.index(self.holder)
            parent[at : at + 1] = [*self.opening, *self.holder, *self.closing]


def wrap_links(root: Element) -> Iterator[FieldLink]:
    word = f"{{{etree.QName(root).namespace}}}"
    for field in list(root.iter(f"{word}fldSimple")):
        if field.get(f"{word}instr", "").lstrip().startswith("HYPERLINK"):
            field.tag = f"{word}hyperlink"
            yield FieldLink(field, True)
    runs = (own.getparent() for own in root.iter(f"{word}instrText"))
    for parent in dict.fromkeys(run.getparent() for run in runs if run is not None):
        if parent is not None:
            split_runs(parent)
            yield from _wrapped_in(parent, word)


def _wrapped_in(parent: Element, word: str) -> Iterator[FieldLink]:
    """Those that end where they begin, and hold no other field."""
    children = list(parent)
    marks = [
        (at, mark.get(f"{word}fldCharType"))
        for at, child in enumerate(children)
        for mark in child.iterchildren(f"{word}fldChar")
    ]
    for (begin, a), (middle, b), (end, c) in zip(marks, marks[1:], marks[2:], strict=False):
        opening = children[begin : middle + 1]
        code = "".join(own.text or "" for run in opening for own in run.iter(f"{word}instrText"))
        if (a, b, c) == ("begin", "separate", "end") and code.lstrip().startswith("HYPERLINK"):
            children[begin].addprevious(holder := parent.makeelement(f"{word}hyperlink"))
            holder.extend(children[middle + 1 : end])
            for run in (*opening, children[end]):
                parent.remove(run)
            yield FieldLink(holder, False, opening, [children[end]])
