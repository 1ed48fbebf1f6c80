"""The models that a server offers, their prices, and their short names."""

import contextlib
import difflib
import json
import math
import re
from datetime import date
from pathlib import Path
from typing import Any, Self

import attrs

from mt_eval_calls.http import is_nearby
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import hash_value, read_json, user_folder, write_text
from mt_eval_harness.terminal import money
from mt_eval_llm_openrouter.options import OPENROUTER

DEFAULT_MODEL = "google/gemini-2.5-flash"
_BUILT_IN = (DEFAULT_MODEL, "anthropic/claude-sonnet-4", "openai/gpt-4.1")
_FORMAT = "mt-eval-catalogue/1"
_HASHED = ("id", "pricing", "context_length", "top_provider", "meta")  # cache keys cover these
_KEPT = (
    *_HASHED,
    "expiration_date",
    "max_model_len",
    "owned_by",
    "supported_parameters",
    "canonical_slug",
    "created",
    "root",
    "digest",
)
_TESTED = ("llamacpp", "vllm")
_OFFERS = 6
_ROUTING = re.compile(r"(:(nitro|floor|exacto|online))*$")  # these work on any model, unlisted


@attrs.frozen
class Price:
    """US dollars a token, and a request."""

    prompt: float
    completion: float
    request: float
    cache_read: float | None = None
    cache_write: float | None = None

    def of(self, prompt_tokens: float, completion_tokens: float) -> float:
        return self.prompt * prompt_tokens + self.completion * completion_tokens + self.request


@attrs.frozen
class Model:
    id: str
    price: Price | None = None
    highest_price: Price | None = None
    """With every surcharge that the catalogue lists."""
    context_length: int | None = None
    longest_reply: int | None = None
    served: str | None = None
    """Tells apart the weights that a local server may hold under one name."""
    served_before: tuple[str, ...] = ()
    """What `served` may have been in earlier releases, which hashed less, or the whole list."""
    test_answer: str | None = None
    """A hash of what it answers to a fixed request, for a server that does not hash its weights."""
    can_be_tested: bool = False
    is_self_hosted: bool = False
    is_seen: bool = False
    """Whether any change to its weights shows in `served` or `test_answer`."""
    parameters: tuple[str, ...] | None = None
    """Those that it takes, if the server says."""
    full_name: str | None = None
    is_routed: bool = False
    is_ollamas: bool = False

    def answers_as(self, name: str | None) -> bool:
        """Whether a reply that gives that name is this model's. It may add a date or a tag."""
        if not name or name == self.full_name:
            return True
        own, given = (
            re.sub(":latest$", "", text.lower().rpartition("/")[2]) for text in (self.id, name)
        )
        if self.is_routed:  # what follows a colon chooses a provider, and no other weights
            own, given = own.partition(":")[0], given.partition(":")[0]
        return bool(re.fullmatch(rf"{re.escape(own)}(-\d{{4}}-\d\d-\d\d|-\d{{3,8}})?", given))

    @property
    def caches_on_request(self) -> bool:
        return self.is_routed and self.id.lstrip("~").startswith(("anthropic/", "qwen/"))

    @property
    def is_alias(self) -> bool:
        """Whether the server chooses which model answers."""
        return self.id.startswith("~") or self.id.endswith(("-latest", "/auto"))


