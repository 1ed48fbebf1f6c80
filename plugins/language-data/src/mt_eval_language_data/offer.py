"""A download as core's hook takes it."""

from pathlib import Path

import attrs

from mt_eval_harness.corpus import NamedCorpus
from mt_eval_language_data.benchmark import Download


@attrs.frozen
class Offer(NamedCorpus):
    """By this class, `data get` also knows the catalogues of other plugins."""

    download: Download = attrs.field(kw_only=True)


def offer(own: Download) -> Offer:
    def fetch(path: Path) -> None:
        from mt_eval_language_data import fetching

        fetching.fetch(own, path)

    return Offer(
        own.description,
        own.load,
        fetch_command=own.command,
        fetch=fetch,
        recognise=own.recognise,
        languages=(own.source_language, own.target_language),
        seen_by_llms=own.seen_by_llms,
        download=own,
    )
