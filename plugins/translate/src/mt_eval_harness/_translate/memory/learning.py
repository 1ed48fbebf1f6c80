"""Adding people's approvals to a memory, and taking out the work of those who withdrew."""

import contextlib
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

import attrs

from mt_eval_harness._tables.marking import mark
from mt_eval_harness._terms import SharingTerms
from mt_eval_harness._translate.memory.approvals import Approval, Contribution
from mt_eval_harness._translate.memory.table import SUFFIXES, Memory, Row, as_cell, source_key
from mt_eval_harness._translate.strings.styling import carried_over, damage
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import hash_value, make_private_folder, user_folder
from mt_eval_harness.sharing import check_writable, strictest
from mt_eval_harness.text import nfc, tidy

UNNAMED, UNANSWERED = "unnamed", "not answered"


@attrs.define
class Outcome:
    """What became of one contribution."""

    contribution: Contribution
    corrected: int = 0
    approved: int = 0
    updated: int = 0
    """Earlier rows whose consent or name changed."""
    removed: int = 0
    unanswered: int = 0
    """Her rows that still wait for her word on training."""
    disputed: list[str] = attrs.Factory(list)
    """The places at which someone else approved other words, which she was not shown."""
    left: dict[str, list[str]] = attrs.Factory(lambda: defaultdict(list))
    """The places of what was not taken, by the reason."""


def learn(
    path: Path,
    contributions: Sequence[Contribution],
    *,
    encoding: str | None = None,
    allow_local_only: bool = False,
) -> tuple[Memory, list[Outcome]]:
    """All of them are taken in, or none. The file is made if it is not there."""
    if path.suffix.lower() not in SUFFIXES or path.is_dir():
        raise InputError(f"The memory {path} must be a file that ends in .csv, .tsv or .xlsx.")
    with _locked(path):
        memory = Memory.read(path, encoding)
        rows, about = [dict(row.cells) for row in memory.rows], dict(memory.about)
        job = _Learning(memory)
        outcomes = [Outcome(own) for own in contributions]
        for step in job.withdraw, job.add:  # a withdrawal holds whatever the files' order
            for outcome in outcomes:
                step(outcome)
        added = [own.contribution for own in outcomes if own.corrected or own.approved]
        _take_terms(memory, added, allow_local_only)
        memory.newest()  # a date that cannot be read is reported now
        if memory.about != about:
            memory.write_about()  # first, so that no text is ever there without its terms
        if rows != [row.cells for row in memory.rows] or not path.exists():
            memory.write()
        if added and memory.sharing == "local-only":
            mark(path, SharingTerms("local-only"), None)
        if job.withdrawn != about.get("withdrawn", {}):  # last, so that a retry removes again
            memory.about["withdrawn"] = job.withdrawn
            memory.write_about()
    return memory, outcomes


@contextlib.contextmanager
def _locked(path: Path) -> Iterator[None]:
    from filelock import FileLock

    make_private_folder(folder := user_folder() / "locks")
    if not path.absolute().parent.is_dir():
        make_private_folder(path.absolute().parent)
    with FileLock(folder / hash_value(str(path.resolve()))[:16]):
        yield


def _take_terms(memory: Memory, added: Sequence[Contribution], is_allowed: bool) -> None:
    """The strictest of all that it holds."""
    earlier = [memory.sharing] if memory.sharing or memory.path.exists() else []
    terms = strictest([*earlier, *(own.sharing for own in added)] or [None])
    if terms != memory.sharing and (added or not memory.path.exists()):
        check_writable(terms, memory.path, is_allowed)
        memory.sharing = memory.about["sharing"] = terms


def _person(name: str | None) -> str:
    return tidy(name or UNNAMED).casefold()


def _origin(row: Row) -> str:
    return row["learnt_from"].rpartition(" #")[0]


