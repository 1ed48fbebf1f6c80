"""What an export will hold. Every refusal that depends on the run is made here."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PureWindowsPath

import attrs

from mt_eval_champollion_export import trial
from mt_eval_champollion_export.coaching import COACHING, Coaching, gather
from mt_eval_champollion_export.options import Settings
from mt_eval_champollion_export.winner import caveats, choose
from mt_eval_harness.errors import InputError
from mt_eval_harness.language import language_code, language_name
from mt_eval_harness.logs import RunLog
from mt_eval_harness.rebuilding import resource_files

ENDPOINT = "http://127.0.0.1:8379/translate"
LARGEST_BATCH = 200
_LOCALE = r"[a-z]{2,3}([-_][A-Za-z0-9]{2,8})*"
# No user name, query or fragment: each is a usual place for a key.
_URL = r"https?://([A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?(/[A-Za-z0-9._~%/:+-]*)?"
_USE_API = "Use --type api, which runs the whole pipeline."


@attrs.frozen
class Plan:
    log: RunLog
    options: Settings
    name: str
    locales: tuple[str, ...]
    coaching: Coaching
    verdict: str | None
    """Of the comparison that chose this run, if there was one."""
    notes: tuple[str, ...]
    """For the user and the README alike, so they hold no path and no corpus text."""

    @property
    def endpoint(self) -> str:
        return self.options.endpoint or ENDPOINT

    @property
    def pipeline(self) -> str:
        return " + ".join(PureWindowsPath(layer.name).name for layer in self.log.pipeline)

    @property
    def model(self) -> str | None:
        """The model's id. One that is named by a path keeps only its last part."""
        model: str | None = self.log.model
        if model and " + " in model:
            return " + ".join(name.rpartition("/")[2] for name in model.split(" + "))
        if not model or (re.fullmatch(r"~?\w[\w.-]*/[^/\\]+", model) and not Path(model).exists()):
            return model
        return PureWindowsPath(model).name

    @property
    def batch_size(self) -> int:
        if self.log.pipeline[0].options.get("format") == "plain":
            return 1
        return min(int(self.log.config.batch_size), LARGEST_BATCH)


def make_plan(
    logs: Sequence[RunLog],
    options: Settings,
    warn: Callable[[str], None],
    tell: Callable[[str], None],
) -> Plan:
    name = _check_options(options)
    log, verdict = choose(logs, warn, tell)
    locales = _locales(log, options)
    notes = [*caveats(log), *_script_notes(log, locales)]
    coaching = Coaching()
    if options.type in ("api", "external"):
        notes += _pipeline_notes(log, options)
        _files(log)
        notes += trial.notes(log, options.method, options.trust, warn)
    else:
        _check_llm(log, options.type)
        notes += _llm_notes(log)
        coaching, more = gather(log, _files(log))
        notes += more
        if options.type == "llm-coached" and not coaching:
            notes.append("The run has no coaching to carry, so the pair will run uncoached.")
    return Plan(log, options, name, locales, coaching, verdict, tuple(notes))


def _check_options(options: Settings) -> str:
    name, endpoint = options.name or "", options.endpoint
    pattern = r"[a-z0-9][a-z0-9-]*" if options.manifest == "legacy" else r"[a-z0-9]+(-[a-z0-9]+)*"
    if not re.fullmatch(pattern, name):
        raise InputError(
            f"{f'A plugin cannot be called {name!r}' if name else 'The plugin needs a name'}. Give "
            "--name in lower-case letters and digits, joined by hyphens, such as crk-v1."
        )
    if not re.fullmatch(r"[0-9]+\.[0-9]+\.[0-9]+([-+][0-9A-Za-z.-]+)?", options.version):
        raise InputError(f"The version cannot be {options.version!r}. Give one such as 1.0.0.")
    if options.method and options.type not in ("api", "external"):
        raise InputError(f"The type {options.type} cannot run --method. {_USE_API}")
    if endpoint is not None and options.type != "api":
        raise InputError(f"The type {options.type} has no endpoint. Drop it, or give --type api.")
    if endpoint is not None and not re.fullmatch(_URL, endpoint):
        raise InputError(
            f"--endpoint must be a URL such as {ENDPOINT}, with no user, password or query. "
            "A token goes in the app's CHAMPOLLION_API_KEY."
        )
    return name


def _locales(log: RunLog, options: Settings) -> tuple[str, ...]:
    target = log.corpus.target_locale
    if not target:
        raise InputError("The run does not name its language. Run again with --target-locale.")
    own = target if re.fullmatch(_LOCALE, target) else language_code(target)
    locales = tuple(dict.fromkeys(code.strip() for code in (options.locales or own).split(",")))
    for code in locales:
        if not re.fullmatch(_LOCALE, code) or ("_" in code and options.manifest != "legacy"):
            raise InputError(f"{code!r} is no locale code. Give --locales such as es,es-MX.")
        if language_code(code) != language_code(target):
            raise InputError(
                f"The run measured {target}, not {code}. Give --locales {own}, or a run of {code}."
            )
    return locales


