"""What a server's reply means: a completion, or a fault and its remedy."""

import contextlib
import enum
import json
import math
import re
import time
from datetime import UTC, datetime
from typing import Any

import attrs

from mt_eval_calls.http import Response
from mt_eval_llm_openrouter.catalogue import as_dict
from mt_eval_llm_openrouter.parameters import Changes, refused_in


class Remedy(enum.Enum):
    RETRY = enum.auto()
    SLOW_DOWN = enum.auto()
    SPLIT = enum.auto()
    """The reply is too long, or one of the entries is refused."""
    SHORTEN = enum.auto()
    """The prompt is too long."""
    MORE_TOKENS = enum.auto()
    """The model used them all up before it wrote anything."""
    FEWER_TOKENS = enum.auto()
    ADAPT = enum.auto()
    FAIL = enum.auto()
    STOP = enum.auto()
    # These stop the run too, with advice of their own.
    BAD_KEY = enum.auto()
    NO_CREDIT = enum.auto()
    NO_MODEL = enum.auto()
    NO_PROVIDER = enum.auto()


@attrs.frozen
class Usage:
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cost_usd: float | None = None


@attrs.frozen
class Reply:
    text: str
    """The model's words, or the fault's description."""
    remedy: Remedy | None = None
    wait: float | None = None
    usage: Usage | None = None
    """None where nothing was billed, as far as is known."""
    lost: bool = False
    """The request may have been billed, but no account of it came back."""
    model: str | None = None
    provider: str | None = None
    is_ollama: bool = False
    refused: tuple[str, ...] = ()
    """The parameters that an error names."""
    context: int | None = None
    """The model's context in tokens, if an error gives it."""
    changes: Changes = attrs.Factory(dict)


_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|maximum context|exceed_context|max_tokens_exceeded|"
    r"token_limit_exceeded|too[ _](long|large)|too many tokens|max_model_len"
)
_CONTEXT = re.compile(
    r"(?:max_model_len=(?:max_total_tokens=)?|(?:context|model) length (?:is|of) (?:only )?|"
    r"\"n_ctx\": )(\d{3,9})\b"
)
_CONTENT = re.compile(r"content_policy|content_filter|refusal|flagged|moderation|\"reasons\"")
_FORMAT = re.compile(r"response[_ ]format|json[_ ](schema|mode|object)|structured[_ ]output")
_NO_MODEL = re.compile(
    r"not a valid model|(invalid|unknown|no such) model|model_not_found|no endpoints found for|"
    r"model.{,80}(not found|does not exist|not available|retired|deprecated)"
)
_BAD_KEY = re.compile(r"api.key.(is )?(not valid|invalid|expired)|(valid|incorrect).api.key")
_NO_CREDIT = re.compile(r"credit balance|insufficient[ _](balance|credit|funds)|billing[ _]hard")
_POLICY = re.compile(r"data[ _](policy|collection)|privacy")
_TYPES = {
    "authentication": 401,
    "payment_required": 402,
    "permission_denied": 403,
    "content_policy_violation": 403,
    "refusal": 403,
    "not_found": 404,
    "payload_too_large": 413,
    "unprocessable": 422,
    "rate_limit_exceeded": 429,
    "invalid_request": 400,
    "invalid_prompt": 400,
}


def interpret(response: Response) -> Reply:
    status, raw, body = response.status, response.text, response.json
    if not isinstance(body, dict) and status == 200:
        what = f"not whole JSON: {_short(raw)}" if raw.strip() else "blank"
        return Reply(f"the server's reply was {what}", Remedy.RETRY, lost=True)
    body = as_dict(body[0] if isinstance(body, list) and body else body)  # Google sends a list
    choices = body.get("choices")
    choice = as_dict(choices[0] if isinstance(choices, list) and choices else None)
    usage = _usage(body.get("usage"))
    if (error := body.get("error") or choice.get("error")) or status != 200:
        fault = _fault(response, error or body or raw)
        return attrs.evolve(fault, usage=usage if usage and usage.cost_usd else None)
    reply = _completion(choice)
    billed = reply.remedy is not Remedy.RETRY
    return attrs.evolve(
        reply,
        usage=usage or (Usage() if billed else None),
        model=_text(body.get("model")),
        provider=_text(body.get("provider")),
        is_ollama=body.get("system_fingerprint") == "fp_ollama",
    )


def _completion(choice: dict[str, Any]) -> Reply:
    message, finish = as_dict(choice.get("message")), choice.get("finish_reason")
    content = message.get("content")
    if isinstance(content, list):
        parts = [part for part in map(as_dict, content) if part.get("type", "text") == "text"]
        content = "".join(_text(part.get("text")) or "" for part in parts)
    content = _text(content) or ""
    if finish == "content_filter" or message.get("refusal"):
        return Reply(f"the model refused: {_short(message.get('refusal') or finish)}", Remedy.SPLIT)
    if finish == "length":
        remedy = Remedy.SPLIT if content.strip() else Remedy.MORE_TOKENS
        return Reply("the reply was cut off at its token limit", remedy)
    if finish == "error" or not content.strip():
        return Reply(f"the reply had no usable content (finish_reason: {finish})", Remedy.RETRY)
    return Reply(content)


