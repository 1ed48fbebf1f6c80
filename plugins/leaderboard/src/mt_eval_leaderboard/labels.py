"""Making a submitter's claims fit to publish, whether they come from a log or a stored file."""

import re
from contextlib import suppress
from datetime import datetime

from mt_eval_harness.text import tidy
from mt_eval_leaderboard.submission import NOTES, Claims

_LONGEST, _MOST_STAGES, _HIGHEST_COST = 120, 20, 1e12
_FOLDERS = re.compile(r"""(?<![^\s=:+("'])(?:[A-Za-z]:|~|\.\.?)?[\\/](?=\S).*[\\/](?=[^\\/])""")
_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def cleaned(claims: Claims) -> Claims:
    cost = claims.cost_usd
    return Claims(
        submitter=label(claims.submitter) or "anonymous",
        condition=label(claims.condition) or "unnamed",
        model=label(claims.model or "") or None,
        pipeline=list(map(label, claims.pipeline[:_MOST_STAGES])),
        cost_usd=float(cost) if cost is not None and 0 <= cost < _HIGHEST_COST else None,
        run_id=label(claims.run_id),
        fingerprint=label(claims.fingerprint),
        notes=[code for code in NOTES if code in claims.notes],
    )


def label(text: str) -> str:
    """One short line, with no folder's name and nothing that reorders the text around it."""
    text = _FOLDERS.sub("", _CONTROL.sub("", tidy(writable(text))))
    return text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…"


def time(text: str) -> str:
    """Empty, unless it is a time."""
    with suppress(ValueError):
        return datetime.fromisoformat(text).isoformat(timespec="microseconds")
    return ""


def writable(text: str) -> str:
    return text.encode(errors="replace").decode()
