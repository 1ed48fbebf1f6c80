"""What `--dry-run` prints."""

import textwrap
from typing import Any

from mt_eval_harness.composite import WEIGHTS
from mt_eval_harness.terminal import echo, echo_json, money, warn, wrapped
from mt_eval_harness.text import counted


def print_plan(plan: dict[str, Any], as_json: bool) -> None:
    if as_json:
        echo_json(plan)
    else:
        echo("Dry run: nothing was translated, sent or written.")
        for label, text in _lines(plan):
            if "\n" in text:
                echo(f"  {label}:\n{textwrap.indent(text, '    ')}")
            else:
                echo(wrapped(text, f"  {label + ':':<15} ", " " * 18))
    for warning in plan["warnings"]:
        warn(warning["message"])


def _lines(plan: dict[str, Any]) -> list[tuple[str, str]]:
    languages = f"{plan['source_locale'] or '?'} → {plan['target_locale'] or '?'}"
    batches = f"{plan['batches']:,} {'batch' if plan['batches'] == 1 else 'batches'}"
    places = [
        p
        for given in plan["sends_to"].values()
        for p in (["not stated"] if given is None else given)
    ]
    lines = [
        (
            "Corpus",
            f"{plan['corpus']} ({languages}), {counted(plan['entries'], 'entry')} in {batches}",
        ),
        ("Pipeline", " → ".join(plan["pipeline"])),
        ("Text goes to", f"{', '.join(places) or 'nowhere'} (terms: {plan['sharing']})"),
        ("Metrics", ", ".join(plan["metrics"]) or "none"),
    ]
    lines += [
        ("Missing", f"{key}: {why}") for key, why in plan["missing"].items() if key in WEIGHTS
    ]
    lines += [("Uses", f"{r['name']} ({r['role']})") for r in plan["resources"]]
    for key, value in plan["preview"].items():
        label = key.removesuffix("_usd").replace("_", " ").capitalize()
        lines.append((label, money(value) if key.endswith("_usd") else str(value)))
    return lines
