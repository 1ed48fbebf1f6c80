"""Building a component, with its options checked and its view of the run."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from mt_eval_harness._convert import option_types
from mt_eval_harness._plugins import loading
from mt_eval_harness._plugins.registry import Component
from mt_eval_harness.code import noting
from mt_eval_harness.errors import InputError, Unavailable

if TYPE_CHECKING:  # every plugin imports this module, and every command loads every plugin
    from collections.abc import Sequence

    from mt_eval_harness._corpora.corpus import Entry
    from mt_eval_harness._pipeline.inputs import Inputs
    from mt_eval_harness._pipeline.session import Warnings
    from mt_eval_harness.config import RunConfig, Sharing
    from mt_eval_harness.dictionary import Term
    from mt_eval_harness.language import Language
    from mt_eval_harness.morphology import Analyser


class Context:
    """Given to a component whose `__init__` has a parameter called `context`.

    Ask for resources in `__init__`, so that they are checked before any work. Each one asked for
    is recorded in the log and the fingerprint. Only a metric is offered any reference.
    """

    def __init__(
        self, name: str, inputs: "Inputs", warnings: "Warnings", sees_references: bool
    ) -> None:
        self._name, self._inputs, self._warnings = name, inputs, warnings
        self._sees_references, self._shared = sees_references, inputs.session.shared
        if inputs.folds and name in inputs.folds.learners:  # an earlier model has seen this fold
            self._shared = {
                k: v for k, v in self._shared.items() if getattr(v, "for_all_folds", False)
            }

    @property
    def config(self) -> "RunConfig":
        return self._inputs.config

    @property
    @noting(None)
    def source(self) -> "Language | None":
        return self._inputs.source

    @property
    @noting(None)
    def target(self) -> "Language | None":
        return self._inputs.target

    @property
    def conventions(self) -> "Sequence[str]":
        """How the references are written, as declared: `no-hyphens`, for example."""
        return self._inputs.conventions

    @property
    def has_training_text(self) -> bool:
        return bool(self.config.train or self._inputs.corpus.train or self._inputs.folds)

    @property
    def sharing(self) -> "Sharing":
        """The strictest terms of the corpus and the pipeline's files. Final once all is built."""
        return self._inputs.ledger.sharing

    @property
    def shared(self) -> dict[str, Any]:
        """One dict for all the runs of a command, for a common budget or a model loaded once.

        With `--folds`, a component that learns gets a new one for each fold. It keeps only the
        values whose attribute `for_all_folds` is true.
        """
        return self._shared

    def warn(self, code: str, message: str) -> None:
        """Add a warning to the log. The same one twice counts once."""
        self._warnings.add(code, message)

    def secret(self, name: str) -> str | None:
        """A variable from the environment or `.env`. Its value is then kept out of the log."""
        return self._inputs.session.secrets.get(name)

    @noting(None)
    def analyser(self) -> "Analyser":
        """The target language's, from `--fst` or its profile. Raises Unavailable without one."""
        return self._inputs.analyser(self._name)

    @noting(None)
    def dictionary(self) -> "tuple[Term, ...]":
        """The terms of `--dictionary`. Raises Unavailable without one."""
        return self._inputs.dictionary(self._name, self._warnings, self._sees_references)

    def method(self, name: str) -> tuple[Any, Any]:
        """Another installed method, and its options. Its files count as this component's."""
        component = self._inputs.session.registry.get("methods", name)
        options = self._inputs.borrowed[name] = options_for(component, self._inputs, self._name)
        return loading.build(component, options, self), options

    def references(self) -> list[str]:
        """Those of the whole corpus, for a metric. Raises Unavailable for any other component."""
        if not self._sees_references:
            raise Unavailable("only a metric may see the references")
        return [text for entry in self._inputs.corpus.entries for text in entry.references]

    @noting(None)
    def training_pairs(self, file: "Path | None" = None) -> "list[Entry]":
        """A file's pairs, or those of `--train` or the corpus's companion, less any that leak.

        With `--folds` and no file, those of the corpus's other folds come first.
        """
        name, is_metric = self._name, self._sees_references
        return self._inputs.training_pairs(name, self._warnings, file, is_metric)

    @noting(None)
    def without_leaks(
        self, pairs: "Sequence[Entry]", file: "Path", *, glossary: bool = False
    ) -> "list[Entry]":
        """The pairs, read from that file, that do not overlap the evaluation set.

        A glossary keeps its one-word entries, which are only reported.
        """
        resource = self._inputs.file(self._name, file)
        return self._inputs.drop_leaks(pairs, resource, self._warnings, glossary)

    @noting(None)
    def check_text(self, text: str, file: "Path") -> None:
        """Refuse free text that quotes a reference, or mark the run if the user insists."""
        self._inputs.check_text(self._name, text, file, self._warnings)


def options_for(component: Component, inputs: "Inputs", user: str | None = None) -> Any:
    """An instance of its `Options`, if it has any. The files that they name are recorded."""
    name, session = component.name, inputs.session
    options = loading.resolve_options(component, inputs.config.options.get(name, {}))
    moved = {}
    for field in option_types.fields(options and type(options)):
        value = getattr(options, field.name)
        if isinstance(value, Path) and session.path(value) != value:  # the working folder changed
            moved[field.alias or field.name] = session.path(value)
        for role, leaf in option_types.leaves(value, f"{name}.{field.name}").items():
            if isinstance(leaf, Path) and field.metadata.get("fingerprint", True):
                inputs.file(user or name, leaf, role)
    return attrs.evolve(options, **moved) if moved else options


def build(
    component: Component, options: Any, inputs: "Inputs", warnings: "Warnings", inner: object = None
) -> Any:
    context = Context(component.name, inputs, warnings, component.kind == "metrics")
    try:
        return loading.build(component, options, context, inner)
    except InputError as error:
        raise type(error)(inputs.session.secrets.scrub(str(error))) from None
