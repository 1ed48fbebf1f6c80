"""The README beside the manifest: the figures, their caveats, and how to use the folder."""

import json
import re
import shlex
from collections.abc import Iterator

from mt_eval_champollion_export.manifests import resources
from mt_eval_champollion_export.plan import Plan
from mt_eval_champollion_export.trial import without_folder
from mt_eval_harness.comparison import compare
from mt_eval_harness.composite import headline
from mt_eval_harness.language import html_attributes, language_code
from mt_eval_harness.logs import RunLog, sharing_terms
from mt_eval_harness.sharing import is_loopback
from mt_eval_harness.text import counted

_SERVE = """\
Start the server on the machine that has the run's log, and leave it running:

    mt-eval serve --report LOG{flags}

It must answer at <{endpoint}>. If it has a token, set `CHAMPOLLION_API_KEY` to it.
If the log names a Python file, a program or an endpoint, `serve` asks first, or takes `--trust`."""

_SCRIPTS = {
    "crk": "`Latn` for SRO, or `Cans` to convert it to syllabics",
    "srp": "`Latn` or `Cyrl`",
}

_HOSTED = """\
`--allow-hosted` is needed because the pipeline sends the app's text off that machine, or does not
say where it sends it. A model on OpenRouter also needs `OPENROUTER_API_KEY` there, and `--max-cost`
caps what it spends."""

_EXTERNAL = """\
There is no install step: put this folder in the app's directory. It holds no model and no data, and
runs `mt-eval translate` on the run's log, which must have the fingerprint above. On the machine
that exported it, both are found by themselves. Elsewhere, install MT Eval Arena and set:

- `MT_EVAL_REPORT`: the log.
- `MT_EVAL_COMMAND`: the `mt-eval` program, if it is not on `PATH`.

`MT_EVAL_FLAGS` holds further flags, such as `--train FILE` for a file that moved. A log that names
a Python file, a program or an endpoint needs `MT_EVAL_FLAGS=--trust`."""


def readme(plan: Plan) -> str:
    return "\n\n".join([*_measured(plan), *_use(plan), *_older(plan), *_licences(plan)]) + "\n"


def _measured(plan: Plan) -> Iterator[str]:
    log = plan.log
    low, high = log.intervals.get("composite") or (None, None)
    interval = "not computed" if low is None or high is None else f"{low:.2f} to {high:.2f}"
    yield f"# {plan.name}"
    yield (
        f"A champollion method of the type `{plan.options.type}`, exported by MT Eval Arena. The "
        "community's consent, not a score or a tier, decides whether it is deployed."
    )
    yield "## What was measured"
    yield (
        f"- Pipeline: {_plain(plan.pipeline)}\n"
        f"- Model: {_plain(plan.model or 'none named')}\n"
        f"- Corpus: {_plain(log.corpus.id)}, {len(log.entries):,} entries\n"
        f"- Composite: {headline(log)}\n"
        f"- 95% interval: {interval}\n"
        f"- Lead over chance: {_lead(log)}\n"
        f"- chrF++: {_chrf(log)}\n"
        f"- Fingerprint: `{log.fingerprint.hash}`"
    )
    yield from map(_plain, filter(None, [plan.verdict, *plan.notes]))
    yield "## What speakers said"
    yield from _review(log)


def _lead(log: RunLog) -> str:
    """As `compare` has it, which leaves out the metrics of an analyser that fits poorly."""
    if log.chance.composite is None:
        return "not computed"
    lead = compare([log], ["lead", "composite"])["runs"][0]["scores"].get("lead")
    level = f"the chance level is {log.chance.composite:.2f}"
    return f"not computed; {level}" if lead is None else f"{lead:z.2f}; {level}"


def _chrf(log: RunLog) -> str:
    if (score := log.scores.get("chrf_plus_plus")) is None:
        return "not computed"
    low, high = log.intervals["chrf_plus_plus"]
    return f"{score:.1f} of 100, with a 95% interval of {low:.1f} to {high:.1f}"


def _review(log: RunLog) -> Iterator[str]:
    if log.scores.get("speaker_meaning") is None:
        undecided = [w.message for w in log.warnings if w.code == "deciding-metric"]
        yield _plain(" ".join(undecided)) or (
            "No speakers rated this run's translations, as far as is known here. Every figure "
            "above is automatic. `mt-eval review` asks speakers."
        )
        return
    about = log.details["speaker_meaning"]
    low, high = about["scale"]
    yield (
        f"{counted(about['speakers'], 'speaker')} rated {counted(about['entries'], 'entry')} of "
        f"this run, which the review calls {_plain(about['name'])}. These are its scores as of "
        f"{_plain(about['date'])}, on a scale from {low:g} to {high:g}:"
    )
    yield "\n".join(
        "- {}: {:.2f}, with a 95% interval of {:.2f} to {:.2f}".format(
            label, log.score(key), *log.details[key]["interval"]
        )
        for key, label in (("speaker_meaning", "Meaning"), ("speaker_fluency", "Fluency"))
        if log.scores.get(key) is not None
    )
    yield f"The review's verdict: {_plain(about['verdict'])}"
    yield "A rating is one speaker's judgement of a sentence. It is not the community's consent."


