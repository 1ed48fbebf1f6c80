"""A text's sheet, from `translate` to `learn` and back. All the text is model-written."""

import shutil
from pathlib import Path

import docx
import openpyxl
import pytest
from playwright.sync_api import expect

from mt_eval_harness.tables import read_table
from support import ROOT, load, write

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True}
SOURCES = ["A story", "I saw a canoe.", "It was red.", "=1+1 is two.", "The end."]


@pytest.fixture
def translate(method):
    document = docx.Document()
    document.add_heading("A story")
    paragraph = document.add_paragraph("I saw a ")
    paragraph.add_run("canoe").bold = True
    paragraph.add_run(". It was red.")
    document.add_paragraph("=1+1 is two. It was red. The end.")
    document.save("story.docx")

    def invoke(*flags):
        method.sent.clear()
        flags = "--memory=m.csv", "--wording=en", *flags
        method.said = method.command("story.docx", "-o", "out.docx", *flags).stderr
        return docx.Document("out.docx").paragraphs

    return invoke


def fill(name="s.xlsx", to="back.xlsx", said=(("name", "Ana"), ("training", "Yes")), **cells):
    """Each of `cells`, such as correction_1, is a column and the number of a sentence."""
    book = openpyxl.load_workbook(name)
    header, *rows = book.active.iter_rows()
    columns = [cell.value for cell in header]
    lines = [row for row in rows if str(row[0].value).startswith("sentence")]
    for key, value in cells.items():
        column, number = key.split("_")
        lines[int(number)][columns.index(column)].value = value
    for code, value in said:
        next(row for row in rows if row[0].value == code)[2].value = value
    book.save(to)
    return [[cell.value for cell in row[1:]] for row in lines]


def kept(*columns):
    rows = read_table("m.csv", ["source"]).rows
    return [tuple(row.cells[c].strip() for c in columns or ("source", "reference")) for row in rows]


@pytest.mark.slow
def test_her_word_file_comes_back_with_every_correction(translate, cli, method):
    translate("--sheet=s.xlsx")
    lines = fill(
        correction_1="I SAW A ÔSI .", approved_0="Yes", draft_2="Mihkwâw.", approved_4="No"
    )
    assert [line[0] for line in lines] == SOURCES
    assert lines[1][1] == "I SAW A CANOE."
    said = cli("learn", "back.xlsx", "--memory=m.csv").stdout
    assert "Took 2 corrections, and 1 draft approved unchanged." in said
    assert "Left 1 skipped" in said
    assert "Left 1 marked wrong, with no correction" in said
    before = Path("m.csv").read_bytes()
    cli("learn", "back.xlsx", "--memory=m.csv")
    assert Path("m.csv").read_bytes() == before

    paragraphs = translate("--sheet=s.xlsx")
    assert [p.text for p in paragraphs[1:]] == [
        "I SAW A ÔSI . Mihkwâw.",
        "=1+1 IS TWO. Mihkwâw. THE END.",
    ]
    assert [run.text for run in paragraphs[1].runs if run.bold] == ["ÔSI"]
    assert method.sent == SOURCES[3:]
    done = [str(line[4]).startswith("Done") for line in fill(correction_2="Kî-mihkwâw.")]
    assert done == [True, True, True, False, False]
    assert "Left 2 that came from the memory" in cli("learn", "back.xlsx", "--memory=m.csv").stdout
    assert translate()[1].text == "I SAW A ÔSI . Kî-mihkwâw."


def test_a_sheet_with_her_work_in_it_is_not_replaced(translate, method):
    translate("--sheet=s.xlsx")
    fill(to="s.xlsx", correction_0="âcimowin")
    before = Path("s.xlsx").read_bytes()
    translate("--sheet=s.xlsx")
    assert Path("s.xlsx").read_bytes() == before
    assert "Wrote s-2.xlsx" in method.said


def test_no_correction_lands_on_another_sentence(translate, cli):
    translate("--sheet=s.xlsx")
    fill(source_0="The end.", correction_0="x", draft_1="IT WAS RED.", correction_4="êkosi")
    said = cli("learn", "back.xlsx", "--memory=m.csv").stdout
    assert "original was changed" in said
    assert "another row's draft" in said
    assert kept() == [("The end.", "êkosi")]


