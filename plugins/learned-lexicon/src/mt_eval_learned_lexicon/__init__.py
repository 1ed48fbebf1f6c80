"""The method `learned-lexicon`."""

from typing import Any

from mt_eval_harness.hooks import hookimpl


@hookimpl
def mt_eval_methods() -> dict[str, Any]:
    from mt_eval_learned_lexicon.method import LearnedLexicon

    return {"learned-lexicon": LearnedLexicon}
