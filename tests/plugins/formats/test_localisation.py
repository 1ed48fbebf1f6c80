import pytest

from corpus_files import po, xliff
from mt_eval_harness.corpus import read_corpus, read_outputs
from mt_eval_harness.errors import InputError
from support import write


def pairs(name, text, **settings):
    return [(e.source, *e.references) for e in read_corpus(write(name, text), **settings).entries]


def one(*units):
    return f'<xliff><file source-language="en"><body>{"".join(units)}</body></file></xliff>'


def two(*units):
    return f'<xliff version="2.0" srcLang="en" trgLang="fi"><file>{"".join(units)}</file></xliff>'


def unit(text, own="", target="", more=""):
    inner = f"<source>{text}</source><target {target}>{text}!</target>{more}"
    return f'<trans-unit id="{text}" {own}>{inner}</trans-unit>'


def memory(*units, srclang="en"):
    tuvs = (
        "".join(f'<tuv xml:lang="{tag}"><seg>{text}</seg></tuv>' for tag, text in own.items())
        for own in units
    )
    body = "".join(f"<tu>{own}</tu>" for own in tuvs)
    return f'<tmx><header srclang="{srclang}"/><body>{body}</body></tmx>'


def test_only_finished_translations_are_references():
    units = [
        unit("kept"),
        unit("unapproved", 'approved="no"', 'state="translated"'),
        unit("confirmed", target='state="final" state-qualifier="mt-suggestion"'),
        unit("stale", target='state="new"'),
        unit("fuzzy", target='state="needs-review-translation"'),
        unit("suggested", target='state="translated" state-qualifier="leveraged-mt"'),
        unit("draft", more='<seg-defs><seg id="1" conf="Draft"/></seg-defs>'),
        unit("edited", 'approved="yes" xmlns:mq="m" mq:status="ManuallyConfirmed"'),
        unit("prefilled", 'xmlns:mq="m" mq:status="PreTranslated"'),
        unit("toolkit", 'approved="no"'),
        unit("half").replace("half!", '<mrk mtype="seg">a</mrk> <mrk mtype="seg"/>'),
        '<group translate="no"><group>',
        unit("inherited"),
        unit("overridden", 'translate="yes"'),
        "</group></group>",
    ]
    kept = ["kept", "unapproved", "confirmed", "edited", "overridden"]
    assert [pair[0] for pair in pairs("c.xlf", one(*units))] == kept
    assert "8 segments" in read_corpus("c.xlf").notes[0]
    segment = '<unit id="{0}"><segment {1}><source>{0}</source><target>x</target></segment></unit>'
    text = two(segment.format("a", 'state="initial"'), segment.format("b", ""))
    assert pairs("c.xlf", text) == [("b", "x")]
    with pytest.raises(InputError, match=r"no entries.*not to be translated"):
        pairs("c.xlf", text.replace("<file>", '<file translate="no">'))


@pytest.mark.parametrize(
    ("codes", "text"),
    [
        ('a <ph id="1" dataRef="d1"/> b', "a %s b"),
        ('a<ph id="1" dataRef="d2"/>b<ph id="2" type="fmt" subType="xlf:lb"/>c', "a b c"),
        ('<pc id="1" dataRefStart="d3">a</pc> <sc id="2" dataRef="d3"/>b<ec startRef="2"/>', "a b"),
        ('a<cp hex="000A"/><mrk mtype="x-sdl-deleted">old </mrk>b', "a b"),
        ('a <ph id="n"/> <mrk id="1" translate="no">b</mrk>', "a {n} b"),
    ],
)
def test_inline_codes_of_xliff_2(codes, text):
    data = '<data id="d1">%s</data><data id="d2">&lt;br/&gt;</data><data id="d3">&lt;b&gt;</data>'
    segment = f"<segment><source>{codes}</source><target>{codes}</target></segment>"
    assert pairs("c.xlf", two(f"<unit><originalData>{data}</originalData>{segment}</unit>")) == [
        (text, text)
    ]


def test_formatting_codes_of_tmx_are_no_text():
    codes = (
        '<bpt i="1">{\\b </bpt>Open<ept i="1">}</ept> <ph>%s</ph><ph type="lb">&lt;br&gt;</ph>now'
    )
    assert pairs("c.tmx", memory({"en": codes, "fi": "<hi>x</hi>"})) == [("Open %s now", "x")]


def test_regions_and_scripts_in_tmx():
    mixed = memory({"en": "a", "fi-FI": "b"}, {"EN-GB": "c", "fi": "d"}, srclang="en-US")
    assert pairs("c.tmx", mixed) == [("a", "b"), ("c", "d")]
    regions = memory({"en": "a", "pt-BR": "b", "pt-PT": "c"}, {"en": "d", "pt-PT": "e"})
    assert pairs("c.tmx", regions, target_locale="pt-BR") == [("a", "b"), ("d",)]
    assert pairs("c.tmx", memory({"en-US": "color", "en-GB": "colour"}, srclang="en-US")) == [
        ("color", "colour")
    ]
    scripts = memory({"en": "a", "sr-Latn": "b"}, {"en": "c", "sr-Cyrl": "д"})
    assert pairs("c.tmx", scripts, target_locale="sr-Cyrl") == [("a",), ("c", "д")]
    for text, locale in ((scripts, "sr"), (scripts, None), (regions, None)):
        with pytest.raises(InputError, match="--target-locale"):
            pairs("c.tmx", text, target_locale=locale)


def test_escapes_comments_and_credits_in_po():
    text = po([("translator-credits", "Ana")])
    text += 'msgid "day # 1" # a "comment"\nmsgstr "p\\303\\244iv\\xc3\\xa4 \\\\101 \\042"  #, x\n'
    assert pairs("c.po", text) == [("day # 1", 'päivä \\101 "')]
    latin = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=ISO-8859-1\\n"\n\n'
    latin += 'msgid "a"\nmsgstr "\\344"'
    assert pairs("c.po", latin) == [("a", "ä")]
    with pytest.raises(InputError, match=r"line 1: .*an escape"):
        pairs("c.po", 'msgid "a"\nmsgstr "\\344"')


@pytest.mark.parametrize(
    ("msgids", "are_keys"),
    [(["MENU_OPEN", "saveFile", "nav.home"], True), (["Open", "Save as…", "e.g.", "a.txt"], False)],
)
def test_msgids_that_are_keys(msgids, are_keys):
    assert bool(read_corpus(write("c.po", po([(key, "x") for key in msgids]))).notes) == are_keys


def test_outputs_are_matched_by_source_whatever_the_corpus_left_out():
    def catalogue(*messages):
        return po([]) + "".join(
            f'{a}msgctxt "{c}"\nmsgid "{s}"\nmsgstr "{t}"\n\n' for a, c, s, t in messages
        )

    fuzzy = "#, fuzzy\n"
    text = catalogue(
        (fuzzy, "verb", "Open", "a"), ("", "state", "Open", "b"), ("", "", "Shut", "c")
    )
    corpus, notes = read_corpus(write("c.po", text)), []
    outputs = catalogue((fuzzy, "verb", "Open", "x"), (fuzzy, "state", "Open", "y"))
    assert read_outputs(write("h.po", outputs), corpus, notes.append) == ["y", None]
    drafts = xliff([("Shut", "z"), ("Open", "y")], "1.2").replace(
        "<target>", '<target state="new">'
    )
    assert read_outputs(write("h.xlf", drafts), corpus, notes.append) == ["y", "z"]
    assert len(notes) == 1
