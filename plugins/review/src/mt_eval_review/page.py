"""The reviewer's page, as one file that loads nothing."""

import base64
import hashlib
import html
import json
from importlib.resources import files
from string import Template
from typing import Any

import attrs

from mt_eval_review.handout import Handout
from mt_eval_review.messages import LONGEST_TEXT


def render(handout: Handout, *, is_served: bool) -> str:
    return page_of(attrs.asdict(handout), "rating", is_served)


def page_of(data: dict[str, Any], task: str, is_served: bool) -> str:
    """`task` names the script of its sentences' screens.

    A served page posts to its own address. Any other can reach nothing.
    """
    scripts = "work", "saving", "controls", task, "screens"
    parts = {
        "script": "\n".join(['"use strict";', *(_asset(f"{name}.js") for name in scripts)]),
        "style": _asset("page.css"),
    }
    rules = ["default-src 'none'", "img-src data:", "base-uri 'none'", "form-action 'none'"]
    rules += ["connect-src 'self'"] if is_served else []
    for kind, text in parts.items():
        digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
        rules.append(f"{kind}-src 'sha256-{digest}'")
    data = data | {"is_served": is_served, "longest": LONGEST_TEXT}
    return Template(_asset("page.html")).substitute(
        parts,
        **{key: html.escape(data["words"][key]) for key in ("lang", "dir", "title", "no_script")},
        policy="; ".join(rules),
        data=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
    )


def _asset(name: str) -> str:
    return (files("mt_eval_review") / "assets" / name).read_text("utf-8")
