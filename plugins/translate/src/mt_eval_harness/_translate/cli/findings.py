"""What is said of a translated text, in the terminal and in its sheet."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from mt_eval_harness._translate.cli.showing import check_first, word_lists
from mt_eval_harness._translate.files import checking
from mt_eval_harness._translate.files.marks import Marker
from mt_eval_harness._translate.files.sheet import Sheet
from mt_eval_harness._translate.memory.drafts import Draft, Drafts
from mt_eval_harness._translate.memory.table import source_key
from mt_eval_harness._translate.rebuild.base import BaseTranslator
from mt_eval_harness.terminal import warn
from mt_eval_harness.text import counted


def findings(
    done: checking.Done,
    translator: BaseTranslator,
    noun: str,
    list_all: bool,
    sheet: Sheet | None,
    file: Path | None,
) -> Iterator[str]:
    """The messages, one by one. It writes the sheet."""
    marker = Marker(translator)
    if marker.problem:
        warn(f"No word was checked against the analyser: {marker.problem}")
    drafts = marker.marked([draft for _, outcome in done for draft in outcome.drafts])
    rest = iter(drafts)
    done = [(p, own._replace(drafts=list(islice(rest, len(own.drafts))))) for p, own in done]
    if remembered := sum(draft.is_done for draft in drafts):
        yield f"{remembered:,} of {counted(len(drafts), 'sentence')} came from the memory."
    yield word_lists(checking.doubtful_words(drafts), list_all)
    yield check_first(checking.doubts([own for own in done if not own[1].error]), noun, list_all)
    if sheet:
        distinct: dict[str, Draft] = {}
        for draft in drafts:
            distinct.setdefault(source_key(draft.source), draft)
        source, target = translator.locales
        yield sheet.write(
            Drafts(
                name=file.name if file else "",
                sentences=list(distinct.values()),
                source_locale=source,
                target_locale=target,
                target_name=marker.target_name,
                sharing=translator.sharing,
                known=marker.targets,
            )
        )
