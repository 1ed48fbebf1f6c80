import csv
from itertools import combinations
from math import dist
from pathlib import Path

import pytest

from mt_eval_dashboard import page as packing
from mt_eval_harness.logs import read_log
from support import analyser_of, reseal, sentences, shared, write, write_corpus

pytestmark = pytest.mark.slow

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
    page = view([score(outputs, REFERENCES, "--condition=poor", code=3), good])
    assert len(texts(page, ".entry")) == 20
    page.get_by_role("button", name="Next").last.press("Enter")
    assert page.evaluate("document.activeElement.getBoundingClientRect().top") < 200
    page.keyboard.press("Enter")
    assert texts(page, ".pager span:focus") == ["41–45 of 45 entries"]
    assert len(exported(page)) == 46

    page.get_by_label("Search").fill("tanisi")
    assert texts(page, ".id") == ["#30"]
    page.get_by_label("Search").fill("nowhere")
    assert texts(page, "[role=status]") == ["0 of 45 entries"]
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
    assert head[:5] == ["id", "source", "reference", "good", "good chrf_plus_plus"]
    assert (first[0], first[head.index("poor")], len(rest)) == ("7", HALVES[7], 2)
    choose(page, "By", "BLEU")
    choose(page, "Sort", "A's best first")
    choose(page, "Run A", "poor")
    head, *rows = exported(page)
    scores = [float(row[head.index("poor bleu")]) for row in rows]
    assert (head[4], scores) == ("good bleu", sorted(scores, reverse=True))
    assert scores[0] > 0


def test_search_finds_ids_words_apart_and_phrases_and_marks_them(score, view):
    references = [*REFERENCES * 2, "Tânisi kiya, ÊKWA niya 85"]
    page = view([score(references, references)])

    def search(query):
        page.get_by_label("Search").fill(query)
        return texts(page, ".id"), texts(page, ".reference .hit"), page.inner_text("#count")

    assert search("#85") == (["#85"], [], "1 of 91 entries")
    assert search("#8")[0] == ["#8"]
    assert search("ekwa tanisi") == (["#90"], ["Tânisi", "ÊKWA"], "1 of 91 entries")
    assert search('"ekwa niya"')[1] == ["ÊKWA niya"]
    assert search('"niya ekwa"')[0] == []


