"""A Word paragraph as text with tags, and such text as a paragraph again.

Word cuts text into runs wherever it likes. The commonest style of a stretch is its plain text;
other styles and links are pairs of tags; and pictures, notes and fields are single tags.
"""

import copy
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from lxml import etree

from mt_eval_documents.splicing import has_words
from mt_eval_harness.text import APOSTROPHES, UNSPACED_CLASS, pattern

Element = etree._Element

_TAG = re.compile(r"(</?(?:style|link|object)\d+/?>)")
_WORD = rf"(?V1)[[\p{{L}}\p{{M}}]--[{UNSPACED_CLASS}]]+(?:[{APOSTROPHES}]\p{{L}}+)*"
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_HOLDERS = {
    "hyperlink",
    "ins",
    "moveTo",
    "smartTag",
    "customXml",
    "sdt",
    "sdtContent",
    "dir",
    "bdo",
}
_PROPERTIES = {"pPr", "rPr", "sdtPr", "sdtEndPr", "smartTagPr", "customXmlPr"}
_WALLS = {"tab", "ptab", "br", "cr", "fldChar", "instrText"}
_LETTERS = {"noBreakHyphen": "\u2011", "softHyphen": ""}
_UNSEEN = {"proofErr", "lastRenderedPageBreak"}
_MEANINGFUL = {"vanish", "strike", "dstrike"}
_NO_STYLE = {"lang", "noProof"}


def stretches(holder: Element) -> Iterator["Stretch"]:
    """The stretches between tabs and line breaks that have words to translate."""
    split_runs(holder)
    for is_wall, items in groupby(_items(holder), key=_is_wall):
        if is_wall:
            for first, *rest in items:
                if _name(first) in _HOLDERS and not rest:
                    yield from stretches(first)
        elif has_words(_TAG.sub("", (stretch := Stretch(list(items))).text)):
            yield stretch


class Stretch:
    """`plain` is its text without the tags of styles, if it has some that it can do without."""

    def __init__(self, items: Sequence[list[Element]]) -> None:
        self._own = [element for item in items for element in item]
        self._marks: list[Element] = []
        """The ends of bookmarks and comments, which come to span the whole stretch."""
        self._tagged: dict[str, list[Element]] = {}
        runs = [run for item in items for run in _text_runs(item)]
        sizes: Counter[tuple[object, ...]] = Counter()
        for run in [run for run in runs if run in self._own] or runs:
            sizes[_style(run)] += len(_text(run) or "")
        usual = max(sizes, key=sizes.__getitem__, default=None)
        self._usual = next((run for run in runs if _style(run) == usual), None)
        self.text = self._with_whole_words("".join(self._read(items, usual)))
        plain = re.sub(r"</?style\d+>", "", self.text)
        # Hidden or struck words mean something else than the words around them.
        may_flatten = not any(_name(e) in _MEANINGFUL for run in runs for e in run.iter())
        self.plain = plain if may_flatten and plain != self.text else None

    def _read(self, items: Sequence[list[Element]], usual: object) -> Iterator[str]:
        self._marks += [item[0] for item in items if _is_mark(item[0])]
        shown = [i for i in items if not (_is_mark(i[0]) or _is_empty(i))]
        for style, group in groupby(shown, key=lambda i: _style(i[0]) if _is_text(i) else None):
            own = list(group)
            if style is not None:
                text = "".join(_text(item[0]) or "" for item in own)
                is_plain = style == usual or not text.strip()
                yield text if is_plain else self._pair("style", own[0], text)
                continue
            for item in own:
                if len(item) == 1 and _name(item[0]) in _HOLDERS:
                    inner = list(_items(item[0]))
                    first = next((run for i in inner for run in _text_runs(i)), item[0])
                    text = "".join(self._read(inner, _style(first)))
                    yield self._pair("link", [item[0], first], text)
                else:
                    self._tagged[tag := f"<object{len(self._tagged) + 1}/>"] = item
                    yield tag

    def _with_whole_words(self, text: str) -> str:
        """A word that has several styles takes that of most of its letters.

        Raised, hidden or struck letters mean something, and keep their own.
        """
        letters: list[str] = []
        styles: list[str] = []
        style = ""
        for part in _TAG.split(text):
            if re.fullmatch(r"</?style\d+>", part):
                style = "" if part[1] == "/" else part
            else:
                letters.append(part)
                styles += [style] * len(part)
        plain = "".join(letters)
        fixed = {
            tag
            for tag, (run, *_) in self._tagged.items()
            if any(_name(element) in {*_MEANINGFUL, "vertAlign"} for element in run.iter())
        }
        for word in pattern(_WORD).finditer(plain) if any(styles) else ():
            own = Counter(styles[word.start() : word.end()])
            if len(own) > 1 and fixed.isdisjoint(own):
                styles[word.start() : word.end()] = [own.most_common(1)[0][0]] * len(word[0])
        groups = groupby(zip(styles, plain, strict=True), key=lambda pair: pair[0])
        parts = ((tag, "".join(letter for _, letter in own)) for tag, own in groups)
        return "".join(
            f"{tag}{own}</{tag[1:]}" if tag and own.strip() else own for tag, own in parts
        )

    def _pair(self, name: str, elements: list[Element], text: str) -> str:
        self._tagged[tag := f"<{name}{len(self._tagged) + 1}>"] = elements
        return f"{tag}{text}</{tag[1:]}"

    def write(self, translation: str) -> bool:
        """Whether it still has its styles. It is the translation of `text`, or else of `plain`."""
        assert self._usual is not None
        anchor, new = etree.Element("anchor"), etree.Element("new")
        self._own[0].addprevious(anchor)
        links = [own[0] for tag, own in self._tagged.items() if tag.startswith("<link")]
        for element in [*self._own, *(e for link in links for i in _items(link) for e in i)]:
            if (parent := element.getparent()) is not None:
                parent.remove(element)
        new.extend(mark for mark in self._marks if _name(mark).endswith("Start"))
        opened = [(new, self._usual)]  # what holds the text, and a run in its style
        for part in filter(None, _TAG.split(translation)):
            holder, model = opened[-1]
            if own := self._tagged.get(part):
                if part.startswith("<style"):
                    opened.append((holder, own[0]))
                elif part.startswith("<link"):
                    holder.append(own[0])
                    opened.append((own[0], own[1]))
                else:
                    holder.extend(own)
            elif part.replace("</", "<", 1) in self._tagged:
                opened.pop()
            else:
                holder.append(_run(model, part))
        new.extend(mark for mark in self._marks if not _name(mark).endswith("Start"))
        for element in list(new):
            anchor.addprevious(element)
        if (parent := anchor.getparent()) is not None:
            parent.remove(anchor)
        return self.plain is None or "<style" in translation


