"""`mt-eval leaderboard` and `mt-eval submit`."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from mt_eval_harness.config import Sharing
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expanded
from mt_eval_harness.terminal import (
    allow_local_only,
    corpus_options,
    echo,
    echo_json,
    stdout_to_stderr,
    warn,
)
from mt_eval_harness.text import counted

if TYPE_CHECKING:
    from mt_eval_leaderboard.board import Board
    from mt_eval_leaderboard.judge import Judge

_PATH = click.Path(path_type=Path)
_AT_CREATION = {
    "metrics": "--metrics",
    "sharing": "--sharing",
    "fold_spelling": "--fold-spelling",
    "conventions": "--conventions",
    "normalize": "--no-normalize",
    "keep_empty": "--keep-empty",
}


def _file_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--dictionary", type=_PATH, help="The board's dictionary."),
        click.option("--fst", type=_PATH, help="The board's analyser."),
        corpus_options,
        click.option(
            "--corpus", "corpus_path", metavar="FILE|NAME", help="The corpus, with its references."
        ),
    ):
        command = option(command)
    return command


def _given(flags: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value not in (None, ())}


@click.command()
@click.argument("folder", metavar="DIR", type=_PATH)
@click.argument("logs", metavar="[LOG]...", nargs=-1)
@click.option("--create", is_flag=True, help="Make a new board for --corpus.")
@click.option(
    "--rank-by-lead",
    is_flag=True,
    help="Move a board that ranks by the composite over to the lead. A secret board needs the "
    "LOG of each submission.",
)
@click.option(
    "--vouch",
    is_flag=True,
    help="As the owner: check every submission and sign it, so that it is also ranked where the "
    "board's files are not at hand.",
)
@click.option(
    "--owner-key",
    metavar="KEY",
    help="Believe only signatures by this public key.  [default: the one in DIR/owner.json]",
)
@_file_options
@click.option(
    "--sharing",
    type=click.Choice(get_args(Sharing)),
    help="With --create: the corpus's sharing terms. Unless they are open, its text "
    "stays out of DIR.",
)
@click.option("--metrics", metavar="KEY,KEY", help="With --create: compute only these metrics.")
@click.option(
    "--fold-spelling",
    is_flag=True,
    default=None,
    help="With --create: score the language's spelling variants as the same.",
)
@click.option(
    "--conventions",
    metavar="NAME,NAME",
    help="With --create: score outputs as the references are written, as `run` does.",
)
@click.option(
    "--no-normalize",
    "normalize",
    flag_value=False,
    default=None,
    help="With --create: score the text exactly as it is, as sacrebleu does.",
)
@click.option(
    "--keep-empty",
    is_flag=True,
    default=None,
    help="With --create: also score rows with an empty source or reference.",
)
@click.option(
    "-o",
    "--output",
    metavar="SITE",
    type=_PATH,
    help="The folder to build the site in.  [default: DIR/site]",
)
@click.option("--json", "as_json", is_flag=True, help="Print the standings as JSON.")
@allow_local_only
def leaderboard(
    folder: Path,
    logs: tuple[str, ...],
    create: bool,
    rank_by_lead: bool,
    vouch: bool,
    owner_key: str | None,
    allow_local_only: bool,
    output: Path | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Print a board's standings and build its site, or create a board.

    \b
    Example:
      mt-eval leaderboard board --create --corpus axolotl-azz-dev
      mt-eval leaderboard board
    """
    from mt_eval_leaderboard import creating, vouching
    from mt_eval_leaderboard.board import read_board
    from mt_eval_leaderboard.showing import as_text, build_site
    from mt_eval_leaderboard.standings import standings

    given = _given(flags)
    if owner_key is not None and not re.fullmatch("[0-9a-fA-F]{64}", owner_key):
        raise InputError("--owner-key takes the 64 letters and digits in the board's owner.json.")
    if logs and not rank_by_lead:
        raise InputError(
            f"{logs[0]} is one argument too many. To enter a run, use `mt-eval submit`."
        )
    for name in given.keys() & {"metrics", "conventions"}:
        given[name] = [item for item in given[name].replace(",", " ").split() if item != "none"]
    with stdout_to_stderr():
        if create:
            copy, warnings = creating.create(folder, given, allow_local_only)
            for message in warnings:
                warn(message)
        elif fixed := [flag for name, flag in _AT_CREATION.items() if name in given]:
            raise InputError(f"{fixed[0]} is fixed when a board is made. Give it with --create.")
        elif rank_by_lead:
            _move(folder, logs, given)
        if vouch:
            _vouch(folder, given)
        board = read_board(folder)
        if create:
            echo(f"Created {folder}. Entrants translate {copy}", err=True)
            if not board.is_open:
                echo(
                    f"The corpus is {board.corpus.sharing}, so that copy has no references and the "
                    "board holds no text. Keep the original: `submit` needs it.",
                    err=True,
                )
        judge, other_version = _judge(board, folder, {} if create else given)
        owner = owner_key or vouching.public_key(folder)
        found = standings(board, folder, judge, other_version, warn, owner)
    page = build_site(found, expanded(output) if output else folder / "site")
    if as_json:
        echo_json(found | {"site": str(page)})
    else:
        echo(f"{as_text(found)}\nSite: {page}")