class _Learning:
    def __init__(self, memory: Memory) -> None:
        self._memory, self._now = memory, time.time_ns() // 1_000_000
        self.withdrawn: dict[str, int] = dict(memory.about.get("withdrawn", {}))
        """When each person last withdrew, by a hash of her name."""
        self._index()

    def _index(self) -> None:
        self._by_source: dict[str, list[Row]] = defaultdict(list)
        self._by_origin: dict[str, list[Row]] = defaultdict(list)
        for row in self._memory.rows:
            self._by_source[source_key(row["source"])].append(row)
            self._by_origin[_origin(row)].append(row)

    def _scopes(self, own: Contribution) -> list[str]:
        """Those whose withdrawal voids it: from its origin, and from the whole memory."""
        names = [[_person(own.by), own.origin], *([[_person(own.by)]] if own.by else [])]
        return [hash_value(name)[:16] for name in names]

    def withdraw(self, outcome: Outcome) -> None:
        own = outcome.contribution
        is_whole = own.withdraws_all and own.by
        scope = self._scopes(own)[bool(is_whole)]
        if own.withdrawn <= self.withdrawn.get(scope, 0):
            return
        self.withdrawn[scope] = own.withdrawn
        gone = set(map(id, self._hers(own)))
        rows = [
            row
            for row in self._memory.rows
            if id(row) not in gone
            and not (is_whole and _person(row["approved_by"]) == _person(own.by))
        ]
        outcome.removed, self._memory.rows = len(self._memory.rows) - len(rows), rows
        self._index()

    def _hers(self, own: Contribution) -> list[Row]:
        """The rows from that origin. She may have given her name only in a later copy."""
        names = _person(own.by), UNNAMED
        return [row for row in self._by_origin[own.origin] if _person(row["approved_by"]) in names]

    def add(self, outcome: Outcome) -> None:
        own = outcome.contribution
        for reason, place in own.left:
            outcome.left[reason].append(place)
        hers = self._hers(own)
        given = {source_key(approval.source) for approval in own.approvals}
        # In a table, consent is given row by row.
        covered = [r for r in hers if own.consent_place or source_key(r["source"]) in given]
        outcome.updated = sum(_takes_consent(row, own) for row in covered)
        known = set(map(id, hers))
        withdrawn = max(self.withdrawn.get(scope, 0) for scope in self._scopes(own))
        ordered = sorted(own.approvals, key=lambda approval: approval.at)
        last = {source_key(approval.source): approval for approval in ordered}
        for approval in own.approvals:
            rivals = self._by_source[key := source_key(approval.source)]
            if withdrawn and (own.begun or approval.at) <= withdrawn:
                reason = "from before a withdrawal"
            elif last[key] is not approval:
                reason = "given again further on"
            elif problem := damage(approval.source, approval.text):
                reason = f"with other placeholders than the source's ({problem})"
            elif self._is_known(approval, own, [row for row in rivals if id(row) in known]):
                reason = "already in the memory"
            else:
                outcome.disputed += [approval.place] * _is_disputed(approval, own, rivals)
                self._append(approval, own, rivals)
                is_same = tidy(approval.text) == tidy(approval.draft)
                outcome.approved += is_same
                outcome.corrected += not is_same
                continue
            outcome.left[reason].append(approval.place)
        outcome.unanswered = sum(row["not_for_training"] == UNANSWERED for row in self._hers(own))

    def _time(self, approval: Approval) -> datetime:
        return datetime.fromtimestamp(min(approval.at or self._now, self._now) // 1000, UTC)

    def _is_known(self, approval: Approval, own: Contribution, earlier: Sequence[Row]) -> bool:
        """A row counts even if it was edited since. She may go back to an earlier wording."""
        label = _label(approval, own)
        if not any(row["learnt_from"] == label for row in earlier):
            return False
        latest = earlier[-1]
        if latest["learnt_from"] == label or not approval.at:
            return latest["learnt_from"] == label
        then = self._memory.time_of(latest)
        return not then or self._time(approval) <= then

    def _append(self, approval: Approval, own: Contribution, rivals: list[Row]) -> None:
        self._memory.check_languages(own.languages, own.file)
        for side, locale in zip(("source", "target"), own.languages, strict=True):
            if locale:
                self._memory.about.setdefault(f"{side}_language", locale)
        draft = tidy(approval.draft)
        is_from_barred = any(tidy(r["reference"]) == draft and not r.may_train for r in rivals)
        cells = {
            "source": nfc(approval.source).strip(),
            "reference": nfc(approval.text).strip(),
            "approved_by": own.by or UNNAMED,
            "approved_on": f"{self._time(approval):%Y-%m-%dT%H:%M:%SZ}",
            "not_for_training": "yes" if is_from_barred else _barred(own.may_train),
            "may_credit": {True: "yes", False: "no", None: ""}[own.may_credit],
            "styled_words": as_cell(carried_over(approval.styled, approval.draft, approval.text)),
            "learnt_from": _label(approval, own),
        }
        row = Row(cells)
        for rows in self._memory.rows, rivals, self._by_origin[own.origin]:
            rows.append(row)


def _is_disputed(approval: Approval, own: Contribution, rivals: Sequence[Row]) -> bool:
    seen = tidy(approval.text), tidy(approval.draft)
    return any(
        _person(row["approved_by"]) != _person(own.by) and tidy(row["reference"]) not in seen
        for row in rivals[-1:]
    )


def _label(approval: Approval, own: Contribution) -> str:
    return f"{own.origin} #{hash_value([source_key(approval.source), tidy(approval.text)])[:8]}"


def _barred(may_train: bool | None) -> str:
    return {True: "", False: "yes", None: UNANSWERED}[may_train]


def _takes_consent(row: Row, own: Contribution) -> bool:
    """Whether the row changed. A no is never undone, since this may be the older copy."""
    changes = {}
    is_open = row["not_for_training"] == UNANSWERED
    if (own.may_train is False and row.may_train) or is_open:
        changes["not_for_training"] = _barred(own.may_train)
    if own.may_credit is False or (own.may_credit and not row["may_credit"]):
        changes["may_credit"] = "yes" if own.may_credit else "no"
    if own.by and row["approved_by"] == UNNAMED:
        changes["approved_by"] = own.by
    is_changed = any(row[column] != value for column, value in changes.items())
    row.cells |= changes if is_changed else {}
    return is_changed
