"""What the hosted services have in common: keys, terms, language codes and replies."""

import contextlib
import re
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from typing import Any, ClassVar, Self, TypeVar

import attrs

from mt_eval_calls.faults import Fault, Remedy
from mt_eval_calls.http import Endpoint, Response
from mt_eval_calls.options import HostOptions
from mt_eval_calls.service import Service
from mt_eval_harness.config import RunConfig
from mt_eval_harness.context import Context
from mt_eval_harness.errors import InputError, StopRun
from mt_eval_harness.files import hash_value
from mt_eval_harness.language import language_name
from mt_eval_harness.language_codes import match_code
from mt_eval_harness.options import option

Entries = Sequence[Mapping[str, Any]]
Pairs = Mapping[str, Collection[str]]
"""Each source language's code, and the codes that it can be translated into."""

T = TypeVar("T")

_BAD_SHAPE = (KeyError, IndexError, TypeError, AttributeError)


@attrs.frozen(kw_only=True)
class HostedOptions(HostOptions):
    base_url: str | None = option(
        None, "another address for the service", flag="--base-url", fingerprint=False
    )
    source_code: str | None = option(None, "the service's own code for the source language")
    target_code: str | None = option(None, "the service's own code for the target language")
    price: float | None = option(
        None, "your plan's US dollars for a million characters", minimum=0, fingerprint=False
    )


