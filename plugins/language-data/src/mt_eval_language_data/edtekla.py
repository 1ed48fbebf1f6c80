"""English to Plains Cree: the facts that define `edtekla-dev-v1`. None of its text is here."""

import re
from functools import partial
from pathlib import Path

from mt_eval_harness.text import tidy
from mt_eval_language_data.benchmark import Benchmark, Pair

_REPOSITORY = "EdTeKLA/IndigenousLanguages_Corpora"
_COMMIT = "f85a31abc52e1610251e21e6bdd1b5ce9c96c10b"
_CREDIT = (
    "Jean L. Okimāsis, Cree: Language of the Plains, as aligned by EdTeKLA, University of Alberta"
)


def _as_entry(first_letter: str, english: str, cree: str) -> Pair:
    english = re.sub(r" (?=[.!?,;:'])", "", tidy(english))
    english = re.sub(first_letter, lambda found: found[0].upper(), english, count=1)
    return english, " ".join(re.sub("[.!?,;:]", "", tidy(cree)).split())


DEV = Benchmark(
    id="edtekla-dev-v1",
    version="1",
    description="English to Plains Cree, 436 entries to evaluate on, which you download after "
    f"seeing the terms: mt-eval data get edtekla-dev-v1. {_CREDIT}.",
    names=r"edtekla[\W_]*dev(elopment)?([\W_]*set)?[\W_]*v?1(?!\d)",
    source_language="eng",
    target_language="crk",
    license="CC-BY-NC-SA-4.0, modified by EdTeKLA",
    sharing="no-training",
    credit=_CREDIT,
    seen_by_llms="possibly",
    terms=(
        f"The text is from {_CREDIT}.",
        "Its licence is a modified CC BY-NC-SA 4.0. It is for community, academic and educational "
        "use, not commercial use. The speakers keep their rights. Give credit, and share what you "
        "make from it only on the same terms.",
        "Your copy is marked no-training: it is not for services that train on what they are sent.",
        f"This is a summary. The makers' own terms are at https://github.com/{_REPOSITORY}",
    ),
    base_url=f"https://raw.githubusercontent.com/{_REPOSITORY}/{_COMMIT}"
    "/PlainsCree/Educational/CreeLanguageTextbook/",
    files={
        "CreeLanguageTextbook_en.txt": (
            "ab2edeb64c92758cddf6c9099289a37e3db2b4f1783171f08b265d735ac529ad"
        ),
        "CreeLanguageTextbook_cr.txt": (
            "69ab67618ef66fc970065c1f52ab84dadfd3a891553f25474be02300d874bed3"
        ),
    },
    lines=Path(__file__).with_name("edtekla-dev-v1.lines.tsv"),
    # The set's definition capitalises "the first letter", which reads two ways for a line that
    # opens with a bracket or a quotation mark. Its check settles which.
    tidyings=(partial(_as_entry, "^."), partial(_as_entry, r"[^\W\d_]")),
    check="3e0486dff2305803b123ed806af8fec3af4ed288e42d64c9823a00829c1ff250",
    # Standard Cree has full stops, and joins its preverbs with hyphens.
    conventions=("no-punctuation", "no-hyphens"),
)

BENCHMARKS = {DEV.id: DEV}
