"""The XML of WMT's shared tasks, since 2021."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element

from mt_eval_formats import languages, markup
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.tables import Row, Table
from mt_eval_harness.text import short_list


class WmtXml:
    """WMT XML: sources with their references, or with a system's outputs."""

    suffixes = ()

    def claims(self, path: Path, start: bytes) -> bool:
        return markup.root_of(start) == "dataset" and "<doc" in markup.opening(start)

    def read(self, path: Path, config: RunConfig) -> Table:
        docs = list(markup.parse(path).iter("doc"))
        source = _language(path, docs, "src", config.source_locale, "--source-locale")
        docs = [doc for doc in docs if source is None or _parts(doc, "src", source)]
        has_outputs = any(doc.find("hyp") is not None for doc in docs)
        tag = "hyp" if config.hypotheses and has_outputs else "ref"
        target = _language(path, docs, tag, config.target_locale, "--target-locale")
        # A file with several language pairs has each document once for each of them.
        has_one_pair = tag == "ref" and all(_tag(p) == target for d in docs for p in d.findall(tag))
        docs = [doc for doc in docs if has_one_pair or _parts(doc, tag, target)]
        systems = [p.get("system", "") for doc in docs for p in _parts(doc, "hyp", target)]
        system = one_system(path, systems, config) if tag == "hyp" else None
        column = "predicted" if tag == "hyp" else "reference"
        rows: list[Row] = []
        for doc in docs:
            parts = [p for p in _parts(doc, tag, target) if system in (None, p.get("system", ""))]
            rows += _rows(path, doc, _parts(doc, "src", source)[:1], parts, column)
        columns = ["id", column] if source is None else ["id", "source", column]
        note = f"{path.name} has no <hyp>, so its references were scored as the outputs."
        notes = [note] if config.hypotheses and not has_outputs else []
        return Table(
            path, columns, rows, {"source_language": source, "target_language": target}, notes
        )


def _rows(
    path: Path, doc: Element, source: list[Element], translations: list[Element], column: str
) -> Iterator[Row]:
    sources, targets = _segments(source), _segments(translations)
    if stray := [number for number in targets if sources and number not in sources]:
        raise InputError(
            f"{path}, document {doc.get('id')}: segment {stray[0]} has a translation but no "
            "source. Fix its id there."
        )
    for number in sources or targets:
        id_ = f"{doc.get('id')}:{number}"
        cells = {"id": id_, column: targets.get(number, ""), "domain": doc.get("domain", "")}
        cells |= {"source": " ".join(sources[number])} if sources else {}
        yield Row(f"segment {id_}", cells)


def one_system(path: Path, names: Sequence[str], config: RunConfig) -> str:
    """Of the systems whose outputs a file holds, the only one or the one that labels the run."""
    names = list(dict.fromkeys(names))
    if len(names) > 1 and config.condition not in names:
        raise InputError(
            f"{path} holds the outputs of {short_list(names, 20)}. Name one with --condition, or "
            "give a file for each."
        )
    return str(config.condition) if len(names) > 1 else next(iter(names), "")


def _tag(part: Element) -> str:
    return part.get("lang") or part.get("language") or ""


def _parts(doc: Element, name: str, language: str | None) -> list[Element]:
    return [part for part in doc.findall(name) if _tag(part) == language]


def _language(
    path: Path, docs: list[Element], name: str, locale: str | None, flag: str
) -> str | None:
    tags = list(dict.fromkeys(_tag(part) for doc in docs for part in doc.findall(name)))
    if len(tags) > 1 and len(found := languages.matching(tags, locale)) != 1:
        raise languages.unchosen(path, tags, flag)
    return found[0] if len(tags) > 1 else next(iter(tags), None)


def _segments(parts: Sequence[Element]) -> dict[str, list[str]]:
    """By id, the text that each of the parts has."""
    found = defaultdict(list)
    for part in parts:
        for position, segment in enumerate(part.iter("seg"), 1):
            found[segment.get("id") or str(position)].append(markup.text_of(segment))
    return found
