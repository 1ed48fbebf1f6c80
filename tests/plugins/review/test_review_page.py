"""The reviewer's page, in a real browser at the size of a phone. All its text is model-written."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True}
OUTPUTS = {"p": ["right one", "right two", "right three"], "q": ["off one", "off two", "off three"]}
SMALL = {"references": ["tânisi", "êkosi", "mîna"], "outputs": OUTPUTS}


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def agree(page, training="Yes", credit="No"):
    for question, choice in enumerate([training, credit]):
        page.locator("fieldset").nth(question).get_by_label(choice).check()
    page.locator(".primary").click()
    page.wait_for_selector(".source")


def card(page, start):
    return page.locator("section.card").filter(has_text=start)


def rate(page):
    """Both questions get 5 for the one run, and 2 for the other."""
    for start, score in ("right ", "5"), ("off ", "2"):
        for button in card(page, start).locator(f"[value='{score}']").all():
            button.check()


def onward(page, place):
    press(page, "Next")
    expect(page.locator("h1")).to_contain_text(place)


def save_file(page, name):
    with page.expect_download() as download:
        press(page, "Save my answers as a file")
    download.value.save_as(name)
    return name


def test_the_served_page_loses_nothing_to_a_reload_no_signal_or_a_killed_server(
    review, serve, request
):
    made = review("--reviewer=ana", **SMALL)
    served = serve()
    context = request.getfixturevalue("browser").new_context(**PHONE)
    page, asked = context.new_page(), set()
    page.on("request", lambda request: asked.add(request.url.split("#")[0]))
    page.goto(served.links["ana"])
    status = page.locator("#status")
    agree(page)
    rate(page)
    expect(status).to_have_text("Saved.")
    page.reload()
    expect(page.locator(":checked")).to_have_count(4)

    onward(page, "2 of 5")
    context.set_offline(True)
    rate(page)
    expect(status).to_contain_text("Not sent yet")
    assert made.results()["reviewers"][0]["answered"] == 1
    context.set_offline(False)
    expect(status).to_have_text("Saved.")

    served.kill()
    assert made.results()["reviewers"][0]["answered"] == 2
    onward(page, "3 of 5")
    rate(page)
    expect(status).to_contain_text("Not sent yet")
    page.close()
    assert serve(port=served.port).links == served.links
    page = context.new_page()
    page.goto(served.links["ana"])
    expect(page.locator("#status")).to_have_text("Saved.")
    expect(page.locator("h1")).to_contain_text("4 of 5")
    assert made.results()["reviewers"][0]["answered"] == 3
    assert made.scores() == made.scores("speaker_fluency") == {"p": 5, "q": 2}
    assert asked == {served.links["ana"]}

    press(page, "About this review, and my choices")
    press(page, "Withdraw from this review")
    press(page, "Yes, remove my work")
    expect(page.locator("#status")).to_have_text("Saved.")
    assert made.scores() == {"p": None, "q": None}
    agree(page)
    expect(page.locator(":checked")).to_have_count(0)
    rate(page)
    expect(page.locator("#status")).to_have_text("Saved.")
    assert made.results()["reviewers"][0]["answered"] == 1


def test_the_pack_works_offline_from_consent_to_the_file_that_comes_back(review, request):
    made = review(**SMALL)
    made("pack", "--reviewer=ana", "-o", "ana.html")
    open_page = request.getfixturevalue("open_page")
    page = open_page("ana.html", **PHONE)
    expect(page.locator(":checked")).to_have_count(0)
    press(page, "Start")
    expect(page.get_by_text("Choose an answer here first.").first).to_be_visible()
    agree(page, training="No", credit="Yes")
    expect(page.locator(":checked")).to_have_count(0)
    rate(page)
    own = card(page, "off ")
    own.get_by_role("button", name="Correct this").click()
    field = own.locator("textarea")
    assert [field.get_attribute(n) for n in ("autocorrect", "spellcheck")] == ["off", "false"]
    field.fill("<b>m")
    own.get_by_role("button", name="î").click()
    page.reload()
    expect(card(page, "off ").locator("textarea")).to_have_value("<b>mî")
    expect(page.locator("#status")).to_contain_text("The organiser still needs your file")
    onward(page, "2 of 5")
    press(page, "Skip")
    expect(page.locator("h1")).to_contain_text("3 of 5")
    page.get_by_label("This is not my dialect").check()
    press(page, "Back")
    expect(page.locator("h1")).to_contain_text("2 of 5")
    assert "2 of 5, 1 skipped" in made("import", save_file(page, "back.json")).stdout
    assert made.scores() == {"p": 5, "q": 2}
    (record,) = [r for entry in made.corrected().values() for r in entry.get("corrections", ())]
    assert record == {"text": "<b>mî", "credit": "ana", "may_train": False, "post_edit_of": ["q"]}

    other_phone = open_page("ana.html", **PHONE)
    other_phone.locator("[type=file]").set_input_files("back.json")
    expect(other_phone.locator("h1")).to_contain_text("4 of 5")

    forgetful = open_page("ana.html", **PHONE)
    agree(forgetful, training="No", credit="Yes")
    press(forgetful, "Skip")
    made("import", save_file(forgetful, "skipped.json"))
    assert made.scores() == {"p": 5, "q": 2}
    forgetful.evaluate("location.hash = 'start'")
    forgetful.locator("[type=file]").set_input_files("back.json")
    expect(forgetful.locator("h1")).to_contain_text("4 of 5")
    forgetful.evaluate("location.hash = 1")
    expect(forgetful.locator(":checked")).to_have_count(4)
    press(forgetful, "Clear my answers to this sentence")
    forgetful.reload()
    expect(forgetful.locator(":checked")).to_have_count(0)
    made("import", save_file(forgetful, "cleared.json"))
    assert made.scores() == {"p": None, "q": None}
    assert not any("corrections" in entry for entry in made.corrected().values())


def test_a_browser_that_keeps_nothing_is_told_so(review, request):
    review(**SMALL)("pack", "--reviewer=ana", "-o", "ana.html")
    page = request.getfixturevalue("open_page")("ana.html", **PHONE)
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full') } }")
    agree(page)
    rate(page)
    expect(page.locator("#status")).to_contain_text("Not saved")
    save_file(page, "back.json")
    expect(page.locator("#status")).to_contain_text("Saved in a file")


def test_by_keyboard_in_the_dark_in_any_script(review, axe, request):
    hostile = "</script><img src=x onerror=alert(1)> $data {n} " + "ᐊ" * 60
    outputs = {"p": ["مرحبا بكم."], "q": ["שלום לכם."]}
    made = review("--wording=es", references=["أهلا وسهلا"], sources=[hostile], outputs=outputs)
    made("pack", "--reviewer=<i>ana", "-o", "ana.html")
    page = request.getfixturevalue("open_page")("ana.html", **PHONE, color_scheme="dark")

    def check():
        for scheme in "light", "dark":
            page.emulate_media(color_scheme=scheme)
            assert axe(page) == {}
        assert page.evaluate("document.documentElement.scrollWidth") <= 360

    def keys(names):
        for name in names.split():
            page.keyboard.press(name)

    check()
    keys("Tab Space Tab ArrowRight Tab Enter")
    expect(page.locator(".source .text")).to_have_text(hostile)
    assert page.locator(".card .text").evaluate_all("all => all.map(p => p.dir)") == ["rtl"] * 2
    keys("Tab 4 Tab 3 Tab Enter")
    expect(page.locator("textarea:focus")).to_have_attribute("dir", "rtl")
    assert page.locator(":checked").evaluate_all("all => all.map(i => i.value)") == ["4", "3"]
    sizes = page.locator(".options input").evaluate_all(
        "all => all.map(i => Math.min(i.offsetWidth, i.offsetHeight))"
    )
    assert min(sizes) >= 44
    check()
    page.evaluate("location.hash = 'end'")
    expect(page.locator(".source")).to_have_count(0)
    check()


@pytest.fixture
def pack(review, request):
    def opened(*flags, **runs):
        made = review(*flags, **(runs or SMALL))
        made("pack", "--reviewer=ana", "-o", "ana.html")
        page = request.getfixturevalue("open_page")("ana.html", **PHONE)
        agree(page, *(["Sí", "Sí"] if "--wording=es" in flags else []))
        return made, page

    return opened


def test_slips_of_the_finger_rate_nothing_and_lose_nothing(pack):
    made, page = pack(**SMALL, run_flags=["--target-locale=crk"])
    expect(page.locator("main")).to_contain_text("should be in Plains Cree")
    card(page, "right ").locator("[value='5']").first.check()
    page.get_by_role("button", name="Skip").dblclick(delay=60)
    expect(page.locator("h1")).to_contain_text("2 of 5")
    press(page, "Write your own translation")
    page.locator("textarea:visible").fill("my words")
    press(page, "Clear my answers to this sentence")
    expect(page.locator("textarea:visible")).to_have_count(0)
    press(page, "Undo: bring those answers back")
    expect(page.locator("textarea:visible")).to_have_value("my words")
    made("import", save_file(page, "back.json"))
    assert made.scores() == {"p": None, "q": None}


def test_a_private_sentence_is_not_repeated_and_moves_no_one_elses_place(pack):
    made, page = pack()
    screens = made.plan["screens"]
    page.get_by_label("This should not be shared").check()
    made("import", save_file(page, "back.json"))
    onward(page, "2 of 4")
    made("pack", "--reviewer=bo", "-o", "bo.html")
    sources = {own["number"]: own["source"] for own in made.handout("bo")["screens"]}
    assert len(sources) == len(screens) - 2
    other = page.context.browser.new_page()
    other.goto(Path("bo.html").resolve().as_uri())
    agree(other)
    other.evaluate(f"location.hash = {max(sources) + 1}")
    expect(other.locator("h1")).to_contain_text("3 of 3")
    expect(other.locator(".source .text")).to_have_text(sources[max(sources)])


def test_every_letter_is_there_in_one_tab_stop_and_no_text_is_cut(pack):
    syllabics = "".join(map(chr, range(0x1401, 0x1480)))
    outputs = {"p": ["right one"]}
    _, page = pack("--wording=es", references=[syllabics], sources=["word " * 150], outputs=outputs)
    assert page.locator(".source").evaluate("s => s.scrollHeight <= s.offsetHeight")
    assert page.locator(".source").evaluate("s => getComputedStyle(s).position") == "static"
    press(page, "Corregir")
    assert page.locator(".letters:visible button").count() == len(syllabics)
    for key in "Tab", "End", "ArrowLeft", "Enter", "Tab":
        page.keyboard.press(key)
    expect(page.locator("textarea:visible")).to_have_value("right one" + syllabics[-2])
    expect(page.locator(".letters :focus")).to_have_count(0)
    page.evaluate(
        "document.documentElement.style.fontSize = '200%'; dispatchEvent(new Event('resize'))"
    )
    assert page.locator("small").evaluate_all(
        "all => all.every(s => s.scrollWidth <= s.clientWidth)"
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
