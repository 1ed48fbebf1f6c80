"""The method: its checks before a run, and its account after one."""

import os
from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

import attrs

from mt_eval_calls.http import REDACTED
from mt_eval_harness.config import RunConfig
from mt_eval_harness.context import Context
from mt_eval_harness.errors import InputError, StopRun
from mt_eval_harness.files import hash_value
from mt_eval_harness.hints import KINDS
from mt_eval_llm_openrouter import options as _options
from mt_eval_llm_openrouter.catalogue import Catalogue, Model
from mt_eval_llm_openrouter.endpoint import Server
from mt_eval_llm_openrouter.terms import check_terms

if TYPE_CHECKING:
    from mt_eval_llm_openrouter.jobs import Job
    from mt_eval_llm_openrouter.prompt import Prompt
    from mt_eval_llm_openrouter.request import Requests
    from mt_eval_llm_openrouter.reuse import Reuse

Entries = Sequence[dict[str, Any]]

_OF_THE_REQUEST = ("adapted", "examples_left_out", "material_left_out")


class LlmOpenRouter:
    """An LLM, through OpenRouter or any OpenAI-compatible server. The default method."""

    default = True
    uses_hints = KINDS
    Options = _options.Options

    def __init__(self, options: _options.Options, context: Context) -> None:
        from mt_eval_llm_openrouter.account import Account
        from mt_eval_llm_openrouter.coaching import Coaching

        self._options, self._context = options, context
        self._endpoint = Server(options.base_url, options.api_key_env, context.secret)
        self.sends_to = (self._endpoint.url,)
        self._coaching = (
            Coaching.read(options.coaching_file, context) if options.coaching_file else Coaching()
        )
        # Anthropic takes any higher one for 1.
        highest = 1 if self._endpoint.host == "api.anthropic.com" else 2
        if context.config.temperature > highest:
            raise InputError(f"This LLM's --temperature goes from 0 to {highest}.")
        self._catalogue = Catalogue.remembered(self._endpoint.url)
        self.model: str | None = None
        self._counted: set[str] = set()
        self._resumed: set[str] = set()
        self._replayed = 0
        self._account = Account()
        self._reuse: dict[str, Reuse] = {}
        self._shared = context.shared.setdefault(__name__, {"draw": os.urandom(8).hex()})
        self.ignored: list[str] = []

    @cached_property
    def _prompt(self) -> "Prompt":
        from mt_eval_llm_openrouter.prompt import Prompt

        source, target = self._context.source, self._context.target
        locale = self._context.config.target_locale
        if target is None or locale is None:
            raise InputError(
                "The corpus does not say what to translate into. Give --source-locale and "
                "--target-locale, such as en and crk."
            )
        if target.name == target.code:
            self._context.warn(
                "unknown-language",
                f"'{locale}' is no ISO 639 code, so the prompt cannot name the language. Give its "
                "code or its name to --target-locale.",
            )
        is_plain, conventions = self._options.format == "plain", self._context.conventions
        return Prompt(source, target, locale, self._coaching, is_plain, conventions)

    @property
    def _denies_training(self) -> bool:
        sharing = self._context.sharing
        return sharing == "local-only" or (sharing != "open" and not self._options.allow_training)

    def _requests(self, config: RunConfig) -> "Requests":
        from mt_eval_llm_openrouter.request import Requests

        model = self._catalogue.resolve(config.model)
        self._check_terms(model.id)
        url, deny, draw = self._endpoint.url, self._denies_training, self._shared["draw"]
        return Requests(url, model, self._prompt, self._options, config, deny, draw)

    async def __aenter__(self) -> Self:
        import asyncio

        from mt_eval_calls.cache import Cache
        from mt_eval_calls.caller import Caller
        from mt_eval_llm_openrouter.client import Client
        from mt_eval_llm_openrouter.request import no_price
        from mt_eval_llm_openrouter.upgrade import remove_key

        self.check_ready()
        options, context, shared = self._options, self._context, self._shared
        if self._endpoint.url not in shared:
            shared[self._endpoint.url] = asyncio.create_task(self._endpoint.catalogue())
        if is_live := isinstance(live := await shared[self._endpoint.url], Catalogue):
            self._catalogue = live
            await self._test(live.resolve(context.config.model))
        self._model = self._requests(context.config).model
        self.model = self._model.id
        if is_live and context.config.model is None:
            self._catalogue.check_default(self.model)
        if options.max_cost is not None and self._model.highest_price is None:
            raise InputError(no_price(self._model))
        caller = Caller(_options.NAME, options, context, context.config.concurrency)
        self._cache = Cache(_options.NAME, context)
        remove_key(self._cache, self._endpoint.key or "")
        self._client = Client(self._endpoint, options, self._catalogue, caller)
        return self

    async def look_up_prices(self) -> None:
        """For a later `preview`. No text is sent."""
        if isinstance(live := await self._endpoint.catalogue(), Catalogue):
            self._catalogue = live

    async def _test(self, model: Model) -> None:
        import asyncio

        if not model.can_be_tested:
            return
        if (key := f"{self._endpoint.url} {model.id}") not in self._shared:
            self._shared[key] = asyncio.create_task(self._endpoint.test_answer(model.id))
        if answer := await self._shared[key]:
            self._catalogue = attrs.evolve(self._catalogue, test_answers={model.id: answer})
            self._catalogue.remember()

    @property
    def opaque(self) -> bool:
        """A sample cannot be asked for again."""
        model = self._model
        is_hidden = model.is_alias or (model.is_self_hosted and not model.is_seen)
        return is_hidden and not self._context.config.temperature

    async def __aexit__(self, *_: object) -> None:
        await self._endpoint.close()
        self._cache.close()

    def check_ready(self) -> None:
        self._check_terms(self._context.config.model or "")
        self._endpoint.require_key()

    def _check_terms(self, model: str) -> None:
        check_terms(self._options, self._context, self._endpoint.url, model)

    def fingerprint(self) -> dict[str, Any]:
        prompt, model, server = hash_value(self._prompt.template), self._model, self._endpoint
        found = {"prompt": prompt, "host": server.host, "address": server.url}
        return found | {"served": model.served, "test_answer": model.test_answer}

    def matches_fingerprint(self, key: str, earlier: object) -> bool:
        """A measured server may be given another port, or hardware that rounds otherwise."""
        is_older = key == "served" and earlier in self._model.served_before
        return is_older or key in ("address", "test_answer")

    def resume_run(self, results: Entries) -> None:
        """Their cost is in the run's totals already, and their providers in none of ours yet."""
        for result in results:
            about = result["metadata"]
            if "cached" in about:  # or else a stage gave the answer
                self._resumed.add(result["source"])
                self._account.add(self._model, about)

    def forget(self, ids: Sequence[object]) -> None:
        """Those entries' replies could not be used, and are not to be given again."""
        self._cache.forget(ids)

    async def translate(self, entries: Entries, config: RunConfig) -> list[dict[str, Any]]:
        from mt_eval_llm_openrouter.batch import Batch
        from mt_eval_llm_openrouter.jobs import look_up
        from mt_eval_llm_openrouter.reuse import Reuse

        try:
            requests = self._requests(config)  # a stage may ask for another model
        except InputError as error:
            raise StopRun(str(error)) from error
        asked = [
            look_up(self._prompt.segment(e), requests, self._cache, tidy=True) for e in entries
        ]
        for entry, job in zip(entries, asked, strict=True):
            self._cache.note(entry["id"], job.key)
        jobs = {job.key: job for job in asked}
        batch = partial(Batch, self._client, requests, self._options.retries)
        reuse = self._reuse.setdefault(requests.shape, Reuse(requests.model, batch(None)))
        if not config.temperature:  # or else only this command's own replies are found
            await reuse.check(list(jobs.values()))
        new = [job for job in jobs.values() if job.answer is None]
        await batch(self._cache, reuse.stamp).translate(new)
        results = [
            {"id": entry["id"]} | self._result(jobs[job.key], jobs[job.key] in new, requests)
            for entry, job in zip(entries, asked, strict=True)
        ]
        if (stopped := self._client.caller.stopped) and any(job.error for job in new):
            raise StopRun(stopped, results)
        return results

    def _result(self, job: "Job", is_new: bool, requests: "Requests") -> dict[str, Any]:
        """A reply's cost is counted once a run, however many entries share it."""
        from mt_eval_llm_openrouter.upgrade import is_unchecked

        model, usage, job.usage = requests.model, job.usage, {"cost_usd": 0.0}
        if job.answer is None:
            return {"error": job.error, "usage": usage}
        if job.answer["text"].count(REDACTED) > job.segment["source"].count(REDACTED):
            self._context.warn(
                "redacted",
                f"A reply held the server's key, which was replaced by {REDACTED}. That changes "
                "the translation and its scores. If the key is an ordinary word, choose another "
                "and give --no-cache.",
            )
        is_counted = job.key in self._counted or job.segment["source"] in self._resumed
        replayed = not is_new and not is_counted
        self._counted.add(job.key)
        self._replayed += replayed
        self._account.unchecked += replayed and is_unchecked(job.answer, requests)
        about = {name: job.answer[name] for name in ("model", "provider")} | {"cached": not is_new}
        about |= {k: job.answer[k] for k in _OF_THE_REQUEST if job.answer.get(k)}
        if requests.changes:
            about["adapted"] = requests.changes | job.answer.get("adapted", {})
        self._account.add(model, about)
        return {
            "predicted": job.answer["text"],
            "usage": job.answer["usage"] if replayed else usage,
            "metadata": about,
        }

    def run_details(self) -> dict[str, Any]:
        """Also gives the warnings that only the whole run can show."""
        client, account = self._client, self._account
        account.warn(self._context.warn)
        if day := self._catalogue.expired(self._model.id):
            self._context.warn("retired-model", f"{self.model} is listed as retired on {day}.")
        self.model, self.ignored = account.answered(self._model.id), account.ignored(self._model.id)
        asked = "refused" if account.went_without("provider") else "deny"
        return {
            **client.caller.details(),
            **account.details,
            "replayed": self._replayed + len(self._resumed),
            "data_collection": asked if self._denies_training else "allow",
            "rejected_response_format": sorted(
                model for model, refused in client.refused.items() if "response_format" in refused
            ),
            "context_tokens": client.window(self._model).tokens,
        }

    def preview(self, batches: Sequence[Entries], config: RunConfig) -> dict[str, Any]:
        """Makes no request, so names and prices come from the last catalogue seen."""
        from mt_eval_calls.cache import Cache
        from mt_eval_llm_openrouter.jobs import look_up, preview
        from mt_eval_llm_openrouter.request import no_price

        requests, cache = self._requests(config), Cache(_options.NAME, self._context, create=False)
        model, endpoint, catalogue = requests.model, self._endpoint, self._catalogue
        jobs = [
            [look_up(self._prompt.segment(entry), requests, cache, tidy=False) for entry in batch]
            for batch in batches
        ]
        cache.close()
        if self._options.max_cost is not None and model.price is None:
            self._context.warn("no-price", no_price(model))
        is_gone = not catalogue.lists(model.id) or catalogue.expired(model.id)
        if catalogue.seen and catalogue.is_router and is_gone:
            self._context.warn("unlisted-model", catalogue.not_found(model.id))
        key = f"{endpoint.key_name} {'is set' if endpoint.key else 'not set'}"
        return {
            "model": model.id,
            "key": key if endpoint.key_name else "none is sent",
            **preview(jobs, requests),
        }