def _move(folder: Path, logs: tuple[str, ...], given: Mapping[str, Any]) -> None:
    from mt_eval_harness.logs import read_logs, typed
    from mt_eval_leaderboard.board import read_board
    from mt_eval_leaderboard.judge import Judge
    from mt_eval_leaderboard.moving import move_to_lead
    from mt_eval_leaderboard.versions import check_versions

    board = read_board(folder)
    if board.ranked_by == "lead":
        warn(f"{folder} ranks by the lead already.")
        return
    judge = Judge.of(board, folder, given)
    check_versions(judge, folder, warn)
    move_to_lead(judge, folder, [*map(typed, read_logs(logs, warn))] if logs else [], warn)
    echo(f"{folder} now ranks by the lead. Commit its changed files.", err=True)


def _vouch(folder: Path, given: Mapping[str, Any]) -> None:
    from mt_eval_leaderboard.board import read_board
    from mt_eval_leaderboard.judge import Judge
    from mt_eval_leaderboard.standings import vouch

    signed = vouch(Judge.of(read_board(folder), folder, given), folder, warn)
    echo(f"Signed {counted(signed, 'submission')}. Commit the changed files.", err=True)


def _judge(board: "Board", folder: Path, given: Mapping[str, Any]) -> "tuple[Judge | None, bool]":
    """The judge, and whether its libraries count differently than those that the board pins.

    There is no judge without the board's files, as on the machine that hosts a secret board.
    """
    from mt_eval_leaderboard import places
    from mt_eval_leaderboard.judge import Judge
    from mt_eval_leaderboard.versions import CountsDifferently, check_versions

    other_version = False
    try:
        judge = Judge.of(board, folder, given)
        if board.is_open:  # otherwise only seals are checked, which takes no metric
            check_versions(judge, folder, warn)
    except CountsDifferently as change:
        other_version = True
        warn(f"{change}\nUntil then, every run is scored again with the installed version.")
    except InputError as obstacle:
        if given:
            raise
        warn(f"The stored submissions were not checked again. {obstacle}")
        return None, False
    places.remember(board, folder, given)
    return judge, other_version


@click.command()
@click.argument("log_path", metavar="LOG|OUTPUTS")
@click.option(
    "--board",
    "folder",
    metavar="DIR",
    type=_PATH,
    help="The board's folder.  [default: this machine's own board for that corpus]",
)
@click.option(
    "--submitter",
    metavar="NAME",
    default="anonymous",
    help="Who made the run, as the site will show it.",
)
@click.option(
    "--condition",
    metavar="LABEL",
    help="The name under which a plain file of outputs is listed.  [default: the file's name]",
)
@_file_options
@allow_local_only
def submit(
    log_path: str,
    folder: Path | None,
    submitter: str,
    condition: str | None,
    allow_local_only: bool,
    **flags: Any,
) -> None:
    """Score the outputs of a run log or a plain file, and add them to a board.

    The corpus, analyser and dictionary flags are for those that the board's folder does not hold.
    Where they are is remembered, outside the board.

    \b
    Example:
      mt-eval submit eval/logs/LOG.json
      mt-eval submit eval/logs/LOG.json --board board --submitter "Our team"
      mt-eval submit outputs.txt --board board --submitter "Their team"
    """
    from mt_eval_leaderboard.submitting import SubmittedFile

    with stdout_to_stderr():
        entry = SubmittedFile(log_path, _given(flags), condition)
        place = folder or entry.local_board()
    entry.submit(place, submitter, allow_local_only)
    if not folder:
        echo()
        click.get_current_context().invoke(leaderboard, folder=place)
        echo(f"Board: {place}")
