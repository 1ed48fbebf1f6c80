"""Building a run's components, each with its options checked and a Context."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import attrs

from mt_eval_harness._base import option_types
from mt_eval_harness._corpora.corpus import Corpus
from mt_eval_harness._corpora.training import OWN_ROLE
from mt_eval_harness._engine.context import Context
from mt_eval_harness._engine.resources import Resources
from mt_eval_harness._engine.session import Session
from mt_eval_harness._engine.warnings import Warnings
from mt_eval_harness._plugins import loading
from mt_eval_harness._plugins.reads import Reads, noting
from mt_eval_harness._plugins.registry import Component
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError


@attrs.frozen
class Builder:
    session: Session
    config: RunConfig
    """As components get it: it does not say where the references are."""
    corpus: Corpus
    resources: Resources
    warnings: Warnings
    options: dict[str, Any] = attrs.Factory(dict)
    """The resolved options of each component that was built."""

    @classmethod
    def start(
        cls,
        session: Session,
        config: RunConfig,
        corpus: Corpus,
        dropped_before: Mapping[str, Sequence[int]] | None = None,
    ) -> Self:
        blind = attrs.evolve(
            config,
            corpus_path=None,
            source_file=None,
            reference_files=(),
            source_locale=corpus.source_locale,
            target_locale=corpus.target_locale,
        )
        session.secrets.note(config.options)
        resources = Resources(session, blind, corpus, dropped_before)
        return cls(session, blind, corpus, resources, Warnings(session.secrets))

    def context(self, name: str, sees_references: bool) -> Context:
        shared, own = self.session.shared, self.resources.ledger.by_role.get(OWN_ROLE)
        if own and name in own.used_by:  # a model of an earlier fold has seen this one
            shared = {k: v for k, v in shared.items() if getattr(v, "for_all_folds", False)}
        return Context(
            name, self.session, self.config, self.resources, self.warnings, sees_references, shared
        )

    def build(self, component: Component, inner: object = None, reads: Reads | None = None) -> Any:
        """The files that its options name are recorded first."""
        name = component.name
        options = self._anchored(
            loading.resolve_options(component, self.config.options.get(name, {}))
        )
        self.options[name] = options
        for field in option_types.fields(options and type(options)):
            values = option_types.leaves(getattr(options, field.name), f"{name}.{field.name}")
            for role, value in values.items():
                if isinstance(value, Path) and field.metadata.get("fingerprint", True):
                    self.resources.file(name, value, role)
        context = self.context(name, sees_references=component.kind == "metrics")
        try:
            with noting(reads):
                return loading.build(component, options, context, inner)
        except InputError as error:
            raise type(error)(self.session.secrets.scrub(str(error))) from None

    def _anchored(self, options: Any) -> Any:
        """With paths that still lead to their files if a component changed the working folder."""
        moved = {
            field.alias or field.name: self.session.path(value)
            for field in option_types.fields(options and type(options))
            if isinstance(value := getattr(options, field.name), Path)
            and self.session.path(value) != value
        }
        return attrs.evolve(options, **moved) if moved else options
