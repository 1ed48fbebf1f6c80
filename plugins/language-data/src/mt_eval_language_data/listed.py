"""A corpus of a catalogue: every line of two files, or two columns of one."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness.corpus import Corpus, read_corpus
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_json
from mt_eval_language_data.benchmark import Download, Pair, content_check


@attrs.frozen(kw_only=True)
class Listed(Download):
    verbatim: bool
    """Whether empty rows count and nothing is normalised, as in a shared task."""

    def document(self, pairs: Sequence[Pair], **more: str) -> dict[str, Any]:
        return {
            "dataset": self.dataset | {"keep_empty": self.verbatim} | more,
            "entries": [
                {"id": number, "source": source, "reference": reference}
                for number, (source, reference) in enumerate(pairs)
            ],
        }

    def saved(self) -> tuple[dict[str, Any], list[Pair]]:
        """The header and the pairs of the file at `path`. Both are empty if it is no such file."""
        try:
            document = read_json(self.path)
            pairs = [(str(e["source"]), str(e["reference"])) for e in document["entries"]]
            return dict(document["dataset"]), pairs
        except (InputError, LookupError, TypeError, ValueError):
            return {}, []

    def load(self) -> Corpus:
        corpus = super().load()
        if self.is_saved():
            return corpus
        note = (
            f"{self.path} was changed, so its scores cannot be compared with published ones. "
            f"`{self.command}` gets the published entries."
        )
        return attrs.evolve(corpus, notes=(*corpus.notes, note))

    def recognise(self, corpus: Corpus) -> Corpus:
        if corpus.id != self.id:
            return corpus
        normalize = corpus.normalize and not self.verbatim
        return attrs.evolve(corpus, train=self.train, normalize=normalize)


@attrs.frozen(kw_only=True)
class LineFiles(Listed):
    def build(self, contents: Sequence[bytes]) -> dict[str, Any]:
        sources, references = (
            data.decode("utf-8-sig").removesuffix("\n").split("\n") for data in contents
        )
        if len(sources) != len(references):
            raise InputError(
                f"The files of {self.id} have {len(sources):,} and {len(references):,} lines, so "
                "nothing was saved. Tell whoever keeps its catalogue."
            )
        return self.document(list(zip(sources, references, strict=True)))

    def is_saved(self) -> bool:
        sides = ["\n".join(side).encode() for side in zip(*self.saved()[1], strict=True)]
        return bool(sides) and all(
            self.is_original(name, text + b"\n") or self.is_original(name, text)
            for name, text in zip(self.files, sides, strict=True)
        )


@attrs.frozen(kw_only=True)
class TableFile(Listed):
    fields: tuple[str, str]

    def build(self, contents: Sequence[bytes]) -> dict[str, Any]:
        (name,), (source, target) = self.files, self.fields
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, Path(name).name)).write_bytes(contents[0])
            corpus = read_corpus(path, source_field=source, target_field=target, normalize=False)
        pairs = [(entry.source, next(iter(entry.references), "")) for entry in corpus.entries]
        return self.document(pairs, check=content_check(pairs))

    def is_saved(self) -> bool:
        about, pairs = self.saved()
        return about.get("id") == self.id and about.get("check") == content_check(pairs)
