"""Putting the data, the styles and the scripts in one file."""

import base64
import gzip
import hashlib
import json
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

_SCRIPTS = (
    *("dom", "view", "overview", "ranking", "pair", "cost", "diagnosis", "failures"),
    *("marking", "selecting", "notes", "entries", "saving", "repeat", "main"),
)
_MOST_PLAIN_BYTES = 1_800_000


def render(data: Mapping[str, Any]) -> str:
    """The whole page. Its policy lets only its own script and styles run, and nothing load."""
    script = "\n".join(['"use strict";', *(_asset(f"{name}.js") for name in _SCRIPTS)])
    style = _asset("page.css")
    policy = (
        f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    kind, body = _packed(data)
    return Template(_asset("page.html")).substitute(
        policy=policy, style=style, script=script, kind=kind, data=body
    )


def is_ours(path: Path) -> bool:
    """Whether a file may be replaced: it is an earlier page, or is empty."""
    with path.open("rb") as file:
        start = file.read(2000)
    return not start or "<title>Translation runs · MT Eval Arena</title>".encode() in start


def _packed(data: Mapping[str, Any]) -> tuple[str, str]:
    text = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    # Only these two can end a script element or hide its end. Analyses are full of other "<".
    text = text.replace("</", "<\\/").replace("<!", "\\u003c!")
    raw = text.encode(errors="backslashreplace")  # which gives a lone surrogate its JSON escape
    if len(raw) <= _MOST_PLAIN_BYTES:
        return "application/json", raw.decode()
    return "application/gzip", base64.b64encode(gzip.compress(raw, 6, mtime=0)).decode()


def _asset(name: str) -> str:
    return (files("mt_eval_dashboard") / "assets" / name).read_text("utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
