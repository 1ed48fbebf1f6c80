"""The config and the files that a log's pipeline gets again, checked against the log."""

import contextlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness._base import option_types
from mt_eval_harness._corpora.corpus import Corpus
from mt_eval_harness._corpora.training import OWN_ROLE, is_training
from mt_eval_harness._engine.builder import Builder
from mt_eval_harness._engine.session import Session
from mt_eval_harness._engine.training import Folds
from mt_eval_harness._jobs.log_terms import is_local
from mt_eval_harness._jobs.rebuilding.differences import same_option
from mt_eval_harness._jobs.restore import FILES, MORE_FILES, config_of, is_cap
from mt_eval_harness._log.model import Layer, Resource, RunLog
from mt_eval_harness._log.paths import locate, located, relocated
from mt_eval_harness._plugins.code import content_hash
from mt_eval_harness._plugins.loading import code_of, is_ready
from mt_eval_harness._plugins.registry import Component
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expanded, hash_file
from mt_eval_harness.sharing import strictest


def pipeline_builder(session: Session, log: RunLog, changes: Mapping[str, Any]) -> Builder:
    """It offers no file that only the metrics had, and leaves out the rows that the run did."""
    if others := sorted(changes.get("options", {}).keys() - {part.name for part in log.pipeline}):
        raise InputError(
            f"Options were given for '{others[0]}', which is not in the log's pipeline."
        )
    dropped = {resource.role: resource.dropped for resource in log.pipeline_resources}
    unused: dict[str, Any] = {name: None for name in FILES if name.partition("_")[0] not in dropped}
    unused |= {name: () for name in MORE_FILES if "train" not in dropped}
    corpus = attrs.evolve(log.to_corpus(), entries=())
    if corpus.sharing != "local-only":  # or else even a replay of its entries must stay here
        terms = strictest([changes.get("sharing")])
        corpus = attrs.evolve(corpus, id="to be translated", sharing=terms)
    builder = Builder.start(session, config_of(log, {**unused, **changes}), corpus, dropped)
    builder.resources.pinned = {r.role: r.hash for r in log.pipeline_resources}
    if OWN_ROLE in dropped:
        builder.resources.folds = Folds(_whole_corpus(log), log.config.folds or 0)
    return builder


def _whole_corpus(log: RunLog) -> Corpus:
    """What the pipeline of a cross-validated run is trained on now, with no fold held out."""
    if len(log.entries) < log.corpus.entry_count:
        raise InputError(
            f"{log.name} is cross-validated, and holds only a part of the corpus to train on. Run "
            "it without --ids, and give the new log."
        )
    sharing = "local-only" if is_local(log) else log.corpus.sharing
    return attrs.evolve(log.to_corpus(), sharing=sharing, license=log.corpus.license)


def unstated_options(log: RunLog, layer: Layer, component: Component) -> dict[str, Any]:
    """Values that the run had without being given them, and that are not the defaults now.

    A newer version may have other defaults, and an object came with options of its own.
    """
    if is_ready(component.factory):
        return {}
    was_object = bool(log.cannot_rebuild) and layer is log.pipeline[0]
    found = {}
    for field in option_types.fields(component.options_class):
        key, value = field.name, layer.options.get(field.name)
        if key not in layer.options or is_cap(layer, key, value):
            continue
        if key in layer.outside_fingerprint and not was_object:
            continue
        if not same_option(value, option_types.default(field)):
            found[field.alias or key] = relocated(log, value)
    return found


def checked_files(
    session: Session, log: RunLog, changes: Mapping[str, Any]
) -> dict[str, Path | None]:
    """Where each of the pipeline's resources is, once it is known to be unchanged."""
    builder = pipeline_builder(session, log, changes)
    _check_code(session, log, is_method_given=bool(changes.get("method")))
    files: dict[str, Path | None] = {}
    for resource in log.pipeline_resources:
        role = resource.role
        if role == "hypotheses":
            continue
        owner, _, key = role.partition(".")
        if key:
            option = key.partition(".")[0]
            given = _file_in(builder.config.options.get(owner, {}).get(option), option, key)
            given = given or located(log, resource.path or "")
            flag = f"--set {role}=FILE" if key == option else f"--set {owner}.{option}=JSON"
        elif role == OWN_ROLE:  # it is in the log, under the log's seal
            files[role] = None
            continue
        elif role != "train" and is_training(role):
            given = dict(enumerate(builder.config.more_train, 2)).get(int(role.partition("-")[2]))
            flag = "--train FILE, once for each file in the run's order"
        else:
            given, flag = getattr(builder.config, role), f"--{role} FILE"
        is_file = given and (resource.path or Path(given).exists())
        path = expanded(given) if is_file else None
        if path and not path.exists():
            raise InputError(
                f"The run used {resource.name}, but there is no file {path} now. Give {flag}."
            )
        if _hash_now(resource, path, builder, flag) != resource.hash:
            raise InputError(
                f"{path or resource.name} has changed since the run: its hash differs. Give the "
                f"file that was measured with {flag}, or run again."
            )
        files[role] = path
    return files


def _check_code(session: Session, log: RunLog, is_method_given: bool) -> None:
    """As far as that can be done without running it."""
    for layer in log.pipeline[is_method_given:]:
        found = ((locate(log, name), own) for name, own in layer.files.items())
        changed = [str(p) for p, own in found if p and not content_hash(p).startswith(own)]
        changed += [
            f"The code of {layer.name}"
            for part in session.registry.all(f"{layer.kind}s")
            if (part.name, part.version) == (layer.name, layer.version)
            and not part.is_bundled
            and layer.code not in (None, code_of(part).hash())
        ]
        if changed:
            raise InputError(
                f"This is not the pipeline that {log.name} measured. {changed[0]} has changed "
                "since the run. Restore it, or run again and give the new log."
            )


def _file_in(value: Any, option: str, place: str) -> Any:
    """The file at that place in an option, which `--set` may have given as JSON or as one item."""
    if isinstance(value, str) and place != option and value.startswith(("[", "{")):
        with contextlib.suppress(ValueError, RecursionError):
            value = json.loads(value)
    file = value if isinstance(value, str) else option_types.leaves(value, option).get(place)
    return file if isinstance(file, str | Path) else None


def _hash_now(resource: Resource, path: Path | None, builder: Builder, flag: str) -> str:
    resources = builder.resources
    if resource.role == "dictionary" or is_training(resource.role):  # by entries, not bytes
        return resources.load_again(resource, builder.warnings).hash
    if found := path or (resources.target and resources.target.find_fst()):
        return hash_file(found)
    raise InputError(
        f"The run used an analyser that is not installed here. Name its file with {flag}."
    )
