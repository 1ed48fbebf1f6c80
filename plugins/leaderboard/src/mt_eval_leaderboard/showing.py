"""The standings as text for the terminal, and as a static site."""

import base64
import hashlib
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import Any

from mt_eval_harness.composite import WEIGHTS, shown
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_bytes, write_text
from mt_eval_harness.language import iso_language, language_code
from mt_eval_harness.terminal import figure, money, table, wrapped
from mt_eval_harness.text import counted
from mt_eval_leaderboard import stored

Json = Mapping[str, Any]

_MARK = b'<meta name="generator" content="mt-eval leaderboard">'


def as_text(standings: Json) -> str:
    runs, metrics = standings["runs"], standings["metrics"]
    lines = [f"{standings['title']}: {_about(standings)}", ""]
    if not runs:
        return "\n".join([*lines, "No submissions yet."])
    places = [
        [
            *(n, rank_range(run), run["condition"], run["model"] or "-"),
            f"{shown(run['scores']['composite'], 3)} ({marked_tier(run)})",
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
        table(places, ["#", "Rank", "Condition", "Model", "Composite", "Submitter (runs)"]),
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
    return "\n".join([*lines, "The board made the scores. How the outputs were made is a claim."])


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
    helpers = (figure, money, shown, rank_range, marked_tier, remarks)
    environment.filters |= {helper.__name__: helper for helper in helpers}
    text = environment.from_string(html).render(
        **standings,
        about=_about(standings),
        weights=WEIGHTS,
        common=_common_remarks(standings["runs"]),
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    stored.make_folder(folder)
    write_text(path, text + "\n")
    return path


def rank_range(run: Json) -> str:
    if run["unranked"]:
        return "unranked"
    best, worst = run["rank_range"]
    return str(best) if best == worst else f"{best}–{worst}"


def marked_tier(run: Json) -> str:
    mark = ", not above chance" if run["chance"]["above_chance"] is False else ""
    return f"{run['scores']['quality_tier']}{mark}"


def remarks(run: Json) -> list[str]:
    found = [note["message"] for note in run["notes"]]
    if run["chance"]["above_chance"] is None:
        found.append("Too few entries to test against chance.")
    return found


def _about(standings: Json) -> str:
    corpus = standings["corpus"]
    source, target, size = corpus["source_locale"], corpus["target_locale"], corpus["entry_count"]
    parts = [
        target and f"{_language(source)} → {_language(target)}",
        counted(size, "entry"),
        f"composite of {len(WEIGHTS.keys() & standings['metrics'])} of {len(WEIGHTS)} metrics",
    ]
    return " · ".join(filter(None, parts))


def _language(locale: str | None) -> str:
    language = iso_language(language_code(locale)) if locale else None
    return language.name if language else locale or "?"


def _common_remarks(runs: list[Json]) -> list[str]:
    """Those that hold for every run, and so are said once."""
    first = remarks(runs[0]) if len(runs) > 1 else []
    return [remark for remark in first if all(remark in remarks(run) for run in runs)]