def split_runs(holder: Element) -> None:
    """So that each holds text alone, or one other thing."""
    for run in list(holder):
        if _name(run) in _HOLDERS:
            split_runs(run)
        children = _content(run) if _name(run) == "r" else []
        if len(children) > 1 and _text(run) is None:
            for child in reversed(children[1:]):
                run.addnext(single := _run(run, None))
                single.append(child)


def _items(holder: Element) -> Iterator[list[Element]]:
    """Its children one by one, but the runs of a short field, such as a page number, together."""
    children = [child for child in holder if _name(child) not in _PROPERTIES]
    at = 0
    while at < len(children):
        end = _end_of_field(children, at)
        yield children[at:end]
        at = end


def _end_of_field(children: Sequence[Element], start: int) -> int:
    """One that runs on past the paragraph, or is a link, has text that is to be translated."""
    depth = 0
    for at in range(start, len(children)):
        for child in _content(children[at]):
            kind = next((v for k, v in child.items() if k.endswith("}fldCharType")), None)
            depth += (kind == "begin") - (kind == "end")
            if _name(child) == "instrText" and "HYPERLINK" in (child.text or ""):
                return start + 1
        if depth <= 0:
            return at + 1
    return start + 1


def _is_wall(item: list[Element]) -> bool:
    if len(item) > 1:
        return False
    if _name(item[0]) in _HOLDERS:
        return any(map(_is_wall, _items(item[0])))
    return any(_name(child) in _WALLS for child in _content(item[0]))


def _is_mark(element: Element) -> bool:
    return _name(element).endswith(("Start", "End"))


def _is_text(item: list[Element]) -> bool:
    return len(item) == 1 and _text(item[0]) is not None


def _is_empty(item: list[Element]) -> bool:
    return _name(item[0]) in _UNSEEN or (len(item) == 1 and _text(item[0]) == "")


def _text_runs(item: list[Element]) -> Iterator[Element]:
    if _is_text(item) and _text(item[0]):
        yield item[0]
    elif len(item) == 1 and _name(item[0]) in _HOLDERS:
        for inner in _items(item[0]):
            yield from _text_runs(inner)


def _content(run: Element) -> list[Element]:
    is_run = _name(run) == "r"
    return [child for child in run if is_run and _name(child) not in _PROPERTIES | _UNSEEN]


def _text(run: Element) -> str | None:
    """None for anything but a run of text alone."""
    parts = [c.text or "" if _name(c) == "t" else _LETTERS.get(_name(c)) for c in _content(run)]
    if _name(run) != "r" or None in parts:
        return None
    return "".join(part or "" for part in parts).replace("\n", " ")


def _style(run: Element) -> tuple[object, ...]:
    found = (each for properties in run.iterchildren("{*}rPr") for each in properties.iter())
    return tuple((e.tag, *sorted(e.items())) for e in found if _name(e) not in {"rPr", *_NO_STYLE})


def _run(model: Element, text: str | None) -> Element:
    run = model.makeelement(model.tag, nsmap=model.nsmap)
    run.extend(map(copy.deepcopy, model.iterchildren("{*}rPr")))
    if text is not None:
        etree.SubElement(
            run, etree.QName(etree.QName(model).namespace, "t"), {_SPACE: "preserve"}
        ).text = text
    return run


def _name(element: Element) -> str:
    """Without its namespace. An XML comment has none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""
