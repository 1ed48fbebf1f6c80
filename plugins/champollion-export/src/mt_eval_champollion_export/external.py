"""The type `external`: the files that champollion's Python bridge loads."""

import json
import string
import sys
from collections.abc import Callable
from itertools import product
from pathlib import Path

from mt_eval_champollion_export import mt_eval_method, trial
from mt_eval_champollion_export.plan import Plan
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import write_text
from mt_eval_harness.language import language_code


def files(plan: Plan) -> dict[str, object]:
    corpus = plan.log.corpus
    measured = {
        "format": mt_eval_method.FORMAT,
        "name": plan.name,
        "fingerprint": plan.log.fingerprint.hash,
        "source_lang": _codes(corpus.source_locale) if corpus.source_locale else [],
        "target_lang": _codes(corpus.target_locale or "", *plan.locales),
    }
    module = Path(mt_eval_method.__file__)
    return {module.name: module.read_text("utf-8"), "measured.json": measured}


def _codes(*locales: str) -> list[str]:
    """The codes that an app may have for the language, since the module has no ISO 639 tables."""
    code = language_code(locales[0])
    short = filter(
        lambda two: language_code(two) == code,
        map("".join, product(string.ascii_lowercase, repeat=2)),
    )
    return sorted({code, *short, *map(mt_eval_method.primary, locales)})


def remember(plan: Plan, warn: Callable[[str], None]) -> None:
    """Note where the log, any class and this mt-eval are. The folder itself may hold no path."""
    log = plan.log
    if not log.log_path:
        return
    note = mt_eval_method.note_path(log.fingerprint.hash)
    places = {"log": str(Path(log.log_path).absolute()), "python": sys.executable}
    if plan.options.method:
        places["method"] = trial.absolute(plan.options.method)
    try:
        note.parent.mkdir(parents=True, exist_ok=True)
        write_text(note, json.dumps({"format": mt_eval_method.FORMAT, **places}))
    except (OSError, InputError):
        warn(f"Cannot write {note}, so set MT_EVAL_REPORT to the log before you sync.")