@attrs.frozen
class Catalogue:
    url: str
    items: dict[str, dict[str, Any]]
    seen: str | None = None
    """The day it was fetched; None for the built-in list."""
    test_answers: dict[str, str] = attrs.Factory(dict)

    @classmethod
    def parse(cls, url: str, body: Any) -> Self | None:
        listed = body.get("data") if isinstance(body, dict) else None
        items = {
            item["id"]: {key: item[key] for key in _KEPT if key in item}
            for item in (listed if isinstance(listed, list) else ())
            if isinstance(item, dict) and isinstance(item.get("id"), str)
        }
        if not items:
            return None
        seen = body.get("seen") or date.today().isoformat()
        return cls(url, items, seen, as_dict(body.get("test_answers")))

    @classmethod
    def remembered(cls, url: str) -> Self:
        """The last one seen at that server, or else the built-in list."""
        built_in = {name: {"id": name} for name in _BUILT_IN if url == OPENROUTER}
        return cls._read(_file(url)) or cls(url, built_in)

    @classmethod
    def last_seen(cls) -> Self:
        """OpenRouter's if it was ever seen, or else any server's latest."""
        files = sorted(_file(OPENROUTER).parent.glob("*.json"), key=lambda f: -f.stat().st_mtime)
        found = filter(None, map(cls._read, [_file(OPENROUTER), *files]))
        return next(found, None) or cls.remembered(OPENROUTER)

    @classmethod
    def _read(cls, file: Path) -> Self | None:
        with contextlib.suppress(InputError, KeyError, TypeError):
            stored = read_json(file)
            if stored["format"] == _FORMAT:
                return cls.parse(stored["url"], stored)
        return None

    def remember(self) -> None:
        stored: dict[str, Any] = {"format": _FORMAT, "url": self.url, "seen": self.seen}
        stored["test_answers"] = self.test_answers
        with contextlib.suppress(InputError, OSError):  # a convenience, never worth a run
            _file(self.url).parent.mkdir(parents=True, exist_ok=True)
            write_text(_file(self.url), json.dumps(stored | {"data": list(self.items.values())}))

    @property
    def is_router(self) -> bool:
        """A router needs full names. A local server has no prices, and may take any name."""
        return self.url == OPENROUTER or any("pricing" in item for item in self.items.values())

    def lists(self, name: str) -> bool:
        return _ROUTING.sub("", name) in self.items

    def resolve(self, name: str | None) -> Model:
        if name is None:
            only_one = len(self.items) == 1 and not self.is_router
            name = next(iter(self.items)) if only_one else DEFAULT_MODEL
        listed = _ROUTING.sub("", name)
        if listed not in self.items and "/" not in listed:
            exact = [id_ for id_ in self.items if id_.partition("/")[2].lower() == listed.lower()]
            partly = [id_ for id_ in self.items if listed.lower() in id_.lower() and self.is_router]
            if len(candidates := exact or partly) > 1:
                raise InputError(
                    f"The model name '{name}' is ambiguous: it fits {', '.join(candidates[:8])}. "
                    "Give one in full, from `mt-eval list models --live`."
                )
            if exact:
                name, listed = exact[0] + name.removeprefix(listed), exact[0]
            elif self.is_router:
                raise InputError(self.not_found(name))
        return self.model(listed, name)

    def model(self, listed: str, name: str) -> Model:
        tagged = None if self.is_router or listed in self.items else self._tagged(listed)
        item = self.items.get(tagged or listed, {})
        pricing, provider = as_dict(item.get("pricing")), as_dict(item.get("top_provider"))
        overrides = pricing.get("overrides")
        tiers = [pricing, *map(as_dict, overrides if isinstance(overrides, list) else ())]
        price, highest = _price([pricing], ["prompt"], ["completion"]), None
        if price:
            highest = _price(
                tiers, ["prompt", "input_cache_write"], ["completion", "internal_reasoning"]
            )
        loaded = [] if self.is_router else [item] if item else list(self.items.values())
        weights = list(filter(None, map(_weights, loaded)))
        served = _hash(loaded) if loaded else None
        before = self._earlier_lists(tagged) if tagged else ()
        can_be_tested = any(own.get("owned_by") in _TESTED for own in loaded)
        parameters = item.get("supported_parameters")
        return Model(
            name,
            price,
            highest,
            _whole(item.get("context_length")) or _whole(item.get("max_model_len")),
            _whole(provider.get("max_completion_tokens")),
            served=hash_value([served, weights])[:16] if weights else served,
            served_before=(served, *before) if served and weights else before,
            test_answer=self.test_answers.get(name),
            can_be_tested=can_be_tested,
            is_self_hosted=not self.is_router
            and bool(weights or can_be_tested or is_nearby(self.url)),
            is_seen=name in self.test_answers or bool(weights and is_ollamas(item)),
            parameters=tuple(parameters) if parameters and isinstance(parameters, list) else None,
            full_name=item.get("canonical_slug"),
            is_routed=self.is_router,
            is_ollamas=is_ollamas(item),
        )

    def _tagged(self, name: str) -> str | None:
        """Ollama takes `smol`, in any case, for the model that it lists as `smol:latest`."""
        wanted = name.lower(), f"{name.lower()}:latest"
        return next((id_ for id_ in self.items if id_.lower() in wanted), None)

    def _earlier_lists(self, listed: str) -> tuple[str, ...]:
        """The hash of the list as it is, and as it was before models were added at either end."""
        items, at = list(self.items.values()), list(self.items).index(listed)
        lists = [items[start:] for start in range(at + 1)]
        lists += [items[:end] for end in range(at + 1, len(items))]
        return tuple(map(_hash, lists))

    def expired(self, name: str) -> str | None:
        """The day on which the model was to be withdrawn, if that is past."""
        given = self.items.get(_ROUTING.sub("", name), {}).get("expiration_date")
        with contextlib.suppress(ValueError):
            if (day := date.fromisoformat(str(given)[:10])) < date.today():
                return day.isoformat()
        return None

    def check_default(self, name: str) -> None:
        """No other model is ever taken in its place, since that would change every score."""
        day = self.expired(name)
        if self.lists(name) and not day:
            return
        why = f"was retired on {day}" if day else f"is not offered at {self.url}"
        offers = [self.model(id_, id_) for id_ in self._nearest(name)[:_OFFERS]]
        lines = "".join(f"\n  -m {model.id}{_shown(model.price)}" for model in offers)
        raise InputError(
            f"The default model, {name}, {why}. Nothing was spent. Choose a model:{lines}\n"
            f"`{self._list_command}` shows them all. With -m {name}, cached replies still answer."
        )

    def not_found(self, name: str) -> str:
        near = [id_ for id_ in self._nearest(name)[:3] if _likeness(name, id_) > 0.5]
        offer = f" Did you mean {' or '.join(near)}?" if near else ""
        return f"Model not found: '{name}'.{offer} See `{self._list_command}`."

    def _nearest(self, name: str) -> list[str]:
        """Of those that are alike, the higher version comes first."""
        current = sorted((i for i in self.items if i != name and not self.expired(i)), reverse=True)
        return sorted(current, key=lambda id_: -_likeness(name, id_))

    @property
    def _list_command(self) -> str:
        where = "" if self.url == OPENROUTER else f" --base-url {self.url}"
        return f"mt-eval list models --live{where}"


