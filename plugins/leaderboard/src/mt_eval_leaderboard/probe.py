"""Whether another version of a metric's library counts as the board's version did.

A board that is not open stores no outputs to score again. So each board keeps what its metrics
counted on a fixed text and on its own references, and another version must count the same.
"""

import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness.corpus import Corpus, Entry
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import write_text
from mt_eval_leaderboard import stored
from mt_eval_leaderboard.board import Board
from mt_eval_leaderboard.judge import Judged, judged
from mt_eval_leaderboard.upgrade import first_probe

FORMAT, FILE = "mt-eval-probe/1", "probe.json"

Totals = dict[str, list[float]]
"""Each metric's rows, summed."""

# Model-written pairs of an output and its reference, with what tokenizers treat specially. They
# are part of the format: a stored probe means nothing for another text.
_TEXT = (
    ("The quick brown fox jumps over the lazy dog.", "the Quick brown fox jumps over a lazy dog ."),
    ("over the lazy dog the quick brown fox jumps", "the quick brown fox jumps over the lazy dog"),
    ("It costs $1,000.50 (or 3-4%), e.g. at 9:30!", "It costs $ 1,000.50 or 3 - 4 % , e.g. at 9."),
    ("a!b a\"b a#b a$b a%b a&b a'b a(b a)b a*b a+b", "a ! b a b a # b a$b a % b a'b a ( b a + b"),
    ("a,b a-b a.b a/b a:b a;b a<b a=b a>b a?b a@b", "a , b a-b a . b a / b a:b a < b a ? b a @ b"),
    ("a[b a\\b a]b a^b a_b a`b a{b a|b a}b a~b", "a [ b a ] b a ^ b a_b a { b a | b a ~ b"),
    ("x &amp; y &quot;z&quot; &lt;b&gt; <skipped> w-\nv", 'x & y "z" <b> wv'),
    ("¿Él dijo «sí»… “no”—k'a k’a kʼa?", "¿ él dijo « si » ... “ no ” — k'a k’a ka ?"),
    ("â ē ë̀ ŋ ɨ ł ß İ one\u00a0two\u200bthree\tfour", "a ē ë̀ ŋ i ł ss i one two three four"),
    ("ᐊ ᐃ ᐅ᙮ Дом, вода. الماء، البيت؟ पानी। घर", "ᐊ ᐃ ᐅ ᙮ дом , вода . الماء ، البيت पानी । घर"),
    ("我们今天去学校。水は冷たい、น้ำเย็น 12", "我们明天去学校！水が冷たい น้ำเย็น 12"),
    ("", "nothing was said"),
)


@attrs.frozen(kw_only=True)
class Probe:
    format: str = FORMAT
    board: str
    text: Totals
    references: Totals


def write(board: Board, folder: Path, log: Judged, files: Mapping[str, Any]) -> None:
    """`log` has the board's references, scored as outputs."""
    text = _on_text(board, board.metrics, files)
    probe = Probe(board=board.pin, text=text, references=totals(log))
    write_text(folder / FILE, stored.dumps(stored.plain(probe)))


def check(
    board: Board, folder: Path, keys: list[str], log: Judged, files: Mapping[str, Any]
) -> dict[str, bool]:
    """Whether each of those metrics counts as it did. One with nothing to go by is left out."""
    probe = _read(board, folder)
    found: dict[str, bool] = {}
    for was, now in (probe.text, _on_text(board, keys, files)), (probe.references, totals(log)):
        for key in was.keys() & keys:
            found[key] = found.get(key, True) and alike(was[key], now.get(key, []))
    return found


def totals(log: Judged) -> Totals:
    return {
        key: list(map(sum, zip(*(entry.rows[key] for entry in log.entries), strict=True)))
        for key in log.scoring.metrics
    }


def alike(one: list[float], other: list[float]) -> bool:
    """Equal but for rounding, which differs between machines."""
    close = (math.isclose(a, b, abs_tol=1e-6) for a, b in zip(one, other, strict=True))
    return len(one) == len(other) and all(close)


def _on_text(board: Board, keys: Iterable[str], files: Mapping[str, Any]) -> Totals:
    corpus = Corpus(
        id="probe",
        entries=tuple(Entry(n, "source", (pair[1],)) for n, pair in enumerate(_TEXT)),
        source_locale=board.corpus.source_locale,
        target_locale=board.corpus.target_locale,
        sharing=board.corpus.sharing,
    )
    outputs = [output for output, _ in _TEXT]
    return totals(judged(outputs, corpus, metrics=list(keys), **board.scoring, **files))


def _read(board: Board, folder: Path) -> Probe:
    path = folder / FILE
    if path.exists():
        probe = stored.typed(path, stored.read(path, FORMAT), Probe)
        if probe.board != board.pin:
            raise InputError(f"{path} was made for another board. Restore it from git.")
        return probe
    return Probe(board=board.pin, text=first_probe(board.tokenizers), references={})
