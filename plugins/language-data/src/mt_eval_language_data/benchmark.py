"""A corpus that we may not ship: building it from its makers' files, and knowing a copy."""

import codecs
import hashlib
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import attrs

from mt_eval_harness.config import Sharing
from mt_eval_harness.conventions import Convention
from mt_eval_harness.corpus import Corpus, read_corpus
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_lines
from mt_eval_harness.language import language_code
from mt_eval_harness.sharing import strictest
from mt_eval_harness.text import nfc

Pair = tuple[str, str]
Exposure = Literal["probably", "possibly", "probably not"] | None


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def content_check(pairs: Iterable[Pair]) -> str:
    return sha256("".join(f"{source}\t{reference}\n" for source, reference in pairs).encode())


@attrs.frozen(kw_only=True)
class Download(ABC):
    """A corpus that the user fetches, after seeing its terms."""

    id: str
    version: str
    description: str
    source_language: str
    target_language: str
    license: str
    sharing: Sharing
    credit: str
    terms: tuple[str, ...]
    """Paragraphs that the user must accept."""
    base_url: str
    files: Mapping[str, str] = attrs.field(hash=False)
    """The path and SHA-256 of the source's file, then of the reference's."""
    seen_by_llms: Exposure = None
    advice: str = ""
    train: str | None = None
    dictionary: str | None = None

    @property
    def path(self) -> Path:
        return Path("data", f"{self.id}.json")

    @property
    def command(self) -> str:
        return f"mt-eval data get {self.id}"

    def load(self) -> Corpus:
        if not self.path.is_file():
            raise InputError(
                f"{self.id} is not in {self.path.parent}/ yet. To see its terms and download it, "
                f"run: {self.command}"
            )
        return read_corpus(self.path, normalize=False)  # that is for whoever asked to decide

    @property
    def dataset(self) -> dict[str, Any]:
        about = ("id", "version", "source_language", "target_language", "license", "sharing")
        return {key: getattr(self, key) for key in (*about, "credit")}

    def is_original(self, name: str, data: bytes) -> bool:
        """Whether this is that file, but for the line ends and mark that Windows may change."""
        bare = data.removeprefix(codecs.BOM_UTF8)
        unix = bare.replace(b"\r\n", b"\n")
        forms = (bare, unix, unix.replace(b"\n", b"\r\n"))
        return self.files[name] in {
            sha256(mark + form) for mark in (b"", codecs.BOM_UTF8) for form in forms
        }

    @abstractmethod
    def build(self, contents: Sequence[bytes]) -> dict[str, Any]:
        """The corpus file's content, from the two files once their hashes are checked."""

    @abstractmethod
    def is_saved(self) -> bool:
        """Whether the file at `path` has the published entries."""

    @abstractmethod
    def recognise(self, corpus: Corpus) -> Corpus: ...


@attrs.frozen(kw_only=True)
class Benchmark(Download):
    """One that is made of chosen lines of its files."""

    names: str
    """A pattern for what other tools call it."""
    lines: Path
    """A table of each entry's id, line (from 1) and difficulty."""
    tidyings: tuple[Callable[[str, str], Pair], ...]
    """Ways to make an entry of two lines. The one that meets `check` is used."""
    check: str
    """The `content_check` of the entries."""
    conventions: tuple[Convention, ...] = ()

    def is_saved(self) -> bool:
        try:
            return self.path.is_file() and self.is_content_of(read_corpus(self.path))
        except InputError:
            return False

    def is_content_of(self, corpus: Corpus, turned: bool = False) -> bool:
        pairs = (
            (nfc(entry.source).strip(), nfc("\t".join(entry.references)).strip())
            for entry in corpus.entries
        )
        if turned:
            pairs = ((reference, source) for source, reference in pairs)
        return len(corpus.entries) == len(self._rows()) and content_check(pairs) == self.check

    def recognise(self, corpus: Corpus) -> Corpus:
        """A copy, known by its name or its entries, with its gaps filled. No term is loosened."""
        is_turned = self.is_content_of(corpus, turned=True)
        exact = is_turned or self.is_content_of(corpus)
        if not exact and not re.search(self.names, corpus.id, re.IGNORECASE):
            return corpus
        corpus = attrs.evolve(
            corpus,
            license=corpus.license or self.license,
            credit=corpus.credit or self.credit,
            sharing=strictest([corpus.sharing or self.sharing, self.sharing]),
        )
        languages = [self.source_language, self.target_language][:: -1 if is_turned else 1]
        source, target = corpus.source_locale or languages[0], corpus.target_locale or languages[1]
        if language_code(source) != language_code(target):  # else it was turned round
            corpus = attrs.evolve(corpus, source_locale=source, target_locale=target)
        if corpus.target_locale and language_code(target) == self.target_language:
            corpus = attrs.evolve(corpus, conventions=corpus.conventions or self.conventions)
        if exact:
            return attrs.evolve(corpus, version=corpus.version or self.version)
        note = (
            f"This corpus is named as {self.id}, but its entries are not exactly the published "
            f"ones, so its scores cannot be compared with others'. `{self.command}` gets those."
        )
        return attrs.evolve(corpus, notes=tuple(dict.fromkeys([*corpus.notes, note])))

    def build(self, contents: Sequence[bytes]) -> dict[str, Any]:
        sources, references = (re.split(r"\r\n?|\n", data.decode("utf-8-sig")) for data in contents)
        rows = self._rows()
        for tidy in self.tidyings:
            pairs = [tidy(sources[line - 1], references[line - 1]) for _, line, _ in rows]
            if content_check(pairs) == self.check:
                break
        else:
            raise InputError(
                f"The files are the right ones, but the entries made from them fail the check of "
                f"{self.id}, so nothing was saved. This is a fault in mt-eval: please report it."
            )
        return {
            "dataset": self.dataset | {"conventions": list(self.conventions)},
            "entries": [
                {"id": id_, "source": source, "reference": reference, "difficulty": difficulty}
                for (id_, _, difficulty), (source, reference) in zip(rows, pairs, strict=True)
            ],
        }

    def _rows(self) -> list[tuple[int, ...]]:
        return sorted(tuple(map(int, line.split("\t"))) for line in read_lines(self.lines)[1:])
