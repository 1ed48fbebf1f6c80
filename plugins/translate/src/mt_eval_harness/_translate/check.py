"""The warning for a run whose outputs damage their sources' placeholders."""

from mt_eval_harness._scoring.scorer import ScoredOutputs
from mt_eval_harness._translate.strings.mismatch import is_damaged
from mt_eval_harness.text import counted, short_list


def check_placeholders(outputs: ScoredOutputs) -> None:
    done = (entry for entry in outputs.entries if not entry.error)
    if ids := [e.id for e in done if is_damaged(e.source, e.predicted, e.references)]:
        outputs.metrics.warnings.add(
            "placeholders",
            "The output loses or changes its source's placeholders, tags or URLs in "
            f"{counted(len(ids), 'entry')} (id {short_list(ids, 3)}), which the scores hardly "
            "show. `serve` and `translate` protect them. In a run, the stage `rules` does so if "
            'its file has kinds = ["placeholders", "urls"] under [protect].',
        )
