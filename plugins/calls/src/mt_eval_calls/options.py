"""The options that every such method has."""

from urllib.parse import urlsplit

import attrs

from mt_eval_harness.context import Context
from mt_eval_harness.errors import InputError
from mt_eval_harness.options import option
from mt_eval_harness.sharing import is_loopback, may_send

__all__ = ["CallOptions", "HostOptions"]


@attrs.frozen(kw_only=True)
class CallOptions:
    max_cost: float | None = option(
        None,
        "stop before the whole command spends more US dollars than this",
        flag="--max-cost",
        minimum=0,
        fingerprint=False,
    )
    retries: int = option(4, "further tries after a fault", minimum=0, fingerprint=False)
    backoff: float = option(0.5, "seconds before the first retry", minimum=0, fingerprint=False)
    stop_after: int = option(
        3,
        "stop the run when so many requests in a row fail every try; 0 never does",
        minimum=0,
        fingerprint=False,
    )
    timeout: float = option(
        300.0, "the most seconds that one request may take", minimum=0.01, fingerprint=False
    )
    deadline: float | None = option(
        None, "the most seconds that the whole run may take", minimum=0, fingerprint=False
    )


@attrs.frozen(kw_only=True)
class HostOptions(CallOptions):
    allow_training: bool = option(
        False, "let the service train on no-training text", fingerprint=False
    )
    vouch_host: str | None = option(
        None, "a host whose terms, as you have read, rule out training", fingerprint=False
    )

    def trusts(self, url: str) -> bool:
        """Whether no-training text may go to that server without its own promise."""
        vouched = (self.vouch_host or "").strip().lower()
        host = vouched.split("//")[-1].split("/")[0]
        server = urlsplit(url.lower())
        return self.allow_training or is_loopback(url) or host in (server.hostname, server.netloc)

    def check_host(self, name: str, context: Context, risk: str | None) -> None:
        """Refuse a server that may train on the run's text. `risk` says why it may, if it may."""
        if risk is None or may_send(context.sharing, None, promised=False):
            return
        if not may_send(context.sharing, None, promised=self.allow_training):
            raise InputError(
                "This text may not be trained on, as with any text that is not marked open. "
                f"{risk} If the text's owners allow training, give "
                f"--set {name}.allow_training=true."
            )
        context.warn("training", f"As allowed, {name} may train on this no-training text.")

    def unknown_terms(self, name: str, url: str) -> str | None:
        """The `risk` of a host that has promised nothing, unless the user vouches for it."""
        if attrs.evolve(self, allow_training=False).trusts(url):
            return None
        host = urlsplit(url).hostname
        return (
            f"The terms of {host} are not known. If you have read them and they rule out training, "
            f"give --set {name}.vouch_host={host}."
        )
