"""JSON, Markdown and SRT: the words change, and every other byte stays."""

import json
import re
from pathlib import Path

import pysubs2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import SAMPLE, write

WORDS = [
    "a",
    "Ñu b.",
    "e\u0301",
    "ᑖᓂᓯ᙮",
    " ",
    "k'",
    "''",
    '"',
    "\\",
    "{n}",
    "%s",
    "<i>",
    "</i>",
    "*",
    "😀",
]
WORDS += [
    "{n, plural, one {a} other {# b}}",
    "https://a.example/b",
    "ZX1X",
    "-",
    "`",
    "\u2028",
    "\t",
]
LINE = st.lists(st.sampled_from(WORDS), min_size=1, max_size=6).map("".join).filter(str.strip)
TEXT = st.lists(LINE, max_size=3).map("\n".join)
VALUES = st.recursive(
    TEXT | st.none() | st.booleans() | st.integers(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(LINE, inner, max_size=3),
    max_leaves=8,
)
FILES = {
    "a.json": st.builds(
        json.dumps, VALUES, indent=st.sampled_from([None, 3, "\t"]), ensure_ascii=st.booleans()
    ),
    "a.md": st.lists(st.sampled_from(["# ", "- ", "> ", "\n", "\n\n", "|"]) | TEXT).map("".join),
    "a.srt": st.lists(TEXT, max_size=4).map(
        lambda cues: "\n\n".join(f"7\n00:00:01,000 --> 00:00:02,500\n{cue}" for cue in cues)
    ),
}
LOCALE = """{
\t"a.b": "one {n}",  "a": {"b": ["two", 1.50, true, null, "", "3", {"two": "caf\\u00e9 \\"x\\""}]},
\t"a.b": " three\\nFour\\n", "logo": "img/logo.png", "site": "https://a.example/b", "big": 1e999
}"""
FILM = """3
00:00:01,000 --> 00:00:02,500 X1:1 X2:2
{\\an8}<i>we walk home and
we talk</i>

4
00:00:03,000 --> 00:00:04,000
- who is it?
- <font color="red">me</font>, ana.
5
00:00:05,000 --> 00:00:06,000
1984

"""


@pytest.mark.slow
@pytest.mark.parametrize("name", FILES)
def test_a_copy_is_byte_for_byte(run, cli, name):
    report = run("--corpus", SAMPLE, "--method=copy-source", "--metrics=chrf")["log_path"]

    @settings(max_examples=25)
    @given(
        FILES[name],
        st.sampled_from(["\n", "\r\n"]),
        st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    )
    def check(text, line_end, encoding):
        data = text.replace("\n", line_end).encode(encoding)
        cli("translate", "--report", report, write(name, data), "-o", f"out-{name}")
        assert Path(f"out-{name}").read_bytes() == data

    check()


@pytest.mark.slow
def test_json_changes_only_in_its_texts(method):
    expected = (
        LOCALE.replace("one {", "ONE {").replace('["two"', '["TWO"').replace("three", "THREE")
    )
    expected = expected.replace("Four", "FOUR").replace('caf\\u00e9 \\"x', 'CAFÉ \\"X')
    assert method.file("a.json", LOCALE).decode() == expected
    assert "Skipped 1 value" in method.said
    assert method.command("a.json").stdout == expected
    assert method.file("a.JSON", LOCALE.encode("utf-16")) == expected.encode("utf-16")
    assert method.file("a.json", '["é"]'.encode("cp1252"), "--encoding=cp1252") == '["É"]'.encode()


def test_a_files_other_strings_show_that_it_is_not_icu(method):
    method.says = lambda text: text.replace("to ", "k'")
    assert json.loads(method.file("a.json", ["to {a}"])) == ["k’{a}"]
    assert "apostrophe is written as ’" in method.said
    assert json.loads(method.file("a.json", ["to {a}", "to {{b}}"])) == ["k'{a}", "k'{{b}}"]


def test_subtitles_keep_their_numbers_times_tags_and_lines(method):
    output = method.file("a.srt", FILM.replace("\n", "\r\n")).decode()
    kept = r"<[^<>]*>|\{\\an8\}|(.)"
    expected = re.sub(kept, lambda m: m[0].upper() if m[1] else m[0], FILM)
    assert output == expected.replace("\n", "\r\n")
    assert method.sent == [
        "we walk home and we talk",
        "who is it?",
        "ZX1X me ZX2X, ana.",
        "me, ana.",
    ]
    method.says = lambda text: f"{text}\n\n9\nmore"
    was, now = (pysubs2.SSAFile.from_string(t) for t in (FILM, method.file("a.srt", FILM).decode()))
    assert [(cue.start, cue.end) for cue in now] == [(cue.start, cue.end) for cue in was]
    method.says = lambda _: "00:00:09,000 --> 00:00:10,000"
    assert method.file("a.srt", FILM, code=3).decode() == FILM


def test_markdown_is_wrapped_as_it_was(method):
    method.says = lambda text: text.replace("uno dos", "pêyak êkwa nîso")
    page = "> uno dos tres y\r\n> cuatro *cinco* seis.\r\n> Siete.\r\n"
    expected = "> pêyak êkwa nîso\r\n> tres y cuatro *cinco* seis.\r\n> Siete.\r\n"
    assert method.file("a.md", page).decode() == expected


@pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        ("a.json", '{\n"a": "b",\n// c\n}', "line 3"),
        ("a.json", '[\n"a\\ud800"]', "line 2"),
        ("a.json", "", "line 1"),
        ("a.json", "[" * 5000 + "]" * 5000, "nested"),
        ("a.json", ["a " * 60_000], "key [0]"),
        ("a.srt", FILM.replace("00:00:03,000 -->", "00:00:03,000 ->"), "line 7"),
        ("a.srt", FILM.replace("and\n", "and\n\n"), "line 5"),
        ("a.md", b"a\n\xe9", "line 2"),
    ],
    ids=range(8),
)
def test_a_malformed_file_names_its_line(method, name, content, place):
    assert (method.file(name, content, code=2), method.sent) == (None, [])
    assert (name in method.said, place in method.said) == (True, True), method.said
