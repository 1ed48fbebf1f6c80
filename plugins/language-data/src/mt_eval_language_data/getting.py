"""Getting one corpus or several for `data get`, and saying what to do with them."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from mt_eval_harness.errors import InputError
from mt_eval_harness.language import language_code
from mt_eval_harness.terminal import echo, warn, wrapped
from mt_eval_harness.text import counted, short_list
from mt_eval_language_data import fetching, profiles
from mt_eval_language_data.benchmark import Download

Known = Mapping[str, Download]


def get_one(wanted: Download, known: Known, folders: Sequence[Path], accepted: bool) -> None:
    path = wanted.path.as_posix()
    if wanted.is_saved():
        echo(f"{path} is here already, and its entries are the published ones.")
    else:
        fetching.fetch(wanted, wanted.path, fetching.Origin(folders), accepted=accepted)
        echo(f"Checked and saved {path}, marked {wanted.sharing}. Do not publish it.")
    _say_next([wanted], known)


def get_several(
    name: str, sets: Sequence[Download], known: Known, folders: Sequence[Path], accepted: bool
) -> None:
    """One that fails stops no other. Folders need hold only some of them."""
    origin, wanted = fetching.Origin(folders), [own for own in sets if not own.is_saved()]
    if wanted:
        terms = dict.fromkeys(paragraph for own in wanted for paragraph in own.terms)
        fetching.ask(name, list(terms), origin, accepted)
    problems = {}
    for own in wanted:
        try:
            fetching.check_free(own, own.path)
            fetching.save(own, own.path, origin)
            echo(f"Checked and saved {own.path.as_posix()}")
        except InputError as error:
            problems[own.id] = error
    here = [own for own in sets if own.id not in problems]
    faults = [error for error in problems.values() if not isinstance(error, fetching.Absent)]
    if problems:
        message = (
            f"{len(problems)} of the {len(sets)} sets could not be saved "
            f"({short_list(list(problems), 3)}). For one: {[*faults, *problems.values()][0]}"
        )
        if faults or not here:
            raise InputError(message)
        warn(message)
    saved = f"{counted(len(here), 'set')} of {name}, marked {here[0].sharing}"
    echo(f"data/ has {saved}. Do not publish them.")
    _say_next(here, known)


def _say_next(sets: Sequence[Download], known: Known) -> None:
    """For the first set to evaluate on, which is a dev set if there is one."""
    tests = [own for own in sets if not own.id.endswith(("-train", "-dictionary"))]
    if not tests:
        return
    first = min(tests, key=lambda own: not own.id.endswith("-dev"))
    if first.seen_by_llms:
        echo(f"LLMs have {first.seen_by_llms} seen this text in training.")
    if first.advice:
        echo(wrapped(first.advice, "", ""))
    train, dictionary = known.get(first.train or ""), known.get(first.dictionary or "")
    for what, own in (("the methods that learn", train), ("its dictionary", dictionary)):
        if own and not own.path.exists():
            echo(f"For {what}: {own.command}")
    code = language_code(first.target_language)
    if (read := profiles.offered().get(code)) and not read().find_fst():
        echo(f"For the metrics that need an analyser: mt-eval data get {code}")
    flag = f" --dictionary {dictionary.path.as_posix()}" if dictionary else ""
    echo(f"To see what to beat: mt-eval try --corpus {first.id}{flag}")
