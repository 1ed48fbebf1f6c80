"""The SGML of WMT's shared tasks until 2020, and of NIST and IWSLT.

No parser takes it as it is really written, with a bare & or < in its text.
"""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mt_eval_formats import markup
from mt_eval_formats.wmt import one_system
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_text
from mt_eval_harness.limits import check_parts
from mt_eval_harness.tables import Row, Table

_SETS = ("srcset", "refset", "tstset")
_TAG = re.compile(r"(?i)<(/?)(srcset|refset|tstset|doc|seg)\b([^<>]*)>")
_ATTRIBUTE = re.compile(r"""(?<!\w)(\w++)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s/]+))""")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")


class _Segment(NamedTuple):
    line: int
    id: str
    text: str
    around: dict[str, str]
    """The attributes of its set and its document, and under `set` which kind of set that is."""


class WmtSgml:
    """WMT SGML: a set of sources, of references or of outputs."""

    suffixes = ()

    def claims(self, path: Path, start: bytes) -> bool:
        return markup.root_of(start) in (*_SETS, "mteval")

    def read(self, path: Path, config: RunConfig) -> Table:
        whole = read_text(path, config.encoding)
        check_parts(path, whole.count("<") + whole.count("="), "tags and attributes")
        segments = list(_segments(path, whole))
        if len({segment.around["set"] for segment in segments}) > 1:
            raise InputError(f"{path} holds several kinds of set. Give each in a file of its own.")
        if config.hypotheses:
            system = one_system(path, [s.around.get("sysid", "") for s in segments], config)
            segments = [s for s in segments if s.around.get("sysid", "") == system]
        by_id: defaultdict[str, dict[str, _Segment]] = defaultdict(dict)
        for segment in segments:
            author = segment.around.get("refid", "") + segment.around.get("sysid", "")
            if by_id[segment.id].setdefault(author, segment) is not segment:
                raise InputError(
                    f"{path}, line {segment.line}: its document has that id twice. Change one."
                )
        rows = []
        for id_, versions in by_id.items():
            first, *others = versions.values()
            text = [own.text for own in versions.values()] if others else first.text
            rows.append(Row(f"line {first.line}", {"id": id_, "text": text}))
        around = segments[0].around if segments else {}
        language = around.get("srclang" if around.get("set") == "srcset" else "trglang")
        return Table(
            path, ["id", "text"], rows, {"language": None if language == "any" else language}
        )


def _segments(path: Path, text: str) -> Iterator[_Segment]:
    of_set: dict[str, str] = {}
    around, count, line, seen = of_set, 0, 1, 0
    tags = _TAG.finditer(text)
    for tag in tags:
        line, seen = line + text.count("\n", seen, tag.start()), tag.start()
        name = tag[2].lower()
        own = {key.lower(): "".join(value) for key, *value in _ATTRIBUTE.findall(tag[3])}
        if name in _SETS:
            around = of_set = {} if tag[1] else own | {"set": name}
        elif name == "doc":
            around, count = of_set | own, 0
        else:
            end = tag if tag[3].endswith("/") else next(tags, None)
            if tag[1] or not end or not of_set or (end is not tag and end[0].lower() != "</seg>"):
                raise InputError(
                    f"{path}, line {line}: a <seg> or </seg> is missing. Fix it there."
                )
            count += 1
            inner = _ENTITY.sub(
                lambda found: html.unescape(found[0]), text[tag.end() : end.start()]
            )
            id_ = f"{around.get('docid', '')}:{own.get('id', count)}"
            yield _Segment(
                line,
                id_,
                " ".join(map(str.strip, re.split("[\r\n]", inner))),
                around | {"set": of_set["set"]},
            )
    if of_set:
        raise InputError(f"{path} is cut short: it has no </{of_set['set']}>. Get it again.")
