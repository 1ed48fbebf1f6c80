"""Our own format: a list of entries with `source` and `reference`, bare or under a header."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mt_eval_harness import limits
from mt_eval_harness._convert import option_types
from mt_eval_harness._corpora.corpus import Corpus, Entry
from mt_eval_harness._terms import Rows, terms_of
from mt_eval_harness.config import RunConfig, Sharing
from mt_eval_harness.conventions import Convention
from mt_eval_harness.files import parse_json, read_text, suffix_of, unpacked
from mt_eval_harness.language import language_code

# Under such names, a table may have more references or other ids.
_RIVAL = re.compile(r"(?i)\W*(source|reference|translation|(entry|segment|sentence)?[\W_]?id\b)")
_UNWRITABLE = re.compile("[\0\r\ud800-\udfff]")


def read_json_corpus(path: Path, config: RunConfig, given: Sharing | None) -> Corpus | None:
    """None for any file that the plugin for formats might read otherwise."""
    if suffix_of(path) != ".json" or config.source_field or config.target_field:
        return None
    document = parse_json(read_text(path, config.encoding), path)
    about = {k.lower(): v for k, v in document.items()} if isinstance(document, dict) else {}
    items = about.pop("entries", document)
    if not (items and isinstance(items, list) and all(map(_is_plain, items))):
        return None
    limits.check_count(path, len(items))
    ids = [item["id"] for item in items if "id" in item] or list(range(len(items)))
    others = {key for item in items for key in item} - {"id", "source", "reference"}
    languages = {language_code(own) for own in (config.source_locale, config.target_locale) if own}
    if any(_RIVAL.match(key) or language_code(key) in languages for key in others):
        return None
    if len(set(map(str, ids))) < len(items) or (
        others and not all(item.get("reference") for item in items)
    ):
        return None
    entries = tuple(
        Entry(id_, item.pop("source"), _texts(item.pop("reference", [])), _extra(item))
        for id_, item in zip(ids, items, strict=True)
    )
    return described(path, about, entries, ([e.source, *e.references] for e in entries), given)


def _is_plain(item: Any) -> bool:
    if not isinstance(item, dict):
        return False
    id_, texts = item.get("id", 0), (item.get("source"), *_texts(item.get("reference", [])))
    is_id = 0 <= id_ < 10**15 if type(id_) is int else _is_text(id_) and id_ == id_.strip() != ""
    return is_id and all(map(_is_text, texts))


def _is_text(value: Any) -> bool:
    return (
        isinstance(value, str)
        and len(value) <= limits.TEXT_LENGTH
        and not _UNWRITABLE.search(value)
    )


def _texts(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, list) else (value,)


def _extra(item: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in item.items() if key != "id" and value != ""}


def described(
    path: Path,
    about: Mapping[str, Any],
    entries: tuple[Entry, ...],
    rows: Rows,
    given: Sharing | None,
) -> Corpus:
    """The entries under what their file says `about` itself. `rows` are all of its text."""
    about = {**about, **_block(about, "dataset")}
    pair = _block(about, "language_pair")

    def first(*values: Any) -> str | None:
        return next((str(v) for v in values if isinstance(v, str | int | float) and v != ""), None)

    terms = terms_of(path, about, rows, given)
    return Corpus(
        id=first(about.get("id"), about.get("corpus_id"), about.get("name")) or unpacked(path).stem,
        entries=entries,
        version=first(about.get("version")),
        source_locale=first(about.get("source_language"), pair.get("source")),
        target_locale=first(about.get("target_language"), pair.get("target")),
        target_name=first(about.get("target_language_name"), pair.get("target_name")),
        license=terms.license,
        sharing=terms.sharing,
        credit=first(about.get("credit")),
        keep_empty=about.get("keep_empty") is True,
        normalize=about.get("normalize") is not False,
        conventions=option_types.convert(
            about.get("conventions") or [], tuple[Convention, ...], f"{path}: conventions"
        ),
    )


def _block(about: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    block = about.get(key)
    return {name.lower(): value for name, value in block.items()} if isinstance(block, dict) else {}
