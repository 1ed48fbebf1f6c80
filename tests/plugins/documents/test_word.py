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


def test_a_style_moves_with_its_words_or_is_flattened(method):
    source = with_body(run("we see the ") + run("red", "<w:b/>") + run(" dog"))
    method.says = lambda _: "ZX1X chak ZX2X peek'"
    (paragraph,) = opened(method.file("a.docx", source)).paragraphs
    assert [(r.text, r.bold) for r in paragraph.runs] == [("chak", True), (" peek'", None)]
    method.says = lambda _: "chak peek'"
    assert outline(method.file("a.docx", source)) == ["chak peek'"]
    assert re.search("Flattened 1 paragraph .*: paragraph 1", method.said)
    linked = with_body(f"{run('see ')}<w:hyperlink>{run('this')}</w:hyperlink>")
    struck = with_body(run("pay ") + run("ten dollars", "<w:strike/>") + run(" five"))
    for kept in (linked, struck):
        assert outline(method.file("a.docx", kept, code=3)) == outline(kept)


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