class Hosted(Service):
    Options = HostedOptions
    revision = "1"
    is_repeatable = True

    url: str
    path: str
    """A pattern for the end of a request's URL, which a user may have put in `base_url`."""
    domains: tuple[str, ...] = ()
    """The hosts whose published terms rule out training."""
    key_name: str
    needs_key = True
    misnamed: ClassVar[Mapping[str, str]] = {}
    """Its codes that mean something else than they say, with what they mean."""

    def __init__(self, options: HostedOptions, context: Context) -> None:
        super().__init__(options, context)
        self._options, self._context = options, context
        self._key = context.secret(self.key_name) or ""
        if not re.fullmatch("[!-~]*", self._key):
            raise InputError(f"{self.key_name} holds spaces or odd characters. Copy the key again.")
        self.adjust_to_plan()
        url = re.sub(f"(?:{self.path})?/*$", "", (options.base_url or self.url).strip(), count=1)
        self._endpoint = Endpoint(url, key=self._key, headers=self.headers())
        self.sends_to = (self._endpoint.url,)
        self.price = self.price if options.price is None else options.price
        self._codes: dict[str, str] = {}
        self._locales = {
            "source": options.source_code or context.config.source_locale,
            "target": options.target_code or context.config.target_locale,
        }
        if not all(self._locales.values()):
            raise InputError(
                f"{self.name} must be told both languages. Give --source-locale and "
                "--target-locale, such as es and quy."
            )

    def adjust_to_plan(self) -> None:
        """Where the address, the price or the terms follow from the key or the options."""

    def headers(self) -> dict[str, str]:
        return {}

    async def languages(self) -> Pairs:
        raise NotImplementedError

    def fault(self, response: Response, said: str) -> Fault | None:
        """Where the service's own errors mean something else than their status usually does."""

    def may_train(self) -> str | None:
        """Why the service may train on what it is sent, if it may."""
        if f".{self._endpoint.host}".endswith(self.domains):
            return None
        return self._options.unknown_terms(self.name, self._endpoint.url)

    def check_ready(self) -> None:
        self._check_terms()
        if self.needs_key and not self._key:
            raise InputError(
                f"{self.key_name} not set. Export it, or put the line {self.key_name}=... in a "
                "file called .env in this folder."
            )
        super().check_ready()

    async def __aenter__(self) -> Self:
        from mt_eval_calls.cache import Cache

        self.check_ready()
        try:
            pairs = await self._with_retries(self.languages)
        finally:
            await self._endpoint.close()
        source = self._code("source", pairs)
        self._codes = {"source": source, "target": self._code("target", pairs[source])}
        with contextlib.closing(Cache(self.name, self._context)) as cache:
            cache.put({self._codes_key: self._codes})
        return await super().__aenter__()

    async def __aexit__(self, *_: object) -> None:
        await self._endpoint.close()
        await super().__aexit__()

    def fingerprint(self) -> dict[str, Any]:
        return {"host": self._endpoint.host, "address": self._endpoint.url, **self._codes}

    def matches_fingerprint(self, key: str, earlier: object) -> bool:
        """On its own host, a measured server may be given another port."""
        return key == "address"

    def preview(self, batches: Sequence[Entries], config: RunConfig) -> dict[str, Any]:
        """It makes no request, so it goes by the codes of an earlier run, if there was one."""
        from mt_eval_calls.cache import Cache

        self._check_terms()
        with contextlib.closing(Cache(self.name, self._context, create=False)) as cache:
            self._codes = cache.get(self._codes_key) or {}
        return {
            "key": f"{self.key_name} {'is set' if self._key else 'not set'}",
            "language_codes": " → ".join(self._codes.values()) or "asked for when the run starts",
            **super().preview(batches, config),
        }

    @property
    def _codes_key(self) -> str:
        target = self._context.target
        return hash_value([self.sends_to, self._locales, target and target.script])

    def _check_terms(self) -> None:
        self._options.check_host(self.name, self._context, self.may_train())

    async def _with_retries(self, ask: Callable[[], Awaitable[Pairs]]) -> Pairs:
        from mt_eval_calls.caller import Caller

        try:
            return await Caller(self.name, self._options, self._context, 1).call(lambda _: ask(), 0)
        except Fault as fault:
            reason = str(fault).removeprefix("not translated: ")
            if fault.remedy is not Remedy.STOP:
                reason += ". Check its address, or try again later."
            raise StopRun(f"{self.name} gave no list of languages: {reason}") from None

    def _code(self, side: str, offered: Collection[str]) -> str:
        locale, context = str(self._locales[side]), self._context
        if getattr(self._options, f"{side}_code"):
            if own := [code for code in offered if code.lower() == locale.lower()]:
                return own[0]
            listed = ", ".join(sorted(offered))
            raise InputError(f"{self.name} has no {side} code {locale}. It has {listed}.")
        language = context.source if side == "source" else context.target
        meant = {self.misnamed.get(code, code): code for code in offered}
        match = match_code(locale, language.script if language else None, meant)
        if match.caveat:
            context.warn("language-code", f"For {self.name}, {match.caveat}")
        if match.code:
            return meant[match.code]
        advice = "Choose another method."
        if match.near:
            near = ", ".join(meant[code] for code in match.near)
            advice = (
                f"Its nearest codes are {near}. To take one, give "
                f"--set {self.name}.{side}_code=CODE."
            )
        way = "from" if side == "source" else f"from {self._locales['source']} into"
        raise InputError(
            f"{self.name} does not translate {way} {language_name(locale)} ({locale}). Nothing was "
            f"spent. {advice}"
        )

    async def ask(self, path: str, body: Any, read: Callable[[Any], T]) -> T:
        """What `read` finds in the JSON of the reply."""
        response = await self._endpoint.exchange(path, body, self._options.timeout)
        if response.status == 200:
            with contextlib.suppress(*_BAD_SHAPE):
                return read(response.json)
        said = f"HTTP {response.status}: {_message(response)}"
        fault = self.fault(response, said) or response.fault(said)
        if fault.remedy is Remedy.SLOW_DOWN and fault.wait is None:
            fault.wait = 10 * self._options.backoff  # their limits count by the minute
        if fault.remedy is Remedy.STOP and str(fault) == said:
            check = self.key_name if response.status in (401, 403) else "the address and the codes"
            raise Fault(f"{self.name} refused ({said}). Check {check}.", Remedy.STOP)
        raise fault

    def out_of_quota(self, said: str) -> Fault:
        return Fault(
            f"Your quota at {self.name} is spent ({said}). When it is renewed, the same command "
            "sends only the rest.",
            Remedy.STOP,
        )


def _message(response: Response) -> str:
    found = response.json
    for key in ("error", "message"):
        found = found.get(key, found) if isinstance(found, dict) else found
    return " ".join(str(found or response.text or "no message")[:2000].split())[:300]
