"""Word files, written and read back by python-docx."""

import io
import re
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from hypothesis import strategies as st

from support import write


def saved(document):
    document.save(data := io.BytesIO())
    return data.getvalue()


def with_body(*paragraphs):
    document = docx.Document()
    for xml in paragraphs:
        document.element.body.insert(-1, parse_xml(f"<w:p {nsdecls('w')}>{xml}</w:p>"))
    return saved(document)


def run(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def field(code, result):
    mark = '<w:r><w:fldChar w:fldCharType="{}"/></w:r>'.format
    code = f"<w:r><w:instrText>{code}</w:instrText></w:r>"
    return mark("begin") + code + mark("separate") + run(result) + mark("end")


def opened(data):
    return docx.Document(io.BytesIO(data))


def outline(data):
    """Each paragraph's text, with the names of the elements that are not plain runs."""
    plain = ("p", "r", "rPr", "t")
    return [
        "".join(
            (e.text or "") if name == "t" else f"[{name}]" * (name not in plain)
            for e in paragraph._p.iter()
            for name in [e.tag.rpartition("}")[2]]
        )
        for paragraph in opened(data).paragraphs
    ]


def test_styles_tables_headers_and_footers_are_kept(method):
    document = docx.Document()
    document.add_heading("the title", 1)
    paragraph = document.add_paragraph("we wa", style="List Bullet")
    paragraph.add_run("lk ")
    paragraph.add_run("home").bold = True
    paragraph.add_run(" now.\tthen <b> & more")
    document.add_table(1, 2, style="Table Grid").cell(0, 1).add_table(1, 1).cell(0, 0).text = "cell"
    section = document.sections[0]
    section.header.paragraphs[0].text, section.footer.paragraphs[0].text = "top", "foot"
    source = saved(document)
    output = opened(data := method.file("a.docx", source))
    assert [(p.style.name, [(r.text, r.bold) for r in p.runs]) for p in output.paragraphs] == [
        ("Heading 1", [("THE TITLE", None)]),
        (
            "List Bullet",
            [
                ("WE WALK ", None),
                ("HOME", True),
                (" NOW.", None),
                ("\t", None),
                ("THEN <b> & MORE", None),
            ],
        ),
    ]
    assert "we walk ZX1X home ZX2X now." in method.sent
    assert output.tables[0].cell(0, 1).tables[0].cell(0, 0).text == "CELL"
    section = output.sections[0]
    assert [part.paragraphs[0].text for part in (section.header, section.footer)] == ["TOP", "FOOT"]
    was, now = (zipfile.ZipFile(io.BytesIO(own)) for own in (source, data))
    assert was.namelist() == now.namelist()
    assert was.read("word/styles.xml") == now.read("word/styles.xml")


def test_links_notes_fields_and_boxes_stay_and_what_is_skipped_is_said(method):
    link = f'<w:hyperlink w:anchor="a">{run("this page", "<w:u/>")}</w:hyperlink>'
    note = '<w:r><w:footnoteReference w:id="2"/></w:r>'
    box = f"<w:r><w:pict><w:txbxContent><w:p>{run('boxed')}</w:p></w:txbxContent></w:pict></w:r>"
    gone = '<w:del w:id="1"><w:r><w:delText>old</w:delText></w:r></w:del>'
    start, end = '<w:bookmarkStart w:id="0" w:name="a"/>', '<w:bookmarkEnd w:id="0"/>'
    source = with_body(
        f"{run('see ')}{link}{note}<w:proofErr/>{run(' on ')}{field('PAGE', 'iv')}",
        f"{start}{run('we ')}{end}{gone}<w:ins>{run('go')}</w:ins>{box}",
        f"<w:hyperlink>{run('part one')}<w:r><w:tab/></w:r>{field('PAGEREF a', '2')}</w:hyperlink>",
    )
    page = "[fldChar][instrText][fldChar]{}[fldChar]".format
    assert outline(method.file("a.docx", source)) == [
        f"SEE [hyperlink][u]THIS PAGE[footnoteReference] ON {page('iv')}",
        "[bookmarkStart]WE [del][delText][ins]GO[pict][txbxContent]BOXED[bookmarkEnd]",
        f"[hyperlink]PART ONE[tab]{page(2)}",
    ]
    assert "Skipped 1 tracked deletion, 2 fields." in method.said


@pytest.mark.slow
def test_a_style_moves_with_its_words_or_is_flattened(method):
    source = with_body(run("we see the ") + run("red", "<w:b/>") + run(" dog"))
    method.says = lambda text: "ZX1X chak ZX2X peek'" if "ZX" in text else "chak peek'"
    (paragraph,) = opened(method.file("a.docx", source)).paragraphs
    assert [(r.text, r.bold) for r in paragraph.runs] == [("chak", True), (" peek'", None)]
    method.says = lambda _: "chak peek'"
    assert outline(method.file("a.docx", source)) == ["chak peek'"]
    assert re.search("Flattened 1 paragraph .*: paragraph 1", method.said)
    linked = with_body(f"{run('see ')}<w:hyperlink>{run('this')}</w:hyperlink>")
    struck = with_body(run("pay ") + run("ten dollars", "<w:strike/>") + run(" five"))
    assert outline(method.file("a.docx", linked)) == ["[hyperlink]chak peek'"]
    assert "a link may be on other words" in method.said
    assert outline(method.file("a.docx", struck, code=3)) == outline(struck)


@pytest.mark.slow
def test_a_copy_has_the_same_content(method):
    method.says = str
    texts = st.sampled_from(["a", "Ñu b. ", " ", "\t", "\n", "{n}", "<style1>", "&", "e\u0301"])
    runs = st.lists(st.tuples(texts, st.sampled_from([None, True])), max_size=6)

    def letters(document):
        return [[(s, r.bold) for r in p.runs for s in r.text] for p in document.paragraphs]

    @settings(max_examples=10)
    @given(st.lists(runs, max_size=6))
    def check(paragraphs):
        document = docx.Document()
        for own in paragraphs:
            paragraph = document.add_paragraph()
            for text, is_bold in own:
                paragraph.add_run(text).bold = is_bold
        assert letters(opened(method.file("a.docx", saved(document)))) == letters(document)

    check()


@pytest.mark.parametrize("damage", ["cut", "text", "other", "xml"])
def test_a_damaged_file_is_refused(method, damage):
    whole, data = with_body(run("a")), io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(whole)) as source, zipfile.ZipFile(data, "w") as archive:
        for name in source.namelist() if damage == "xml" else ():
            archive.writestr(name, source.read(name).replace(b"</w:body>", b""))
    content = {"cut": whole[:-100], "text": b"words"}.get(damage, data.getvalue())
    assert method.file("a.docx", content, code=2) is None
    assert ("word/document.xml, line" if damage == "xml" else "not a Word file") in method.said