def _use(plan: Plan) -> Iterator[str]:
    kind = plan.options.type
    method = plan.options.method and shlex.quote(without_folder(plan.options.method))
    flags = f" --method {method}" if method else ""
    yield "## Use"
    if kind == "external":
        yield _EXTERNAL
        if method:
            yield f"On another machine, `MT_EVAL_FLAGS` must say where the class is:\n\n   {flags}"
        pair = {"method": "external", "methodPath": f"./{plan.name}"}
    else:
        yield (_serve(plan, flags) if kind == "api" else "Set `OPENROUTER_API_KEY` for the app.")
        yield "In the app's directory, with this folder's path:"
        if kind == "api" and sharing_terms(plan.log) == "local-only":
            yield f'    champollion connect ./{plan.name} --holders-agreed-by "WHO AGREED"'
            yield (
                "That installs it, and records that the holders of its local-only text agree. "
                "Without that record, sync writes nothing. Older versions have no such check:"
            )
        yield f"    champollion plugin install ./{plan.name}"
        pair = {"methodPlugin": plan.name}
    if scripts := _SCRIPTS.get(language_code(plan.locales[0])):
        pair["script"] = "Cyrl" if plan.log.corpus.target_script == "Cyrl" else "Latn"
    # An app names its files as the web does: es.json, and not spa.json.
    source = html_attributes(plan.log.corpus.source_locale or "en", [])["lang"]
    pairs = {f"{source}:{code}": pair for code in plan.locales}
    config = {"version": 3, "inputLocale": source, "localesDir": "./locales", "pairs": pairs}
    yield (
        "Add the pair to `champollion.config.json`. The codes must be the app's own: this "
        f"example translates `locales/{source}.json` into `locales/{plan.locales[0]}.json`."
    )
    yield f"```json\n{json.dumps(config, indent=2)}\n```"
    if scripts:
        yield f"Sync needs `script`: {scripts}."
    yield "Then translate the app, and have a speaker read the result:"
    yield "    champollion sync --redo all --fresh"
    yield (
        "Those flags matter if the app was ever translated before. Without them, champollion keeps "
        "the earlier method's text from its memory, and never asks this one. They replace the "
        "translations that are there, so commit those first. Later, `champollion sync` will do."
    )


def _serve(plan: Plan, flags: str) -> str:
    places = [layer.sends_to for layer in plan.log.pipeline]
    is_hosted = any(own is None or not all(map(is_loopback, own)) for own in places)
    text = _SERVE.format(endpoint=plan.endpoint, flags=flags + " --allow-hosted" * is_hosted)
    return f"{text}\n\n{_HOSTED}" if is_hosted else text


def _older(plan: Plan) -> Iterator[str]:
    yield "## Older versions"
    if plan.options.type == "external":
        yield "i18n-rosetta, and champollion before 2026-10-10, cannot run this. Use `api`."
        return
    if plan.options.manifest != "legacy":
        yield "Versions before `method/1` refuse this manifest. Export the legacy one."
        return
    steps = ["The oldest are called `i18n-rosetta`, and read `i18n-rosetta.config.json`."]
    steps.append(
        "To pass over its memory, i18n-rosetta takes `sync --no-tm` in place of `--fresh`."
    )
    if plan.coaching:
        steps.append(
            "They do not read the bundled coaching. Copy `coaching/*.json` to the app's "
            "`.champollion/coaching/`, or `.rosetta/coaching/` for i18n-rosetta."
        )
    if plan.options.type == "api":
        steps.append(
            "They need a token even on loopback: set `ROSETTA_API_KEY` for i18n-rosetta, to any "
            "text if the server has none. Unset `OPENROUTER_API_KEY`, which they send instead."
        )
        steps.append(
            "In i18n-rosetta 3.3.2, Markdown over `api` aborts the sync. Keep Markdown out of the "
            "sync, and translate it with `mt-eval translate --report LOG FILE.md -o OUT.md`."
        )
    else:
        steps.append(
            "i18n-rosetta ignores the temperature, and 3.2.0 all of the manifest's `config`. Copy "
            "`model` and `batchSize` into the pair."
        )
    if language_code(plan.locales[0]) == "crk":
        steps.append("i18n-rosetta always converts `crk` to syllabics, whatever `script` says.")
    steps.append(
        "i18n-rosetta's `sync` can exit 0 when every request failed. Read the locale file."
    )
    yield "\n".join(f"- {step}" for step in steps)


def _licences(plan: Plan) -> Iterator[str]:
    yield "## Licences"
    yield "\n".join(_plain(f"- {r['name']} ({r['type']}): {r['license']}") for r in resources(plan))
    yield (
        "Whoever exported this declared them cleared for commercial use."
        if plan.options.commercial_ready
        else "They have not been cleared for commercial use."
    )


def _plain(text: str) -> str:
    """Names from a log stay on one line, and make no link or markup."""
    return re.sub(r"([\\<\[\]*])", r"\\\1", " ".join(text.split()))
