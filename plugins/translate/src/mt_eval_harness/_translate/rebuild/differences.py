"""How a rebuilt pipeline differs from the one in its log: what is refused, and what is allowed."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from packaging.version import InvalidVersion, Version

from mt_eval_harness._convert import option_types
from mt_eval_harness._convert.json_values import to_json_value
from mt_eval_harness._log.model import Layer, RunLog
from mt_eval_harness._pipeline.inputs import Inputs
from mt_eval_harness._pipeline.layers import layers_of
from mt_eval_harness._pipeline.pipeline import Pipeline
from mt_eval_harness._pipeline.secrets import REDACTED
from mt_eval_harness.config import RunConfig
from mt_eval_harness.probing import PROBED, spread
from mt_eval_harness.text import counted, short_list

_SAMPLE = 12
_RESTORE = "Restore it, or run again and give the new log."


class NotMeasured(Exception):
    """The pipeline is another one. The message says how."""

    def __init__(self, what: str, was: object, now: object, advice: str = _RESTORE) -> None:
        super().__init__(f"{what} was {was}, and is now {now}. {advice}")


def same_option(logged: Any, value: Any) -> bool:
    """Whether a value is the one that a log holds. A file is checked apart, by its content."""
    was, now = option_types.leaves(logged, ""), option_types.leaves(value, "")

    def fits(one: Any, other: Any) -> bool:
        if isinstance(one, str) and (isinstance(other, Path) or REDACTED in one):
            return other is not None
        return bool(one == to_json_value(other))

    return was.keys() == now.keys() and all(fits(was[place], now[place]) for place in was)


def allowed_differences(log: RunLog, pipeline: Pipeline, inputs: Inputs) -> list[str]:
    """A sentence for each way in which the open pipeline is newer. Any other raises NotMeasured."""
    # What has learnt from all of the folds is another model than any that the run had.
    retrained = inputs.folds.learners if inputs.folds else set()
    is_own_model = pipeline.names[0] in retrained and not log.config.model
    if pipeline.model not in (log.model, log.asked_model) and not is_own_model:
        advice = "Give -m with the model that was measured, or run again and give the new log."
        raise NotMeasured("the model", log.model, pipeline.model, advice)
    rules, target = log.scoring.spelling, inputs.target
    if target and rules != target.spelling.signature:
        raise NotMeasured("the language's conventions", rules, target.spelling.signature)
    upgrades: dict[tuple[str, str], list[str]] = {}
    notes: list[str] = []
    for then, now, part in zip(
        log.pipeline, layers_of(pipeline, inputs.session), pipeline.parts, strict=True
    ):
        if is_newer := _is_newer(then, now):
            upgrades.setdefault((then.version, now.version), []).append(then.name)
        elif then.code not in (None, now.code):
            if not part.component.is_bundled:
                advice = f"A file that it is made of has changed. {_RESTORE}"
                raise NotMeasured(f"the code of {then.name}", then.code, now.code, advice)
            is_newer = True
            notes.append(f"The code of {then.name} has changed since the run.")
        notes += _options(then, now, part.options, inputs.config)
        if then.fingerprint != now.fingerprint and then.name not in retrained:
            notes += _fingerprint(then, now, part.instance, is_newer)
    notes += _files(log, pipeline, inputs)
    newer = [
        f"{short_list(names)} {'is' if len(names) == 1 else 'are'} newer than in the run "
        f"({version}, not {was})."
        for (was, version), names in upgrades.items()
    ]
    return newer + notes


def _is_newer(then: Layer, now: Layer) -> bool:
    """A class from a file has a hash for its version, so any change to the file is refused."""
    was, version = then.version, now.version
    if was == version:
        return False
    what = f"the version of {then.name}"
    try:
        earlier, installed = Version(was), Version(version)
    except InvalidVersion:
        advice = f"Its file is not the one that was measured. {_RESTORE}"
        raise NotMeasured(what, was, version, advice) from None
    if installed < earlier:
        raise NotMeasured(what, was, version, "Upgrade it, or run again and give the new log.")
    return installed > earlier


def _options(then: Layer, now: Layer, options: Any, config: RunConfig) -> Iterator[str]:
    name = then.name
    given, added = config.options.get(name, {}), []
    for field in option_types.fields(options and type(options)):
        key, value = field.name, getattr(options, field.name)
        is_free = not field.metadata.get("fingerprint", True)
        what = f"the option {name}.{key}"
        if key in then.options:
            if not is_free and not same_option(then.options[key], value):
                raise NotMeasured(what, then.options[key], now.options[key])
            if REDACTED in str(value):
                yield f"A part of {name}.{key} is {REDACTED} in the log. Give it whole with --set."
        elif is_free:
            continue
        elif key in given and value != option_types.default(field):
            raise NotMeasured(what, "not there", now.options[key], "Leave it at its default.")
        else:
            added.append(key)
    if added and now.distribution:
        keys = short_list(added)
        yield f"{name} has newer options than in the run, which keep their defaults: {keys}."
    if gone := sorted(then.options.keys() - now.options.keys()):
        yield f"{name} no longer has these options of the run: {short_list(gone)}."


def _fingerprint(then: Layer, now: Layer, built: Any, is_newer: bool) -> Iterator[str]:
    """A fingerprint may stand for a model's weights, so even a newer version must account for it.

    Such a version may add and drop keys, and reword its prompt.
    """
    name, was, own = then.name, then.fingerprint, now.fingerprint
    if is_newer and was is None:
        return
    if isinstance(was, dict) and isinstance(own, dict) and (is_newer or was.keys() == own.keys()):
        matches = getattr(built, "matches_fingerprint", lambda key, value: False)
        differing = {key for key in was.keys() & own.keys() if was[key] != own[key]}
        changed = {key for key in differing if not matches(key, was[key])}
        if is_newer and "prompt" in changed:
            changed.remove("prompt")
            yield f"{name} words its prompt differently now, so the run's scores may not hold."
        if not changed:
            for key in () if is_newer else sorted(differing):
                yield f"{name} has another {key.replace('_', ' ')} than in the run."
            return
    raise NotMeasured(f"the fingerprint of {name}", was, own)


def _files(log: RunLog, pipeline: Pipeline, inputs: Inputs) -> Iterator[str]:
    """Where a log names a file but holds no hash of it, the name must be the same."""
    recorded = {resource.role: resource.hash for resource in log.pipeline_resources}
    was: dict[str, Any] = {}
    now: dict[str, Any] = {}
    for layer, part in zip(log.pipeline, pipeline.parts, strict=True):
        was |= option_types.leaves(layer.options, layer.name)
        now |= option_types.leaves(part.options, layer.name)
    for resource in inputs.ledger.resources:
        role, name = resource.role, resource.name
        if recorded.get(role, resource.hash) != resource.hash:
            raise NotMeasured(f"the hash of {name}", recorded[role][:12], resource.hash[:12])
        is_new_default = role in now and role not in was
        if role in recorded or is_new_default:
            continue
        if role not in was or Path(str(was[role])).name != name:
            raise NotMeasured(f"the file for {role}", was.get(role, "none"), name)
        yield f"The log has no hash of {name}, so a change to that file would go unseen."


async def replay(log: RunLog, pipeline: Pipeline, config: RunConfig) -> tuple[bool | None, str]:
    """Translate a few of the log's entries again: whether any differs, and a sentence on it."""
    usable = [e for e in log.entries if e.source and not e.error and REDACTED not in e.predicted]
    if obstacle := _obstacle(log, pipeline, config) or (
        None if usable else "the run translated nothing"
    ):
        return None, (
            "Whether the pipeline still translates as measured was not checked, because "
            f"{obstacle}. To be sure, run the benchmark again."
        )
    sample = spread(usable, PROBED if pipeline.is_opaque else _SAMPLE)
    entries = [{"id": entry.id, "source": entry.source} for entry in sample]
    replayed = counted(len(sample), "entry")
    if await pipeline.still_gives(entries, [entry.predicted for entry in sample]):
        return False, f"Replayed {replayed} from the log, and got the same translations."
    return True, (
        f"The pipeline does NOT translate as measured: {replayed} replayed from the log came out "
        "differently. The run's scores do not hold for it. Run the benchmark again before you rely "
        "on it."
    )


def _obstacle(log: RunLog, pipeline: Pipeline, config: RunConfig) -> str | None:
    for part in pipeline.parts:
        name, places = part.name, part.traits.sends_to
        if getattr(part.instance, "opaque", False):  # it is there to be probed
            continue
        if places:
            return f"{name} sends its text to a server"
        if places is None and not config.vouch_local:
            return f"{name} does not declare `sends_to = ()`, so a trial might cost money"
    if "cross-validated" in log.warning_codes:
        return "it has now been trained on the log's entries"
    if log.totals.cost_usd:
        return "the run cost money"
    return "it samples" if log.config.temperature != 0 else None
