"""A component's view of the run that it is part of."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Sequence
    from pathlib import Path

    from mt_eval_harness._registry import Component
    from mt_eval_harness._setting import Setting
    from mt_eval_harness.config import RunConfig, Sharing
    from mt_eval_harness.corpus import Corpus, Entry
    from mt_eval_harness.dictionary import Term
    from mt_eval_harness.language import Language
    from mt_eval_harness.morphology import Analyser

__all__ = ["Context", "open_context", "secret"]


def secret(name: str) -> str | None:
    """A variable from the environment or `.env`, for a command. Components ask their Context."""
    from mt_eval_harness._secrets import Secrets

    return Secrets().get(name)


class Context:
    """Given to a component whose `__init__` has a parameter called `context`.

    Ask for resources in `__init__`, so that they are checked before any work. Each one asked for
    is recorded in the log and the fingerprint. Nothing here offers a reference.
    """

    def __init__(self, setting: "Setting", component: "Component") -> None:
        self._setting = setting
        self._name = component.name
        self._is_metric = component.kind == "metrics"

    @property
    def config(self) -> "RunConfig":
        return self._setting.blind_config

    @property
    def source(self) -> "Language | None":
        return self._setting.language(self.config.source_locale, self._setting.corpus.source_script)

    @property
    def target(self) -> "Language | None":
        return self._setting.target

    @property
    def sharing(self) -> "Sharing":
        """The strictest terms of the corpus and the pipeline's files. Final once all is built."""
        return self._setting.sharing

    @property
    def shared(self) -> dict[str, Any]:
        """One dict for all the runs of a command, for a common budget or a model loaded once."""
        return self._setting.shared

    def warn(self, code: str, message: str) -> None:
        """Add a warning to the log. The same one twice counts once."""
        self._setting.warn(code, message)

    def secret(self, name: str) -> str | None:
        """A variable from the environment or `.env`. Its value is then kept out of the log."""
        return self._setting.secrets.get(name)

    def analyser(self) -> "Analyser":
        """The target language's, from `--fst` or its profile. Raises Unavailable without one."""
        return self._setting.supplies.analyser(self._name)

    def dictionary(self) -> "tuple[Term, ...]":
        """The terms of `--dictionary`. Raises Unavailable without one."""
        return self._setting.supplies.dictionary(self._name, self._is_metric)

    def training_pairs(self, file: "Path | None" = None) -> "list[Entry]":
        """A file's pairs, or those of `--train` or the corpus's companion, less any that leak."""
        return self._setting.supplies.training_pairs(self._name, file)

    def without_leaks(
        self, pairs: "Sequence[Entry]", file: "Path", *, glossary: bool = False
    ) -> "list[Entry]":
        """The pairs, read from that file, that do not overlap the evaluation set.

        A glossary keeps its one-word entries, which are only reported.
        """
        return self._setting.supplies.without_leaks(self._name, pairs, file, glossary)

    def check_text(self, text: str, file: "Path") -> None:
        """Refuse free text that quotes a reference, or mark the run if the user insists."""
        self._setting.supplies.check_text(self._name, text, file)


def open_context(corpus: "Corpus", **settings: Any) -> Context:
    """A context outside any run, for a command that wants a corpus's language or analyser."""
    from mt_eval_harness._registry import Component, Registry
    from mt_eval_harness._setting import Setting
    from mt_eval_harness.config import RunConfig

    setting = Setting(RunConfig(**settings), corpus, Registry())
    return Context(setting, Component("metrics", "command", None, None, ""))
