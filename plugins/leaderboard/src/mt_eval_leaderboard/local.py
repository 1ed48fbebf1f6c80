"""The board that this machine keeps for a corpus, which is made on first use."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness.comparison import scoring_files
from mt_eval_harness.corpus import Corpus
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import make_private_folder, user_folder, write_text
from mt_eval_harness.logs import RunLog, require_sound
from mt_eval_leaderboard import creating, places, stored
from mt_eval_leaderboard.board import BOARD_FILE
from mt_eval_leaderboard.judge import FILE_SETTINGS, for_a_new_board


def board_for(log: RunLog | None, given: Mapping[str, Any], tell: Callable[[str], None]) -> Path:
    """That of the corpus that the flags name, or else of the log's own."""
    if places.names_corpus(given):
        corpus = for_a_new_board(given)
    elif log and any(entry.references for entry in log.entries):
        corpus = _corpus_of(log)
    else:
        raise InputError(
            "This file has no references to score it by. Name its board with --board DIR, or its "
            "corpus with --corpus."
        )
    name = re.sub(r"[^\w]+", "-", corpus.id).strip("-")[:40]
    root, ending = user_folder() / "local-boards", corpus.content_hash()[:8]
    if found := min(root.glob(f"*-{ending}/{BOARD_FILE}"), default=None):
        return found.parent
    make_private_folder(root)
    # With its own copy, the board outlives the user's file, and any edit to that.
    folder, copy = root / f"{name}-{ending}", root / f"{name}-{ending}-corpus.json"
    write_text(copy, _whole(corpus))
    files = (scoring_files(log) if log else {}) | {k: given[k] for k in FILE_SETTINGS if k in given}
    creating.create(folder, {"corpus_path": str(copy), **files}, allow_local_only=True)
    tell(f"Made a board on this machine for {corpus.id}. Nothing is published.")
    return folder


def _corpus_of(log: RunLog) -> Corpus:
    require_sound(log)
    if len(log.entries) < log.corpus.entry_count:
        raise InputError(f"{log.name} is of only a part of its corpus. Run it without --ids.")
    about = {key: getattr(log.corpus, key) for key in ("version", "license", "credit")}
    return attrs.evolve(
        log.to_corpus(),
        **about,
        keep_empty=not all(entry.source and any(entry.references) for entry in log.entries),
        normalize=log.config.normalize,
    )


def _whole(corpus: Corpus) -> str:
    """Never open, so that the board holds no outputs, whatever their own terms are."""
    sharing = "local-only" if corpus.sharing == "local-only" else "no-training"
    about = creating.header(corpus) | {"sharing": sharing, "normalize": corpus.normalize}
    entries = [
        {"id": entry.id, "source": entry.source, "reference": entry.references, **entry.extra}
        for entry in corpus.entries
    ]
    return stored.dumps({"dataset": about, "entries": entries})
