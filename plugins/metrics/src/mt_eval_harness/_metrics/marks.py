"""Marks that cost an output points and say nothing of its translation. No score is changed."""

import html
import random
import re
from collections.abc import Callable, Iterator, Sequence

import attrs

from mt_eval_harness._scoring.matrix import SEED, RowMatrix
from mt_eval_harness._scoring.metric_set import MetricSet
from mt_eval_harness._scoring.scorer import ScoredOutputs
from mt_eval_harness.metrics import Segment
from mt_eval_harness.text import INVISIBLE, UNSPACED_CLASS, counted, pattern, short_list, visible

_COSTED = ("chrf_plus_plus", "bleu", "exact_match_rate")
_NOTABLE = 0.02  # of the entries
_SAMPLE = 1500
_RARE = 0.25  # a mark that the references have this much less often is foreign to them


@attrs.frozen
class _Mark:
    code: str
    name: str
    sign: str
    undo: Callable[[str], str]
    least: float = _NOTABLE


def _without(sign: str) -> Callable[[str], str]:
    return lambda text: re.sub(sign, "", text).strip()


def _detokenised(text: str) -> str:
    text = re.sub(r'" ([^"]*) "', r'"\1"', text.replace(" @-@ ", "-"))
    return re.sub(r" (?=[.,!?;:%)\]»”।]|['’]\w|n't\b)|(?<=[(\[¿¡«“]) ", "", text)


def _joined(text: str) -> str:
    if space := re.search(r"▁|Ġ(?=\S+ ?Ġ)", text):
        return text.replace(" ", "").replace(space[0], " ").strip()
    return re.sub(r"@@(?: |$)| ##(?=\w)| ?￭ ?", "", text)


def _unescaped(text: str) -> str:
    text = re.sub(r"\\u((?![dD][89a-fA-F])[0-9a-fA-F]{4})", lambda m: chr(int(m[1], 16)), text)
    return re.sub(r"""\\(["'])""", r"\1", html.unescape(text)).replace("\\n", " ").strip()


def _closed_up(text: str) -> str:
    return pattern(rf"(?<=[{UNSPACED_CLASS}]) | (?=[{UNSPACED_CLASS}])").sub("", text)


_SPACED_OUT = rf"(?: [{UNSPACED_CLASS}]{{1,8}}){{3}}(?!\S)"
_UNKNOWN = r"(?<![^\s(¿¡«“\"'-])[*#@](?=[^\W\d])"
_TOKENS = r"<unk>|\[UNK\]|⁇|</?s>|<pad>|\|\d+-\d+\||(?:\|UNK)+|"
_TOKENS += r"<\|\w+\|>|>>\w+<<|__\w+__|^[a-z]{3}_[A-Z][a-z]{3} "
_MARKS = (
    _Mark(
        "subword-marks",
        "subword marks (SentencePiece or BPE)",
        r"▁|@@(?: |$)| ##\w|￭|Ġ\S{1,30} ?Ġ",
        _joined,
    ),
    _Mark("tokenised", "tokenised punctuation", r"\w [.,](?!\S)| @-@ ", _detokenised, least=0.1),
    _Mark("tokenised", "spaces between its words", _SPACED_OUT, _closed_up, least=0.1),
    _Mark("special-tokens", "<range>, for a verse that is joined to another,", "^<range>$", str, 0),
    _Mark("escapes", "quotes around its whole text", r'^".*"$', lambda text: text[1:-1], least=0.5),
    _Mark("unknown-word-marks", "Apertium's marks for unknown words", _UNKNOWN, _without(_UNKNOWN)),
    _Mark("special-tokens", "special tokens", _TOKENS, _without(f" ?(?:{_TOKENS})")),
    _Mark(
        "escapes",
        "escapes",
        r"""&(?:[a-zA-Z]{2,8}|#\w{2,7});|\\(?:u[0-9a-fA-F]{4}|["'n])""",
        _unescaped,
    ),
)

MARK_CODES = frozenset({"invisible-characters", *(mark.code for mark in _MARKS)})


