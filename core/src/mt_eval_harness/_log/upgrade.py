"""All that core knows of earlier releases: a log of theirs, as this release would have written it.

It is applied in memory, once the seal is checked. No file changes.
"""

import contextlib
from collections.abc import Mapping
from typing import Any

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import codec

_LATER_FILES = {"train": "more_train", "train_reference_file": "more_train_reference_files"}


def upgraded(document: Mapping[str, Any]) -> dict[str, Any]:
    """Whatever is damaged is left as it is, for the caller to report."""
    log = dict(document)
    with contextlib.suppress(KeyError, TypeError, ValueError):
        log["config"] = config = dict(log["config"])
        log["scoring"] = {"rules": 1, **log["scoring"]}
        for name, later in _LATER_FILES.items():
            if config.get(later):  # 0.2.0
                config[name] = [config[name], *config[later]]
        try:
            codec(config["encoding"] or "utf-8")
        except InputError:  # 0.1.0 logged any name, and read UTF-8 if it knew no such encoding
            config["encoding"] = None
    return log
