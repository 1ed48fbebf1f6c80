"""The config and the files that a log's pipeline gets again, checked against the log."""

import contextlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import attrs

from mt_eval_harness._convert import option_types
from mt_eval_harness._corpora.corpus import Corpus
from mt_eval_harness._log.model import Layer, Resource, RunLog
from mt_eval_harness._log.sources import is_local, locate, located
from mt_eval_harness._pipeline.inputs import Inputs
from mt_eval_harness._pipeline.session import Session
from mt_eval_harness._pipeline.training import OWN_ROLE, Folds, is_training
from mt_eval_harness._plugins.loading import code_of, is_ready
from mt_eval_harness._plugins.registry import Component
from mt_eval_harness._translate.rebuild.differences import same_option
from mt_eval_harness._translate.rebuild.restore import config_of, relocated, was_for_that_run
from mt_eval_harness.code import content_hash
from mt_eval_harness.config import RunConfig, each_file
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expanded, hash_file
from mt_eval_harness.sharing import strictest


@attrs.frozen
class Role:
    """From a `role`: `fst`, `dictionary`, `train`, `train-2`, or `OWNER.OPTION.PLACE`."""

    field: str
    """Of RunConfig."""
    number: int = 0
    """Among the files of that field."""
    owner: str = ""
    place: str = ""
    """For a component's own file: the option, and the place inside a list or a table."""

    @classmethod
    def of(cls, role: str) -> Self:
        if "." in role:
            owner, place = role.split(".", 1)
            return cls("options", owner=owner, place=place)
        field, _, number = role.partition("-")
        return cls(field, int(number or 1) - 1)

    @property
    def option(self) -> str:
        return self.place.partition(".")[0]

    @property
    def flag(self) -> str:
        if self.owner:
            value = "FILE" if self.place == self.option else "JSON"
            return f"--set {self.owner}.{self.option}={value}"
        repeated = ", once for each file in the run's order" if self.number else ""
        return f"--{self.field} FILE{repeated}"

    def file_in(self, config: RunConfig) -> str | Path | None:
        if not self.owner:
            return dict(enumerate(each_file(getattr(config, self.field)))).get(self.number)
        value = config.options.get(self.owner, {}).get(self.option)
        # `--set` may have given a list or a table as JSON, or as its one item.
        if isinstance(value, str) and self.place != self.option and value.startswith(("[", "{")):
            with contextlib.suppress(ValueError, RecursionError):
                value = json.loads(value)
        file = (
            value
            if isinstance(value, str)
            else option_types.leaves(value, self.option).get(self.place)
        )
        return file if isinstance(file, str | Path) else None


def pipeline_inputs(session: Session, log: RunLog, changes: Mapping[str, Any]) -> Inputs:
    """It offers no file that only the metrics had, and leaves out the rows that the run did."""
    names = {*(part.name for part in log.pipeline), *log.config.options}
    if others := sorted(changes.get("options", {}).keys() - names):
        raise InputError(
            f"Options were given for '{others[0]}', which is not in the log's pipeline."
        )
    dropped = {resource.role: resource.dropped for resource in log.pipeline_resources}
    unused: dict[str, Any] = {name: None for name in ("fst", "dictionary") if name not in dropped}
    unused |= {} if "train" in dropped else {"train": None, "train_reference_file": None}
    corpus = attrs.evolve(log.to_corpus(), entries=())
    if corpus.sharing != "local-only":  # or else even a replay of its entries must stay here
        terms = strictest([changes.get("sharing")])
        corpus = attrs.evolve(corpus, id="to be translated", sharing=terms)
    folds = Folds(_whole_corpus(log), log.config.folds or 0) if OWN_ROLE in dropped else None
    pins = {resource.role: resource.pin for resource in log.pipeline_resources}
    return Inputs(session, config_of(log, {**unused, **changes}), corpus, folds, pins, dropped)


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
        if key not in layer.options or was_for_that_run(layer, key, value):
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
    inputs = pipeline_inputs(session, log, changes)
    _check_code(session, log, is_method_given=bool(changes.get("method")))
    files: dict[str, Path | None] = {}
    for resource in log.pipeline_resources:
        if resource.role == "hypotheses":
            continue
        if resource.role == OWN_ROLE:  # it is in the log, under the log's seal
            files[OWN_ROLE] = None
            continue
        role = Role.of(resource.role)
        given, flag = role.file_in(inputs.config), role.flag
        given = given or (located(log, resource.path or "") if role.owner else None)
        is_file = given and (resource.path or Path(given).exists())
        path = expanded(given) if given and is_file else None
        if path and not path.exists():
            raise InputError(
                f"The run used {resource.name}, but there is no file {path} now. Give {flag}."
            )
        if _hash_now(resource, path, inputs, flag) != resource.hash:
            raise InputError(
                f"{path or resource.name} has changed since the run: its hash differs. Give the "
                f"file that was measured with {flag}, or run again."
            )
        files[resource.role] = path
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


def _hash_now(resource: Resource, path: Path | None, inputs: Inputs, flag: str) -> str:
    if resource.role == "dictionary" or is_training(resource.role):  # by entries, not bytes
        return inputs.load_again(resource).hash
    if found := path or (inputs.target and inputs.target.find_fst()):
        return hash_file(found)
    raise InputError(
        f"The run used an analyser that is not installed here. Name its file with {flag}."
    )
