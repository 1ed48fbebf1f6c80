"""`mt-eval learn`: reading what came back, asking what it leaves open, and reporting."""

import sys
import time
from collections.abc import Sequence
from pathlib import Path

import attrs
import click

from mt_eval_harness._plugins.registry import kept_registry
from mt_eval_harness._tables.any_table import read_table
from mt_eval_harness._translate.memory import corrections, tmx
from mt_eval_harness._translate.memory.approvals import Contribution
from mt_eval_harness._translate.memory.learning import UNNAMED, Outcome, learn
from mt_eval_harness._translate.memory.table import Memory
from mt_eval_harness.errors import InputError
from mt_eval_harness.terminal import echo, warn, wrapped
from mt_eval_harness.text import counted, short_list, tidy


@attrs.frozen
class Lesson:
    memory: Path
    by: str | None
    training: str | None
    withdraw: Sequence[str]
    source_locale: str | None
    target_locale: str | None
    encoding: str | None
    allow_local_only: bool

    def run(self, paths: Sequence[Path], tmx_path: Path | None) -> None:
        try:
            if tmx_path:
                tmx.check_destination(tmx_path)
            found = [self._completed(own) for path in paths for own in self._read(path)]
            memory, outcomes = learn(
                self.memory,
                [*found, *map(self._withdrawal, self.withdraw)],
                encoding=self.encoding,
                allow_local_only=self.allow_local_only,
            )
        except InputError as error:
            raise InputError(f"{error}\nNothing was learnt.") from None
        for outcome in outcomes:
            _report(outcome)
        rows = memory.newest().values()
        barred = sum(not row.may_train for row in rows)
        echo(
            f"{self.memory} answers {counted(len(rows), 'sentence')}"
            + f", of which {barred:,} may not be trained on" * bool(barred)
            + f". Its terms: {memory.sharing or 'no-training'}."
        )
        if tmx_path:
            echo(tmx.write_tmx(memory, tmx_path, self._locales(memory), self.allow_local_only))

    def _read(self, path: Path) -> list[Contribution]:
        if path.exists() and self.memory.exists() and path.samefile(self.memory):
            raise InputError(f"{path} is the memory itself. Give only what is to be added to it.")
        registry = kept_registry()
        if path.is_dir() or not registry.lacking("helpers", "sheets"):
            sheets = registry.helper("sheets", f"Reading the folder {path}")
            found: list[Contribution] | None = sheets.returned(path, self.memory, self.encoding)
            if found is not None:
                return found
        table = read_table(path, corrections.COLUMNS, encoding=self.encoding)
        return corrections.Corrections(table).contributions()

    def _completed(self, own: Contribution) -> Contribution:
        """With what the flags say, or else the user, where the file is silent."""
        by, may_train = own.by or tidy(self.by or "") or None, own.may_train
        if self.training == "no" or (may_train is None and self.training):
            may_train = self.training == "yes"
        if own.approvals and sys.stdin.isatty() and sys.stderr.isatty():
            if not by:
                question = f"{own.file} does not say who approved it. Her name"
                by = tidy(click.prompt(question, default=UNNAMED, err=True))
            if may_train is None:
                echo(wrapped(f"{_blank(own)} Only its author can say.", "", ""), err=True)
                choices = click.Choice(["yes", "no", "later"])
                said = click.prompt("What does she say?", "later", type=choices, err=True)
                may_train = {"yes": True, "no": False}.get(said)
        source, target = own.languages
        languages = source or self.source_locale, target or self.target_locale
        by = None if by == UNNAMED else by
        return attrs.evolve(own, by=by, may_train=may_train, languages=languages)

    def _withdrawal(self, name: str) -> Contribution:
        names = {row["approved_by"] for row in Memory.read(self.memory, self.encoding).rows}
        if tidy(name).casefold() not in {tidy(own).casefold() for own in names - {""}}:
            known = short_list(sorted(names - {""}), 20) or "no one"
            raise InputError(f"{self.memory} has no row of {name!r}. It has rows of {known}.")
        now = time.time_ns() // 1_000_000
        return Contribution(file="--withdraw", origin="-", by=name, may_train=False, withdrawn=now)

    def _locales(self, memory: Memory) -> list[str | None]:
        found = [
            self.source_locale or memory.about.get("source_language"),
            self.target_locale or memory.about.get("target_language"),
        ]
        if not all(found):
            raise InputError(
                f"TMX needs the two languages, and {self.memory} does not say them. Give "
                "--source-locale and --target-locale."
            )
        return found


def _blank(own: Contribution) -> str:
    where = own.consent_place or short_list([approval.place for approval in own.approvals])
    return f"{own.file}, {where}: the consent to training is blank."


def _report(outcome: Outcome) -> None:
    own = outcome.contribution
    echo(f"{own.file}, from {own.by or 'someone unnamed'}:")
    if own.withdrawn and (outcome.removed or not own.approvals):
        echo(f"  She withdrew. Removed {counted(outcome.removed, 'row')}.")
    if outcome.removed:
        advice = (
            "Delete the files that she sent, and the translations, TMX files and cache made since."
        )
        echo(wrapped(advice, "  ", "  "))
    if own.approvals or not own.withdrawn:
        echo(
            f"  Took {counted(outcome.corrected, 'correction')}, and "
            f"{counted(outcome.approved, 'draft')} approved unchanged."
        )
    if outcome.updated:
        echo(f"  Changed the consent or the name in {counted(outcome.updated, 'earlier row')}.")
    for reason, places in outcome.left.items():
        echo(wrapped(f"Left {len(places):,} {reason}: {short_list(places)}.", "  ", "    "))
    if outcome.disputed:
        warn(
            f"{own.file}, {short_list(outcome.disputed, 20)}: someone else approved other words "
            "for this. The memory keeps both, and the newer answers. Ask them, and delete one row."
        )
    if outcome.unanswered and own.may_train is None:
        warn(
            f"{_blank(own)} May it be used for training? Until she says yes, her rows answer only "
            "their own sentences. Ask her, and give this command again with --training yes or no."
        )
    if (outcome.corrected or outcome.approved) and not own.by:
        warn(
            f"{own.file} does not say who approved it, so its rows could not be found if she "
            "withdrew. Give this command again with --by NAME."
        )
