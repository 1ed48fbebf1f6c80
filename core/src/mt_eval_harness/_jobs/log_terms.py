"""The terms of a log's text, which are the strictest of all that it was made from."""

from collections.abc import Iterator

from mt_eval_harness._corpora import memory
from mt_eval_harness._corpora.terms import stated_terms, still_marked
from mt_eval_harness._corpora.texts import strings_in
from mt_eval_harness._log.model import RunLog
from mt_eval_harness._log.paths import locate
from mt_eval_harness.config import Sharing
from mt_eval_harness.sharing import strictest


def terms_of_log(log: RunLog, withheld: bool = True) -> Sharing:
    """As they were, or stricter if a file has been marked since.

    Without `withheld`, entries that a speaker keeps from being shared do not count.
    """
    config, resources = log.config, log.resources
    # What has no path came with a plugin, and is under terms only if it says so.
    terms = [log.corpus.sharing, *(r.sharing for r in resources if r.path or r.sharing)]
    names = config.corpus_path, config.source_file, *config.reference_files
    files = [locate(log, name) for name in (*names, *(r.path for r in resources)) if name]
    now = [stated_terms(file, {}).sharing for file in files if file]
    if "local-only" in (*terms, *now) or _is_remembered(log, withheld):
        return "local-only"
    return strictest([*terms, *filter(None, now)])


def is_local(log: RunLog) -> bool:
    return terms_of_log(log) == "local-only"


def _is_remembered(log: RunLog, withheld: bool) -> bool:
    hashes = [log.corpus.hash, *(resource.hash for resource in log.resources)]
    by_text = memory.recall((), _rows(log))
    if log.corpus.sharing == "open" and log.config.corpus_path == log.corpus.id:
        by_text = [origin for origin in by_text if origin.kind == memory.WITHHELD]  # it is public
    found = [*by_text, *memory.recall(hashes, ()), *memory.recall((), _notes(log))]
    return any(withheld or origin.kind != memory.WITHHELD for origin in still_marked(found))


def _rows(log: RunLog) -> Iterator[list[str]]:
    return ([entry.source, *entry.references] for entry in log.entries)


def _notes(log: RunLog) -> Iterator[list[str]]:
    """Stages note the examples and terms that they used."""
    for entry in log.entries:
        own = {entry.source, *entry.references}
        yield [text for text in (entry.predicted, *strings_in(entry.metadata)) if text not in own]
