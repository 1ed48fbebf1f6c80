"""Where a text's sheet goes. The plugin `review` makes it."""

import hashlib
import itertools
import shlex
from pathlib import Path

import attrs

from mt_eval_harness._plugins.registry import kept_registry
from mt_eval_harness._translate.files.output import Output
from mt_eval_harness._translate.memory.drafts import Drafts
from mt_eval_harness._translate.rebuild.base import BaseTranslator
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import write_bytes
from mt_eval_harness.sharing import may_send
from mt_eval_harness.text import counted


@attrs.frozen
class SheetRequest:
    path: Path
    wording: str | None


class Sheet:
    """Checked at once, before any work. A file that may hold a speaker's work is not replaced."""

    def __init__(
        self, request: SheetRequest, translator: BaseTranslator, cache: Path, may_leave: bool
    ) -> None:
        self._wanted = path = request.path
        if path.suffix.lower() not in (".html", ".htm", ".xlsx") or path.is_dir():
            raise InputError(
                f"--sheet {path} must end in .xlsx for a workbook, or in .html for a page."
            )
        if not (may_leave or may_send(translator.sharing, None)):
            raise InputError(
                "This text or the pipeline's files are local-only, and a sheet would take their "
                "words to another device. If their owners agree, add --allow-local-only."
            )
        self._memory = translator.recall.memory and translator.recall.memory.path
        self._maker = kept_registry().helper("sheets", "--sheet")
        self._words = self._maker.words_for(request.wording, translator.locales[0])
        names = (path.with_stem(f"{path.stem}-{n}") for n in itertools.count(2))
        outputs = (Output(own, (), cache, can_merge=True) for own in itertools.chain([path], names))
        self._output = next(own for own in outputs if not own.is_someones)

    def write(self, drafts: Drafts) -> str:
        """Gives what to tell the user."""
        output, data = self._output, self._maker.render(drafts, self._words, self._wanted.suffix)
        output.make_way(data, keeps_copy=False)
        write_bytes(output.path.resolve(), data)
        output.note_written([hashlib.sha256(data).hexdigest()])
        left = sum(not own.is_done for own in drafts.sentences)
        kept = f"{self._wanted} may hold a speaker's work, and was left as it is.\n"
        back = "it" if output.path.suffix.lower() == ".xlsx" else "the file that the page saves"
        memory = shlex.quote(str(self._memory or "memory.csv"))
        return (
            f"\n{kept * (output.path != self._wanted)}"
            f"Wrote {output.path}, with {counted(left, 'sentence')} for a speaker to check.\n"
            f"When {back} comes back: mt-eval learn FILE --memory {memory}"
        )
