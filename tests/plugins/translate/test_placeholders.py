"""Placeholders come back whole from a rebuilt pipeline, or the string is an error."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyicumessageformat import Parser

from llm_server import COST, completion, segments
from mt_eval_harness.placeholders import protect
from support import codes, warning

KEPT = [
    *[
        "%s",
        "%d",
        "%.2f",
        "%lld",
        "%,d",
        "%'d",
        "%1$,.2f",
        "%1$tY",
        "%jd",
        "\x1b[0m",
        "<%= a %>",
        "<input disabled>",
        "%@",
        "%%",
        "%1$s",
        "%(name)s",
        "%{name}",
        "%<n>d",
        "%name%",
    ],
    *["{}", "{0}", "{name}", "{n:>3}", "{n, number, ::currency/usd}", "{ $name }", "{año}"],
    *["{{name}}", "{{- name}}", "{{{raw}}}", "{% tag a %}", "${name}", "$name$", "$t(key.a)"],
    *[
        "<br/>",
        "<0>",
        "<%s>",
        '<img alt="a > b">',
        "&amp;",
        "&#233;",
        "<code>a b</code>",
        "<!-- a -->",
    ],
    *[
        "https://a.example/b_(c)?d=1&e={id}",
        "www.a.example/b",
        "a.b@c.example",
        "$user",
        "$1",
        "%2",
        "⟦p_0⟧",
    ],
    *['$t(a, {"b": "c (d)"})', "@:a-b.c", "@.upper:a_b", "@:(a.b)", ":a-b-c:", ":+1:", "%[1]d"],
    *[
        "%[2]*.[1]*[3]f",
        "%1!d!",
        "%L1",
        "`a b`",
        "``a --b``",
        ":py:func:`a.b`",
        "{ref}`a-b`",
        "`a b`_",
    ],
    *["|a-b|", "[1]_", "[[Main page]]", "--dry-run", "user_name", "MAX_SIZE", "a::b", "close()"],
    *["/usr/bin/env", "C:\\new\\a", "conf/app.toml", "$user->name", "#general", "dd/MM/yyyy"],
]
FILES = "You have {n, plural, =0 {no file} one {# file} other {# files}} left."


def backwards(text):
    return " ".join(reversed(text.split()))


def icu(text):
    """The message's structure, as an independent parser sees it."""

    def shape(nodes):
        found = [node for node in nodes if isinstance(node, dict)]
        return sorted(
            (node["name"], [(key, shape(own)) for key, own in node.get("options", {}).items()])
            for node in found
        )

    return shape(Parser().parse(text))


def test_each_kind_survives_a_method_that_ignores_hints(method):
    results = method.results(*(f"see {kept} now" for kept in KEPT))
    assert [result["predicted"] for result in results] == [f"SEE {kept} NOW" for kept in KEPT]


def test_text_with_none_is_sent_as_it_was_benchmarked(method):
    plain = ["100% sure", "50% de", "20%off", "It costs $5.", "a < b > c", "R&D; so", "ts'o'ok"]
    plain += [
        "One. Two\nthree.",
        "12",
        "á:ke",
        "#1 fan",
        "<no title>",
        "50%'i",
        "a [sic] (b)",
        "%50 indirim",
    ]
    plain += ["Hawai`i and O`ahu", "and/or", "file(s)", "e.g. so", "Prefere_nces", "Add", "a mess"]
    plain += ["at 10:30", "suk+ t+ri", "well--so", "en=te", "ka:ne:ra"]
    assert [r["predicted"] for r in method.results(*plain)] == [text.upper() for text in plain]
    assert method.sent == plain


def test_a_method_gets_the_whole_sentence_and_may_move_a_placeholder(method):
    method.says = backwards
    assert method.text("{a} sent %1$s to {b} today") == "today {b} to %1$s sent {a}"
    assert method.sent == ["ZX1X sent ZX2X to ZX3X today"]
    assert method.text("<b>Only this</b>") == "<b>this Only</b>"
    assert (method.text("{count}: %d"), method.sent[2:]) == ("{count}: %d", [])


