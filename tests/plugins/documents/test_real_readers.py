"""What is written, as the programs that it is for read it. All the text is model-written."""

import gettext
import json
import os
import re
import shutil
from pathlib import Path

import markdown
import pytest

from scripted import Method
from support import call, need, write

WORDS = {"net": "luk'", "nets": "luk'ob", "to": "k'", "thin": "sîli", "ice": "kora", "a": "jun"}
FILE = """
import scripted
class M:
    sends_to = ()
    async def translate(self, entries, config):
        says = scripted.Method.current.says
        return [{"id": entry["id"], "predicted": says(entry["source"])} for entry in entries]
"""


@pytest.fixture
def into(cli):
    """The file, word by word in that language. Each word that WORDS lacks gets an x."""

    def word(found):
        return found[0] if "ZX" in found[0] else WORDS.get(found[0].lower(), f"{found[0]}x")

    Method(cli).says = lambda text: re.sub(r"\bk' ", "k'", re.sub(r"[^\W\d]\w*", word, text))

    def translate(locale, name, content):
        write("m.py", FILE)
        write("c.toml", f'method = "m.py:M"\nsource-locale = "en"\ntarget-locale = "{locale}"\n')
        Path(f"out-{name}").unlink(missing_ok=True)
        done = cli("translate", "--config=c.toml", write(name, content), "-o", f"out-{name}")
        translate.said = done.stderr
        return Path(f"out-{name}").read_text("utf-8")

    return translate


@pytest.fixture
def shown(into):
    modules = need(
        os.environ.get("MT_EVAL_NODE_MODULES"), "the apps' libraries (MT_EVAL_NODE_MODULES)"
    )

    def show(reader, locale, messages, *calls):
        translated = json.loads(into(locale, "en.json", json.dumps(messages, indent=2)))
        given = {"reader": reader, "locale": locale, "messages": translated, "calls": calls}
        script, environment = (
            Path(__file__).with_name("readers.js"),
            os.environ | {"NODE_PATH": modules},
        )
        return json.loads(call("node", script, input=json.dumps(given), env=environment).stdout)

    return show


@pytest.mark.slow
def test_icu_shows_every_apostrophe_once_and_has_each_form(shown, into):
    messages = {
        "n": "{n, plural, one {a net} other {# nets}}",
        "b": "the <b>net</b>",
        "to": "to {who}",
    }
    calls = ["b", {}], ["to", {"who": "Ana"}], ["n", {"n": 1}], ["n", {"n": 21}]
    assert shown("icu", "ru", messages, *calls) == ["thex [luk']", "k'Ana", "jun luk'", "21 luk'ob"]
    assert "two {# luk'ob}" in into("sme", "a.json", messages)
    assert "inflect the added plural form two" in into.said


@pytest.mark.parametrize("reader", ["icu", "vue"])
def test_a_file_that_shows_no_syntax_is_right_in_either(shown, reader):
    assert shown(reader, "se", {"to": "to {who}"}, ["to", {"who": "Ana"}]) == ["k’Ana"]


@pytest.mark.parametrize("locale", ["se", "iu", "pl", "ar", "ru", "cy", "ja"])
def test_i18next_has_a_text_for_every_count(shown, into, locale):
    messages = {
        "net_one": "a net",
        "net_other": "{{count}} nets",
        "sex_male": "a",
        "sex_other": "a",
    }
    counts = 0, 2, 3, 5, 6, 11, 21, 100
    found = shown("i18next", locale, messages, *(["net", {"count": n}] for n in counts))
    assert found == [f"{n} luk'ob" for n in counts]
    assert ("must inflect" in into.said, "sex_" in into.said) == (locale != "ja", False)


@pytest.mark.slow
def test_i18next_and_vue_follow_their_links(shown):
    messages = {"my-net": "net {{who}}", "a": 'to $t(my-net, {"who": "Ana (old)"}) ice'}
    assert shown("i18next", "se", messages, ["a", {}]) == ["k'luk' Ana (old) kora"]
    messages = {
        "my-net": {"a": "net"},
        "a": "ice @.upper:my-net.a to {who}",
        "n": "a net | {n} nets",
    }
    calls = ["a", {"who": "Ana"}], ["n", {"count": 3}]
    assert shown("vue", "se", messages, *calls) == ["kora LUK' k'Ana", "3 luk'ob"]


