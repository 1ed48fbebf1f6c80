"""The stage `dictionary-boost`, and the metric `terminology_adherence`."""

from typing import Any

from mt_eval_harness.hooks import hookimpl


@hookimpl
def mt_eval_stages() -> dict[str, Any]:
    from mt_eval_dictionary_boost.stage import DictionaryBoost

    return {"dictionary-boost": DictionaryBoost}


@hookimpl
def mt_eval_metrics() -> dict[str, Any]:
    from mt_eval_dictionary_boost.adherence import Adherence

    return {"terminology_adherence": Adherence}