@pytest.mark.parametrize(
    ("source", "says", "error"),
    [
        ("Hello {name}", lambda _: "tânisi", "missing: '{name}'"),
        ("Hello {name}", lambda text: f"{text} {text}", "too many: '{name}'"),
        ("Hello {name}", lambda text: f"{text} {{name}}", "too many: '{name}'"),
        ("Hello {name}", lambda text: f"{text} }}", "too many: '}'"),
        ("Hello {name}", lambda text: text.split()[1], "no words"),
        ("Hello", lambda _: "tânisi %s", "too many: '%s'"),
        ("Hello", lambda _: "tânisi {", "too many: '{'"),
        ("Hello", lambda _: "...", "no words"),
        (
            "See [this](/a) now",
            lambda text: text.replace("ZX2X", "").replace("(/a)", ""),
            "missing: '](/a)'",
        ),
        ("Hello", lambda _: "ZX1X", "too many: 'ZX1X'"),
        ("%d done", lambda text: f"{text} 5 % so", "too many: '%'"),
        ("%s sent %s", backwards, "out of order"),
        ("{} sent {}", backwards, "out of order"),
        ("a <b> b </b> c", backwards, "do not nest"),
        (FILES, lambda text: f"{text} #", "too many: '#'"),
        ("{n, plural, one {a} other {b}", str.upper, "not a sound ICU message"),
    ],
)
def test_what_is_broken_is_an_error(method, source, says, error):
    method.says = says
    (result,) = method.results(source)
    assert (result["predicted"], error in result["error"]) == ("", True), result
    assert len(method.sent) == len(set(method.sent))  # the same request could not help


def test_a_method_that_spoils_markers_gets_the_string_as_written(method):
    method.says = lambda text: re.sub(r"\d", "", text).replace("Hello", "Tânisi")
    assert method.text("Hello {name}") == "Tânisi {name}"


def test_an_affix_may_touch_a_placeholder_but_not_an_address(method):
    method.says = lambda text: "ZX1Xpi riy"
    assert method.text("Go to {place}") == "{place}pi riy"
    assert method.text("Go to https://a.example/b") == "https://a.example/b pi riy"


def test_a_link_whose_words_were_dropped_keeps_the_sources(method):
    method.says = lambda text: text.replace("here", "").upper()
    assert method.text("Click <a>here</a> now") == "CLICK <a>here</a> NOW"
    assert '"here" was left untranslated' in method.command(input="Click <a>here</a> now").stderr


def test_a_plural_is_translated_as_whole_sentences(method):
    assert (
        method.text(FILES)
        == "YOU HAVE {n, plural, =0 {NO FILE} one {# FILE} other {# FILES}} LEFT."
    )
    assert method.sent == [
        f"You have {own} left." for own in ("no file", "ZX1X file", "ZX1X files")
    ]
    method.says = backwards
    assert method.text("Ana has {n, plural, one {a dog} other {# dogs}}") == (
        "{n, plural, one {dog a has Ana} other {dogs # has Ana}}"
    )


@pytest.mark.parametrize(
    "source",
    [
        "{g, select, m {He has {n, plural, one {# dog} other {# dogs}}} other {They have {x}}}",
        "{a, plural, offset:1 one {# boy} other {# boys}} and {b, plural, other {# girls}} eat",
        "Issue #5 has {n, selectordinal, one {#st} other {#th}} <b>place</b>",
        "{n, plural, one {{name} is here} other {{name} and # more}}",
    ],
)
def test_nested_and_neighbouring_choices_keep_their_structure(method, source):
    output = method.text(source)
    assert icu(output) == icu(source)
    assert not re.search(r"\b(has|dogs?|boys?|girls|eat|place|here|more)\b", output)


