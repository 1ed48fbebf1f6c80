import csv

import pytest

from support import sentences

pytestmark = pytest.mark.slow

MARKUP = "</script><b>x"


@pytest.fixture
def site(contest):
    contest.create()
    for outputs, condition, submitter in (
        (0.8, MARKUP, "=1+1"),
        (0.3, "nêhiyawêwin" + "-long" * 20, MARKUP),
        (sentences(60, 7), "noise", MARKUP),
    ):
        log = contest.log(outputs, "--condition", condition, "--model", f"m{MARKUP}")
        contest.submit(log, "--submitter", submitter)
    return contest.standings()["site"]


def shown(page):
    return [text[:5] for text in page.locator(".run:visible .condition").all_inner_texts()]


def test_search_filter_sort_and_export(site, open_page):
    page = open_page(site)
    assert page.locator(".condition").first.inner_text() == f"{MARKUP} (m{MARKUP})"
    assert page.locator("b", has_text="x").count() == 1  # the verdict's own
    assert page.locator("#unranked .tier").inner_text() == "Baseline, not above chance"
    assert page.locator("h2").all_inner_texts()[1:3] == [
        "What was verified",
        "What cannot be verified",
    ]

    assert shown(page) == ["</scr", "nêhiy", "noise"]
    page.get_by_role("button", name="Composite", exact=True).focus()
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    assert shown(page) == ["nêhiy", "</scr", "noise"]
    page.fill("#search", "NEHIYAW")
    assert (shown(page), page.inner_text("#count")) == (["nêhiy"], "1 of 3 shown")
    page.fill("#search", "")
    page.select_option("#submitter", label="=1+1 (1)")
    assert shown(page) == ["</scr"]

    with page.expect_download() as download:
        page.click("#export")
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["Rank"], row["Condition"], row["Submitter"]) == ("1", MARKUP, "'=1+1")
    assert 0.5 < float(row["Composite"]) < 1


def test_a_phone_both_themes_and_no_script(site, open_page):
    page = open_page(site, viewport={"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator(".wide").evaluate("table => table.scrollWidth == table.clientWidth")
    page.select_option("#sort", label="Submitter")
    assert shown(page) == ["nêhiy", "</scr", "noise"]
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light
    assert len(shown(open_page(site, java_script_enabled=False))) == 3


def test_the_answer_its_terms_and_any_two_runs(contest, site, open_page):
    standings = contest.standings()
    page = open_page(site, viewport={"width": 360, "height": 700}, has_touch=True)
    assert " ".join(page.inner_text("#verdict").split()) == standings["verdict"]
    for word, says in {"chance level": "not a probability", "chrF++": "runs of letters"}.items():
        page.get_by_role("button", name=word).first.tap()
        assert says in page.inner_text(".about:visible")
        page.keyboard.press("Escape")
    page.select_option("#a", label=standings["runs"][2]["name"])
    page.select_option("#on", label="BLEU")
    page.fill("#search", "noise")
    page.select_option("#sort", label="BLEU")
    page.reload()
    _, second, third = standings["runs"]
    gap = second["scores"]["bleu"] - third["scores"]["bleu"]
    assert f"{second['name']} scored better than {third['name']} by {gap:.2f}" in page.inner_text(
        "#difference"
    )
    assert (shown(page), page.inner_text("#sort option:checked")) == (["noise"], "BLEU")


@pytest.mark.parametrize(
    "options", [{}, {"color_scheme": "dark", "viewport": {"width": 360, "height": 700}}]
)
def test_axe_finds_no_fault(site, open_page, axe, options):
    page = open_page(site, **options)
    page.get_by_role("button", name="chance level").click()
    assert axe(page) == {}


def test_an_empty_board(contest, open_page):
    page = open_page(contest.create().standings()["site"])
    assert page.inner_text("#verdict") == "No submissions yet."
