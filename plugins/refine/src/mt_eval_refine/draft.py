"""Give the inner method another method's translation to improve."""

import contextlib
import inspect
from collections.abc import Mapping, Sequence
from typing import Any, Self

import attrs

from mt_eval_harness.config import RunConfig
from mt_eval_harness.context import Context
from mt_eval_harness.errors import InputError, StopRun
from mt_eval_harness.hints import Hint, draft, with_hints, with_note
from mt_eval_harness.options import option
from mt_eval_harness.sharing import is_loopback

NAME = "draft"
_CAUTION = Hint(
    "instruction",
    "The draft is from a simple program, which may have wrong words and word order. Keep what is "
    "right in it, and mend the rest.",
)

Record = dict[str, Any]


class Draft:
    """Gives a model the translation of a free method on this machine, to improve."""

    @attrs.frozen
    class Options:
        method: str = option(
            "learned-lexicon", "the installed method that writes the drafts", needs_trust=True
        )

    def __init__(self, inner: Any, options: Options, context: Context) -> None:
        self._inner, self._name, self._context = inner, options.method, context
        self._method, self._its_options = context.method(options.method)
        places = getattr(self._method, "sends_to", None)
        places = places() if callable(places) else places
        self.sends_to = [places] if isinstance(places, str) else places
        if not all(map(is_loopback, self.sends_to or ())):
            raise InputError(
                f"{options.method} sends text to another machine, where no spending cap would "
                "cover its drafts. Give draft.method a method that runs on this one."
            )
        self._stack = contextlib.AsyncExitStack()

    @property
    def opaque(self) -> bool:
        return bool(getattr(self._method, "opaque", self.sends_to != ()))

    async def __aenter__(self) -> Self:
        if hasattr(self._method, "__aenter__"):
            await self._stack.enter_async_context(self._method)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    async def fingerprint(self) -> Record:
        own = getattr(self._method, "fingerprint", lambda: None)
        fields = attrs.fields(type(self._its_options)) if self._its_options else ()
        names = [field.name for field in fields if field.metadata.get("fingerprint", True)]
        options = {name: getattr(self._its_options, name) for name in names}
        return {"options": options, "method": await _settled(own())}

    async def translate(self, entries: Sequence[Record], config: RunConfig) -> list[Record]:
        drafts = await self._drafts(entries, config)
        hinted = [
            with_hints(entry, draft(text), _CAUTION) if text else entry
            for entry, text in zip(entries, drafts, strict=True)
        ]
        results = await self._inner.translate(hinted, config)
        return [with_note(r, NAME, {"text": text}) for r, text in zip(results, drafts, strict=True)]

    async def _drafts(self, entries: Sequence[Record], config: RunConfig) -> list[str]:
        """An entry whose draft fails is translated without one."""
        results: Sequence[Mapping[str, Any]] = await _settled(
            self._method.translate([dict(entry) for entry in entries], config)
        )
        if any((result.get("usage") or {}).get("cost_usd") for result in results):
            raise StopRun(f"{self._name} costs money, which draft cannot count. Use a free method.")
        if error := next(filter(None, (result.get("error") for result in results)), None):
            self._context.warn(
                "draft-failed", f"{self._name} gave no draft for some entries: {error}"
            )
        texts = {str(r["id"]): r.get("predicted") or "" for r in results if not r.get("error")}
        return [texts.get(str(entry["id"]), "") for entry in entries]


async def _settled(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value
