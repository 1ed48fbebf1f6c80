"""All that this plugin knows of the caches of releases 0.1.0 and 0.2.0."""

from typing import TYPE_CHECKING, Any

from mt_eval_calls.http import REDACTED
from mt_eval_llm_openrouter import answers
from mt_eval_llm_openrouter.prompt import Segment
from mt_eval_llm_openrouter.reasoning import CutOff
from mt_eval_llm_openrouter.request import Requests

if TYPE_CHECKING:
    from mt_eval_calls.cache import Cache

Answer = dict[str, Any]


def remove_key(cache: "Cache", key: str) -> None:
    """0.1.0 stored a key that a server had echoed with its slashes escaped."""
    if "/" in key and len(key) >= 8:
        cache.replace(key, REDACTED)


def stored_answer(
    segment: Segment, requests: Requests, cache: "Cache", tidy: bool
) -> Answer | None:
    """As this release would have stored it. With `tidy`, the cache is brought up to date too."""
    key = requests.key(segment)
    if not (answer := cache.get(key)):
        # They hashed less of a local server's weights, or its whole list of models.
        model = requests.model
        earlier = [model.served] * bool(model.test_answer) + [*model.served_before]
        keys = (requests.key_under(served, segment) for served in earlier)
        answer = next(filter(None, map(cache.get, keys)), None)
        if answer and tidy:
            cache.put({key: answer})
    if answer and not (answer := _mended(answer, segment, requests)) and tidy:
        cache.remove(key)
    return answer


def _mended(answer: Answer, segment: Segment, requests: Requests) -> Answer | None:
    if "reasoning" in requests.changes.keys() - answer.get("adapted", {}).keys():
        return None  # it was sent under a name that this server ignores
    try:
        if requests.prompt.plain and _is_first(answer):  # the model's reasoning was kept in it
            answer["text"] = answers.after_reasoning(answer["text"], segment["source"])
    except CutOff:
        return None
    return answer if answer["text"].strip() else None


def _is_first(answer: Answer) -> bool:
    return "adapted" not in answer


def is_unchecked(answer: Answer, requests: Requests) -> bool:
    """Whether it is Ollama's, from when nothing looked for a prompt that was cut."""
    return requests.model.is_ollamas and _is_first(answer)
