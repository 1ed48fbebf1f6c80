"""The server's Markdown and its memory."""

import asyncio
from concurrent.futures import Future

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mt_eval_champollion_export.serving.markdown import pieces

from mt_eval_champollion_export.serving.memory import Busy, Memory


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ("# Title\r\n\r\none\r\ntwo  \r\nthree", "# «Title»\r\n\r\n«one two»  \r\n«three»"),
        ("- [x] a\n  b\n\n    c\n1. **d** e", "- [x] «a b»\n\n    «c»\n1. **«d»** «e»"),
        ("> see [it](a_(b).md) or `x y`.", "> «see» [«it»](a_(b).md) «or» `x y`."),
        ("```py\n# a\n\nb\n```\nc\n\n    code\n", "```py\n# a\n\nb\n```\n«c»\n\n    code\n"),
        ("| a | b |\n|---|---|\n| c | 1 |", "| «a» | «b» |\n|---|---|\n| «c» | 1 |"),
        ("<b>a_b</b> {name} ⟦P_0⟧\n\n[c]: d.md", "<b>«a_b»</b> {name} ⟦P_0⟧\n\n[c]: d.md"),
    ],
)
def test_only_the_prose_of_markdown_is_translated(document, expected):
    assert "".join(f"«{text}»" if prose else text for text, prose in pieces(document)) == expected


@given(st.text("ab \n\r#>-*`[]()|_<\\"))
def test_markdown_loses_nothing_but_spacing(document):
    assert "".join(text for text, _ in pieces(document)).split() == document.split()


def test_memory_is_bounded():
    asked = []

    def translate(texts):
        asked.extend(texts)
        done = Future()
        if texts != ["slow"]:
            done.set_result([{"predicted": t, "error": None, "usage": {}} for t in texts])
        return done

    async def use():
        memory = Memory(translate, most_kept=500, most_waiting=300)
        for text in "abacab":
            await memory.outcomes([text])
        assert asked == list("abcb")
        slow = asyncio.create_task(memory.outcomes(["slow"]))
        await asyncio.sleep(0)
        with pytest.raises(Busy):
            await memory.outcomes(["more"])
        slow.cancel()

    asyncio.run(use())


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ("a <!-- b <!-- c --> d <!-- e", "«a» <!-- b <!-- c --> «d <!-- e»"),
        ("a ``b ` c`` d ` e", "«a» ``b ` c`` «d ` e»"),
        ("a[^b[^1] c", "«a»[«^b»[^1] «c»"),
    ],
)
def test_markup_that_is_never_closed_is_prose(document, expected):
    assert "".join(f"«{text}»" if prose else text for text, prose in pieces(document)) == expected
