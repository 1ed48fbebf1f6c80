"""The settings of one run."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypeVar

import attrs

from mt_eval_harness._convert import option_types
from mt_eval_harness.conventions import Convention
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import codec

__all__ = ["RunConfig", "Sharing"]

Sharing = Literal["open", "no-training", "local-only"]
"""Where text may go, from the loosest terms to the strictest."""


Files = str | Path | Sequence[str | Path] | None
T = TypeVar("T")
_LEAST = {"temperature": 0, "batch_size": 1, "concurrency": 1, "folds": 2}


def _flag(default: T, flag: str, help: str) -> T:
    """`flag` is as --help shows it. Commas there stand for a list, and `...` for a repeat."""
    return attrs.field(default=default, metadata={"flag": flag, "help": help})


@attrs.frozen(kw_only=True)
class RunConfig:
    """What to run and how. Each field is a flag of `mt-eval run`; bad values raise InputError."""

    corpus_path: str | Path | None = _flag(
        None,
        "--corpus FILE|NAME",
        "The sentences to translate, with their references: a file, or a name from "
        "`mt-eval list corpora`.",
    )
    source_file: str | Path | None = _flag(
        None, "--source-file", "A file of sources, one a line, in place of a corpus file."
    )
    reference_files: Sequence[str | Path] = _flag(
        (), "--reference-file ...", "The references for --source-file, line by line."
    )
    source_field: str | None = _flag(
        None, "--source-field NAME", "The name or number of the column that holds the sources."
    )
    target_field: str | None = _flag(
        None, "--target-field NAME,NAME", "The columns that hold the references."
    )
    encoding: str | None = _flag(
        None, "--encoding NAME", "The encoding of files that are not Unicode, such as cp1252."
    )
    sheet: str | None = _flag(None, "--sheet NAME", "Which sheet of a workbook to read.")
    delimiter: Literal["tab", "comma", "semicolon"] | None = _flag(
        None, "--delimiter", "What stands between a table's cells."
    )
    header: bool | None = _flag(
        None, "--header/--no-header", "Whether a table has a row that names its columns."
    )
    gloss_language: str | None = _flag(
        None,
        "--gloss-language CODE",
        "Which glosses to read, from a dictionary or text that has several.",
    )
    source_locale: str | None = _flag(
        None, "--source-locale CODE", "The source language, such as en."
    )
    target_locale: str | None = _flag(
        None, "--target-locale CODE", "The target language, such as crk."
    )
    reverse: bool = _flag(
        False,
        "--reverse",
        "Translate the other way: swap the corpus, its languages, --train and --dictionary.",
    )
    sharing: Sharing | None = _flag(
        None,
        "--sharing",
        "Where this command may send the corpus. To store its terms for good, use "
        "`mt-eval terms`.  [default: its own terms, or no-training]",
    )
    ids: Sequence[int | str] | None = _flag(
        None, "--ids ID,ID", "Run only the entries with these ids, as a trial."
    )
    keep_empty: bool = _flag(
        False,
        "--keep-empty",
        "Also score rows with an empty source or reference, as shared tasks do.",
    )
    corpus_name: str | None = _flag(None, "--corpus-name LABEL", "What tables call the corpus.")

    method: str | None = _flag(
        None,
        "--method NAME",
        "What translates: a name from `mt-eval list methods`, or your own file.py:Class or "
        "pkg.module:Class.  [default: an LLM]",
    )
    hypotheses: str | Path | None = _flag(
        None,
        "--hypotheses ...",
        "A file of translations made elsewhere, to score in place of a method's.",
    )
    stages: Sequence[str] = _flag(
        (), "--with STAGE ...", "Add a stage from `mt-eval list stages` around the method."
    )
    options: Mapping[str, Mapping[str, Any]] = attrs.field(factory=dict, hash=False)
    """By component, what `--set` gives."""
    model: str | None = _flag(
        None, "-m --model A,B", "The model to use. Several give one run each."
    )
    temperature: float = _flag(0.0, "--temperature", "Sampling temperature.  [default: 0]")
    batch_size: int = _flag(
        25, "-b --batch-size", "How many entries the method gets at a time.  [default: 25]"
    )
    concurrency: int = _flag(
        8, "-c --concurrency", "How many batches are under way at once.  [default: 8]"
    )
    vouch_local: bool = _flag(
        False,
        "--vouch-local",
        "Promise that a method or stage which does not say where it sends text keeps it on this "
        "machine.",
    )
    cache: bool = _flag(
        True,
        "--cache/--no-cache",
        "Reuse earlier replies and trained models, and resume a stopped run.  [default: on]",
    )
    cache_dir: str | Path = _flag(
        "eval/cache", "--cache-dir", "The cache's folder.  [default: eval/cache]"
    )

    fst: str | Path | None = _flag(None, "--fst", "A finite-state analyser of the target language.")
    dictionary: str | Path | None = _flag(
        None, "--dictionary", "A dictionary from the source language to the target."
    )
    train: Files = _flag(None, "--train FILE|NAME ...", "Parallel text to learn from.")
    train_reference_file: Files = _flag(
        None,
        "--train-reference-file ...",
        "The translations for each --train file that holds only sources, in their order.",
    )
    folds: int | None = _flag(
        None,
        "--folds K",
        "Cross-validate: translate each of K parts of the corpus after training on the rest.",
    )
    allow_leak: bool = _flag(
        False, "--allow-leak", "Run even if a file quotes the references, and say so in the log."
    )

    metrics: Sequence[str] | None = _flag(
        None,
        "--metrics KEY,KEY",
        "Compute only these metrics. 'default' stands for the usual ones, as in default,ter.",
    )
    normalize: bool = _flag(
        True,
        "--normalize/--no-normalize",
        "Let the Unicode form of accents, invisible signs and the corpus's conventions cost "
        "nothing.  [default: on]",
    )
    fold_spelling: bool = _flag(
        False,
        "--fold-spelling/--no-fold-spelling",
        "Score the language's spelling variants as the same, such as ā and â in Cree.  "
        "[default: off]",
    )
    conventions: Sequence[Convention] | None = _flag(
        None,
        "--conventions NAME,NAME",
        "Score outputs as the references are written: no-punctuation, no-hyphens, no-capitals, "
        "or none.  [default: as the corpus declares]",
    )
    condition: str | None = _flag(
        None, "--condition LABEL", "A name for the run in rankings and tables."
    )
    output_dir: str | Path = _flag(
        "eval/logs", "-o --output-dir", "Where logs go.  [default: eval/logs]"
    )

    def __attrs_post_init__(self) -> None:
        for field in option_types.fields(RunConfig):
            value = option_types.convert(getattr(self, field.name), field.type, field.name)
            if field.type == Files and isinstance(value, tuple) and len(value) < 2:
                value = next(iter(value), None)
            object.__setattr__(self, field.name, value)
        for name, least in _LEAST.items():
            if (value := getattr(self, name)) is not None and value < least:
                raise InputError(f"{name} cannot be {value}: give {least} or more.")
        codec(self.encoding or "utf-8")


def each_file(files: Files) -> list[str | Path]:
    return list(filter(None, [files] if isinstance(files, str | Path) else files or ()))