def test_every_figure_leads_to_its_own_sentences(run, view, analyser):
    pairs = [("katan Pue", "kata zap"), ("Puebla mira", "kata mira"), ("Pue Pue", "mira")]
    pairs += [("mira", "mira")] * 3
    entries = [
        {"source": "a " * (n + 2), "reference": reference, "domain": f"d{n % 2}", "Speaker": n // 3}
        for n, (_, reference) in enumerate(pairs)
    ]
    flags = "--hypotheses", write("out.txt", "\n".join(output for output, _ in pairs))
    page = view(
        [run("--corpus", write("dev.json", {"entries": entries}), *flags, "--fst", analyser)]
    )

    def follow(name):
        page.get_by_label("Search").fill("an old search")
        choose(page, "Show", "Same as a reference")
        page.get_by_role("link", name=name, exact=True).press("Enter")
        page.wait_for_selector("#entries h2:focus")
        return texts(page, ".id")

    assert follow("Pue 3") == ["#0", "#2"]
    assert texts(page, ".sought") == ["Pue"] * 3
    assert follow("1 time") == ["#0"]
    assert texts(page, ".sought") == ["katan"]
    assert follow("13% of the references' words") == ["#0"]
    assert follow("d1") == ["#1", "#3", "#5"]
    choose(page, "Scores by", "Source length")
    assert follow("6–10 words") == ["#4", "#5"]
    choose(page, "Scores by", "Speaker")
    assert follow("0") == ["#0", "#1", "#2"]
    page.get_by_role("link", name="Show all entries").click()
    page.wait_for_function("() => document.querySelectorAll('.id').length == 6")


def test_the_view_survives_a_reload_and_can_be_bookmarked(score, view):
    logs = [
        score(o, REFERENCES, f"--condition={n}") for n, o in enumerate([REFERENCES, HALVES, HALVES])
    ]
    other = sentences(25, seed=3)
    logs += [score(other, other, f"--condition={name}", "--target-locale=liv") for name in "xy"]
    page = view(logs)
    page.get_by_label("Corpus").select_option(index=1)
    choose(page, "Run", "y")
    page.get_by_label("Search").fill(other[3])
    page.get_by_text("Runs shown").click()
    page.get_by_role("checkbox", name="x").uncheck()
    page.get_by_role("button", name="Dark").click()
    page.get_by_role("link", name="Outputs").click()
    page.get_by_role("link", name="Cost").click()
    page.go_back()
    bookmark = page.context.new_page()
    bookmark.goto(page.url)
    page.reload()
    for each in (page, bookmark):
        each.wait_for_selector(".entry")
        assert "Livonian" in each.locator("#corpus option:checked").inner_text()
        assert each.get_by_label("Run", exact=True).input_value() == "y"
        assert (texts(each, ".id"), texts(each, ".output dt bdi")) == (["#3"], ["y"])
        assert each.get_by_role("button", name="Dark").get_attribute("aria-pressed") == "true"
    assert bookmark.locator("#corpus").bounding_box()["y"] == 0
    page.goto(
        page.url.partition("#")[0] + "#corpus=no&a=no&page=99&field=no&part=1&sort=no&feature=["
    )
    page.wait_for_selector("text=No entry matches")


def test_it_opens_with_the_answer_and_explains_its_terms_on_a_phone(score, view, compare):
    close = [text[:-1] if n % 2 else text for n, text in enumerate(HALVES)]
    logs = [
        score(o, REFERENCES, f"--condition={n}")
        for n, o in zip("abc", [HALVES, close, HALVES], strict=True)
    ]
    result = compare(*logs)
    page = view(logs, has_touch=True, **PHONE)
    assert page.locator(".verdict").text_content() == result["verdict"]
    assert page.locator(".verdict b").bounding_box()["y"] < 400
    assert "Two ranges can overlap" in page.inner_text("#ranking")
    for word, says in {
        "composite": "blend",
        "chance level": "not a probability",
        "chrF++": "runs of letters",
        "Emerging": "only speakers",
    }.items():
        page.get_by_role("button", name=word).first.tap()
        box = page.locator(".about:visible")
        assert says in box.inner_text()
        assert 0 <= box.bounding_box()["x"] <= 360 - box.bounding_box()["width"]
        page.keyboard.press("Escape")
    assert "score the same" in page.inner_text("#difference")
    choose(page, "Run", "b")
    choose(page, "On", "chrF")
    delta = next(pair["delta"] for pair in result["pairs"] if pair["metric"] == "chrf")
    said = page.inner_text("#difference")
    assert all(part in said for part in ("On chrF, c (", f"by {delta:.2f},", "more than luck"))
    assert fits(page)


@pytest.mark.parametrize("options", [{}, {"color_scheme": "dark", **PHONE}])
def test_axe_finds_no_fault(priced, view, axe, options):
    corpus, fst = write_corpus(REFERENCES), analyser_of(" ".join(REFERENCES[:30]).split())
    runs = {"all": (REFERENCES, 1), "half": (HALVES, 0.1), "noise": (["x y"] * 45, 0)}
    logs = [priced(corpus, name, *rest, "--fst", fst) for name, rest in runs.items()]
    page = view([*logs, priced(corpus, "trial", HALVES, 0, "--ids=1,2")], **options)
    page.locator(".chip").first.click()
    page.wait_for_selector(".sought")
    page.get_by_label("Search").fill("a")
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    page.get_by_role("button", name="chance level").click()
    assert axe(page) == {}


def test_markup_and_formulas_stay_text(score, view):
    markup = "</script><b>x <!--<script> $data"
    outputs = [markup, "=1+1", " @SUM(1)", '-1,"2"\n3']
    log = score(outputs, outputs, "--condition", f"={markup}", "--model", markup, sources=outputs)
    page = view([log])
    assert texts(page, ".name bdi") == [f"={markup} ({markup})"]
    assert texts(page, ".output .text")[0] == markup
    assert page.locator("b b, .text b, bdi b").count() == page.locator("main script").count() == 0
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
    assert texts(page, "#features td") == ["Pl", "1 time"]
    page.locator(".word", has_text="katan").hover()
    assert "kata+N+Pl" in page.get_by_role("tooltip").inner_text()
    page.mouse.move(0, 0)
    page.locator(".reference .word").first.press("ArrowRight")
    assert "mira+V+Prs" in page.get_by_role("tooltip").inner_text()
    page.keyboard.press("ArrowDown")
    assert "kata+N+Pl" in page.get_by_role("tooltip").inner_text()
    page.keyboard.press("ArrowDown")
    assert texts(page, ".word.rejected:focus") == ["blorp"]
    assert "Rejected" in page.get_by_role("tooltip").inner_text()
    page.keyboard.press("Escape")
    assert page.locator("#tip").is_hidden()
    page.get_by_text("gate: repaired").click()
    assert page.get_by_text("katta").is_visible()
    page.get_by_text("Each score").click()
    assert page.get_by_text("own FST acceptance is 1.00").is_visible()


def test_the_frontier_leaves_out_unknown_costs_copies_and_chance(priced, view):
    sources = [f"{text.split()[0]} and some more words" for text in REFERENCES]
    corpus = write_corpus(REFERENCES, sources)
    runs = {
        "dear": (REFERENCES, 1),
        "cheap": (HALVES, 0.01),
        "wasteful": (HALVES, 0.1),
        "twin": ([f"{text} " for text in HALVES], 0.1),
        "copy": (sources, 0.0001),
        "unpriced": (REFERENCES, None),
        "random": (["x y z"] * 45, 0),
    }
    page = view([priced(corpus, name, *rest) for name, rest in runs.items()], **PHONE)
    assert [t.strip() for t in texts(page, ".key.frontier + span")] == ["dear", "cheap"]
    script = "all => all.map((each) => [each.cx.baseVal.value, each.cy.baseVal.value])"
    points = page.locator("#cost circle").evaluate_all(script)
    assert len(points) == 6
    assert min(dist(*pair) for pair in combinations(points, 2)) >= 18
    assert "unknown" in page.locator("#cost tr", has_text="unpriced").inner_text()
    assert texts(page, ".tier")[-1] == "Baseline, not above chance"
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
    page.get_by_label("Corpus").select_option(index=1)
    assert texts(page, ".verdict")[0].startswith("Unscored")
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


def test_several_corpora_open_with_the_table_whose_cells_lead_to_their_runs(cli, score, view, axe):
    logs = [
        score(outputs[:size], REFERENCES[:size], f"--condition={name}", f"--target-locale={code}")
        for code, size in (("aym", 30), ("bzd", 45))
        for name, outputs in (("<b>whole", REFERENCES), ("half", HALVES), ("once", HALVES))
        if (name, code) != ("once", "bzd")
    ]
    printed = cli("table", "eval/logs").stdout
    page = view(logs, **PHONE)
    assert page.locator("main section").first.get_attribute("id") == "overview"
    assert texts(page, "#overview thead th") == ["System", "Mean", "Rank", "aym", "bzd"]
    assert texts(page, "#overview tbody th") == ["<b>whole", "half", "once"]
    assert all(figure in printed for figure in texts(page, "#overview :is(b, a)"))
    assert texts(page, "#overview tbody tr:last-child td")[::3] == ["–", "gap"]
    assert axe(page) == {}
    page.locator("#overview tbody tr:nth-child(2) a").last.click()
    page.wait_for_selector("#corpus option:checked:has-text('bzd')", state="attached")
    assert page.evaluate("document.activeElement.id") == "figure"
