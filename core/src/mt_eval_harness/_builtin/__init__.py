"""What core itself offers, through the same hooks as any plugin."""

from typing import Any

from mt_eval_harness._builtin.bleu import Bleu
from mt_eval_harness._builtin.chrf import Chrf, ChrfPlusPlus
from mt_eval_harness._builtin.simple import CopySource, ExactMatch, Ter
from mt_eval_harness.hooks import hookimpl


@hookimpl
def mt_eval_methods() -> dict[str, Any]:
    return {"copy-source": CopySource}


@hookimpl
def mt_eval_metrics() -> dict[str, Any]:
    return {
        "chrf_plus_plus": ChrfPlusPlus,
        "chrf": Chrf,
        "bleu": Bleu,
        "exact_match_rate": ExactMatch,
        "ter": Ter,
    }
