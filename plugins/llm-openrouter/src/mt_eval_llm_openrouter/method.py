"""The method: its checks before a run, and its account after one."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from mt_eval_harness.config import RunConfig
from mt_eval_harness.context import Context
from mt_eval_harness.errors import InputError, StopRun
from mt_eval_harness.files import hash_value
from mt_eval_harness.hints import KINDS
from mt_eval_llm_openrouter import options as _options
from mt_eval_llm_openrouter.catalogue import Catalogue
from mt_eval_llm_openrouter.coaching import Coaching
from mt_eval_llm_openrouter.endpoint import REDACTED, Endpoint
from mt_eval_llm_openrouter.prompt import Prompt
from mt_eval_llm_openrouter.request import Requests, likely_cost, no_price, worst_cost

if TYPE_CHECKING:
    from mt_eval_llm_openrouter.batch import Job
    from mt_eval_llm_openrouter.cache import Cache

Entries = Sequence[dict[str, Any]]


class LlmOpenRouter:
    """An LLM, through OpenRouter or any OpenAI-compatible server. The default method."""

    default = True
    uses_hints = KINDS
    Options = _options.Options

    def __init__(self, options: _options.Options, context: Context) -> None:
        self._options, self._context = options, context
        self._endpoint = Endpoint.at(options.base_url, options.api_key_env, context.secret)
        self.sends_to = (self._endpoint.url,)
        self._coaching = (
            Coaching.read(options.coaching_file, context) if options.coaching_file else Coaching()
        )
        if context.config.temperature > 2:
            raise InputError("An LLM's --temperature goes from 0 to 2.")
        self._catalogue = Catalogue.remembered(self._endpoint.url)
        self.model: str | None = None
        self._counted: set[str] = set()
        self._resumed: set[str] = set()
        self._replayed = 0
        self._origins: dict[str, set[tuple[str | None, str | None]]] = {}

    @cached_property
    def _prompt(self) -> Prompt:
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
        return Prompt(source, target, locale, self._coaching, self._options.format == "plain")

    @property
    def _denies_training(self) -> bool:
        sharing = self._context.sharing
        return sharing == "local-only" or (sharing != "open" and not self._options.allow_training)

    def _requests(self, config: RunConfig) -> Requests:
        model = self._catalogue.resolve(config.model)
        url = self._endpoint.url
        return Requests(url, model, self._prompt, self._options, config, self._denies_training)

    def _open_cache(self, create: bool) -> "Cache":
        from mt_eval_llm_openrouter.cache import FILE, Cache

        folder = Path(self._context.config.cache_dir).expanduser()
        in_use = self._context.config.cache and (create or (folder / FILE).exists())
        return Cache(folder if in_use else None, self._context.warn)

    async def __aenter__(self) -> Self:
        import asyncio

        from mt_eval_llm_openrouter import http
        from mt_eval_llm_openrouter.client import Client
        from mt_eval_llm_openrouter.limits import Budget

        self._endpoint.require_key()
        config, cap = self._context.config, self._options.max_cost
        shared = self._context.shared.setdefault(__name__, {})
        if self._endpoint.url not in shared:
            shared[self._endpoint.url] = asyncio.create_task(http.fetch_catalogue(self._endpoint))
        if isinstance(live := await shared[self._endpoint.url], Catalogue):
            self._catalogue = live
        self._model = self._requests(config).model
        self.model = self._model.id
        if cap is not None and self._model.highest_price is None:
            raise InputError(no_price(self._model))
        self._warn_of_terms()
        budget = None if cap is None else shared.setdefault("budget", Budget(cap))
        self._cache = self._open_cache(create=True)
        key = self._endpoint.key or ""
        if "/" in key and len(key) >= 8:  # 0.1.0 stored a key that a server echoed with "\/"
            self._cache.replace(key, REDACTED)
        self._client = Client(
            self._endpoint, self._options, self._catalogue, config.concurrency, budget
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.close()
        self._cache.close()

    def _warn_of_terms(self) -> None:
        if self._context.sharing != "no-training" or self._endpoint.host == "localhost":
            return
        if self._options.allow_training:
            message = "As allowed, providers may store and train on this no-training text."
        elif self._endpoint.url != _options.OPENROUTER:
            message = (
                f"{self._endpoint.host} is asked not to train on this text in OpenRouter's way, "
                "which it may ignore. Check its own terms."
            )
        else:
            return
        self._context.warn("training", message)

    def fingerprint(self) -> dict[str, Any]:
        prompt = hash_value(self._prompt.template)
        return {"prompt": prompt, "host": self._endpoint.host, "served": self._model.served}

    def matches_fingerprint(self, key: str, earlier: object) -> bool:
        return key == "served" and earlier in self._model.served_before

    def resume_run(self, results: Entries) -> None:
        """Their cost is in the run's totals already, and their providers in none of ours yet."""
        for result in results:
            about = result["metadata"]
            if "cached" in about:  # or else a stage gave the answer
                self._resumed.add(result["source"])
                origin = about.get("model"), about.get("provider")
                self._origins.setdefault(self._model.id, set()).add(origin)

    async def translate(self, entries: Entries, config: RunConfig) -> list[dict[str, Any]]:
        from mt_eval_llm_openrouter.batch import Batch, Job

        try:
            requests = self._requests(config)  # a stage may ask for another model
        except InputError as error:
            raise StopRun(str(error)) from error
        segments = [self._prompt.segment(entry) for entry in entries]
        keys = [requests.key(segment) for segment in segments]
        jobs = {
            key: Job(key, segment, answer=self._cache.find(key, requests.earlier_keys(segment)))
            for key, segment in zip(keys, segments, strict=True)
        }
        new = [job for job in jobs.values() if job.answer is None]
        await Batch(self._client, requests, self._cache, self._options.retries).translate(new)
        results = [
            {"id": entry["id"]} | self._result(jobs[key], jobs[key] in new, requests.model.id)
            for entry, key in zip(entries, keys, strict=True)
        ]
        if self._client.stopped and any(job.error for job in new):
            raise StopRun(self._client.stopped, results)
        return results

    def _result(self, job: "Job", is_new: bool, model: str) -> dict[str, Any]:
        """A reply's cost is counted once a run, however many entries share it."""
        usage, job.usage = job.usage, {"cost_usd": 0.0}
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
        origin = {name: job.answer[name] for name in ("model", "provider")}
        self._origins.setdefault(model, set()).add((origin["model"], origin["provider"]))
        return {
            "predicted": job.answer["text"],
            "usage": job.answer["usage"] if replayed else usage,
            "metadata": origin | {"cached": not is_new},
        }

    def run_details(self) -> dict[str, Any]:
        """Also gives the warnings that only the whole run can show."""
        client, warn = self._client, self._context.warn
        providers: set[str] = set()
        for model, origins in self._origins.items():
            answered, served = (
                sorted(set(filter(None, side))) for side in zip(*origins, strict=True)
            )
            providers.update(served)
            if len(served) > 1:
                warn(
                    "providers",
                    f"{model} was served by several providers ({', '.join(served)}), whose output "
                    "can differ. Each entry's metadata names its own. See the option `provider`.",
                )
            asked = model.partition(":")[0]
            if len(answered) > 1 or (answered and not answered[0].startswith(asked)):
                warn("other-model", f"{model} was asked for, and {', '.join(answered)} answered.")
        if client.lost:
            warn(
                "cost-unsure",
                f"{client.lost} of the requests ended with no account of their cost. Any charge "
                "for them is missing from the totals.",
            )
        return {
            "requests": client.requests,
            "replayed": self._replayed + len(self._resumed),
            "spent_usd": None if client.lost and not client.spent else client.spent,
            "unaccounted_requests": client.lost,
            "providers": sorted(providers),
            "data_collection": "deny" if self._denies_training else "allow",
            "rejected_response_format": sorted(client.without_format),
        }

    def preview(self, batches: Sequence[Entries], config: RunConfig) -> dict[str, Any]:
        """Makes no request, so names and prices come from the last catalogue seen."""
        requests, cache = self._requests(config), self._open_cache(create=False)
        model, endpoint = requests.model, self._endpoint
        hinted = [[self._prompt.segment(entry) for entry in batch] for batch in batches]
        new = [
            [
                s
                for s in batch
                if not any(map(cache.get, [requests.key(s), *requests.earlier_keys(s)]))
            ]
            for batch in hinted
        ]
        cache.close()
        groups = (
            [[s] for batch in new for s in batch] if self._prompt.plain else list(filter(None, new))
        )
        bodies = [requests.body(group) for group in groups]
        likely = [
            likely_cost(model, body, group) for body, group in zip(bodies, groups, strict=True)
        ]
        if self._options.max_cost is not None and model.price is None:
            self._context.warn("no-price", no_price(model))
        if (
            self._catalogue.seen
            and self._catalogue.is_router
            and not self._catalogue.lists(model.id)
        ):
            self._context.warn("unlisted-model", self._catalogue.not_found(model.id))
        self._warn_of_terms()
        size = 1 if self._prompt.plain else None
        first = (groups or [batch[:size] for batch in hinted] or [[]])[0]
        messages = self._prompt.messages(first) if first else []
        key = f"{endpoint.key_name} {'is set' if endpoint.key else 'not set'}"
        return {
            "model": model.id,
            "key": key if endpoint.key_name else "none is sent",
            "requests": len(groups),
            "cached": sum(map(len, hinted)) - sum(map(len, new)),
            "likely_cost_usd": None if None in likely else sum(filter(None, likely)),
            "worst_cost_usd": None if None in likely else sum(worst_cost(model, b) for b in bodies),
            "first_prompt": "\n\n".join(f"[{m['role']}]\n{m['content']}" for m in messages),
        }
