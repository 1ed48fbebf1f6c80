"""Translating new text with the pipeline that a log measured."""

from mt_eval_harness._translate.cli.learn import learn
from mt_eval_harness._translate.cli.translate import translate
from mt_eval_harness.hooks import hookimpl


@hookimpl
def mt_eval_commands() -> dict[str, object]:
    return {"translate": translate, "learn": learn}


@hookimpl
def mt_eval_checks() -> dict[str, str]:
    return {"placeholders": f"{__name__}.check:check_placeholders"}
