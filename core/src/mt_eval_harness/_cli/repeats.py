"""Flags that take one value and were given several. click keeps the last, and says nothing."""

from collections import Counter
from collections.abc import Iterator, Sequence

import click

from mt_eval_harness._cli.flags import comma_list


def repeated_flags(
    command: click.Command, args: Sequence[str], parent: click.Context
) -> Iterator[str]:
    """A warning for each, in any plugin's command too. Values stay out: one may hold a password."""
    context = click.Context(command, parent, command.name, resilient_parsing=True)
    values, rest, order = command.make_parser(context).parse_args(list(args))
    for param, times in Counter(order).items():
        if not isinstance(param, click.Option) or param.is_flag or param.count:
            continue
        if times > 1 and not param.multiple:
            advice = (
                " For several, put commas between them." if param.callback is comma_list else ""
            )
            yield f"{_given(max(param.opts, key=len), times)}{advice}"
        elif param.multiple and "--set" in param.opts:
            keys = Counter(text.partition("=")[0] for text in values.get(str(param.name), ()))
            yield from (_given(f"--set {key}", n) for key, n in keys.items() if n > 1)
    if (
        rest
        and isinstance(command, click.Group)
        and (inner := command.get_command(context, rest[0]))
    ):
        yield from repeated_flags(inner, rest[1:], context)


def _given(flag: str, times: int) -> str:
    return f"{flag} was given {times} times, but takes one value, so only the last is used."
