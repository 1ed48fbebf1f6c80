"""Which entries of which corpus a run covers."""

from collections.abc import Iterator

import attrs

from mt_eval_harness._corpora.corpus import Corpus, Entry, Pin
from mt_eval_harness._corpora.folds import split, unevenness
from mt_eval_harness._corpora.load import cleaned, open_corpus, open_parallel, recognised
from mt_eval_harness._corpora.overlap import sides_of
from mt_eval_harness._plugins.registry import Registry
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.language import language_code
from mt_eval_harness.sharing import strictest
from mt_eval_harness.text import counted, main_script, short_list

_SAMPLE = 500  # entries enough to tell the script


@attrs.frozen
class Selection:
    corpus: Corpus
    """Holds only the entries that can be scored."""
    in_file: tuple[Entry, ...]
    """Every entry, as a file of outputs has them."""
    chosen: dict[int, Entry]
    """By position in `corpus`."""
    folds: list[frozenset[int]]
    """The positions in each fold, if the run is cross-validated."""
    warnings: list[tuple[str, str]]


def select(config: RunConfig, registry: Registry) -> Selection:
    whole = whole_corpus(config, registry, as_declared=True)
    name = config.corpus_path or config.source_file
    warnings = [*(("reading", note) for note in whole.notes), *_empty_entries(whole)]
    usable = whole.scorable(whole.keep_empty)
    chosen = dict(enumerate(usable.entries))
    if config.ids is not None:
        wanted = {str(id_) for id_ in config.ids}
        if unknown := sorted(wanted - {str(entry.id) for entry in whole.entries}):
            raise InputError(
                f"{name} has no entry with the id {short_list(unknown)}. Its ids look like "
                f"{short_list([entry.id for entry in whole.entries], 3)}. Give --ids only ids that "
                "it has."
            )
        chosen = {index: entry for index, entry in chosen.items() if str(entry.id) in wanted}
    if not any(entry.source for entry in chosen.values()):
        raise InputError(f"{name}: no chosen entry has both a source and a reference to score.")
    folds = split(usable.entries, config.folds, str(name)) if config.folds else []
    if note := unevenness(folds):
        warnings.append(("uneven-folds", note))
    return Selection(usable, whole.entries, chosen, folds, warnings)


def _empty_entries(whole: Corpus) -> Iterator[tuple[str, str]]:
    scored = any(entry.references for entry in whole.entries)
    for what, ids in (
        ("reference", [e.id for e in whole.entries if scored and not e.references]),
        ("source", [e.id for e in whole.entries if not e.source and (e.references or not scored)]),
    ):
        which = f"{counted(len(ids), 'entry')} with an empty {what}: id {short_list(ids, 20)}."
        advice = "To score every row, as shared tasks do, give --keep-empty."
        if ids:
            yield (
                f"empty-{what}",
                f"Kept {which}" if whole.keep_empty else f"Left out {which} {advice}",
            )


def whole_corpus(
    config: RunConfig, registry: Registry, as_declared: bool = False, pin: Pin | None = None
) -> Corpus:
    """Every entry, under the languages and terms that the config gives it.

    With `as_declared`, a corpus that is scored as it is stays so, whatever the config says.
    """

    def clean(corpus: Corpus) -> Corpus:
        return cleaned(corpus, config.normalize and (corpus.normalize or not as_declared))

    whole = clean(_open(config, registry, pin and pin.after(clean)))
    if (config.source_field or config.target_field) and not pin:
        registry.helper("files", "Choosing columns").check_fields(config)
    notes = list(whole.notes)
    for declared, given in (
        (whole.source_locale, config.source_locale),
        (whole.target_locale, config.target_locale),
    ):
        if declared and given and language_code(declared) != language_code(given):
            notes.append(f"The corpus says '{declared}'; '{given}' is used, as asked.")
    sharing = config.sharing or whole.sharing
    if whole.sharing and strictest([whole.sharing, sharing]) != sharing:
        raise InputError(
            f"{whole.id} is marked {whole.sharing}. --sharing can only make that stricter. "
            "`mt-eval terms` shows a file's terms, and can loosen them."
        )
    whole = attrs.evolve(
        whole,
        source_locale=config.source_locale or whole.source_locale,
        target_locale=config.target_locale or whole.target_locale,
        sharing=sharing,
        keep_empty=config.keep_empty or whole.keep_empty,
        notes=tuple(notes),
    )
    if config.reverse:
        whole = registry.helper("files", "--reverse").reversed_corpus(whole)
    return with_scripts(whole)


def with_scripts(corpus: Corpus) -> Corpus:
    source, target = map(main_script, sides_of(corpus.entries[:_SAMPLE]))
    return attrs.evolve(corpus, source_script=source, target_script=target)


def _open(config: RunConfig, registry: Registry, pin: Pin | None) -> Corpus:
    if config.corpus_path and (config.source_file or config.reference_files):
        raise InputError("Give either --corpus, or --source-file with --reference-file, not both.")
    if config.corpus_path:
        return open_corpus(config.corpus_path, config, registry, pin=pin)
    if config.source_file:
        files = config.source_file, config.reference_files
        return recognised(open_parallel(*files, config, registry, True, pin), registry)
    raise InputError(
        "Give --corpus FILE or NAME (see `mt-eval list corpora`), or --source-file with "
        "--reference-file."
    )
