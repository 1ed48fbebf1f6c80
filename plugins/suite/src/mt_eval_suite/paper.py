"""The table for a paper, in Markdown or LaTeX, with its caption."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from mt_eval_harness.comparison import markdown_cell
from mt_eval_harness.terminal import table
from mt_eval_suite.tables import Data, certainty, figure

_IN_LATEX = {sign: f"\\{sign}" for sign in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "–": "--",
    "†": r"$^\dagger$",
}


class _Markup(NamedTuple):
    """Names are users' text, so everything goes through `escaped`."""

    escaped: Callable[[str], str]
    bold: str


_STYLES = {
    "latex": _Markup(lambda text: text.translate(str.maketrans(_IN_LATEX)), r"\textbf{%s}"),
    "markdown": _Markup(markdown_cell, "**%s**"),
}


def render(results: Sequence[Data], style: str) -> str:
    """The first metric orders the systems."""
    markup, first = _STYLES[style], results[0]
    names = [system["name"] for system in first["systems"]]
    columns = [("System", list(map(markup.escaped, names)))]
    for result in results:
        for corpus in _columns(result, is_alone=len(results) == 1):
            parts = [corpus or "Mean"] * (len(result["corpora"]) > 1 or len(results) == 1)
            heading = " ".join([*parts, *[result["label"]] * (len(results) > 1)])
            columns.append((heading, _marked(result, corpus, names, markup)))
    if len(results) == 1:
        rows = [list(map(markup.escaped, certainty(own, first))) for own in first["systems"]]
        columns += [("95% interval", [r[0] for r in rows]), ("Rank", [r[1] for r in rows])]
    sides = ["left", *["right"] * (len(columns) - 1)]
    if any(notes := [markup.escaped("; ".join(own["marks"])) for own in first["systems"]]):
        columns.append(("Notes", notes))
        sides.append("left")
    cells = list(zip(*(own for _, own in columns), strict=True))
    headings = [markup.escaped(heading) for heading, _ in columns]
    caption = markup.escaped(" ".join(_caption(results)))
    if style == "markdown":
        return f"{table(cells, headings, 'pipe', colalign=sides)}\n\n{caption}"
    opening, _, *body, _, closing = table(cells, headings, "latex_raw", colalign=sides).split("\n")
    body = [r"\midrule" if line == r"\hline" else line for line in body]
    caption = caption.replace(r"\textbar{}", r"\textbar\allowbreak{}")
    return "\n".join(
        [
            *(r"\begin{table}", r"\centering", opening, r"\toprule"),
            *(*body, r"\bottomrule", closing, rf"\caption{{{caption}}}", r"\end{table}"),
        ]
    )


def _columns(result: Data, is_alone: bool) -> list[str | None]:
    """None stands for the mean."""
    return [*result["corpora"], *[None] * (is_alone or len(result["corpora"]) > 1)]


def _marked(result: Data, corpus: str | None, names: Sequence[str], markup: _Markup) -> list[str]:
    """A run that cannot win has no first place, and so gets no mark."""
    systems = {system["name"]: system for system in result["systems"]}
    scores, level = [], []
    for system in map(systems.__getitem__, names):
        scores.append(system["scores"][corpus] if corpus else system["mean"])
        rank = system["cells"].get(corpus, {}).get("rank") if corpus else system["rank"]
        level.append(bool(rank) and rank[0] == 1)
    first = (score for score, may in zip(scores, level, strict=True) if may)
    best = (max if result["higher_is_better"] else min)(first, default=None)
    return [
        markup.bold % figure(score, result)
        if may and score == best
        else markup.escaped("†" * may + figure(score, result))
        for score, may in zip(scores, level, strict=True)
    ]


def _caption(results: Sequence[Data]) -> Iterator[str]:
    labels = [
        own["label"] + " (lower is better)" * (not own["higher_is_better"]) for own in results
    ]
    corpora = results[0]["corpora"]
    yield f"{', '.join(labels)} on {corpora[0] if len(corpora) == 1 else 'each corpus'}."
    yield (
        "The best is in bold. † marks a score that no other is significantly ahead of (paired "
        "approximate randomisation at the 5% level, allowing for the number of pairs)."
    )
    if len(corpora) > 1:
        yield "The mean gives each corpus the same weight."
    for result in (own for own in results if own["signatures"]):
        yield f"{result['label']}: {' and '.join(result['signatures'])}."