@pytest.mark.slow
def test_what_builds_on_barred_words_is_barred_and_a_withdrawal_takes_all_hers(translate, cli):
    translate("--sheet=s.xlsx")
    fill(to="first.xlsx", said=[("name", "Ana"), ("training", "No")], correction_0="âcimowin")
    cli("learn", "first.xlsx", "--memory=m.csv")
    translate("--sheet=s.xlsx")
    fill(
        said=[("name", "Bo"), ("training", "Yes")], correction_0="âcimowinis", correction_4="êkosi"
    )
    cli("learn", "back.xlsx", "--memory=m.csv")
    assert kept("approved_by", "not_for_training") == [("Ana", "yes"), ("Bo", "yes"), ("Bo", "")]
    fill(said=[("name", "ana"), ("withdraw", "Yes")])
    assert "Removed 1 row" in cli("learn", "back.xlsx", "--memory=m.csv").stdout
    cli("learn", "first.xlsx", "--memory=m.csv")
    assert kept("approved_by") == [("Bo",), ("Bo",)]


def test_a_reviews_corrections_are_learnt_and_its_withdrawals_follow(review, cli, message):
    made = review(references=["a", "b", "c"], outputs={"p": ["x", "y", "z"]})
    screens = made.plan["screens"]
    for who, item, marks in ("ana", 0, {}), ("bo", 1, {"not_my_dialect": True}), ("cy", 2, {}):
        own = message(made.handout(who), [screens.index(item)], marks=marks, text=f"by {who}")
        made("import", write(f"{who}.json", own))
    assert "review import" in cli("learn", "ana.json", "--memory=m.csv", code=2).stderr
    assert "not my dialect" in cli("learn", "rev", "--memory=m.csv").stdout
    assert kept("reference", "not_for_training") == [("by ana", "yes"), ("by cy", "yes")]
    assert load("rev/memories.json") == load(ROOT / "tests/formats/review-memories-1/memories.json")
    assert "Removed 1 row" in made("withdraw", "--reviewer=ana", "--yes").stdout
    assert kept("reference") == [("by cy",)]


@pytest.mark.parametrize("name", ["sheet.xlsx", "answers.json"])
def test_the_stored_samples_are_still_learnt(cli, name):
    cli("learn", shutil.copy(ROOT / "tests/formats/sheet-1" / name, name), "--memory=m.csv")
    assert ("I saw a canoe.", "Niwâpahtên ôsi.", "Ana") in kept(
        "source", "reference", "approved_by"
    )


@pytest.mark.slow
def test_the_page_works_offline_and_through_a_reload(translate, cli, axe, request):
    cli("learn", write("t.csv", "source,correction\nThe end.,Êkosi.\n"), "--memory=m.csv")
    translate("--sheet=s.html")
    page = request.getfixturevalue("open_page")("s.html", **PHONE)

    def press(name, then=None):
        page.get_by_role("button", name=name, exact=True).click()
        if then:
            expect(page.locator("h1")).to_contain_text(then)

    def save(name):
        with page.expect_download() as download:
            press("Save my answers as a file")
        download.value.save_as(name)
        return name

    expect(page.locator("main")).to_contain_text("should be in Plains Cree")
    assert axe(page) == {}
    for n in 0, 1:
        page.locator("fieldset").nth(n).get_by_label("Yes").check()
    press("Start", "Correct a translation")
    page.get_by_label("Your name").fill("Ana")
    press("Start", "1 of 5")
    page.get_by_role("button", name="It is right").dblclick(delay=60)
    expect(page.locator("h1")).to_contain_text("2 of 5")
    expect(page.locator(".doubts")).to_contain_text("canoe")
    press("Correct this")
    page.locator("textarea").fill("Niwâpahtên ôsi.")
    page.reload()
    expect(page.locator("textarea")).to_have_value("Niwâpahtên ôsi.")
    assert axe(page) == {}
    press("Next", "3 of 5")
    press("Correct this")
    page.locator("textarea").fill("half a thou")
    press("Skip", "4 of 5")
    press("Skip", "5 of 5")
    expect(page.locator(".done")).to_contain_text("approved before")
    press("Next", "Thank you")
    cli("learn", save("back.json"), "--memory=m.csv")
    assert kept()[1:] == [("A story", "A STORY"), ("I saw a canoe.", "Niwâpahtên ôsi.")]
    assert kept("approved_by", "not_for_training", "may_credit")[1] == ("Ana", "", "yes")

    press("About this text, and my choices")
    press("Withdraw my work")
    press("Yes, remove my work")
    assert load(save("gone.json"))["sentences"] == []
    cli("learn", "gone.json", "back.json", "--memory=m.csv")
    assert kept() == [("The end.", "Êkosi.")]
