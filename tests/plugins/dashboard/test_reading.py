"""Finding one's way in the page."""

import csv
import json
from pathlib import Path

import pytest

from support import analyser_of, sentences, spoilt, write_corpus

pytestmark = pytest.mark.slow
REFERENCES = sentences(40)


@pytest.fixture
def logs(score):
    outputs = {
        "a": ["", *REFERENCES[1:]],
        "b": [*REFERENCES[:37], "zzz", "كَتَبَ", "zzz"],
        "c": spoilt(REFERENCES, 0.9, instead=("hidden",)),
    }
    fst = analyser_of(" ".join(REFERENCES).split())
    return [score(own, REFERENCES, "--condition", n, "--fst", fst) for n, own in outputs.items()]


def test_a_hidden_run_takes_no_part_in_filters_search_or_the_file(view, logs):
    page = view(logs)
    page.get_by_text("Runs shown").click()
    page.get_by_label("c", exact=True).uncheck()
    page.get_by_label("Show", exact=True).select_option("Runs differ")
    assert page.inner_text("#count") == "4 of 40 entries"
    with page.expect_download() as saved:
        page.get_by_role("button", name="Export CSV").click()
    text = Path(saved.value.path()).read_text("utf-8-sig")
    assert len(list(csv.reader(text.splitlines()))) == 5 and "hidden" not in text
    for query, found in (("hidden", 0), ("كتب", 1)):
        page.get_by_label("Search").fill(query)
        assert page.inner_text("#count") == f"{found} of 40 entries"


def test_worst_first_starts_with_the_empty_output_and_back_returns_to_the_place(view, logs):
    page = view(logs)
    page.get_by_text("Each score, with its probable range").click()
    link = page.locator(".run", has=page.locator(".name", has_text="a")).first.locator(".score a")
    page.evaluate("scrollTo(0, 120)")
    link.click()
    page.wait_for_function("location.hash.includes('sort')")
    assert page.locator(".entry .id").first.inner_text() == "#0"
    page.go_back()
    page.wait_for_function("scrollY === 120")
    assert page.locator(".ranking details").get_attribute("open") is not None


def test_the_entries_are_one_tab_stop_and_the_arrows_move_among_them(view, logs):
    page = view(logs)
    page.locator(".pager button", has_text="Next").first.focus()
    page.keyboard.press("Tab")
    first = page.evaluate("document.activeElement.textContent")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowDown")
    assert page.evaluate("document.activeElement.textContent") != first
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.textContent") == "Next"


def test_the_findings_are_those_of_diagnose_and_lead_to_their_entries(cli, view, logs):
    found = json.loads(cli("diagnose", logs[2]["log_path"], "--json").stdout)["findings"]
    page = view(logs)
    page.get_by_label("Faults of").select_option("c")
    assert page.locator(".finding > div > b").all_inner_texts() == [own["title"] for own in found]
    page.locator(".finding a").first.click()
    page.wait_for_selector("#narrowing b")
    assert page.locator(".entry .id").first.inner_text() == f"#{found[0]['entries'][0]}"


def test_only_a_system_on_several_corpora_makes_a_table_whose_cells_lead_to_their_figures(
    view, run, data
):
    def log(seed, label):
        corpus = write_corpus(sentences(30, seed), sentences(30, seed)[::-1], f"c{seed}.json")
        return run("--corpus", corpus, "--method=copy-source", "--condition", label)

    logs = [log(1, "one"), log(2, "other")]
    assert data(logs)["table"] is None
    page = view([logs[0], log(2, "one")], viewport={"width": 360, "height": 640})
    assert (
        page.evaluate("getComputedStyle(document.querySelector('thead th')).position") == "sticky"
    )
    cell = page.locator("#overview td a").last
    figure = float(cell.inner_text())
    cell.click()
    assert float(page.inner_text("#figure a")) == pytest.approx(figure, abs=0.051)
    assert 0 < page.locator("#figure").bounding_box()["y"] < 640
