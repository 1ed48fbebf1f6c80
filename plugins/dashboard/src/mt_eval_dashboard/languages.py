"""What a browser needs to know of a language."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from iso639 import Lang, is_language

from mt_eval_harness.language import language_code, language_name
from mt_eval_harness.text import main_script

_SAMPLE = 200


def side(locale: str | None, texts: Sequence[str]) -> dict[str, str | None]:
    """Its `name`, `lang` and `dir`. The text decides the script, as many languages have two."""
    sample = texts[:_SAMPLE]
    ways = Counter(map(unicodedata.bidirectional, "".join(sample)))
    code = language_code(locale) if locale else "und"
    tag = code if re.fullmatch("[a-z]{2,3}", code) else "und"
    if is_language(code):
        tag = Lang(code).pt1 or tag
    script = main_script(sample)
    subtags = [s for s in re.split("[-_]", locale or "")[1:] if re.fullmatch(r"[A-Z]{2}|\d{3}", s)]
    # Chinese and Japanese share a script, and only the language chooses the right glyphs.
    written = [] if script in (None, "Latn") or tag in ("zh", "ja", "ko") else [str(script)]
    return {
        "name": locale and language_name(locale),
        "lang": "-".join([tag, *written, *subtags]),
        "dir": "rtl" if ways["R"] + ways["AL"] > ways["L"] else "ltr",
    }
