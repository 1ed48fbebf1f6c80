"""What in a log needs the user's consent. A log may come from anyone."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mt_eval_harness._base import option_types
from mt_eval_harness._base.json_values import to_json_value
from mt_eval_harness._log.model import Layer
from mt_eval_harness._plugins.registry import Component

Options = Mapping[str, Any]
"""The values that a component gets from the log, and not from the user."""


def programs(component: Component, options: Options) -> Iterator[str]:
    """Asked before the component is built, since building it may start the program."""
    for field in option_types.fields(component.options_class):
        key = field.alias or field.name
        if not field.metadata.get("needs_trust") or key not in options:
            continue
        if options[key] != to_json_value(option_types.default(field)):
            # As JSON, so that no line break or unseen character can hide a part of it.
            yield f"has {component.name} use {key}={json.dumps(options[key])}"


def endpoints(
    layer: Layer, options: Options, places: Sequence[str], files: set[str]
) -> Iterator[str]:
    """Text among a sending component's options may name its server, or the key to send."""
    chosen = []
    for key, value in options.items():
        if isinstance(value, str) and value not in files:
            is_address = "://" in value or any(value in place for place in places)
            if is_address or (places and key in layer.outside_fingerprint):
                chosen.append(f"{key}={value}")
    if chosen:
        yield f"has {layer.name} send text with {', '.join(chosen)}"
