"""Which row and which column each run belongs in, from the heads of the logs."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

from mt_eval_harness._base.messages import full_name
from mt_eval_harness._jobs.comparing import names
from mt_eval_harness._log.convert import unstructure
from mt_eval_harness._log.heads import Head

_WORD = re.compile(r"[^\W_]+")
_ANY = "*"


def columns(heads: Sequence[Head], notes: list[str]) -> list[str | None]:
    """Each run's corpus by name; None for a run on an older version of a labelled corpus."""
    newest = {h.config.corpus_name: h.corpus.hash for h in sorted(heads, key=lambda h: h.created)}
    labels: dict[str, list[str]] = defaultdict(list)
    for label, hash_ in newest.items():
        labels[hash_] += [label] if label else []

    def key(head: Head) -> tuple[str, str | None] | None:
        label, hash_ = head.config.corpus_name, head.corpus.hash
        if label and newest[label] != hash_:
            notes.append(f"Left out the runs on an earlier version of {label}.")
            return None
        return hash_, label or (labels[hash_][0] if len(labels[hash_]) == 1 else None)

    keys = list(map(key, heads))
    best_named = sorted(zip(keys, heads, strict=True), key=lambda pair: _how_named(pair[1]))
    one_each = {own: head for own, head in best_named if own}
    named = dict(zip(one_each, names.corpus_names(list(one_each.values())), strict=True))
    return [own and named[own] for own in keys]


def _how_named(head: Head) -> tuple[bool, bool, str]:
    return bool(head.config.corpus_name), bool(head.corpus.target_locale), head.created


def rows(heads: Sequence[Head], corpora: Sequence[str], logs: Sequence[names.Log]) -> list[str]:
    """Each run's system by name. `corpora` has each run's column. No name quotes the `logs`.

    Runs are of one system if they have one label. They are split by any setting that differs on
    one corpus; those that nobody labelled, also by their models and their numbers.
    """
    own_words = _words_of_corpora(heads, corpora)
    words = [own_words[corpus] for corpus in corpora]
    labels = _labels(heads, words)
    settings = list(map(_settings, heads, words))
    seen: dict[tuple[str, str], dict[str, Any]] = {}
    splitting: dict[str, set[str]] = defaultdict(set)
    for head, label, corpus, own in zip(heads, labels, corpora, settings, strict=True):
        first = seen.setdefault((label, corpus), own)
        splitting[label] |= {key for key in first | own if first.get(key) != own.get(key)}
        if not head.config.condition:
            splitting[label] |= {
                "model",
                *(k for k, v in own.items() if isinstance(v, int | float)),
            }
    systems: dict[str, tuple[str, dict[str, Any]]] = {}
    keys = []
    for label, own in zip(labels, settings, strict=True):
        kept = {key: value for key, value in own.items() if key in splitting[label]}
        keys.append(key := repr((label, sorted(kept.items()))))
        systems[key] = full_name(label, names.short_model(kept.pop("model", None))), kept
    order = sorted(systems)
    told = names.with_settings([systems[k][0] for k in order], [systems[k][1] for k in order], logs)
    name_of = dict(zip(order, names.distinct(told), strict=True))
    return [name_of[key] for key in keys]


def _words_of_corpora(heads: Sequence[Head], corpora: Sequence[str]) -> Mapping[str, set[str]]:
    """What stands in one corpus's names, paths and languages, and not in those of them all."""
    found = defaultdict(set)
    for head, corpus in zip(heads, corpora, strict=True):
        about = head.corpus.source_locale, head.corpus.target_locale, names.corpus_file(head)
        found[corpus].update(_WORD.findall(" ".join(map(str, filter(None, [corpus, *about])))))
    common = set.intersection(*found.values()) if found else set()
    return {corpus: words - common for corpus, words in found.items()}


def _masked(text: str, words: Collection[str]) -> str:
    """So that outputs/aym.txt and outputs/bzd.txt are one system's."""
    starred = _WORD.sub(lambda word: _ANY if word[0] in words else word[0], text)
    return re.sub(r"\*([-_]\*)+", _ANY, starred)


def _labels(heads: Sequence[Head], words: Sequence[Collection[str]]) -> list[str]:
    """Outputs that nobody labelled go by their file."""
    found: list[str | PurePosixPath] = []
    for head, own in zip(heads, words, strict=True):
        is_labelled = head.config.corpus_name and head.config.condition
        file = PurePosixPath("" if is_labelled else head.config.hypotheses or "")
        if file.name and head.condition in (file.name, str(file)):
            parts = (_masked(part, own) for part in file.parts)
            found.append(PurePosixPath(*(part for part in parts if part != _ANY)))
        elif file.name and head.condition.endswith(file.name):
            found.append(_masked(head.condition, own))
        else:
            found.append(head.condition)
    files = names.tails(label for label in found if isinstance(label, PurePosixPath))
    return [
        label if isinstance(label, str) else str(label) if _ANY in files[label] else files[label]
        for label in found
    ]


def _settings(head: Head, words: Collection[str]) -> dict[str, Any]:
    found = {
        "model": head.model,
        "pipeline": "+".join(layer.name for layer in head.pipeline),
        **names.settings_of(head.fingerprint.components, unstructure(head.resources)),
    }
    return {
        key: type(value)(_masked(str(value), words))
        if isinstance(value, str | PurePosixPath)
        else value
        for key, value in found.items()
    }
