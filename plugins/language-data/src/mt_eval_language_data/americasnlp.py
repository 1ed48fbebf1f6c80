"""The translation task of AmericasNLP 2025, from Spanish. None of its text is here."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness.corpus import Corpus
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_json
from mt_eval_language_data.benchmark import Download

NAME = "americasnlp"
_REPOSITORY = "AmericasNLP/americasnlp2025"
_COMMIT = "1d9ded6b6540c2094c9238ef63d9dd45ec7cda14"
_CREDIT = (
    "The AmericasNLP 2025 shared task (de Gibert et al. 2025), and the makers of each language's "
    "data, whom its repository names"
)
_TERMS = (
    f"Credit: {_CREDIT}.",
    "The data was published for research. Its repository has no licence file, so ask its makers "
    "before you pass it on or use it for anything else.",
    "The task's rules forbid training on its dev sets.",
    "Your copy is marked no-training: it is not for services that train on what they are sent.",
    f"This is a summary. The makers' own words are at https://github.com/{_REPOSITORY}",
)


@attrs.frozen(kw_only=True)
class TaskSet(Download):
    """Every line of its two files, the empty ones too, since the task scores them all."""

    train: str | None

    def build(self, contents: Sequence[bytes]) -> dict[str, Any]:
        sides = (data.decode("utf-8-sig").removesuffix("\n").split("\n") for data in contents)
        return {
            "dataset": self.dataset | {"keep_empty": True},
            "entries": [
                {"id": number, "source": source, "reference": reference}
                for number, (source, reference) in enumerate(zip(*sides, strict=True))
            ],
        }

    def is_saved(self) -> bool:
        try:
            entries = read_json(self.path)["entries"]
            sides = ["\n".join(e[key] for e in entries).encode() for key in ("source", "reference")]
        except (InputError, LookupError, TypeError, ValueError):
            return False
        return all(
            self.is_original(name, text + b"\n") or self.is_original(name, text)
            for name, text in zip(self.files, sides, strict=True)
        )

    def load(self) -> Corpus:
        corpus = super().load()
        if self.is_saved():
            return corpus
        note = (
            f"{self.path} was changed, so its scores cannot be compared with the task's. "
            f"`{self.command}` gets the published entries."
        )
        return attrs.evolve(corpus, notes=(*corpus.notes, note))

    def recognise(self, corpus: Corpus) -> Corpus:
        """The task hands its files to sacrebleu as they are."""
        if corpus.id != self.id:
            return corpus
        return attrs.evolve(corpus, train=self.train, normalize=False)


def _sets() -> dict[str, TaskSet]:
    files: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    sizes = {}
    for row in Path(__file__).with_name("americasnlp-2025.tsv").read_text("utf-8").splitlines()[1:]:
        code, split, path, lines, _, sha256 = row.split("\t")
        files[code, split][path] = sha256
        folder = path.split("/")[1].removesuffix("-spanish")
        sizes[code, split] = folder.replace("_", "-").title(), int(lines)
    found = {}
    for (code, split), (language, size) in sorted(sizes.items()):
        id_, has_train = f"{NAME}-{code}-{split}", split == "dev" and (code, "train") in files
        found[id_] = TaskSet(
            id=id_,
            version="2025",
            description=f"Spanish to {language} at AmericasNLP 2025, {size:,} lines to "
            f"{'evaluate' if split == 'dev' else 'train'} on: mt-eval data get {id_}",
            source_language="spa",
            target_language=code,
            license="research use; no licence file",
            sharing="no-training",
            credit=_CREDIT,
            terms=_TERMS,
            base_url=f"https://raw.githubusercontent.com/{_REPOSITORY}/{_COMMIT}"
            "/ST1_MachineTranslation/",
            files=files[code, split],
            train=f"{NAME}-{code}-train" if has_train else None,
        )
    return found


SETS = _sets()
