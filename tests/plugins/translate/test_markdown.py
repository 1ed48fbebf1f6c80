"""Only the prose of Markdown is translated, and what is written has the source's structure."""

import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from mt_eval_harness.documents import split_markdown

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def changed(text, change):
    document = split_markdown(text)
    for position, passage in enumerate(document.passages):
        document.put(position, change(passage.text))
    return document.content()


def shouted(text):
    return re.sub(r"<[^<>]*>|\w+://\S+|&\w+;|(.)", lambda m: m[0].upper() if m[1] else m[0], text)


def structure(text):
    kept = ("code_inline", "html_inline", "fence", "code_block")
    tokens = [each for token in PARSER.parse(text) for each in token.children or [token]]
    return [
        (token.type, token.attrs, token.content if token.type in kept else "")
        for token in tokens
        if token.type not in ("text", "softbreak", "inline")
    ]


@pytest.mark.parametrize(
    "expected",
    [
        "---\ntitle: a\n---\n# TITLE {#id}\r\n\r\nONE\r\nTWO  \r\nTHREE\n\nHEAD\n===",
        "---\ra: b\r---\rTEXT\rMORE",
        "[^a]: B C\n\n    D\n    E\n\nF\n\n    code\n\n!!! note\n    G\n\n    - H",
        "A\n{% highlight ruby %}\nputs b\n\nc\n{% endhighlight %}\nD",
        "+++\na = 'b'\n+++\nTEXT",
        "---\n\nTEXT\n\n---\n",
        "* [x] A\n  B\n\n    C\n7) **D** E\n7) ~~F~~ _G_",
        "> SEE [IT](a_(b).md 'c') OR ``x ` y``\n> AND <https://a.b> OR https://a.b/c\\_d?e&amp;f",
        "```py\n# a\n\nb\n```\nC\n\n    code\n- D\n\n  ~~~\n  e\n  ~~~",
        "| A | B \\| C |\n|:--|---|\n| `d` | 1 |\n| A | A |",
        "<b>A_B</b> ![C](d.png) [E][f] G[^h] $i^2$ {{ j_k_l }} [[m]]\n\n[f]: n.md\n\n[^h]: O P",
        '<div class="a"\n  id="b">\n<p>C <em>D</em></p>\n</div>',
        "<!-- e\n\nf -->\n<script>\ng\n</script>",
        "> [!note]\n> A\n\n:::tip\nB\n:::\n\n$$\nc = d\n$$",
        "A ` B * C [ D <!-- E",
        "![A *B* 2 * C `d`](e.png 'f') ![g.png](j) ![h_1](i)\n\n> ![K\n> L](m)",
    ],
)
def test_only_prose_is_translated(expected):
    assert changed(expected.lower(), shouted) == expected


def test_a_link_that_is_named_by_its_text_keeps_its_target():
    assert changed("[a] and [a][]\n\n[a]: b.md", shouted) == "[A][a] AND [A][a]\n\n[a]: b.md"


def test_a_sentence_is_one_passage_with_tags_for_its_markup():
    (passage,) = split_markdown("\n- Run `a` in **the\n  [box](b)**.").passages
    assert passage.text == "Run <code1/> in <bold2>the\n<link3>box</link3></bold2>."
    assert passage.place == "Line 2"


@pytest.mark.parametrize(
    ("source", "translation", "expected"),
    [
        ("a", "1. ye` se`", "1\\. ye\\` se\\`"),
        ("a", "# b", "\\# b"),
        ("a", "snake_case 2 * 3 [sic]", "snake_case 2 * 3 [sic]"),
        ("| a |\n|---|", "b | c", "| b \\| c |\n|---|"),
        ("a *b* c", "d <italic1> e </italic1> f", "d *e* f"),
        ("a [b](c)", "d!<link1>e</link1>", "d\\![e](c)"),
    ],
)
def test_a_methods_signs_stay_text(source, translation, expected):
    assert changed(source, lambda _: translation) == expected


def test_emphasis_that_cannot_be_written_is_refused():
    with pytest.raises(ValueError, match="emphasis"):
        changed("_a_ b", lambda _: "<italic1>c</italic1>pi")


PARTS = [
    "a",
    "b c.",
    " ",
    "\n",
    "\r\n",
    "\n\n",
    "\t",
    "# ",
    "> ",
    "- ",
    "1. ",
    "*",
    "**",
    "_",
    "`",
    "```",
]
PARTS += [
    "[",
    "]",
    "](u)",
    "![",
    "|",
    "\n|-|-|\n",
    "\\",
    "<b>",
    "<div>",
    "~~",
    "&amp;",
    "---",
    "\xa0",
]


@given(st.lists(st.sampled_from(PARTS), max_size=25).map("".join))
@example("~~~a~~~ b")
def test_any_document_keeps_its_structure(text):
    assert changed(text, str) == text
    document = split_markdown(text)
    for position, passage in enumerate(document.passages):
        try:
            document.put(position, re.sub(r"\ba\b", "wâpos", passage.text))
        except ValueError:
            continue
    assert structure(document.content()) == structure(text)
