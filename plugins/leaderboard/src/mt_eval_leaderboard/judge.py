"""Scoring outputs with the board's own references and resources."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness.conventions import Convention
from mt_eval_harness.corpus import Corpus, Pin, read_corpus
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import hash_value, structure
from mt_eval_harness.logs import LogEntry, Resource, RunWarning, Scored
from mt_eval_harness.metrics import unversioned
from mt_eval_harness.runner import score_outputs
from mt_eval_harness.text import repeat_key, tidy
from mt_eval_leaderboard import places
from mt_eval_leaderboard.board import CORPUS_FILE, RESOURCES, Board
from mt_eval_leaderboard.pools import joined, row_count
from mt_eval_leaderboard.submission import (
    AGAIN,
    NOTES,
    Outputs,
    Result,
    Submission,
    paths,
    read_for,
)

ROLES = ("fst", "dictionary")
FILE_SETTINGS = (*ROLES, "encoding", "header", "delimiter", "sheet", "gloss_language")
"""The analyser and the dictionary, and what may be needed to read the dictionary."""
_SUSPECT = 0.9  # of the outputs equal to a reference


@attrs.frozen
class Form:
    normalize: bool
    fold_spelling: bool
    conventions: list[Convention]


@attrs.frozen(kw_only=True)
class Judged(Scored):
    entries: list[LogEntry]
    config: Form
    resources: list[Resource]
    warnings: list[RunWarning]


def judged(outputs: Sequence[str | None], corpus: Corpus, **settings: Any) -> Judged:
    return structure(score_outputs(outputs, corpus, **settings), Judged, "The scores")


def scorable(
    settings: Mapping[str, Any], pin: Pin | None = None, count: int | None = None
) -> Corpus:
    """The entries that a run keeps. `settings` are RunConfig's."""
    reading = {key: value for key, value in settings.items() if key != "corpus_path"}
    corpus = read_corpus(settings.get("corpus_path"), pin=pin, **reading)
    if not any(entry.source and entry.references for entry in corpus.entries):
        name = settings.get("corpus_path") or settings["source_file"]
        raise InputError(f"{name} has no references. Give the corpus with its references.")
    return _kept(corpus, count)


def for_a_new_board(settings: Mapping[str, Any]) -> Corpus:
    """A corpus that is scored as it is stays so."""
    corpus = scorable(settings)
    return corpus if corpus.normalize else scorable({**settings, "normalize": False})


def _kept(corpus: Corpus, pinned_count: int | None) -> Corpus:
    """A board that pins as many entries as the corpus has rows keeps the empty ones."""
    return corpus.scorable(corpus.keep_empty or len(corpus.entries) == pinned_count)


def fields_hash(corpus: Corpus) -> str:
    return hash_value(json.loads(json.dumps([dict(e.extra) for e in corpus.entries], default=str)))


def score(outputs: Outputs, corpus: Corpus, **settings: Any) -> Judged:
    """From these outputs alone, so that nothing else of a submitter's reaches a metric."""
    return judged([output and output.strip() for output in outputs], corpus, **settings)


