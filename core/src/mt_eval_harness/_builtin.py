"""What core itself offers, through the same hooks as any plugin."""

from typing import Any

from mt_eval_harness.hooks import hookimpl


class CopySource:
    """Returns the source unchanged: the floor that any method should beat."""

    sends_to = ()

    async def translate(
        self, entries: list[dict[str, Any]], config: object
    ) -> list[dict[str, Any]]:
        return [
            {"id": e["id"], "predicted": e["source"], "usage": {"cost_usd": 0}} for e in entries
        ]


@hookimpl
def mt_eval_methods() -> dict[str, Any]:
    return {"copy-source": CopySource}


@hookimpl
def mt_eval_checks() -> dict[str, str]:
    return {"failures": "mt_eval_harness._scoring.scorer:check_failures"}