def test_an_arb_file_keeps_its_metadata_and_names_its_language(into):
    about = {"description": "a net", "placeholders": {"n": {"type": "int"}}}
    source = {"@@locale": "en", "n": "{n, plural, other {{n} net}}", "@n": about}
    found = json.loads(into("ja", "app.arb", source))
    assert found == {"@@locale": "ja", "n": "{n, plural, other {{n} luk’}}", "@n": about}


@pytest.mark.parametrize(
    ("locale", "forms"), [("pl", 3), ("sme", 3), ("ar", 6), ("ja", 1), ("qaa", 3)]
)
@pytest.mark.parametrize(
    "header", ["", "Language: en\\nPlural-Forms: nplurals=2; plural=n != 1;\\n"]
)
def test_msgfmt_takes_the_target_languages_plurals(into, locale, forms, header):
    write("languages/qaa.toml", 'name = "Example"\n[plurals]\none = "n = 1"\ntwo = "n = 2"\n')
    entry = '#, c-format\nmsgid "%d net"\nmsgid_plural "%d nets"\nmsgstr[0] ""\nmsgstr[1] ""\n'
    text = into(locale, "a.pot", f'msgid ""\nmsgstr "{header}"\n\n{entry}')
    assert f"nplurals={forms};" in text
    assert "Language: en" not in text
    call(
        need(shutil.which("msgfmt"), "msgfmt"), "--check", "--use-fuzzy", "-o", "a.mo", "out-a.pot"
    )
    with Path("a.mo").open("rb") as file:
        assert gettext.GNUTranslations(file).ngettext("%d net", "%d nets", 2) == "%d luk'ob"


PAGE = """\
Read [this](#thin-ice) and [that](#thin-ice_1) :material-snow-flake: first.

## Thin ice

!!! note "Take care"
    Tell someone.

    === "Summer"

        Take the boat.

        ```sh
        keep this
        ```

        Then row.

    === "Winter"
        Take the sled.[^1]

--8<-- "parts/camp rules.md"

Term
:   Its meaning.

    And more.

## Thin ice

[^1]: A note.

    It goes on.
"""
EXTENSIONS = (
    "toc admonition footnotes def_list pymdownx.superfences pymdownx.tabbed pymdownx.snippets"
)


def test_mkdocs_renders_the_same_page_with_every_word_translated_and_every_link_alive(into):
    write("parts/camp rules.md", "includedx")
    was, now = (
        markdown.markdown(
            text,
            extensions=EXTENSIONS.split(),
            extension_configs={"pymdownx.tabbed": {"alternate_style": True}},
        )
        for text in (PAGE, into("sme", "page.md", PAGE))
    )
    tags = (re.findall(r"<(\w+)", re.sub(r'<a id="[^"]*"></a>', "", own)) for own in (was, now))
    assert next(tags) == next(tags)
    words = re.findall(r"[^\W\d]+", re.sub(r"<[^<>]*>|&\S+?;", " ", now))
    left = [word for word in words if not word.endswith("x") and word not in WORDS.values()]
    assert left == ["material", "snow", "flake", "keep", "this"]
    assert "includedx" in now
    assert set(re.findall(r'href="#([^"]*)"', now)) <= set(re.findall(r'id="([^"]*)"', now))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("(my-label)=\n# ice", "(my-label)=\n# kora"),
        (
            "```{note} ice\n:class: wide\n\nthin ice\n```\n",
            "```{note} kora\n:class: wide\n\nsîli kora\n```\n",
        ),
        ("::: tip thin ice\nice\n:::", "::: tip sîli kora\nkora\n:::"),
        ("--8<--\nice.md\nthin ice.md\n--8<--\nice", "--8<--\nice.md\nthin ice.md\n--8<--\nkora"),
        (
            "{!thin ice.md!}\n\n<<< @/thin ice.js\n\nice",
            "{!thin ice.md!}\n\n<<< @/thin ice.js\n\nkora",
        ),
    ],
)
def test_other_dialects_keep_their_syntax(into, source, expected):
    assert into("sme", "a.md", source) == expected


def test_what_is_nested_too_deeply_is_refused_by_its_line(method):
    method.file("a.md", "".join(f"{'  ' * n}- item\n" for n in range(60)), code=2)
    assert re.search(r"Line \d\d is nested", method.said)


def test_subtitles_keep_their_codes(into):
    cue = "1\n00:00:01,000 --> 00:00:02,000\n"
    assert into("sme", "a.srt", cue + "thin\\Nice\\hice\n") == cue + "sîli\\Nkora\\hkora\n"
