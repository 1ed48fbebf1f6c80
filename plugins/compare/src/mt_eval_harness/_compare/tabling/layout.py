"""Which row and which column each run belongs in, from the heads of the logs."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

from mt_eval_harness._compare.ranking import names
from mt_eval_harness._log.model import Head, RunLog
from mt_eval_harness.files import hash_value
from mt_eval_harness.text import full_name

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


def rows(heads: Sequence[Head], corpora: Sequence[str], logs: Sequence[RunLog]) -> list[str]:
    """Each run's system by name. `corpora` has each run's column. No name quotes the `logs`.

    Runs are of one system if they have one label. They are split by any setting that differs on
    one corpus; those that nobody labelled, also by their models and their numbers. A system that
    was changed in any other way has a row for each of its versions.
    """
    own_words = _words_of_corpora(heads, corpora)
    words = [own_words[corpus] for corpus in corpora]
    labels = _labels(heads, words)
    # A pattern such as out.*.txt is a name only where it joins the runs of several corpora.
    spread = Counter(label for label, _ in set(zip(labels, corpora, strict=True)))
    plain = _labels(heads, [()] * len(heads))
    most = max(spread.values(), default=0)
    labels = [
        own if spread[own] > 1 or (most > 1 and own.count("/") < 2) else other
        for own, other in zip(labels, plain, strict=True)
    ]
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
    for label in _with_mixed_code(heads, labels, corpora):
        splitting[label].add("code")
    for head, own in zip(heads, settings, strict=True):
        own["code"] = _code(head)
    systems: dict[str, tuple[str, dict[str, Any]]] = {}
    keys = []
    for label, own in zip(labels, settings, strict=True):
        kept = {key: value for key, value in own.items() if key in splitting[label]}
        keys.append(key := repr((label, sorted(kept.items()))))
        systems[key] = full_name(label, names.short_model(kept.pop("model", None))), kept
    order = sorted(systems)
    told = names.with_settings([systems[k][0] for k in order], [systems[k][1] for k in order], logs)
    name_of = dict(zip(order, names.distinct(told), strict=True))
    ages = _ages(heads, list(zip(keys, corpora, strict=True)))
    ends = ["" if age == 0 else f" (earlier{f' {age}' * (age > 1)})" for age in ages]
    return [name_of[key] + end for key, end in zip(keys, ends, strict=True)]


def _code(head: Head) -> str:
    layers = () if head.config.hypotheses else head.pipeline
    return hash_value([[layer.version, layer.code] for layer in layers])[:6]


def _with_mixed_code(
    heads: Sequence[Head], labels: Sequence[str], corpora: Sequence[str]
) -> set[str]:
    """The labels whose mean might be over several versions of one method's code."""
    found = defaultdict(set)
    for head, label, corpus in zip(heads, labels, corpora, strict=True):
        found[label, head.config.method, tuple(head.config.stages)].add((corpus, _code(head)))
    return {
        label
        for (label, *_), pairs in found.items()
        if all(len(set(side)) > 1 for side in zip(*pairs, strict=True))
    }


def _ages(heads: Sequence[Head], cells: Sequence[object]) -> list[int]:
    """For each run: how many other systems have stood in its cell since. Samples are of one."""
    systems: dict[object, list[Head]] = defaultdict(list)
    age_of: dict[tuple[object, str], int] = {}
    by_age = sorted(zip(cells, heads, strict=True), key=lambda p: (p[1].created, p[1].scoring.at))
    for cell, head in reversed(by_age):
        if (cell, head.run_id) in age_of or not _is_whole(head):
            continue
        known = systems[cell]
        age = next((n for n, other in enumerate(known) if _is_same(head, other)), len(known))
        known += [head] * (age == len(known))
        age_of[cell, head.run_id] = age
    return [age_of.get((cell, head.run_id), 0) for cell, head in zip(cells, heads, strict=True)]


def _is_whole(head: Head) -> bool:
    return head.status == "complete" and head.scores["total"] == head.corpus.entry_count


def _is_same(head: Head, other: Head) -> bool:
    """By their outputs; or by their fingerprints, where one system's outputs can differ."""
    if any(own.config.temperature != 0 or own.scores["errors"] for own in (head, other)):
        return head.fingerprint == other.fingerprint
    if head.checks.outputs and other.checks.outputs:
        return head.checks.outputs == other.checks.outputs
    return head.scores.get("chrf_plus_plus") == other.scores.get("chrf_plus_plus")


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
            found.append(PurePosixPath(*(part for part in parts if part not in (_ANY, ".."))))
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
        **names.chosen_settings(head),
    }
    return {
        key: type(value)(_masked(str(value), words))
        if isinstance(value, str | PurePosixPath)
        else value
        for key, value in found.items()
    }
