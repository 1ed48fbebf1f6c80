"""A component's view of the run that it is part of."""

from typing import Any

from mt_eval_harness._corpora.corpus import Corpus
from mt_eval_harness._pipeline.context import Context
from mt_eval_harness.config import RunConfig

__all__ = ["Context", "open_context", "secret"]


def secret(name: str) -> str | None:
    """A variable from the environment or `.env`, for a command. Components ask their Context."""
    from mt_eval_harness._pipeline.secrets import Secrets

    return Secrets().get(name)


def open_context(corpus: Corpus, **settings: Any) -> Context:
    """A context outside any run, for a command that wants a corpus's language or analyser."""
    from mt_eval_harness._pipeline.inputs import Inputs
    from mt_eval_harness._pipeline.session import Session

    inputs = Inputs(Session(), RunConfig(**settings), corpus)
    return Context("command", inputs, inputs.warnings, sees_references=True)
