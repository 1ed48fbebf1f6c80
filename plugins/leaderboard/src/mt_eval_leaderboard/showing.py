"""The standings as text for the terminal, and as a static site."""

import base64
import hashlib
import re
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import Any

from mt_eval_harness.comparison import TERMS, tests_by_place
from mt_eval_harness.composite import WEIGHTS, shown
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_bytes, write_text
from mt_eval_harness.language import language_name
from mt_eval_harness.terminal import figure, money, table, wrapped
from mt_eval_harness.text import counted
from mt_eval_leaderboard import stored
from mt_eval_leaderboard.standings import COPY, UNCHECKED

Json = Mapping[str, Any]

_TERMS = {name: name for name in ("composite", "lead", "analyser", "chance")}
_TERMS["chrF++"] = "chrf_plus_plus"
_MARK = b'<meta name="generator" content="mt-eval leaderboard">'


def headline(run: Json) -> str:
    scores = run["scores"]
    used = len(WEIGHTS.keys() & scores)
    parts = [f"Composite {shown(scores['composite'])} ({run['tier']})"]
    parts += [f"{used} of {len(WEIGHTS)} metrics"] if used < len(WEIGHTS) else []
    parts += [f"lead over chance {scores['lead']:z.3f}"] if "lead" in scores else []
    return ", ".join(parts)


def as_text(standings: Json) -> str:
    runs, metrics = standings["runs"], standings["metrics"]
    lines = [f"{standings['title']}: {_about(standings)}", ""]
    for sentence in (standings["answer"], *standings["caveats"]):
        lines += wrapped(sentence, "", ""), ""
    if not runs:
        return "\n".join(lines[:-1])
    lead = ["Lead"] if standings["ranked_by"] == "lead" else []
    places = [
        [
            *(n, rank_range(run), run["name"]),
            *(f"{run['scores']['lead']:z.3f}" for _ in lead),
            f"{shown(run['scores']['composite'], 3)} ({run['tier']})",
            f"{run['submitter']} ({run['submitter_entries']})",
        ]
        for n, run in enumerate(runs, 1)
    ]
    details = [
        [
            n,
            *(figure(run["scores"][key], metric["scale"]) for key, metric in metrics.items()),
            *(money(run["cost_usd"]), run["fingerprint"][:8]),
        ]
        for n, run in enumerate(runs, 1)
    ]
    labels = [metric["label"] for metric in metrics.values()]
    lines += [
        table(places, ["#", "Rank", "Run", *lead, "Composite", "Submitter (runs)"]),
        "",
        table(details, ["#", *labels, "Claimed cost", "Fingerprint"]),
        "",
    ]
    notes: dict[str, list[str]] = {}
    for n, run in enumerate(runs, 1):
        why = [f"Unranked: {run['unranked']}."] if run["unranked"] else []
        for message in why + remarks(run):
            notes.setdefault(message, []).append(f"#{n}")
    lines += [wrapped(f"{', '.join(own)}: {text}", "", "  ") for text, own in notes.items()]
    return "\n".join(
        [
            *lines,
            "The board computed the scores. How the outputs were made is the submitter's claim.",
        ]
    )


def build_site(standings: Json, folder: Path) -> Path:
    """One page, which makes no request."""
    import jinja2

    path = folder / "index.html"
    if path.exists() and _MARK not in read_bytes(path):
        raise InputError(f"{path} is not a leaderboard, so it was kept. Give another -o SITE.")
    page = resources.files(__package__) / "page"
    html, style, script = (
        (page / name).read_text("utf-8") for name in ("index.html", "style.css", "script.js")
    )
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, lstrip_blocks=True
    )
    helpers = (figure, money, shown, rank_range, remarks, split_terms)
    environment.filters |= {helper.__name__: helper for helper in helpers}
    places = {run["file"]: n for n, run in enumerate(standings["runs"])}
    text = environment.from_string(html).render(
        **standings,
        about=_about(standings),
        weights=WEIGHTS,
        uncompared=(COPY, UNCHECKED),
        terms=TERMS | standings["explanations"],
        tests=tests_by_place(standings["pairs"], places),
        overlaps=_overlaps(standings),
        common=_common_remarks(standings["runs"]),
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    stored.make_folder(folder)
    write_text(path, text + "\n")
    return path


def _overlaps(standings: Json) -> bool:
    """Whether two runs are clearly apart although their intervals meet."""
    key = standings["ranked_by"]
    spans = {run["file"]: run["intervals"][key] for run in standings["runs"]}
    clear = [t for t in standings["pairs"] if t["metric"] == key and t["significant"]]
    both = [(spans[test["a"]], spans[test["b"]]) for test in clear]
    return any(max(a[0], b[0]) <= min(a[1], b[1]) for a, b in both)


def split_terms(text: str) -> list[tuple[str, str | None]]:
    """The text in parts, each with the key of its explanation if it is a term."""
    parts = re.split(rf"(?<!\S)({'|'.join(map(re.escape, _TERMS))})(?![^\s.,:])", text)
    return [(part, _TERMS[part] if n % 2 else None) for n, part in enumerate(parts)]


def rank_range(run: Json) -> str:
    if run["unranked"]:
        return "unranked"
    best, worst = run["rank_range"]
    return str(best) if best == worst else f"{best}–{worst}"


def remarks(run: Json) -> list[str]:
    found = [note["message"] for note in run["notes"]]
    if run["chance"]["above_chance"] is None:
        found.append("Too few entries to test against chance.")
    return found


def _about(standings: Json) -> str:
    corpus = standings["corpus"]
    source, target, size = corpus["source_locale"], corpus["target_locale"], corpus["entry_count"]
    parts = [
        target and f"{language_name(source) if source else '?'} → {language_name(target)}",
        counted(size, "entry"),
        f"ranked by the {standings['ranked_by']}",
        f"composite of {len(WEIGHTS.keys() & standings['metrics'])} of {len(WEIGHTS)} metrics",
    ]
    return " · ".join(filter(None, parts))


def _common_remarks(runs: list[Json]) -> list[str]:
    """Those that hold for every run, and so are said once."""
    first = remarks(runs[0]) if len(runs) > 1 else []
    return [remark for remark in first if all(remark in remarks(run) for run in runs)]
