"""Entering one log or one plain file on a board."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expand
from mt_eval_harness.logs import read_log, sharing_terms, typed
from mt_eval_harness.marking import terms_of
from mt_eval_harness.sharing import may_send, strictest
from mt_eval_harness.terminal import echo, stdout_to_stderr, warn
from mt_eval_leaderboard import local, places, plain_files, ranking, stored, vouching
from mt_eval_leaderboard.admitting import admit, admit_outputs
from mt_eval_leaderboard.board import CORPUS_FILE, Board, read_board
from mt_eval_leaderboard.judge import FILE_SETTINGS, Judge
from mt_eval_leaderboard.showing import headline
from mt_eval_leaderboard.standings import notes
from mt_eval_leaderboard.submission import NOTES, Submission, add
from mt_eval_leaderboard.versions import check_versions


class SubmittedFile:
    """`given` are the flags that say where a board's files are."""

    def __init__(self, name: str, given: Mapping[str, Any], condition: str | None) -> None:
        self._file, *others = expand(name)
        if others:
            raise InputError(f"{name} matches {len(others) + 1} files. Submit one at a time.")
        self._log = typed(read_log(self._file)) if plain_files.is_log(self._file) else None
        if self._log and condition:
            raise InputError(
                f"{self._file} is a log, which has its own label. Leave out --condition."
            )
        self._given, self._condition, self._is_local = given, condition, False

    def local_board(self) -> Path:
        folder = local.board_for(self._log, self._given, lambda text: echo(text, err=True))
        self._given = {k: v for k, v in self._given.items() if k in FILE_SETTINGS}
        self._is_local = True
        return folder

    def submit(self, folder: Path, submitter: str, allow_local_only: bool) -> None:
        board = read_board(folder)
        with stdout_to_stderr():
            self._check_terms(board, folder, allow_local_only)
            judge = Judge.of(board, folder, self._given)
            check_versions(judge, folder, warn)
            submission = self._admitted(judge, folder, submitter)
        path, figures = add(submission, folder), ranking.alone(submission, board)
        vouching.sign(submission, folder)
        places.remember(board, folder, self._given)
        echo(f"Accepted {submission.claims.condition}: {path}")
        if figures:
            echo(headline(figures))
        if why := figures and figures["unranked"]:
            warn(f"It will be listed unranked: {why}.")
        for code in notes(submission, why or None):
            warn(NOTES[code])
        # A plain file could hide this, so it is told to the board's owner and not published.
        has_references = self._log and any(entry.references for entry in self._log.entries)
        if has_references and not (board.is_open or self._is_local):
            warn("The submitter had a copy of the references.")

    def _check_terms(self, board: Board, folder: Path, is_allowed: bool) -> None:
        file = self._file
        if not board.is_open:
            places.check_outside(self._given, folder)
            if stored.is_inside(file, folder):
                warn(f"{file} holds text that is not open. Move it out of {folder}.")
            return
        own = sharing_terms(self._log) if self._log else terms_of(file)
        if not (is_allowed or may_send(strictest([own, terms_of(folder / CORPUS_FILE)]), None)):
            raise InputError(
                f"{file} is made from local-only text, and this board publishes outputs. If the "
                "text's owners agree, add --allow-local-only."
            )

    def _admitted(self, judge: Judge, folder: Path, submitter: str) -> Submission:
        if self._log:
            return admit(self._log, judge, folder, submitter)
        reading = {"encoding": self._given.get("encoding"), "condition": self._condition}
        outputs = plain_files.outputs_in(self._file, judge.corpus, warn, **reading)
        label = self._condition or self._file.name
        return admit_outputs(self._file, outputs, judge, folder, submitter, label)
