"""Warnings about outputs whose scores could mislead."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from mt_eval_harness._messages import count, some
from mt_eval_harness._scoring.spelling import differing_conventions
from mt_eval_harness._setting import Setting

Entries = Sequence[Mapping[str, Any]]

_USUAL_LENGTH = (0.6, 1.4)  # the output's length over the references'


def check_outputs(entries: Entries, setting: Setting) -> None:
    done = [entry for entry in entries if not entry["error"]]
    said = [entry for entry in done if entry["predicted"].strip()]
    found = {
        "errors": _errors(entries),
        "empty-output": _empty(done),
        "length": _length(said),
        "spelling": differing_conventions(said),
    }
    for code, message in found.items():
        if message:
            setting.warn(code, message)


def _errors(entries: Entries) -> str | None:
    failed = [entry for entry in entries if entry["error"]]
    if not failed:
        return None
    commonest, _ = Counter(entry["error"] for entry in failed).most_common(1)[0]
    return (
        f"{len(failed):,} of {count(len(entries), 'entry')} failed, and scored as empty "
        f"(id {some([entry['id'] for entry in failed], 3)}). Most often: {commonest[:300]}"
    )


def _empty(entries: Entries) -> str | None:
    ids = [entry["id"] for entry in entries if not entry["predicted"].strip()]
    return f"Empty output for {count(len(ids), 'entry')} (id {some(ids)})." if ids else None


def _length(entries: Entries) -> str | None:
    given = wanted = 0
    for entry in entries:
        length = len(entry["predicted"])
        given += length
        wanted += min(map(len, entry["references"]), key=lambda n: abs(n - length), default=length)
    if not wanted or _USUAL_LENGTH[0] <= given / wanted <= _USUAL_LENGTH[1]:
        return None
    why = "chrF++ rewards extra words" if given > wanted else "content may be left out"
    return f"The output's length is {given / wanted:.2f} times the references': {why}."
