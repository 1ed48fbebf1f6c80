"""References that leave out what a good translation would write."""

from collections.abc import Iterator, Sequence

from mt_eval_harness.conventions import conformed
from mt_eval_harness.corpus import Corpus, Entry
from mt_eval_harness.language import Spelling
from mt_eval_harness.text import tidy
from mt_eval_language_data.check.finding import Finding, found, reference

_FEWEST = 10  # entries; a handful may lack anything by chance
_USUAL, _RARE = 0.3, 0.05


def undeclared(corpus: Corpus, spelling: Spelling) -> Iterator[Finding]:
    entries = [entry for entry in corpus.entries if reference(entry)]
    sources, references = [e.source for e in entries], list(map(reference, entries))

    def changed(texts: Sequence[str], convention: str) -> list[Entry]:
        return [
            entry
            for entry, text in zip(entries, map(tidy, texts), strict=True)
            if conformed(text, [convention], spelling.letters) != text
        ]

    has_case = any(text != text.swapcase() for text in references)
    is_joined = bool(spelling.joiner) and not conformed(spelling.joiner, ["no-hyphens"])
    # The sources show what a translator would write, and a profile how the language joins words.
    expected = {
        "no-punctuation": changed(sources, "no-punctuation"),
        "no-hyphens": [e for e in entries if is_joined and " " in reference(e)],
        "no-capitals": changed(sources, "no-capitals") if has_case else [],
    }
    lacking = [
        name
        for name, where in expected.items()
        if name not in corpus.conventions
        and len(where) >= max(_FEWEST, _USUAL * len(entries))
        and len(changed(references, name)) <= _RARE * len(where)
    ]
    yield from found(
        "conventions",
        f"The references have hardly any {' or '.join(name[3:] for name in lacking)}",
        expected[lacking[0]] if lacking else [],
        "An output that has them loses points. If it is no less right for that, run with "
        f"--conventions {','.join([*corpus.conventions, *lacking])}, or declare them in the file.",
    )