def _script_notes(log: RunLog, locales: Sequence[str]) -> Iterator[str]:
    measured = log.corpus.target_script
    for code in locales:
        script = re.search(r"[-_]([A-Za-z]{4})(?![A-Za-z0-9])", code)
        if script and measured and script[1].title() != measured:
            yield f"The run measured the script {measured}, but {code} names another."


def _files(log: RunLog) -> dict[str, Path | None]:
    if log.cannot_rebuild and not log.resources:
        return {}
    try:
        return resource_files(log)
    except InputError as error:
        # Advice to give a flag is for other commands: `export` has none for a file that moved.
        problem, *rest = re.split(r"(?<=\.) (?=[A-Z])", str(error))
        kept = [sentence for sentence in rest if " --" not in sentence]
        if kept == rest:
            raise
        advice = "Put back the file that was measured, or run again."
        raise InputError(" ".join([problem, *kept, advice])) from None


def _pipeline_notes(log: RunLog, options: Settings) -> Iterator[str]:
    if log.cannot_rebuild and not options.method:
        if options.endpoint is None and trial.was_object(log):
            raise InputError(
                f"The log does not say where its method is. {log.cannot_rebuild} Give its class "
                f"with --method FILE.py:{log.pipeline[0].name}"
            )
        if options.endpoint is None:
            raise InputError(
                f"This run's pipeline cannot be rebuilt. {log.cannot_rebuild} If you serve that "
                "system yourself, give --type api and its --endpoint."
            )
        yield (
            "The log alone cannot rebuild this run. Nothing checks that the endpoint is the "
            "system that was measured."
        )
    if options.endpoint and not options.endpoint.endswith("/translate"):
        yield "The endpoint does not end in /translate, which is where `mt-eval serve` answers."
    for name in _local_files(log):
        yield (
            f"Translations may repeat text of {name}, which is local-only. Get its holders' "
            "agreement before you sync."
        )


def _local_files(log: RunLog) -> list[str]:
    return [own.name for own in log.pipeline_resources if own.sharing == "local-only"]


def _check_llm(log: RunLog, kind: str) -> None:
    method, *stages = log.pipeline
    if log.imported:
        used = method.options
        is_plain = log.condition == used.get("prompt_version") == "naive"
        if not is_plain or used.get("tools_enabled") or used.get("fst_retries"):
            raise InputError(
                "An imported log does not hold its coaching, tools or method, so only one of the "
                "plain `naive` prompt can be exported as an LLM. Repeat it with `mt-eval run`."
            )
    elif method.name != "llm-openrouter" or ":" in (log.config.method or ""):
        raise InputError(
            f"The type {kind} needs a run of llm-openrouter, not of {method.name}. {_USE_API}"
        )
    specs = [*(stage.name for stage in stages), *log.config.stages]
    if others := [spec for spec in dict.fromkeys(specs) if spec != "dictionary-boost"]:
        raise InputError(f"The type {kind} cannot carry {', '.join(others)}. {_USE_API}")
    if kind == "llm" and (stages or any(r.role == COACHING for r in log.resources)):
        raise InputError(
            f"The type llm would drop the run's {'dictionary-boost' if stages else 'coaching'}. "
            "Use --type llm-coached, or --type api for the very pipeline."
        )
    if (source := log.corpus.source_locale) and language_code(source) != "eng":
        raise InputError(
            f"The run translates from {language_name(source)}, but champollion's own prompt says "
            f'"from English", so the type {kind} cannot carry it. {_USE_API}'
        )
    if " + " in (model := log.model or "") or model.startswith("~") or model.endswith("-latest"):
        raise InputError(
            f"Champollion needs one exact model, and {model} is none. Run again with -m and a "
            "model's full name."
        )
    if not log.model or not 0 <= (log.config.temperature or 0) <= 2:
        raise InputError(f"Champollion needs a model and a temperature from 0 to 2. {_USE_API}")


def _llm_notes(log: RunLog) -> Iterator[str]:
    yield (
        "Champollion runs its own prompt, not the one that was measured, so its translations and "
        "their scores will differ. Only the types api and external run the measured pipeline."
    )
    if not log.corpus.source_locale:
        yield 'That prompt says "from English", and the run does not name its source language.'
    used = log.pipeline[0].options
    if log.imported:
        yield "The run was imported, and its log does not say which server it used."
    elif not re.match(r"https://openrouter\.ai(/|$)", used["base_url"]):
        yield (
            "The run used another server than OpenRouter. Champollion will send the app's text to "
            "OpenRouter, where this model may be missing or different."
        )
    if "/" not in (log.model or ""):
        yield "The model's name is not a full OpenRouter id, which champollion needs to translate."
    if lost := [
        k for k in ("max_tokens", "reasoning", "seed", "provider") if used.get(k) is not None
    ]:
        yield f"Champollion has no setting for the run's {', '.join(lost)}."
    if log.config.batch_size > LARGEST_BATCH:
        yield f"The batch size was cut to {LARGEST_BATCH}, the largest that champollion takes."
