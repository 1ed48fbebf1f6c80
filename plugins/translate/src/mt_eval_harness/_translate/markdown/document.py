"""A Markdown document, in which only the stretches that were translated change."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from mt_eval_harness._translate.markdown.anchors import anchors
from mt_eval_harness._translate.markdown.blocks import Block, blocks, has_front_matter, is_paragraph
from mt_eval_harness._translate.markdown.pieces import TAG, Piece, Role, cut_at_walls, html, inline
from mt_eval_harness._translate.strings.document import Passage
from mt_eval_harness._translate.strings.tokens import gaps, letters_outside, tokens, woven
from mt_eval_harness.text import spliced

_SPECIAL = r"[\\`*_\[\]<~$]|!$"
_STARTS_BLOCK = r"([ \t]*\d*)((?<=\d)[.)]|(?<!\d)[-+#>=:|])"


class Markdown:
    def __init__(self, text: str, keep_lines: bool, page: str | None) -> None:
        self._text = text
        env: dict[str, Any] = {}
        self._blocks = list(blocks(text, env, is_part=page is not None))
        found = (
            _Stretch(text, block, pieces, env, keep_lines)
            for block in self._blocks
            for pieces in _between_walls(block, env)
        )
        self._stretches = [s for s in found if letters_outside(s.text, tokens(s.text))]
        self.passages = [
            Passage(stretch.text, f"Line {stretch.line}", "prose", may_be_icu=False)
            for stretch in self._stretches
        ]
        self.notes = ["The front matter was left as it is."] * has_front_matter(text)
        self._page = page or text
        self._written: dict[int, str] = {}

    def put(self, position: int, translation: str) -> None:
        if translation != self.passages[position].text:
            self._written[position] = self._stretches[position].written(translation)

    def content(self) -> str:
        done = [(self._stretches[n], text) for n, text in sorted(self._written.items())]
        changes = [(own.start, own.end, text) for own, text in done]
        headings = [block for block in self._blocks if block.is_heading]
        return spliced(
            self._text, sorted([*anchors(headings, changes, self._text, self._page), *changes])
        )


def _between_walls(block: Block, env: dict[str, Any]) -> Iterator[list[Piece]]:
    run: list[Piece] = []
    depth = 0
    text = block.text
    pieces = cut_at_walls(text, html(text)) if block.is_html else inline(text, env)
    for piece in [*pieces, Piece(0, 0, Role.WALL)]:
        depth += (piece.role is Role.OPEN) - (piece.role is Role.CLOSE)
        if piece.role is not Role.WALL or depth:
            run.append(piece._replace(role=Role.WHOLE) if piece.role is Role.WALL else piece)
            continue
        filled = [n for n, p in enumerate(run) if block.text[p.start : p.end].strip()]
        if filled:
            yield run[filled[0] : filled[-1] + 1]
        run = []


class _Stretch:
    """Some prose with its markup. `text` has a tag for each piece of markup."""

    def __init__(
        self,
        document: str,
        block: Block,
        pieces: Sequence[Piece],
        env: dict[str, Any],
        keep_lines: bool,
    ) -> None:
        self._block, self._env = block, env
        first, last = pieces[0].start, pieces[-1].end
        self._source = block.text[first:last]
        self.start, self.end, self.line = (
            block.place(first),
            block.place(last),
            block.line_of(first),
        )
        self._breaks: list[str] = []
        self._markup: dict[str, tuple[str, str]] = {}
        """By its tag: as the block has it, and as the document does, with its lines' marks."""
        parts: list[str] = []
        opened: list[tuple[str, Piece]] = []
        for piece in pieces:
            own = block.text[piece.start : piece.end]
            whole = document[block.place(piece.start) : block.place(piece.end)]
            tag = f"<{piece.name}{len(self._markup) + 1}/>"
            if piece.role in (Role.TEXT, Role.BREAK):
                self._breaks += [whole] * (piece.role is Role.BREAK)
                parts.append(own if piece.role is Role.TEXT else "\n" if keep_lines else " ")
                continue
            if piece.role is Role.OPEN:
                opened.append((tag := tag.replace("/", ""), piece))
            elif piece.role is Role.CLOSE:
                tag, opening = opened.pop()
                tag = tag.replace("<", "</")
                if own in ("]", "][]"):  # its text was also the name of its target
                    label = " ".join(block.text[opening.end : piece.start].split())
                    own = whole = f"][{label}]"
            self._markup[tag] = own, whole
            parts.append(tag)
        self.text = "".join(parts)

    def written(self, translation: str) -> str:
        """As Markdown with the source's structure. Raises ValueError if there is no such way."""
        # Emphasis with a space inside its marks is none.
        text = re.sub(r"((?:<(?:bold|italic|struck)\d+>)+)(\s+)", r"\2\1", translation)
        text = re.sub(r"(?<!\s)(\s+)((?:</(?:bold|italic|struck)\d+>)+)", r"\2\1", text)
        text = re.sub(r"(?<=\S)  +(?=\S)", " ", text) if text != translation else text
        for special in ("", _SPECIAL):
            parts = self._escaped(TAG.split(text), special)
            if self._block.is_html or self._is_alike(self._joined(parts, 0), text):
                return self._joined(parts, 1)
        raise ValueError("Its emphasis, links or code would not be read as in the source.")

    def _escaped(self, parts: list[str], special: str) -> list[str]:
        """The even parts are prose."""
        if self._block.is_html:
            return parts
        may_make_cell = self._block.is_cell or "|" not in self._source
        signs = "|".join(filter(None, [special, r"\\$", r"(?<!\\)\|" * may_make_cell]))
        for n in range(0, len(parts), 2):
            found = [token for token in tokens(parts[n]) if token.text != "|"]
            prose = [re.sub(signs, r"\\\g<0>", gap) for gap in gaps(parts[n], found)]
            parts[n] = woven(prose, found)
        if special:
            parts[0] = re.sub(rf"^{_STARTS_BLOCK}", r"\1\\\2", parts[0])
            parts[::2] = [re.sub(rf"(?<=\n){_STARTS_BLOCK}", r"\1\\\2", p) for p in parts[::2]]
        parts[-1] = re.sub(r"(?<=\s)#+$", r"\\\g<0>", parts[-1])  # it would close a heading
        return parts

    def _joined(self, parts: Sequence[str], side: int) -> str:
        breaks = iter(self._breaks if side else ["\n"] * len(self._breaks))
        return "".join(
            self._markup.get(part, (part, part))[side]
            if n % 2
            else re.sub(r"\r\n?|\n", lambda _: next(breaks, " "), part)
            for n, part in enumerate(parts)
        )

    def _is_alike(self, text: str, tagged: str) -> bool:
        """A translation may do without some emphasis."""
        is_same_block = is_paragraph(text) or not is_paragraph(self._source)
        absent = Counter(
            (Role.CLOSE if found[1] else Role.OPEN, found[2])
            for tag in self._markup
            if tag not in tagged and (found := re.match("<(/?)(bold|italic)", tag))
        )
        return is_same_block and self._shape(text) == self._shape(self._source) - absent

    def _shape(self, text: str) -> Counter[tuple[Role, str]]:
        return Counter(
            (piece.role, text[piece.start : piece.end] if piece.role is Role.WHOLE else piece.name)
            for piece in inline(text, self._env)
            if piece.role not in (Role.TEXT, Role.BREAK) and piece.name != "sign"
        )