def check_marks(outputs: ScoredOutputs) -> None:
    """Gives the points of chrF++ that they have cost."""
    segments, matrix, metrics = outputs.segments, outputs.matrix, outputs.metrics
    if not any(segment.references for segment in segments):
        outputs.figures |= {"cost_of_marks": 0}
        return
    lost = 0.0
    for code, message, cleaned in (*_foreign(segments), *_invisible(segments, metrics)):
        changes = _with_clean_text(cleaned, matrix, metrics) if matrix else {}
        was, now = changes.get("chrf_plus_plus", (0, 0))
        lost += now - was
        said = "; ".join(
            f"{metrics.traits(key).label} would be {now:.2f}, not {was:.2f}"
            for key, (was, now) in changes.items()
            if f"{now:.2f}" != f"{was:.2f}"
        )
        metrics.warnings.add(code, f"{message} With clean text, {said}." if said else message)
    outputs.figures |= {"cost_of_marks": lost}


def _foreign(segments: Sequence[Segment]) -> Iterator[tuple[str, str, dict[int, Segment]]]:
    outputs, is_cut = [segment.predicted for segment in segments], False
    sample = random.Random(SEED).sample(outputs, min(len(outputs), _SAMPLE))
    for mark in _MARKS:
        sign = pattern(f"(?m){mark.sign}")
        # A large corpus is searched only for marks that the sample shows might be common enough.
        hits = len(sign.findall("\n".join(sample if mark.least else outputs)))
        if hits <= mark.least * len(sample) / 10 or (is_cut and mark.code == "tokenised"):
            continue
        marked = {n: s for n, s in enumerate(segments) if sign.search(s.predicted)}
        in_references = sum(any(map(sign.search, s.references)) for s in segments)
        if mark.code == "unknown-word-marks":  # a hashtag or a user's name is rightly carried over
            marked = {n: s for n, s in marked.items() if not sign.search(s.source)}
        if len(marked) < mark.least * len(segments) or in_references > _RARE * len(marked):
            continue
        is_cut |= mark.code == "subword-marks"
        text = next(iter(marked.values())).predicted
        start = next(sign.finditer(text)).start()
        yield (
            mark.code,
            f"The output has {mark.name} in {counted(len(marked), 'entry')}, which the references "
            f'lack: "{text[max(0, start - 20) : start + 20].strip()}". Have your tool undo that.',
            {n: attrs.evolve(s, predicted=mark.undo(s.predicted)) for n, s in marked.items()},
        )


def _invisible(
    segments: Sequence[Segment], metrics: MetricSet
) -> Iterator[tuple[str, str, dict[int, Segment]]]:
    """Where text is scored as it is, and the output and a reference do not have the same ones."""
    sign, cleaned, found = pattern(INVISIBLE), {}, {"outputs": set[str](), "references": set[str]()}
    for position, segment in enumerate(segments):
        texts = segment.predicted, *segment.references
        if all(map(str.isprintable, texts)):
            continue
        given, *wanted = (sign.findall(metrics.seen(text)) for text in texts)
        if given not in wanted:
            found["outputs"].update(given)
            found["references"].update(*wanted)
            cleaned[position] = segment.respelt(visible)
    if cleaned:
        codes = [f"U+{ord(own):04X}" for own in sorted(set().union(*found.values()))]
        yield (
            "invisible-characters",
            f"The {' and '.join(side for side in found if found[side])} hold invisible characters "
            f"({short_list(codes)}) in {counted(len(cleaned), 'entry')}, which count as letters.",
            cleaned,
        )


def _with_clean_text(
    cleaned: dict[int, Segment], matrix: RowMatrix, metrics: MetricSet
) -> dict[str, tuple[float, float]]:
    """Each score as it is, and as it would be."""
    changes = {}
    for key in (key for key in _COSTED if key in matrix.metrics):
        traits, rows = matrix.metrics[key], matrix.rows(key).copy()
        was = float(traits.score(rows.sum(axis=0)))
        rows[list(cleaned)] = metrics.rows(key, list(cleaned.values()))
        changes[key] = was, float(traits.score(rows.sum(axis=0)))
    return changes