@attrs.frozen
class Judge:
    board: Board
    corpus: Corpus
    files: Mapping[str, Any]
    """Those of FILE_SETTINGS that are set."""

    @classmethod
    def of(cls, board: Board, folder: Path, given: Mapping[str, Any]) -> "Judge":
        """Takes each file from the flags, or the folder, or where it was last time."""
        settings = places.merged(places.recall(board), given)
        for role in ROLES:
            if role in given and role not in board.resources:
                raise InputError(f"This board was created without --{role}. Leave the flag out.")
            if role in board.resources and role not in given:
                copy = folder / RESOURCES / Path(board.resources[role].name).name
                settings |= {role: copy} if copy.is_file() else {}
        files = {key: settings[key] for key in FILE_SETTINGS if key in settings}
        if board.is_open and not places.names_corpus(given):
            settings = {"corpus_path": folder / CORPUS_FILE}
        if not places.names_corpus(settings):
            raise InputError(
                f"The references of {board.corpus.id} are kept outside the board. Give them with "
                "--corpus FILE, or send your log to the board's maintainer."
            )
        return cls(board, _checked_corpus(board, settings), files)

    def scored(self, outputs: Outputs) -> Judged:
        """Under all that the board pins but its libraries' versions, which `versions` sees to."""
        board = self.board
        settings: dict[str, Any] = {
            "normalize": board.normalize,
            "fold_spelling": board.fold_spelling,
            "conventions": board.conventions,
        }
        log = score(
            outputs,
            self.corpus,
            metrics=list(board.metrics),
            **settings,
            **board.scoring,
            **self.files,
        )
        self._check_pins(log)
        return log

    def result(self, outputs: Outputs) -> Result:
        log = self.scored(outputs)
        codes = {warning.code for warning in log.warnings}
        same = sum(
            tidy(output or "") in map(tidy, entry.references)
            for output, entry in zip(outputs, self.corpus.entries, strict=True)
        )
        codes |= {"same-as-references"} if same >= _SUSPECT * len(outputs) else set()
        result = Result(
            chance=log.chance.composite,
            above_chance=log.chance.above_chance,
            copied_source=log.checks.copied_source or 0.0,
            errors=log.scores["errors"],
            notes=[code for code in NOTES if code in codes],  # the messages may quote text
            rows=self._pooled([entry.rows for entry in log.entries]),
            chance_rows=self._pooled([entry.chance_rows for entry in log.entries]),
            source_words=log.checks.source_words,
        )
        return joined(result, self.board)

    def check(self, submission: Submission, path: Path) -> None:
        """Refuse a file whose figures were not made with this board's references."""
        if not self.board.is_open and submission.seal != self._seal(submission):
            raise InputError(f"{path} was not scored with this board's references. {AGAIN}")

    def submissions(self, folder: Path) -> Iterator[tuple[Path, Submission]]:
        """Those that pass the check. The standings report the others."""
        for path in paths(folder):
            try:
                self.check(submission := read_for(self.board, path), path)
            except InputError:
                continue
            yield path, submission

    def sealed(self, submission: Submission) -> Submission:
        if self.board.is_open:
            return submission
        return attrs.evolve(submission, seal=self._seal(submission))

    def _seal(self, submission: Submission) -> str:
        """What only someone with the references can work out."""
        return hash_value([self._key(), attrs.evolve(submission, seal=None).digest()])

    def _key(self) -> str:
        return hash_value(["board key", [entry.references for entry in self.corpus.entries]])

    def _pooled(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        pools = self._pools()
        return {
            key: [list(map(sum, zip(*(rows[n][key] for n in pool), strict=True))) for pool in pools]
            for key in rows[0]
        }

    def _pools(self) -> list[list[int]]:
        """The entries that each stored row is the sum of. They are the same for every submission.

        Unless the board is open, they are secret groups: a single entry's row would tell an
        entrant how near each guess is to its reference.
        """
        groups = [[position] for position in range(len(self.corpus.entries))]
        groups = repeats_together(self.corpus) if self.board.repeats else groups
        if self.board.is_open:
            return groups
        key, count = self._key(), row_count(self.board)
        groups.sort(key=lambda group: hash_value([key, group[0]]))
        return [list(chain(*groups[start::count])) for start in range(count)]

    def _check_pins(self, log: Judged) -> None:
        used = {r.role: r.hash for r in log.resources if r.role in ROLES}
        for role, pinned in self.board.resources.items():
            if used.get(role) != pinned.hash:
                fault = "another file was found" if role in used else "it is not here"
                raise InputError(
                    f"This board scores with {pinned.name} (hash {pinned.hash[:12]}), but {fault}. "
                    f"Give that file with --{role} FILE."
                )
        signatures = {key: metric.signature for key, metric in self.board.metrics.items()}
        for key, signature in (signatures | {"composite": self.board.composite}).items():
            here = log.signatures.get(key, "")
            if unversioned(here) != unversioned(signature):
                raise InputError(
                    f"{key} cannot be scored here as this board scores it.\n  board: {signature}\n"
                    f"  here:  {here or log.missing.get(key)}\n"
                    "Use the versions and resources that the board was created with."
                )


def repeats_together(corpus: Corpus) -> list[list[int]]:
    groups: dict[str, list[int]] = {}
    for position, entry in enumerate(corpus.entries):
        groups.setdefault(repeat_key(entry.source, entry.references), []).append(position)
    return list(groups.values())


def _checked_corpus(board: Board, settings: Mapping[str, Any]) -> Corpus:
    pinned = board.corpus
    reading = {key: value for key, value in settings.items() if key not in ROLES}

    def hashes(corpus: Corpus) -> str:
        kept = _kept(corpus, pinned.entry_count)
        return kept.content_hash() + fields_hash(kept)

    pin = Pin(pinned.hash + pinned.fields_hash, board.reading.get("corpus"), hashes)
    corpus = scorable(reading | {"normalize": board.normalize}, pin, pinned.entry_count)
    for part, found, wanted in (
        ("sources", corpus.source_hash(), pinned.source_hash),
        ("references", corpus.content_hash(), pinned.hash),
        ("other fields", fields_hash(corpus), pinned.fields_hash),
    ):
        if found != wanted:
            raise InputError(
                f"{settings.get('corpus_path') or settings['source_file']} is not the corpus that "
                f"this board was created with: its {part} differ. Give the original with --corpus."
            )
    return attrs.evolve(
        corpus,
        source_locale=pinned.source_locale,
        target_locale=pinned.target_locale,
        sharing=pinned.sharing,
    )
