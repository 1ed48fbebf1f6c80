"""PO files, read back by gettext's own compiler and by polib."""

import gettext
import shutil
from pathlib import Path

import polib
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import call, need, write

HEADER = 'msgid ""\nmsgstr ""\n"Language: ru\\n"\n"Content-Type: text/plain; charset=UTF-8\\n"\n'
THREE = "nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 ? 1 : 2);"
MESSAGES = r"""
# a translator's note
#. a programmer's
#: app.c:1
#, c-format
#| msgid "older"
msgctxt "menu"
msgid "open %s for \"%d\"\n"
msgstr ""

msgid "done"
msgstr "ap\303\263 "
    "by hand"

#, fuzzy
msgid "draft"
msgstr "also by hand"

#| msgid "older"
msgid "one file"
msgid_plural "%d files"
msgstr[0] ""
msgstr[1] ""

msgid "translator-credits"
msgstr ""

#~ msgid "gone"
#~ msgstr ""
"""
DONE = (
    MESSAGES.replace("#, c-format", "#, fuzzy, c-format")
    .replace('\\n"\nmsgstr ""', '\\n"\nmsgstr "OPEN %s FOR \\"%d\\"\\n"')
    .replace('#| msgid "older"\nmsgid "one', '#, fuzzy\n#| msgid "older"\nmsgid "one')
    .replace('msgstr[0] ""\nmsgstr[1] ""', 'msgstr[0] "ONE FILE"\nmsgstr[1] "%d FILES"')
)


def compiled(name):
    program = need(shutil.which("msgfmt"), "gettext's msgfmt")
    call(program, "--check", "--use-fuzzy", "-o", "out.mo", name)
    with Path("out.mo").open("rb") as file:
        return gettext.GNUTranslations(file)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_only_empty_messages_are_filled_and_they_are_fuzzy(method, line_end):
    header = HEADER + '"Plural-Forms: nplurals=2; plural=n > 1;\\n"\n'
    output = method.file("a.po", (header + MESSAGES).replace("\n", line_end))
    assert output.decode() == (header + DONE).replace("\n", line_end)
    assert compiled("out-a.po").gettext("done") == "apó by hand"
    assert "Kept the existing translation of 2 messages" in method.said


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (THREE, ["%d FILES", "%d FILES"]),  # the first form also serves 21
        ("nplurals=1; plural=0;", ["%d FILES", "%d FILES"]),
        ("nplurals=3; plural=n==0 ? 0 : n==1 ? 1 : 2;", ["ONE FILE", "%d FILES"]),
        ("nplurals=INTEGER; plural=EXPRESSION;", ["ONE FILE", "%d FILES"]),
    ],
)
def test_plurals_follow_the_headers_rule(method, rule, expected):
    method.file("a.po", f'{HEADER}"Plural-Forms: {rule}\\n"\n{MESSAGES}')
    catalogue = compiled("out-a.po")
    assert [catalogue.ngettext("one file", "%d files", n) for n in (1, 21)] == expected
    assert ("rule is not known" in method.said) == ("INTEGER" in rule)


@pytest.mark.parametrize("charset", ["CHARSET", "ISO-8859-1", None])
def test_the_output_is_utf_8_and_says_so(method, charset):
    method.says = lambda _: "ᑖᓂᓯ"
    header = HEADER.replace("UTF-8", charset) + "\n" if charset else ""
    encoding = "latin-1" if charset == "ISO-8859-1" else "utf-8"
    method.file("a.pot", f'{header}msgid "é"\nmsgstr ""'.encode(encoding))
    assert compiled("out-a.pot").gettext("é") == "ᑖᓂᓯ"


def test_a_message_that_fails_stays_empty(method):
    method.says = lambda text: {"one file": "pêyak", "a % d": "b %"}.get(text, "lost")
    flagged = '\n#, c-format\nmsgid "a % d"\nmsgstr ""\n'
    source = f'{HEADER}"Plural-Forms: nplurals=2; plural=n != 1;\\n"\n{MESSAGES}{flagged}'
    assert method.file("a.po", source, code=3).decode() == source
    assert all(f"Line {line} (" in method.said for line in (13, 25, 37))


@pytest.mark.slow
def test_an_output_that_a_person_has_edited_is_not_replaced(method):
    command = write("a.pot", HEADER + MESSAGES), "-o", "crk.po"
    method.command(*command)
    method.command(*command)
    write("crk.po", edited := Path("crk.po").read_text().replace("ONE FILE", "pêyak"))
    assert "a person's work" in method.command(*command, code=2).stderr
    method.command(write("a.json", ["a"]), "-o", "crk.po", code=2)
    assert Path("crk.po").read_text() == edited


@pytest.mark.slow
def test_a_copy_has_the_same_content(method):
    method.says = str
    words = ["a", "Ñu b.", " ", "\n", "\t", '"', "\\", "k'", "{n}", "%s", "<b>", "#", "e\u0301"]
    texts = st.lists(st.sampled_from(words), min_size=1, max_size=6).map("".join).filter(str.strip)

    @settings(max_examples=20)
    @given(st.dictionaries(texts, st.booleans(), min_size=1, max_size=5))
    def check(messages):
        source = polib.POFile(wrapwidth=20)
        source.metadata = {"Content-Type": "text/plain; charset=UTF-8"}
        for text, is_done in messages.items():
            own = text.replace("a", "o") * is_done
            source.append(polib.POEntry(msgid=text, msgstr=own, msgctxt="c", comment="note"))
        output = polib.pofile(method.file("a.po", str(source)).decode())
        assert [(e.msgid, e.msgstr, e.msgctxt, e.comment, e.fuzzy) for e in output] == [
            (e.msgid, e.msgstr or e.msgid, "c", "note", not e.msgstr) for e in source
        ]
        compiled("out-a.po")

    check()


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('msgid "a\nmsgstr ""', 1),
        ('msgid "a"\nmsgstr "b "c""', 2),
        ('msgid "a"\n\nmsgid "b"\nmsgstr ""', 3),
        ('msgid "a"\nmsgstr ""\nmsgstr ""', 3),
        ('msgid "a"\nmsgstr[0] ""', 2),
        ('\n\nmsgid "a"\n', 3),
        ("plain words", 1),
        (f'\n{HEADER}"Plural-Forms: nplurals=2; plural=n +;\\n"', 2),
    ],
)
def test_a_malformed_catalogue_names_its_line(method, text, line):
    assert method.file("a.po", text, code=2) is None
    assert f"a.po, line {line}:" in method.said
