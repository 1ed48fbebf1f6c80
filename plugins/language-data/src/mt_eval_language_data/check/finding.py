"""What every check of a corpus gives back."""

from collections.abc import Iterator, Sequence

import attrs

from mt_eval_harness.corpus import Entry


@attrs.frozen
class Finding:
    """One kind of problem, every entry that has it, and an example from the first of them."""

    code: str
    problem: str
    ids: tuple[int | str, ...]
    example: str
    advice: str


def found(
    code: str, problem: str, entries: Sequence[Entry], advice: str, example: str | None = None
) -> Iterator[Finding]:
    """A finding about those entries, or nothing if there are none."""
    if entries:
        ids = tuple(dict.fromkeys(entry.id for entry in entries))
        yield Finding(code, problem, ids, f"{ids[0]}: {example or pair(entries[0])}", advice)


def reference(entry: Entry) -> str:
    """The first that is not blank, or an empty string."""
    return next((text for text in entry.references if text.strip()), "")


def quote(text: str, width: int = 38) -> str:
    text = " ".join(text.split())
    return f'"{text}"' if len(text) <= width else f'"{text[: width - 1]}…"'


def pair(entry: Entry) -> str:
    return f"{quote(entry.source)} → {quote(reference(entry))}"
