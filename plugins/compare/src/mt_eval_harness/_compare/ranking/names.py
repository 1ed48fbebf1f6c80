"""Short names for runs and corpora, which show what differs between them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from pathlib import PurePosixPath
from typing import Any

from mt_eval_harness._log.convert import typed
from mt_eval_harness._log.model import Facts, Head, RunLog
from mt_eval_harness._pipeline.training import OWN_ROLE, is_training
from mt_eval_harness.files import hash_value
from mt_eval_harness.logs import Log
from mt_eval_harness.text import full_name

_SHORT = 20  # characters
_PIECE = re.compile(r"[^._/-]+(?:(?<=\d)\.\d+)*[._/-]*|[._/-]+")  # a version stays whole
_FOLDER = re.compile(r"^(?:[.~/\\]|\w:|.*[/\\].*[/\\]).*?(?=[^/\\]+$)")
_WORD = re.compile(r"[\w.:+-]{1,24}", re.ASCII)
_MOST_SETTINGS = 3


def run_names(logs: Sequence[Log]) -> list[str]:
    """A short name for each run, no two alike."""
    runs = list(map(typed, logs))
    names = _names([(run.condition, run.model) for run in runs])
    return distinct(with_settings(names, [*map(chosen_settings, runs)], runs[:1]))


def names_of(runs: Sequence[tuple[str, str | None]]) -> list[str]:
    """The same from each run's label and model alone."""
    return distinct(_names(runs))


def _names(runs: Sequence[tuple[str, str | None]]) -> list[str]:
    """A label that all the runs share is left out."""
    labels = _shortened([label for label, _ in runs])
    models = [short_model(model) for _, model in runs]
    by_model = len(set(labels)) == 1 and len(set(models)) > 1
    return [
        model if model and by_model else full_name(label, model)
        for label, model in zip(labels, models, strict=True)
    ]


def short_model(model: str | None) -> str | None:
    return model and _FOLDER.sub("", model)


def chosen_settings(log: Head) -> dict[str, Any]:
    """Those of its fingerprint that a user chooses, its pipeline's files, and its servers."""
    components = log.fingerprint.components
    settings = dict(components.get("sampling", {}))
    for layer in components.get("pipeline", ()):
        settings |= {f"{layer['name']}.{key}": value for key, value in layer["options"].items()}
    used = [resource for resource in log.pipeline_resources if resource.role != OWN_ROLE]
    texts = [resource.name for resource in used if is_training(resource.role)]
    files = {resource.role: resource.path or resource.name for resource in used}
    files |= {"train": "+".join(texts)} if texts[1:] else {}
    settings |= {role: PurePosixPath(path) for role, path in files.items()}
    if addresses := [address for layer in log.pipeline for address in layer.sends_to or ()]:
        hosts = [address.split("//")[-1].split("/")[0] for address in addresses]
        settings |= {"server": "+".join(hosts), "address": " ".join(addresses)}
    return settings


def with_settings(
    names: Sequence[str], settings: Sequence[Mapping[str, Any]], logs: Sequence[RunLog] = ()
) -> list[str]:
    """Namesakes get the settings that differ between them."""
    found = list(names)
    for group in namesakes(names):
        keys, seen = 0, [()] * len(group)
        for key in dict.fromkeys(key for n in group for key in settings[n]):
            values = _shown([settings[n].get(key) for n in group], logs)
            wider: list[Any] = list(zip(seen, values, strict=True))
            if len(set(wider)) > len(set(seen)) and keys < _MOST_SETTINGS:
                keys, seen = keys + 1, wider
                for n, value in zip(group, values, strict=True):
                    found[n] += f" {key.rpartition('.')[2]}={value}" if value else ""
    return found


def namesakes(names: Sequence[str]) -> list[list[int]]:
    """The positions of each name that stands more than once."""
    groups: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        groups.setdefault(name, []).append(position)
    return [group for group in groups.values() if len(group) > 1]


def _shown(values: Sequence[Any], logs: Sequence[RunLog]) -> list[str]:
    """Longer text stands as a hash, since a name is shown where the corpus's text may not be."""
    files = tails(value for value in values if isinstance(value, PurePosixPath))

    def is_quoted(text: str) -> bool:
        entries = (entry for log in logs for entry in log.entries)
        return any(text in own for e in entries for own in (e.source, *e.references))

    def shown(value: Any) -> str:
        if isinstance(value, PurePosixPath):
            return files[value]
        is_word = isinstance(value, str) and _WORD.fullmatch(value) and not is_quoted(value)
        return str(value) if is_word or isinstance(value, int | float) else hash_value(value)[:6]

    if all(value == values[0] for value in values):
        return [""] * len(values)
    return ["" if value is None else shown(value) for value in values]


def tails(paths: Iterable[PurePosixPath]) -> dict[PurePosixPath, str]:
    """For each, the last few of its parts: as few as tell them all apart."""
    own = set(paths)
    for size in count(1):
        found = {path: "/".join(path.parts[-size:]) for path in own}
        if len(set(found.values())) == len(own):
            break
    return found


def distinct(names: Sequence[str]) -> list[str]:
    found = list(names)
    for group in namesakes(names):
        for number, position in enumerate(group, 1):
            found[position] += f" #{number}"
    return found


def corpus_names(runs: Sequence[Facts]) -> list[str]:
    """Of one run on each corpus: its label or id, or else its languages, its file or its hash."""
    names = [run.config.corpus_name or run.corpus.id for run in runs]
    for group in namesakes(names):
        own = [runs[position] for position in group]
        files = tails(map(corpus_file, own))
        for way in (
            [_languages(run) for run in own],
            [f"{_languages(run)} {files[corpus_file(run)]}".strip() for run in own],
            [f"{names[group[0]]} {run.corpus.hash[:6]}" for run in own],
        ):
            if all(way) and len(set(way)) == len(way):
                break
        for position, name in zip(group, way, strict=True):
            names[position] = name
    return distinct(names)


def corpus_file(run: Facts) -> PurePosixPath:
    config = run.config
    files = config.corpus_path, *config.reference_files, config.source_file, run.corpus.id
    return PurePosixPath(next(filter(None, files), ""))


def _languages(run: Facts) -> str:
    source, target = run.corpus.source_locale, run.corpus.target_locale
    return f"{source}-{target}" if source and target else target or ""


def _shortened(labels: list[str]) -> list[str]:
    """Long names of files lose the start and the end that they share."""
    pieces = {
        label: _PIECE.findall(label)
        for label in labels
        if len(label) > _SHORT and not re.search(r"[\s+]", label)
    }
    for end in (-1, 0) if len(pieces) > 1 else ():
        while len({own[end] for own in pieces.values()}) == 1:
            rest = {label: own[:-1] if end else own[1:] for label, own in pieces.items()}
            if not all(any(map(str.isalpha, "".join(own))) for own in rest.values()):
                break
            pieces = rest
    return ["".join(pieces[label]).rstrip("._/-") if label in pieces else label for label in labels]
