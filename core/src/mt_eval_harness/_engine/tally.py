"""What happens inside a pipeline to one batch, which its results do not show."""

from collections.abc import Collection
from contextvars import ContextVar

import attrs

from mt_eval_harness._log.model import Usage


@attrs.define
class Tally:
    ids: Collection[str] = ()
    calls: int = 0
    """To the base method."""
    other_usage: list[Usage] = attrs.Factory(list)
    """Under ids that a stage made up, as for the parts of a sentence."""
    failed: set[str] = attrs.Factory(set)
    """The ids that failed at any layer, even if a stage then fell back on an earlier attempt."""


TALLY: ContextVar[Tally] = ContextVar("tally")
"""That of the batch which the current task works on."""
