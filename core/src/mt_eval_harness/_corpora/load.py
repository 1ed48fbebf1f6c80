"""From a file or a name to a corpus that is ready to use."""

from collections.abc import Iterable
from pathlib import Path
from typing import cast

import attrs

from mt_eval_harness._corpora.corpus import Corpus, Entry, NamedCorpus, Pin
from mt_eval_harness._corpora.json_corpus import read_json_corpus
from mt_eval_harness._plugins.registry import Registry
from mt_eval_harness._terms import marked_text
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError, choices, describe
from mt_eval_harness.files import expand, expanded
from mt_eval_harness.text import counted, nfc, tidy


class NotFetched(InputError):
    """A corpus that a plugin can download is not there yet."""

    def __init__(self, message: str, offer: NamedCorpus, path: Path) -> None:
        super().__init__(message)
        self.offer, self.path = offer, path


def open_corpus(
    spec: str | Path,
    config: RunConfig,
    registry: Registry,
    is_corpus: bool = True,
    pin: Pin | None = None,
) -> Corpus:
    """The corpus in that file, or else of that name. `is_corpus` is false for training text."""
    path, *others = expand(spec)
    if others:
        raise InputError(f"{spec} matches {len(others) + 1} files. Give one of them.")
    names = registry.names("corpora")
    if not path.is_file() and str(spec) in names:
        try:
            corpus: Corpus = registry.get("corpora", str(spec)).factory.load()
        except Exception as error:
            raise InputError(f"Cannot load the corpus {spec}: {describe(error)}") from error
        # It is public, so only a speaker's word can make it local-only.
        if (known := marked_text()) and known.is_withheld(corpus.entries):
            corpus = attrs.evolve(corpus, sharing="local-only")
        if (config.source_field or config.target_field) and not (pin and pin.fits(corpus)):
            corpus = registry.helper("files", "Choosing columns").named(corpus, config)
        return corpus
    if not path.exists():
        offer = registry.get("corpora", path.stem).factory if path.stem in names else None
        if offer and offer.fetch_command:
            raise NotFetched(
                f"There is no file {spec} yet. Get it with: {offer.fetch_command}", offer, path
            )
        advice = "Check the path." if path.suffix else choices(str(spec), names)
        if not (path.suffix or names):
            advice = str(registry.needs("language-data", "A named corpus"))
        raise InputError(f"There is no file or named corpus '{spec}'. {advice}")
    given = config.sharing if is_corpus else None
    own = None if "files" in registry.names("helpers") else read_json_corpus(path, config, given)
    wanted_by = f"{path} is no plain JSON corpus with `source` and `reference`, and so"
    found: Corpus = own or registry.helper("files", wanted_by).corpus(path, config, is_corpus, pin)
    return recognised(found, registry)


def open_parallel(
    source: str | Path,
    references: Iterable[str | Path],
    config: RunConfig,
    registry: Registry,
    is_corpus: bool,
    pin: Pin | None,
) -> Corpus:
    paths = [expanded(source), *(path for name in references for path in expand(name))]
    reader = registry.helper("files", f"Reading {source}")
    return cast(Corpus, reader.parallel(paths, config, is_corpus, pin))


def recognised(corpus: Corpus, registry: Registry) -> Corpus:
    """With what a plugin knows of it, if it is a copy of a named corpus."""
    for component in registry.all("corpora"):
        if recognise := getattr(component.factory, "recognise", None):
            corpus = recognise(corpus)
    return corpus


def cleaned(corpus: Corpus, normalize: bool) -> Corpus:
    """The corpus with its text trimmed and normalised, and empty references removed."""

    def clean(text: str) -> str:
        return (nfc(text) if normalize else text).strip()

    entries = tuple(
        Entry(e.id, clean(e.source), tuple(filter(None, map(clean, e.references))), e.extra)
        for e in corpus.entries
    )
    return attrs.evolve(corpus, entries=entries)


def for_training(corpus: Corpus) -> Corpus:
    """Its whole pairs, without the references that may not be trained on."""
    entries = list(map(trainable, corpus.entries))
    before, after = (sum(len(e.references) for e in own) for own in (corpus.entries, entries))
    barred = before - after
    note = f"{corpus.id}: left out {counted(barred, 'translation')} marked not_for_training."
    pairs = tuple(entry for entry in entries if entry.source and any(entry.references))
    return attrs.evolve(corpus, entries=pairs, notes=(*corpus.notes, *([note] if barred else [])))


def bars_training(mark: object) -> bool:
    return bool(mark) and str(mark).lower() not in ("false", "no", "0")


def trainable(entry: Entry) -> Entry:
    """Without the references that its field `not_for_training` names."""
    if not bars_training(mark := entry.extra.get("not_for_training")):
        return entry
    named = {tidy(str(text)) for text in (mark if isinstance(mark, list) else [mark])}
    # Any other mark bars them all: it may be meant for one that was edited since.
    is_clear = named <= set(map(tidy, entry.references))
    kept = tuple(text for text in entry.references if is_clear and tidy(text) not in named)
    # A list or a record about them may quote them.
    extra = {key: value for key, value in entry.extra.items() if not isinstance(value, list | dict)}
    return attrs.evolve(entry, references=kept, extra=extra)
