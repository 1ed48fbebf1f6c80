"""The run's coaching and dictionary, in champollion's form and without any reference."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import attrs

from mt_eval_champollion_export.winner import has_warning
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_json, read_text
from mt_eval_harness.logs import RunLog
from mt_eval_harness.rebuilding import Translator, dictionary_terms
from mt_eval_harness.sharing import may_send
from mt_eval_harness.text import counted, nfc, tidy

COACHING = "llm-openrouter.coaching_file"


@attrs.frozen
class Coaching:
    rules: tuple[str, ...] = ()
    style: str = ""
    dictionary: Mapping[str, str] = attrs.field(factory=dict, hash=False)

    def __bool__(self) -> bool:
        return bool(self.rules or self.style.strip() or self.dictionary)

    @property
    def document(self) -> dict[str, Any]:
        return {
            "grammar_rules": list(self.rules),
            "dictionary": dict(self.dictionary),
            "style_notes": self.style,
        }


def gather(log: RunLog, files: Mapping[str, Path | None]) -> tuple[Coaching, list[str]]:
    """What the model was given, and notes on how the export differs from it."""
    if not files.keys() & {COACHING, "dictionary"}:
        return Coaching(), []
    if has_warning(log, "leak"):
        raise InputError(
            "The run's coaching quotes references (a leak), and no reference may be exported. "
            "Take them out and run again."
        )
    notes = list(_check_terms(log))
    path = files.get(COACHING)
    coaching = _read(path, log) if path else Coaching()
    pairs = [(s, t.strip()) for s, own in coaching.dictionary.items() for t in own.split("|")]
    if "dictionary" in files:
        terms = dictionary_terms(log)
        require_all = any(layer.options.get("require_all") for layer in log.pipeline)
        if require_all or any(term.required for term in terms):
            raise InputError(
                "The run's dictionary-boost enforces required terms, which llm-coached cannot do. "
                "Use --type api, which runs the whole pipeline."
            )
        pairs += [(term.source, target) for term in terms for target in term.targets]
        notes.append(
            "The run's dictionary gave the model hints, but champollion tells it that each term is "
            "required. It finds terms by substring, not as dictionary-boost did, and sync checks "
            "the output against them. This coaching replaces the app's own, with its glossary."
        )
    references = {_folded(text) for entry in log.entries for text in entry.references}
    kept = [(source, target) for source, target in pairs if _folded(target) not in references]
    if len(kept) < len(pairs):
        notes.append(
            f"Left out {len(pairs) - len(kept):,} of the dictionary's translations for being "
            "references of the benchmark. The measured run had them."
        )
    merged: dict[str, dict[str, None]] = {}
    for source, target in filter(all, kept):
        merged.setdefault(nfc(source), {})[nfc(target)] = None
    if several := sum(len(targets) > 1 for targets in merged.values()):
        notes.append(
            "Champollion takes one translation for a term, so only the first is exported for "
            f"{counted(several, 'term')} that had more. The type api keeps them all."
        )
    dictionary = {source: next(iter(targets)) for source, targets in merged.items()}
    return attrs.evolve(coaching, dictionary=dictionary), notes


def _check_terms(log: RunLog) -> Iterator[str]:
    """A file may have been marked local-only since the run, which a Translator finds out."""
    # Never entered, so it sends nothing; and only installed components come this far.
    for resource in Translator(log, lambda _: True).resources:
        if resource["role"] not in (COACHING, "dictionary"):
            continue
        if not may_send(resource["sharing"], None):
            raise InputError(
                f"{resource['name']} is local-only, so it cannot be copied. Use --type api, which "
                "keeps it out of the folder."
            )
        if resource["sharing"] != "open":
            yield (
                f"The folder holds the text of {resource['name']}, which is not marked open. "
                "Champollion sends it to the model: forbid training in your OpenRouter account."
            )


def _read(path: Path, log: RunLog) -> Coaching:
    """The run has validated this very file, as its hash shows."""
    text = read_text(path, log.config.encoding).strip()
    if path.suffix.lower() != ".json" and not text.startswith("{"):
        return Coaching(style=nfc(text))
    data = read_json(path)
    dropped = {n for r in log.resources if r.role == COACHING for n in r.dropped}
    rows = [row for row in data.get("dictionary", {}).items() if row[0].strip()]
    return Coaching(
        tuple(map(nfc, data.get("grammar_rules", ()))),
        nfc(data.get("style_notes", "")),
        dict(row for n, row in enumerate(rows) if n not in dropped),
    )


def _folded(text: str) -> str:
    return tidy(text.casefold()).strip('.,;:!?¿¡"“”')