def _likeness(name: str, id_: str) -> float:
    """Whatever their versions."""
    wanted, listed = (re.sub(r"\d", "0", text.rpartition("/")[2].lower()) for text in (name, id_))
    return difflib.SequenceMatcher(None, wanted, listed).ratio()


def _shown(price: Price | None) -> str:
    if price is None:
        return ""
    prompt, completion = money(price.prompt * 1e6), money(price.completion * 1e6)
    return f"  ({prompt} in and {completion} out, for a million tokens)"


def is_ollamas(item: dict[str, Any]) -> bool:
    """Ollama lists NAME:TAG as the library's, and USER/NAME:TAG as that user's."""
    *users, name = str(item.get("id")).split("/")
    return item.get("owned_by") == "library" or (":" in name and item.get("owned_by") in users)


def _weights(item: dict[str, Any]) -> object:
    """What the server says of them. Only Ollama's `created` is theirs, and not the request's."""
    if is_ollamas(item):
        return item.get("digest") or item.get("created")
    return item.get("root") if item.get("root") != item["id"] else None


def _hash(items: list[dict[str, Any]]) -> str:
    return hash_value([{key: item[key] for key in _HASHED if key in item} for item in items])[:16]


def _file(url: str) -> Path:
    return user_folder() / "catalogues" / f"{hash_value(url)[:16]}.json"


def as_dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _whole(value: Any) -> int | None:
    return value if isinstance(value, int) and value > 0 else None


def _price(tiers: list[dict[str, Any]], prompt: list[str], completion: list[str]) -> Price | None:
    """The highest of those prices. One that is negative, missing or unreadable is unknown."""

    def highest(keys: list[str]) -> float | None:
        amounts = []
        for value in (tier.get(key) for tier in tiers for key in keys):
            with contextlib.suppress(TypeError, ValueError):
                amounts.append(float(value))  # type: ignore[arg-type]
        return max((amount for amount in amounts if 0 <= amount < math.inf), default=None)

    reading, writing = highest(prompt), highest(completion)
    if reading is None or writing is None:
        return None
    cached = highest(["input_cache_read"]), highest(["input_cache_write"])
    return Price(reading, writing, highest(["request"]) or 0.0, *cached)
