"""The method `apertium`."""

import os
import re
import shlex
import shutil
from pathlib import Path
from typing import Any

import attrs

from mt_eval_engines.invocation import short_hash
from mt_eval_engines.program import Program, ProgramOptions
from mt_eval_harness.context import Context
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expanded, hash_value, read_text
from mt_eval_harness.language import language_code
from mt_eval_harness.options import option
from mt_eval_harness.text import short_list

_GAP = r"[\s\0\uffff]"
_HOW_TO_GET = "`apt search apertium-` lists Debian's pairs, and https://wiki.apertium.org has more"


@attrs.frozen(kw_only=True)
class _Options(ProgramOptions):
    pair: str | None = option(
        None, "the language pair, such as spa-arg; by default it follows the corpus"
    )
    # A pair's modes are shell scripts.
    folder: str | None = option(
        None,
        "the folder of a pair that you built, which has `modes` in it",
        fingerprint=False,
        needs_trust=True,
    )


class Apertium(Program):
    """Apertium's rule-based translation, on this machine."""

    name = "apertium"
    Options = _Options
    sends_to = ()
    opaque = False  # its fingerprint has every file that it reads
    most_at_once = os.cpu_count() or 1
    # Words move across a single line break, but not across a blank line. U+FFFF ends its input.
    cut_at = re.compile(
        rf"(?<!{_GAP})(^{_GAP}++|{_GAP}++$|(?={_GAP}*?(?:[\0\uffff]|\n[^\S\n]*\n)){_GAP}++)"
    )
    ending, unit = "\n\n", "paragraph"

    def __init__(self, options: _Options, context: Context) -> None:
        super().__init__(options, context)
        if not (program := shutil.which("apertium")):
            raise InputError(
                "Apertium is not installed. On Debian or Ubuntu, run `sudo apt install apertium "
                f"apertium-{options.pair or 'spa-arg'}`. {_HOW_TO_GET}."
            )
        own = expanded(options.folder).absolute() if options.folder else None
        self._modes = (own or _data_folder(Path(program))) / "modes"
        self.model = self._choose(options.pair, context)
        self._words = [program, *(("-d", str(own)) if own else ()), "-u", self.model]

    def _choose(self, given: str | None, context: Context) -> str:
        installed = sorted(path.stem for path in self._modes.glob("*.mode"))
        wanted = [language and language.code for language in (context.source, context.target)]
        fitting = [pair for pair in installed if _languages(pair) == wanted]
        plain = [pair for pair in fitting if re.fullmatch("[a-z]+-[a-z]+", pair)]
        if given in installed:
            if any(
                ours not in (None, its)
                for ours, its in zip(wanted, _languages(given), strict=False)
            ):
                corpus = "-".join(code or "?" for code in wanted)
                context.warn("language-code", f"The pair is {given}, but the corpus is {corpus}.")
            return given
        if not given and len(plain or fitting) == 1:
            return (plain or fitting)[0]
        have = f"Installed: {short_list(installed, 12)}." if installed else "None is installed."
        if not given and (fitting or None in wanted):
            raise InputError(f"Choose a pair with --set apertium.pair=PAIR. {have}")
        pair = given or "-".join(map(str, wanted))
        raise InputError(
            f"Apertium has no pair {pair} in {self._modes}. {have} On Debian or Ubuntu, try `sudo "
            f"apt install apertium-{pair}`, or the two codes the other way round. {_HOW_TO_GET}."
        )

    def parts_of(self, output: str) -> list[str]:
        return [part.strip() for part in output.split("\n\n")[:-1]]

    def fingerprint(self) -> dict[str, Any]:
        """The steps in its mode and the files that they read, wherever those are."""
        words = shlex.split(read_text(self._modes / f"{self.model}.mode"), comments=True)
        paths = {word: self._modes.parent / word for word in words}
        data = [short_hash(paths[word]) if paths[word].is_file() else word for word in words]
        return {"pair": self.model, "data": hash_value(data)}


def _languages(pair: str) -> list[str]:
    return [language_code(code) for code in pair.split("-")[:2]]


def _data_folder(program: Path) -> Path:
    return Path(
        os.environ.get("APERTIUM_DATADIR") or program.resolve().parents[1] / "share/apertium"
    )
