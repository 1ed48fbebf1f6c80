"""Finding the last run that measured a config's recipe."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mt_eval_harness._corpora.corpus import Corpus
from mt_eval_harness._log.model import Head, Layer
from mt_eval_harness._log.opening import open_file
from mt_eval_harness._pipeline.inputs import Inputs
from mt_eval_harness._pipeline.training import OWN_ROLE
from mt_eval_harness._tables.log_heads import read_head
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expanded, relative
from mt_eval_harness.language import language_code
from mt_eval_harness.logs import require_sound
from mt_eval_harness.text import short_list


def last_measured(
    file: Path, inputs: Inputs, corpus: Corpus, layers: Sequence[Layer], model: str | None
) -> str:
    """For the user. The logs are looked for where `run --config` would write them."""
    config = inputs.config
    folders = dict.fromkeys(
        (start / expanded(config.output_dir)).resolve() for start in (file.parent, Path())
    )
    wanted = _recipe(layers, model, corpus.source_locale, corpus.target_locale)
    found = [
        (head.created, path)
        for folder in folders
        for path in folder.glob("*.json")
        if (head := read_head(path))
        and _recipe(
            head.pipeline, head.asked_model, head.corpus.source_locale, head.corpus.target_locale
        )
        == wanted
        and (head.config.temperature or 0) in (0, config.temperature)
        and not head.config.ids
        and (head.corpus.id == corpus.id or not corpus.entries)
    ]
    again = f"`mt-eval run --config {relative(file)}`"
    for created, path in sorted(found, reverse=True):
        with contextlib.suppress(InputError):
            require_sound(log := open_file(path).log)
            score = log.scores.get("chrf_plus_plus")
            result = "" if score is None else f", at chrF++ {score:.1f}"
            said = f"This recipe was last measured on {created[:10]}{result} ({relative(path)})."
            return f"{said} {_since(log, inputs, corpus)}".strip()
    folder = relative(config.output_dir)
    return f"This recipe was never measured, as far as {folder} shows. {again} does that."


def _since(log: Head, inputs: Inputs, corpus: Corpus) -> str:
    then = {resource.hash for resource in log.resources}
    now = inputs.ledger.resources
    new = [own.name for own in now if own.role != OWN_ROLE and own.hash not in then]
    scored = corpus.scorable(keep_empty=False)
    if corpus.entries and log.corpus.hash not in (corpus.content_hash(), scored.content_hash()):
        new.insert(0, corpus.id)
    changed = f"New or changed since: {short_list(new)}. " if new else ""
    is_trained = any(own.role in (OWN_ROLE, "memory") for own in now)
    return (
        changed + "It now learns from all its text, so that score is an estimate." * is_trained
    ).strip()


def _recipe(layers: Sequence[Layer], model: str | None, *locales: str | None) -> list[Any]:
    options = [own.deciding_options for own in layers]
    codes = [locale and language_code(locale) for locale in locales]
    return [[own.name for own in layers], options, model, codes]
