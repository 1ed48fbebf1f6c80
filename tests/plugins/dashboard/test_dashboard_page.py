import csv
from pathlib import Path

from mt_eval_dashboard import page as packing
from mt_eval_harness.logs import read_log
from support import reseal, sentences, shared, write, write_corpus

REFERENCES = sentences(45)
HALVES = [text[: len(text) // 2] for text in REFERENCES]
PHONE = {"viewport": {"width": 360, "height": 740}}


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def choose(page, label, option):
    page.get_by_label(label, exact=True).select_option(label=option)


def exported(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Export CSV").click()
    with Path(download.value.path()).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_search_filter_sort_page_and_export(score, view):
    outputs = list(REFERENCES)
    outputs[7], outputs[30], outputs[40] = HALVES[7], "Tânisi", None
    good = score(REFERENCES, REFERENCES, "--condition=good")
    page = view([score(outputs, REFERENCES, "--condition=poor", code=(0, 1, 3)), good])
    assert len(texts(page, ".entry")) == 20
    for _ in range(2):
        page.get_by_role("button", name="Next").press("Enter")
    assert texts(page, "[role=status]") == ["41–45 of 45 entries"]
    assert len(exported(page)) == 46

    page.get_by_label("Search").fill("tanisi")
    assert texts(page, ".id") == ["#30"]
    page.get_by_label("Search").fill("nowhere")
    assert texts(page, "[role=status]") == ["No entry matches"]
    page.get_by_label("Search").fill("")
    choose(page, "Show", "Failed")
    assert texts(page, ".id") == ["#40"]
    choose(page, "In", "good")
    assert texts(page, ".id") == []
    choose(page, "In", "Any run")
    choose(page, "Show", "Runs differ")
    assert texts(page, ".id") == ["#7", "#30", "#40"]
    choose(page, "Sort", "Largest gap between A and B")
    assert texts(page, ".id")[-1] == "#7"
    choose(page, "Sort", "B furthest ahead of A")
    head, first, *rest = exported(page)
    assert head[:5] == ["id", "source", "reference", "good", "good composite"]
    assert (first[0], first[6], len(rest)) == ("7", HALVES[7], 2)


def test_markup_and_formulas_stay_text(score, view):
    markup = "</script><b>x <!--<script> $data"
    outputs = [markup, "=1+1", " @SUM(1)", '-1,"2"\n3']
    log = score(outputs, outputs, "--condition", f"={markup}", "--model", markup, sources=outputs)
    page = view([log])
    assert texts(page, ".name bdi") == [f"={markup} ({markup})"]
    assert texts(page, ".output .text")[0] == markup
    assert page.locator("b", has_text="x <").count() == page.locator("main script").count() == 0
    head, *rows = exported(page)
    assert head[3].startswith("'=")
    assert [row[3].replace("' ", "'") for row in rows] == [
        markup,
        "'=1+1",
        "'@SUM(1)",
        '\'-1,"2"\n3',
    ]


def test_words_are_marked_and_explained(score, view, analyser):
    log = score(["katan blorp mira", "mira"], ["kata mira", "kata mira"], "--fst", analyser)
    log = read_log(log["log_path"])
    log["pipeline"].append(log["pipeline"][0] | {"name": "gate", "kind": "stage"})
    log["entries"][0]["metadata"] = {"gate": {"status": "repaired", "before": "katta"}}
    reseal(log)
    page = view([log])
    assert texts(page, ".output mark") == ["katan", "blorp"]
    assert texts(page, ".reference mark") == ["kata", "kata"]
    assert texts(page, "#features td") == ["Pl", "1"]
    page.locator(".word", has_text="katan").hover()
    assert "kata+N+Pl" in page.get_by_role("tooltip").inner_text()
    page.mouse.move(0, 0)
    page.get_by_role("button", name="Export CSV").press("Tab")
    assert texts(page, ".word.rejected:focus") == ["blorp"]
    assert "Rejected" in page.get_by_role("tooltip").inner_text()
    page.keyboard.press("Escape")
    assert page.locator("#tip").is_hidden()
    page.get_by_text("gate: repaired").click()
    assert page.get_by_text("katta").is_visible()
    page.get_by_text("Each metric").click()
    assert page.get_by_text("own FST acceptance is 1.00").is_visible()
    page.get_by_role("button", name="blorp").click()
    assert texts(page, ".id") == ["#0"]


def test_the_frontier_leaves_out_unknown_costs_and_chance(priced, view):
    corpus = write_corpus(REFERENCES)
    runs = {
        "dear": (REFERENCES, 1),
        "cheap": (HALVES, 0.01),
        "wasteful": (HALVES, 0.1),
        "unpriced": (REFERENCES, None),
        "random": (["x y z"] * 45, 0),
    }
    page = view([priced(corpus, name, *rest) for name, rest in runs.items()], **PHONE)
    assert [t.strip() for t in texts(page, ".key.frontier + span")] == ["dear", "cheap"]
    assert page.locator("#cost circle").count() == 4
    assert "unknown" in page.locator("#cost tr", has_text="unpriced").inner_text()
    assert texts(page, ".at-chance .tier") == ["Baseline, not above chance"]
    assert fits(page)


def test_languages_themes_and_odd_runs(score, run, view):
    arabic = ["OK مرحبا بالعالم", "شكرا جزيلا"]
    flags = "--source-locale=crk", "--target-locale=ara"
    log = read_log(score([arabic[0], "left."], arabic, *flags, sources=["ᐊᐃ", "ᐅᐁ"])["log_path"])
    reseal(log | {"status": "partial"})
    sources = "--source-file", write("plain.txt", "one\ntwo\n"), "--method=copy-source"
    unscored = [run(*sources, "--condition", name) for name in "ab"]
    page = view([*unscored, log], color_scheme="dark", **PHONE)
    marks = page.locator(".text").evaluate_all("all => all.map(p => `${p.lang} ${p.dir}`)")
    assert marks[:3] == ["crk-Cans ltr", "ar-Arab rtl", "ar-Arab rtl"]
    assert marks[-1].endswith("ltr")
    assert texts(page, ".ranking .flag") == ["partial run"]
    assert texts(page, ".verdict")[1].startswith("Unscored")
    page.locator("#picker select").select_option(index=1)
    assert texts(page, ".output .text") == ["one", "one", "two", "two"]

    def brightness():
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(colour.removeprefix("rgb(").split(",")[0])

    assert brightness() < 50
    page.get_by_role("button", name="Dark").press("Enter")
    assert brightness() > 200


def test_a_compressed_page_and_one_without_text_open(score, view, monkeypatch):
    logs = [
        score(HALVES, REFERENCES, "--metrics=ter"),
        score(REFERENCES, REFERENCES, "--metrics=ter"),
    ]
    page = view(logs, "--no-text")
    assert texts(page, ".score b")[0] == "0.0"
    assert "without text" in page.locator("#entries").inner_text()
    policy = page.locator("meta[http-equiv]").get_attribute("content")
    assert policy.startswith("default-src 'none'")
    monkeypatch.setattr(packing, "_MOST_PLAIN_BYTES", 0)
    page = view(logs)
    assert page.locator("#data").get_attribute("type") == "application/gzip"
    assert texts(page, ".reference .text") == REFERENCES[:20]


def test_the_other_tools_welsh_reports(view):
    page = view([{"log_path": shared("upstream-runs") / "cym-*_report.json"}], **PHONE)
    assert len(texts(page, ".ranking")) == 1
    assert len(texts(page, "li.run")) == page.locator("#cost circle").count() == 6
    assert fits(page)