@pytest.mark.parametrize(
    ("source", "output", "expected"),
    [
        ("to {name}", "k'ZX1X", "k’{name}"),
        ("to {name}", "ts'o'ok ZX1X", "ts'o'ok {name}"),
        ("to {name}", "ti 'ZX1X'", "ti ’{name}'"),
        ("it''s {name}", "ts'ok ZX1X", "ts''ok {name}"),
        ("{n, plural, other {# dogs}}", "ZX1X peek'", "{n, plural, other {# peek''}}"),
        ("{n, plural, other {# dogs}}", "k'ZX1X peek", "{n, plural, other {k''# peek}}"),
        ("type '{x}' for {name}", "ZX2X ts'íib ZX1X", "{name} ts'íib '{x}'"),
    ],
)
def test_an_apostrophe_hides_nothing_from_icu(method, source, output, expected):
    method.says = lambda _: output
    assert method.text(source) == expected
    assert icu(expected) == icu(source)


def test_an_apostrophe_stays_single_in_any_other_syntax(method):
    method.says = lambda _: "k'ZX1X"
    for kept in ("{{name}}", "%s", "{}", "${name}", "{n:>3}"):
        assert method.text(f"to {kept}") == f"k'{kept}"
    assert method.text("à l'{name}") == "k'{name}"


PIECES = [*KEPT[::3], "a", "b c", " ", "'", "''", "{", "}", "#", "ZX1X", "<b>", "</b>", "字", FILES]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


@given(TEXTS)
def test_markers_give_back_what_they_hid(source):
    mask = protect(source)
    assert (mask.restore(mask.text)[0], mask.fault(mask.text)) == (source, None)


@pytest.mark.slow
def test_no_answer_makes_a_broken_message_a_success(method):
    words = st.sampled_from(["ZX1X", "ZX2X", "zx1x", "k'", "'", "a", " ", "{", "}", "#", "{name}"])
    sources = ["to {name}", "{name} has {n, plural, one {a dog} other {# dogs}}", "it''s {name}"]
    successes = []

    @given(st.lists(words, max_size=3), st.lists(words, max_size=3))
    def check(before, after):
        method.says = lambda text: "".join([*before, text.replace(" ", "'"), *after])
        for source, result in zip(sources, method.results(*sources), strict=True):
            if not result["error"]:
                successes.append(source)
                names = [
                    set(re.findall(r"'(\w+)'", str(icu(t)))) for t in (source, result["predicted"])
                ]
                assert names[0] == names[1]

    check()
    assert set(successes) == set(sources)


def test_a_model_is_told_what_it_lost_and_each_try_is_paid_for(llm, server, cli):
    command = "translate", "--report", llm("-m", "gpt-4.1")["log_path"], "--trust", "--json"
    replies = ("hola", "hola ZX1X")
    server.script = [lambda body, t=t: completion([{"id": "1", "text": t}]) for t in replies]
    done = cli(*command, input='["Hello {name}"]')
    (result,) = json.loads(done.stdout)
    assert (result["predicted"], done.stderr) == ("hola {name}", "")
    assert result["usage"]["cost_usd"] == pytest.approx(2 * COST)
    (retry,) = segments(server.bodies[-1])
    assert "missing: ZX1X" in retry["feedback"][0]
    assert "ZX1X is {name}." in retry["instructions"]


@pytest.mark.slow
def test_the_real_lexicon_carries_an_apps_strings(run, cli):
    log = run("--corpus=axolotl-azz-dev", "--ids=1", "--method=learned-lexicon", "--metrics=chrf")
    sources = ["Hola {nombre}", "{{count}} flor", "%s come pan", "La casa está <b>aquí</b>"]
    sources += ["Tengo {n, plural, one {# flor} other {# flores}}", "Ve a https://a.example/casa"]
    lines = cli("translate", "--report", log["log_path"], input="\n".join(sources)).stdout
    wanted = [r"\{nombre\}", r"^\{\{count\}\} \w", r"^%s \w", r"<b>(?!aquí)\w+</b>"]
    wanted += [r"\{n, plural, one \{.*#.*\} other \{.*#.*\}\}", "https://a.example/casa$"]
    for line, expected in zip(lines.splitlines(), wanted, strict=True):
        assert re.search(expected, line)
    assert not re.search("flor|ZX", lines)


