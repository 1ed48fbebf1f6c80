"""Plurals that are kept under a key for each form, as `net_one` and `net_other` are."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence

from mt_eval_documents.locale_edits import Keys, name_of
from mt_eval_documents.splicing import Stretch
from mt_eval_harness.documents import Plurals

_FORM = re.compile(r"(?s)(|.*_)(zero|one|two|few|many|other)")
_COUNT = re.compile(r"\{\s*-?\s*count\b")
_LONGEST_KEY = 2000


def plural_keys(
    text: str, values: Sequence[tuple[Keys, Stretch, str]], plurals: Plurals
) -> tuple[dict[Stretch, str], list[str]]:
    """The changes that give each plural the language's forms, and the keys that they touch."""
    groups: dict[tuple[Keys, str], dict[str, tuple[Stretch, str]]] = defaultdict(dict)
    for keys, stretch, value in values:
        if keys and (form := _FORM.fullmatch(str(keys[-1]))):
            groups[keys[:-1], form[1]][form[2]] = stretch, value
    changes, touched = {}, []
    for (holder, stem), own in groups.items():
        (start, end), other = own.get("other", ((0, 0), ""))
        has_count = _COUNT.search(other)
        # Without a stem or a count, "one" and "other" may be any two labels.
        if not (has_count or (other and stem and "one" in own)):
            continue
        forms = plurals.ordinal if stem.endswith("_ordinal_") else plurals.cardinal
        names = [name for name in forms if name not in own]
        before = text[max(0, start - _LONGEST_KEY) : start]
        key = re.search(r'(\s*)"(?:[^"\\\n]|\\.)*"(\s*:\s*)\Z', before)
        space, colon = key.groups() if key else (" ", ": ")
        added = (json.dumps(stem + name, ensure_ascii=False) for name in names)
        changes[end, end] = "".join(f",{space}{new}{colon}{text[start:end]}" for new in added)
        # "One net" would be wrong in a form that also serves 21.
        is_wide = forms.get("one", [1]) != [1]
        if is_wide and has_count and "one" in own and not _COUNT.search(own["one"][1]):
            changes[own["one"][0]] = text[start:end]
            names.insert(0, "one")
        touched += [name_of((*holder, stem + name)) for name in names]
    return changes, touched