def _fault(response: Response, error: Any) -> Reply:
    fields = as_dict(error)
    metadata, availability = as_dict(fields.get("metadata")), as_dict(fields.get("availability"))
    kind = _text(metadata.get("error_type") or fields.get("error_type"))
    codes = [
        _number(fields.get("code")),
        _number(fields.get("http_status")),
        _TYPES.get(kind or ""),
    ]
    code = int(next((c for c in codes if c and 400 <= c < 600), response.status))
    said = _short(fields.get("message") or error or "no message")
    if detail := metadata.get("raw") or metadata.get("reasons"):
        said += f" ({_short(detail)})"
    text = f"HTTP {code}: {said}"
    # The user's own text, which moderation quotes, must not decide the remedy.
    own = {**fields, "metadata": {k: v for k, v in metadata.items() if k != "flagged_input"}}
    about = json.dumps(own if fields else error).lower()
    given = *as_dict(metadata.get("headers")).items(), *response.headers.items()
    limits = {"retry-after": str(availability.get("retry_after"))}
    limits |= {name.lower(): str(value) for name, value in given}
    reset = _reset(limits.get("x-ratelimit-reset"))
    wait = attrs.evolve(response, headers=limits).wait
    if code == 429 and re.search("free_tier_daily|free-models-per-day", about):
        when = (
            f" It resets at {datetime.fromtimestamp(reset, UTC):%Y-%m-%d %H:%M} UTC."
            if reset
            else ""
        )
        return Reply(f"The daily quota for free models is spent ({text}).{when}", Remedy.STOP)
    if code == 429 and wait is None and reset:
        wait = max(0.0, reset - time.time())
    if code in (400, 422) and not _TOO_LONG.search(about) and (refused := refused_in(about)):
        return Reply(text, Remedy.ADAPT, refused=refused)
    remedy = _remedy(code, about, wait is not None)
    if remedy is Remedy.RETRY and availability.get("retryable") is False:
        remedy = Remedy.FAIL
    if remedy is Remedy.ADAPT:
        return Reply(text, remedy, refused=("response_format",))
    size = _CONTEXT.search(about)
    return Reply(text, remedy, wait, context=int(size[1]) if size else None)


def _remedy(code: int, about: str, may_wait: bool) -> Remedy:
    spent = re.search("openrouter_credits|openrouter_key_limit|insufficient_quota", about)
    if code == 402:
        return Remedy.SLOW_DOWN if may_wait and not spent else Remedy.NO_CREDIT
    if code == 429 and "request too large" in about:  # for a whole minute's tokens, so never sent
        return Remedy.FEWER_TOKENS
    if code == 429:
        return Remedy.NO_CREDIT if spent else Remedy.SLOW_DOWN
    if code == 401 or (code in (400, 403) and _BAD_KEY.search(about)):
        return Remedy.BAD_KEY
    if code == 400 and (spent or _NO_CREDIT.search(about)):
        return Remedy.NO_CREDIT
    if code in (400, 403) and _CONTENT.search(about):
        return Remedy.SPLIT
    if code == 403:
        return Remedy.NO_CREDIT if spent or re.search("limit|budget|credit", about) else Remedy.STOP
    if code in (400, 404, 503) and _POLICY.search(about):
        return Remedy.NO_PROVIDER
    if _FORMAT.search(about):
        return Remedy.ADAPT
    if code in (400, 404) and _NO_MODEL.search(about):
        return Remedy.NO_MODEL
    if code in (200, 400) and _TOO_LONG.search(about):
        names_limit = re.search(
            "max_(completion_)?tokens|in the (completion|output)|output tokens", about
        )
        return Remedy.FEWER_TOKENS if names_limit else Remedy.SHORTEN
    if code in (413, 422):
        return Remedy.SHORTEN if code == 413 else Remedy.SPLIT
    if code in (404, 405, 407):
        return Remedy.STOP
    return Remedy.RETRY if code in (200, 408) or code >= 500 else Remedy.FAIL


def _usage(given: Any) -> Usage | None:
    if not isinstance(given, dict):
        return None
    tokens = [_number(given.get(key)) for key in ("prompt_tokens", "completion_tokens")]
    cost = _number(given.get("cost"))
    if cost is not None and given.get("is_byok"):  # the provider bills the user's own key besides
        upstream = _number(as_dict(given.get("cost_details")).get("upstream_inference_cost"))
        cost = None if upstream is None else cost + upstream
    prompt, completion = (None if number is None else int(number) for number in tokens)
    cached = int(_number(as_dict(given.get("prompt_tokens_details")).get("cached_tokens")) or 0)
    if prompt is not None and cached > prompt:  # then the count is of the rest alone
        prompt += cached
    return Usage(prompt, completion, cost)


def _reset(value: Any) -> float | None:
    """Unix time in seconds, from seconds or milliseconds."""
    number = _number(value) or 0
    seconds = number / 1000 if number > 1e11 else number
    return seconds if 1e9 < seconds < 1e11 else None


def _number(value: Any) -> float | None:
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        if not isinstance(value, bool) and 0 <= float(value) < math.inf:
            return float(value)
    return None


def _text(value: Any) -> str | None:
    return value if isinstance(value, str) else None


def _short(value: object) -> str:
    return " ".join(str(value)[:2000].split())[:300]