@pytest.mark.parametrize(
    ("source", "reference", "output", "is_damaged"),
    [
        ("Hi {name}", "Hola {name}", "Hola {nombre}", True),
        ("%s has %d", "%s tiene %d", "%d tiene %s", True),
        ("Go <b>on</b>", "Sigue <b>ya</b>", "Sigue <>ya</>", True),
        ("See https://a.example/x", "Ve https://a.example/x", "Ve https: // a.example / x", True),
        (FILES, FILES, FILES.replace("other", "otro"), True),
        (FILES, FILES, FILES.replace("files", "k'"), True),
        (FILES, FILES, FILES.replace("=0", "few"), False),
        ("{a} and {b}", "{a} y {b}", "{b} y {a}", False),
        ("%s of %s", "%2$s: %1$s", "%2$s de %1$s", False),
        ("100% sure, $1 &quot;a&quot;", "Seguro, un dólar «a»", "Seguro, 1 $ «a»", False),
    ],
)
def test_a_run_that_damages_placeholders_is_warned_of(score, source, reference, output, is_damaged):
    log = score([output], [reference], "--metrics=chrf", sources=[source])
    assert ("placeholders" in codes(log)) == is_damaged
    assert not is_damaged or "in 1 entry (id 0)" in warning(log, "placeholders")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("see :ref:`the table <tide-table>` now", "SEE :ref:`THE TABLE <tide-table>` NOW"),
        ("see `the site <https://a.example>`_ now", "SEE `THE SITE <https://a.example>`_ NOW"),
        ("press :guilabel:`save it` now", "PRESS :guilabel:`SAVE IT` NOW"),
        ("see [[Help:Nets|the help]] now", "SEE [[Help:Nets|THE HELP]] NOW"),
        ("{{PLURAL:$1|a net|0=no net|$1 nets}} here", "{{PLURAL:$1|A NET|0=NO NET|$1 NETS}} HERE"),
        ("$1 net{{PLURAL:$1||s}}", "$1 {{PLURAL:$1|NET|NETS}}"),
        (
            "{{GENDER:$2|his|her}} {{PLURAL:$1|net|nets}}",
            "{{GENDER:$2|HIS|HER}} {{PLURAL:$1|NET|NETS}}",
        ),
        ("{0} none|[1,*] some nets", "{0} NONE|[1,*] SOME NETS"),
        ("EEEE, d 'de' MMMM", "EEEE, d 'de' MMMM"),
        ("yMd", "yMd"),
    ],
)
def test_the_text_inside_a_syntax_is_translated_and_the_syntax_is_not(method, source, expected):
    assert json.loads(method.file("a.json", [source])) == [expected]


@pytest.mark.parametrize(
    "source",
    ["{0,choice,0#no nets|1#a net}", "{ $n -> [one] a net *[other] nets }", "{{Box|a net}}"],
)
def test_text_inside_an_unknown_syntax_fails_by_name(method, source):
    method.file("a.json", {"nets": source, "clock": "h:mm a", "hi": "hello"}, code=3)
    assert "Key nets" in method.said
    assert "Translated 1 of 2 strings" in method.said
    assert "no words but code: Key clock" in method.said


@pytest.mark.slow
def test_a_reply_whose_placeholders_broke_is_not_kept(llm, server, cli):
    command = "translate", "--report", llm("-m", "gpt-4.1")["log_path"], "--trust"
    server.default = lambda body: completion([{"id": "1", "text": "hola"}])
    cli(*command, input="Hello {name}", code=3)
    server.default = lambda body: completion([{"id": "1", "text": "hola ZX1X"}])
    assert cli(*command, input="Hello {name}").stdout == "hola {name}\n"
