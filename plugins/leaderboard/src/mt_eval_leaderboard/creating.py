"""Making a new board."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness.composite import switched_off
from mt_eval_harness.corpus import Corpus
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_text, write_text
from mt_eval_harness.logs import Resource, RunWarning
from mt_eval_harness.sharing import private_place
from mt_eval_leaderboard import places, probe, stored, vouching
from mt_eval_leaderboard.board import (
    BOARD_FILE,
    CORPUS_FILE,
    RESOURCES,
    Board,
    PinnedCorpus,
    PinnedMetric,
    PinnedResource,
    write_board,
)
from mt_eval_leaderboard.judge import (
    FILE_SETTINGS,
    ROLES,
    Judged,
    fields_hash,
    for_a_new_board,
    repeats_together,
    score,
)

_SCORING = (*FILE_SETTINGS, "metrics", "normalize", "fold_spelling", "conventions")
# A built site would make every two pull requests conflict; changed line ends would change a hash.
_GIT_FILES = {".gitignore": "/site/\n/eval/\n.env\n", ".gitattributes": f"/{RESOURCES}/* -text\n"}


def create(
    folder: Path, given: Mapping[str, Any], allow_local_only: bool
) -> tuple[Path, list[str]]:
    """Returns the file that entrants translate, and warnings. `given` are RunConfig's settings."""
    if (folder / BOARD_FILE).exists():
        raise InputError(
            f"{folder} is a board already. Leave out --create, or choose a new folder."
        )
    corpus = for_a_new_board(given)
    # Scoring the references shows which metrics can run here, and under what signatures.
    settings = {key: value for key, value in given.items() if key in _SCORING}
    log = score([entry.references[0] for entry in corpus.entries], corpus, **settings)
    used = {r.role: r for r in log.resources if r.role in ROLES}
    _check_usable(log, given, used)
    board = _board(corpus, log, used)
    if board.is_open:
        copy = folder / CORPUS_FILE
    else:
        places.check_outside(given, folder)
        if len(repeats_together(corpus)) < 2:
            raise InputError("The score of a single entry would give it away. Give more entries.")
        copy = folder.resolve().parent / f"{folder.resolve().name}-sources.json"
        if corpus.sharing == "local-only" and not allow_local_only:
            copy = private_place(copy.name)
    text = _corpus_text(corpus, board)
    if copy.exists() and read_text(copy) != text:
        raise InputError(f"{copy} is in the way of the board's own copy. Move or rename it.")
    shared = []
    for role, resource in used.items():
        for path in places.files(given, role):
            if resource.sharing == "open":
                shared.append(path)
            elif stored.is_inside(path, folder):
                raise InputError(f"{path} is not open, so it may not be in {folder}. Move it out.")
    if (folder / probe.FILE).exists():
        raise InputError(
            f"{folder / probe.FILE} is in the way of the board's own file of that name. Move it."
        )
    stored.make_folder(folder)
    vouching.make_key(folder)
    write_text(copy, text)
    for path in shared:
        _copy(path, folder / RESOURCES / path.name)
    for name, content in _GIT_FILES.items():
        if not (folder / name).exists():
            write_text(folder / name, content)
    probe.write(board, folder, log, {k: v for k, v in given.items() if k in FILE_SETTINGS})
    write_board(board, folder)
    places.remember(board, folder, given)
    warnings = [w.message for w in log.warnings if _bears_on_board(w)]
    return copy, [*corpus.notes, *warnings]


def _bears_on_board(warning: RunWarning) -> bool:
    return warning.code.startswith(("metric-", "fst-"))


def _check_usable(log: Judged, given: Mapping[str, Any], used: Mapping[str, Resource]) -> None:
    for key in (*given.get("metrics", ()), "composite"):
        if key in log.missing:
            raise InputError(
                f"This board cannot have {key}: {log.missing[key]}. Choose other --metrics."
            )
    for role in ROLES:
        if role in given and role not in used:
            raise InputError(f"No metric of this board could use --{role} {given[role]}. Drop it.")


def _board(corpus: Corpus, log: Judged, used: Mapping[str, Resource]) -> Board:
    return Board(
        title=corpus.id,
        corpus=PinnedCorpus(
            id=corpus.id,
            version=corpus.version,
            hash=corpus.content_hash(),
            source_hash=corpus.source_hash(),
            fields_hash=fields_hash(corpus),
            entry_count=len(corpus.entries),
            source_locale=corpus.source_locale,
            target_locale=corpus.target_locale,
            license=corpus.license,
            credit=corpus.credit,
            sharing=corpus.sharing or "no-training",
        ),
        normalize=log.config.normalize,
        fold_spelling=log.config.fold_spelling,
        composite=log.signatures["composite"],
        metrics={
            key: PinnedMetric(
                **attrs.asdict(about),
                signature=log.signatures[key],
                width=len(log.entries[0].rows[key]),
            )
            for key, about in log.scoring.metrics.items()
        },
        resources={
            role: PinnedResource(name=r.name, hash=r.hash, license=r.license)
            for role, r in used.items()
        },
        metrics_off=bool(switched_off(log.missing)),
        rules=log.scoring.rules,
        conventions=log.config.conventions,
        reading={"corpus": corpus.reading}
        | {role: r.reading for role, r in used.items() if r.reading},
        repeats=len(corpus.entries) - len(repeats_together(corpus)),
    ).pinned()


def header(corpus: Corpus) -> dict[str, Any]:
    """What a corpus's file says of it."""
    return {
        "id": corpus.id,
        "version": corpus.version,
        "source_language": corpus.source_locale,
        "target_language": corpus.target_locale,
        "license": corpus.license,
        "credit": corpus.credit,
        "sharing": corpus.sharing,
        "keep_empty": corpus.keep_empty,
        "conventions": corpus.conventions,
    }


def _corpus_text(corpus: Corpus, board: Board) -> str:
    """Unless the board is open, the other fields go too: they may describe the references."""
    about = header(corpus) | {"sharing": board.corpus.sharing, "conventions": board.conventions}
    entries = [
        {"id": entry.id, "source": entry.source}
        | ({"reference": entry.references, **entry.extra} if board.is_open else {})
        for entry in corpus.entries
    ]
    return stored.dumps({"dataset": {k: v for k, v in about.items() if v}, "entries": entries})


def _copy(path: Path, destination: Path) -> None:
    stored.make_folder(destination.parent)
    try:
        if path.resolve() != destination.resolve():
            shutil.copyfile(path, destination)
    except OSError as error:
        raise InputError(f"Cannot copy {path} to {destination}: {error.strerror}.") from None
