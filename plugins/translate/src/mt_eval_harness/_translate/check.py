"""The warning for a run whose outputs damage their sources' placeholders."""

import re

from mt_eval_harness._scoring.scorer import ScoredOutputs
from mt_eval_harness._translate.strings.mismatch import is_damaged
from mt_eval_harness.text import counted, short_list

# Looking at every sentence closely would take a tenth of a run's time.
_SYNTAX = re.compile(r"[{}%$<⟦@#`_\\\x1b]|&#?\w+;|\]\(|://|www\.")


def check_placeholders(outputs: ScoredOutputs) -> None:
    done = (e for e in outputs.entries if not e.error and _SYNTAX.search(e.source))
    if ids := [e.id for e in done if is_damaged(e.source, e.predicted, e.references)]:
        outputs.metrics.warnings.add(
            "placeholders",
            "The output loses or changes its source's placeholders, tags or URLs in "
            f"{counted(len(ids), 'entry')} (id {short_list(ids, 3)}), which the scores hardly "
            "show. `serve` and `translate` protect them. In a run, the stage `rules` does so if "
            'its file has kinds = ["placeholders", "urls"] under [protect].',
        )