def test_styling_does_not_change_the_translation(method):
    method.says = lambda text: text.replace("a canoe", "ôsi").replace("I saw", "niwâpahtên")
    source = with_body(run("I saw a ") + run("canoe", "<w:b/>") + run("."))
    (paragraph,) = opened(method.file("a.docx", source)).paragraphs
    assert paragraph.text == "niwâpahtên ôsi."


@pytest.mark.parametrize(
    "style", ['<w:rFonts w:ascii="Arial"/>', '<w:spacing w:val="-4"/>', "<w:b/>"]
)
def test_a_style_inside_a_word_does_not_cut_it(method, style):
    method.file("a.docx", with_body(run("the pi") + run("ñ", style) + run("ata")))
    assert method.sent == ["the piñata"]


@pytest.mark.slow
def test_a_style_that_starts_with_a_space_hides_no_sentences_end(method):
    source = with_body(run("Do not drink it. It is bad.", "<w:b/>") + run(" Tell her."))
    (paragraph,) = opened(method.file("a.docx", source)).paragraphs
    assert method.sent == ["Do not drink it.", "It is bad.", "Tell her."]
    assert [r.text for r in paragraph.runs if not r.bold] == [" TELL HER."]


@pytest.mark.parametrize(
    "link",
    [
        field('HYPERLINK "https://a.example"', "the rules"),
        f'<w:fldSimple w:instr="HYPERLINK a">{run("the rules")}</w:fldSimple>',
    ],
)
def test_a_link_that_is_a_field_stays_one_inside_its_sentence(method, link):
    source = with_body(run("read ") + link + run(" first"))
    (was,), (now,) = outline(source), outline(method.file("a.docx", source))
    assert (now.lower(), "THE RULES" in now) == (was.lower(), True)
    assert "read the rules first" in method.sent


def test_a_file_as_dot_net_writes_it_is_read(method):
    data, main = io.BytesIO(), r'<Override PartName="/word/document.xml" ContentType="([^"]*)"/>'
    with (
        zipfile.ZipFile(io.BytesIO(with_body(run("one")))) as old,
        zipfile.ZipFile(data, "w") as new,
    ):
        types = old.read("[Content_Types].xml").decode()
        types = re.sub(main, "", types).replace("application/xml", re.search(main, types)[1])
        for name in old.namelist():
            new.writestr(name, "\ufeff" + types if name.startswith("[") else old.read(name))
    assert outline(method.file("a.docx", data.getvalue())) == ["ONE"]


@pytest.mark.parametrize("out", ["x.xlsx", "x.txt", "x.md", "x.pdf"])
def test_another_kinds_suffix_is_refused(method, out):
    said = method.command(write("a.docx", with_body(run("one"))), "-o", out, code=2).stderr
    assert "-o x.docx" in said
