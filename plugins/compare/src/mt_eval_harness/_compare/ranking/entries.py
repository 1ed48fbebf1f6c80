"""What a log's entries hold, in the form that the statistics take."""

from collections.abc import Sequence

import numpy as np

from mt_eval_harness._log.model import LogEntry
from mt_eval_harness._scoring.matrix import Floats
from mt_eval_harness.text import repeat_key


def stored_rows(entries: Sequence[LogEntry], key: str) -> Floats:
    return np.array([entry.rows[key] for entry in entries], np.float64)


def repeat_keys(entries: Sequence[LogEntry]) -> list[str]:
    return [repeat_key(entry.source, entry.references) for entry in entries]
