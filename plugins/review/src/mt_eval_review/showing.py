"""A review's results in words and tables."""

from collections.abc import Iterator, Mapping
from typing import Any

from mt_eval_harness.terminal import figure, table, wrapped
from mt_eval_harness.text import counted
from mt_eval_review.plan import Plan
from mt_eval_review.progress import Progress
from mt_eval_review.results import KEYS, not_to_be_shared

Data = Mapping[str, Any]

_METHOD = "Intervals are 95%. The scores allow for harsh reviewers and for hard entries. "
_NO_CONSENT = "A rating is not the community's consent to use a method."
_FEW = 50
_ALPHA = "Krippendorff's alpha: 1 is full agreement, and 0 is chance"


def as_text(results: Data, plan: Plan) -> str:
    extent = f"{results['entries']:,} of the {counted(results['drawn'], 'entry')} drawn"
    blocks = [
        f"{results['corpus']}: {counted(results['speakers'], 'reviewer')} rated {extent}",
        *(wrapped(text, "", "") for text in (results["answer"], *results["caveats"])),
    ]
    if results["speakers"]:
        blocks.append(_runs(results))
        low, high = results["scale"]
        method = _METHOD if results["runs"][0]["intervals"][KEYS["meaning"]] else ""
        blocks.append(
            wrapped(f"Scores are from {low:g} to {high:g}. {method}{_NO_CONSENT}", "", "")
        )
    if results["reviewers"]:
        blocks.append(_reviewers(results))
    if results["speakers"]:
        blocks += [
            wrapped(text, "", "") for text in (_agreement(results), *_metrics(results, plan))
        ]
    if ids := results["not_to_be_shared"]:
        blocks.append(wrapped(not_to_be_shared(ids), "", ""))
    return "\n\n".join(blocks)


def _score(results: Data, value: float | None) -> str:
    return figure(value, 100 if results["scale"][1] >= 50 else 1)


def _runs(results: Data) -> str:
    def cell(run: Data, key: str) -> str:
        bounds = ", ".join(_score(results, bound) for bound in run["intervals"][key] or ())
        return _score(results, run["scores"][key]) + (bounds and f" [{bounds}]")

    rows = [
        [run["name"], *(cell(run, key) for key in KEYS.values()), f"{run['rated']:,}"]
        for run in results["runs"]
    ]
    return table(rows, ["Run", "Meaning", "Fluency", "Entries"])


def _reviewers(results: Data) -> str:
    rows = []
    for own in results["reviewers"]:
        keys = "name", "answered", "skipped", "total", "has_withdrawn"
        progress = Progress(*(own[key] for key in keys))
        steadiness = figure(own["consistency"][KEYS["meaning"]])
        repeats = f" over {counted(own['repeats'], 'repeat')}" if own["repeats"] else ""
        rows.append(
            [own["name"], progress.summary, _score(results, own["mean"]), steadiness + repeats]
        )
    return table(rows, ["Reviewer", "Screens", "Mean for meaning", "Consistency"])


def _agreement(results: Data) -> str:
    found = [
        f"{results['agreement'][key]:.2f} for {question}"
        for question, key in KEYS.items()
        if results["agreement"][key] is not None
    ]
    if not found:
        return "Agreement is unknown: no output was rated twice, or all such ratings are the same."
    if results["agreement_is_of_repeats"]:
        start = "No output has two reviewers. Their agreement with their own repeats"
    else:
        start = "Agreement between reviewers"
    return f"{start} is {' and '.join(found)} ({_ALPHA})."


def _metrics(results: Data, plan: Plan) -> Iterator[str]:
    found = [
        (value if plan.metrics[key].higher_is_better else -value, plan.metrics[key].label)
        for key, value in results["metric_agreement"].items()
        if value is not None
    ]
    if not found:
        return
    found.sort(key=lambda pair: -pair[0])
    figures = ", ".join(f"{label} {value:.2f}" for value, label in found)
    if found[0][0] > 0:
        start = f"Of the automatic metrics, {found[0][1]} agrees best with these speakers"
    else:
        start = "No automatic metric agrees with these speakers"
    luck = " With so few entries, luck can change that order." if results["entries"] < _FEW else ""
    yield f"{start}. Spearman's correlation with their ratings of meaning: {figures}.{luck}"
