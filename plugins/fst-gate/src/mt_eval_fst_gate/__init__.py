"""Finite-state analysers, and the metrics and the gate that rest on them."""

from typing import Any

from mt_eval_harness.hooks import hookimpl


@hookimpl
def mt_eval_analysers() -> dict[str, Any]:
    from mt_eval_fst_gate.analyser import FstAnalyser

    return {"fst": FstAnalyser}


@hookimpl
def mt_eval_metrics() -> dict[str, Any]:
    from mt_eval_fst_gate.acceptance import Acceptance
    from mt_eval_fst_gate.accuracy import Accuracy

    return {"fst_acceptance_rate": Acceptance, "morphological_accuracy": Accuracy}


@hookimpl
def mt_eval_stages() -> dict[str, Any]:
    from mt_eval_fst_gate.gate import FstGate

    return {"fst-gate": FstGate}
