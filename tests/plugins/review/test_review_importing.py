"""Files of answers, workbooks and tables, coming back."""

from pathlib import Path

import openpyxl
import pytest

from support import write

ONE = {"references": ["a b", "c d"], "outputs": {"p": ["e", "f"], "q": ["g", "h"]}}


@pytest.mark.slow
def test_a_later_table_replaces_an_earlier_one_and_twice_changes_nothing(review):
    made = review(**ONE)
    made.rate([("ana", 0, "p", 2), ("ana", 0, made.id_of["q"], "3,5")])
    made.rate([("Ana ", "0.0", "P", 4), ("ana", 0, "q", "-")])
    before = made.results()
    assert "nothing changed" in made("import", "t1.tsv").stdout
    assert made.results() == before
    assert made.scores() == {"p": 4, "q": 3.5}
    for score in 1, 5, 1:  # one file, edited and edited back
        made("import", write("own.csv", f"Reviewer;ID;Run;Meaning\nana;0;p;{score}\n"))
        assert made.scores()["p"] == score


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        (("ana", 1, "r", 3), "no run 'r'"),
        (("ana", 2, "p", 3), "no entry with the id '2'"),
        (("ana", 1, "p", 6), "off the scale of 1 to 5"),
        (("ana", 1, "p", 0), "off the scale"),
        (("ana", 1, "p", "good"), "Give a number"),
        (("", 1, "p", 3), "No reviewer can be called"),
        (("ana", 1, "p", 3, "x" * 10_001), "limit of 10,000"),
        (("ana", 1, "p", 3, "", "source 0"), "the source of the entry 0"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_half_imported(review, row, problem):
    made = review(**ONE)
    good = write("good.csv", "reviewer,id,run,meaning\nben,0,p,4\n")
    lines = [["reviewer", "id", "run", "meaning", "correction", "source"], ("cy", 0, "p", 4), row]
    text = "\n".join("\t".join(map(str, [*line, "", ""][:6])) for line in lines)
    error = made("import", good, write("bad.tsv", text), code=2).stderr
    assert "bad.tsv, line 3" in error and problem in error
    assert made.results()["reviewers"] == []
    made("import", good)
    assert made.scores() == {"p": 4, "q": None}


def test_other_scales_are_kept_and_mixed_ones_are_converted(review):
    made = review(**ONE)
    made.rate([("ana", 0, "p", 75), ("ana", 0, "q", 0)], "--scale=0-100")
    assert made.scores() == {"p": 75, "q": 0}
    made.rate([("ben", 1, "p", 5), ("ben", 1, "q", 2)])
    assert made.scores() == {"p": 4.5, "q": 1.5}
    assert "several scales" in made.results()["verdict"]
    assert "right --scale" in made.rate([("cy", 0, "p", 3)], "--scale=0-100").stderr


def test_saved_answers_count_by_their_own_times(review, message):
    made = review(**ONE)
    handout = made.handout()
    early, late = (message(handout, later=n, meaning=n, fluency=1) for n in (2, 4))
    made("import", write("late.json.txt", late), write("early.json", early))
    assert made.scores() == {"p": 4, "q": 4}
    assert "nothing changed" in made("import", "late.json.txt").stdout
    assert made.handout()["work"]["answers"][0]["ratings"] == late["answers"][0]["ratings"]


@pytest.mark.slow
def test_a_file_from_another_review_or_the_page_itself_is_refused(review, message, cli):
    made = review(**ONE)
    write("answers.json", message(made.handout(), meaning=3))
    made("pack", "--reviewer=ana", "-o", "ana.xlsx")
    cli("review", "create", "other", made.logs[0]["log_path"])
    for name in "answers.json", "ana.xlsx":
        assert "another review" in cli("review", "import", "other", name, code=2).stderr
    assert "the page itself" in made("import", "page.html", code=2).stderr
    write("off.json", message(made.handout(), meaning=9))
    assert "off.json, answer 1: meaning is 9" in made("import", "off.json", code=2).stderr
    with Path("big.csv").open("wb") as file:
        file.truncate(51 * 2**20)
    assert "limit of 50 MiB" in made("import", "big.csv", code=2).stderr


@pytest.mark.slow
def test_withdrawing_removes_the_work_and_no_old_file_brings_it_back(review, message):
    made = review(**ONE)
    made("pack", "--reviewer=ana", "-o", "ana.xlsx")
    handout = made.handout()
    answers = message(handout, meaning=3, text="secret words", marks={"private": True})
    made("import", write("answers.json", answers))
    leaving = handout["work"] | {"withdrawn": handout["made"] + 5}
    assert "ana withdrew" in made("import", write("leaving.json", leaving)).stderr
    assert b"secret words" not in Path("rev/ratings.sqlite").read_bytes()
    Book("ana.xlsx").set("e", meaning=5).save()
    made("import", "answers.json", "ana.xlsx")
    made.rate([("ana", 0, "p", 4)])
    assert made.scores() == {"p": None, "q": None}
    assert len(made.corrected()) == 1  # what should not be shared still is not


@pytest.mark.slow
def test_a_phone_whose_clock_is_behind_can_still_say_no_and_withdraw(review, message):
    made = review(**ONE)
    handout = made.handout()
    fast = message(handout, later=10**9, training=True, credit=True, meaning=3, text="hers")
    made("import", write("fast.json", fast))
    warnings = made("import", write("no.json", message(handout, meaning=5))).stderr
    assert "stands as no" in warnings and "clock is wrong" in warnings
    records = [r for entry in made.corrected().values() for r in entry.get("corrections", ())]
    assert {(record["credit"], record["may_train"]) for record in records} == {(None, False)}
    made("import", write("leaving.json", handout["work"] | {"withdrawn": handout["made"] + 2}))
    made("import", write("rejoined.json", message(made.handout(), [1], meaning=1)))
    assert "new pack" in made("import", write("again.json", fast | {"name": "ana"})).stderr
    assert (made.scores(), made.results()["entries"]) == ({"p": 1, "q": 1}, 1)


def test_a_mark_against_sharing_is_lifted_only_on_purpose_and_aloud(review, message):
    made = review(**ONE)
    handout = made.handout()
    made("import", write("a.json", message(handout, marks={"private": True}, meaning=4)))
    made("import", write("b.json", message(handout, later=2, marks={"skipped": True})))
    assert (len(made.corrected()), made.scores()["p"]) == (1, 4)
    lifting = message(handout, later=3, marks={"private": False}, meaning=None)
    assert "was taken off" in made("import", write("c.json", lifting)).stderr
    assert (len(made.corrected()), made.scores()["p"]) == (2, None)


@pytest.mark.slow
def test_an_older_workbook_does_not_turn_a_no_into_a_yes(review):
    made = review(**ONE)
    question = made.handout()["words"]["ask_credit"]

    def sent(name, answer, pack="blank.xlsx"):
        book = Book(pack).set("e", correction="hers").set(question, meaning=answer)
        book.path = name
        return book.save()

    def credit():
        return made.corrected()[0]["corrections"][0]["credit"]

    made("pack", "--reviewer=ana", "-o", "blank.xlsx")
    files = sent("no.xlsx", "No"), sent("yes.xlsx", "Yes")
    assert "one at a time" in made("import", *files, code=2).stderr
    made("import", sent("open.xlsx", None))
    assert made("import", sent("first.xlsx", "yes")).stderr == "" and credit() == "ana"
    made("import", "no.xlsx")
    assert "stands as no" in made("import", "yes.xlsx").stderr and credit() is None
    made("pack", "--reviewer=ana", "-o", "new.xlsx")
    made("import", sent("new.xlsx", "Yes", pack="new.xlsx"))
    assert credit() == "ana"


def test_a_placeholder_is_no_correction(review):
    made = review(**ONE)
    rows = [("ana", 0, "p", 3, "n/a"), ("ana", 0, "q", 3, "na")]
    made.rate(rows, columns="reviewer id run meaning correction")
    assert made.corrected()[0]["reference"] == ["a b", "na"]


def test_the_organiser_withdraws_a_reviewer_who_asks(review):
    made = review(**ONE)
    made.rate([("ana", 0, "p", 1), ("ben", 0, "p", 5)])
    made("withdraw", "--reviewer=ana", input="n\n", code=1)
    assert made.scores()["p"] == 3
    made("withdraw", "--reviewer=ana", "--yes")
    assert made.scores()["p"] == 5


class Book:
    """A workbook, as a reviewer fills it in."""

    def __init__(self, path):
        self.path, self.book = path, openpyxl.load_workbook(path)
        self.sheet = self.book.active
        self.columns = [cell.value for cell in self.sheet[1]]

    def rows(self, text):
        return [row for row in self.sheet.iter_rows() if row[2].value == text]

    def set(self, beside, **cells):
        for row in self.rows(beside):
            for column, value in cells.items():
                row[self.columns.index(column)].value = value
        return self

    def save(self):
        self.book.save(self.path)
        return self.path


@pytest.mark.slow
def test_a_workbook_has_drop_downs_and_comes_back_with_every_kind_of_answer(review):
    made = review("--wording=es", **ONE)
    words = made.handout()["words"]
    made("pack", "--reviewer=ana", "-o", "ana.xlsx")
    book = Book("ana.xlsx")
    lists = [d for d in book.sheet.data_validations.dataValidation if d.formula1 == '"1,2,3,4,5"']
    for cell in book.rows("e")[0][3:5]:
        assert cell.value is None and any(cell.coordinate in own.sqref for own in lists)
    book.set("e", meaning=5, fluency="4", correction="mended").set("g", meaning=2, text="edited")
    book.set(words["ask_credit"], meaning=words["yes"]).set("source 1", private="sí")
    own_row = next(r for r in book.sheet.iter_rows(book.rows("e")[0][0].row) if "own" in r[0].value)
    own_row[2].value = "her own"
    book.sheet.insert_rows(15)
    made("import", book.save())
    assert made.scores() == {"p": 5, "q": 2}
    assert made.scores("speaker_fluency") == {"p": 4, "q": None}
    (entry,) = made.corrected().values()
    assert sorted(entry["reference"]) == ["a b", "edited", "her own", "mended"]
    assert {(own["credit"], own["may_train"]) for own in entry["corrections"]} == {("ana", False)}
    assert "may hold answers" in made("pack", "--reviewer=ana", "-o", "ana.xlsx", code=2).stderr
    made("import", book.set(words["sheet_withdraw"], meaning=words["yes"]).save())
    assert made.scores() == {"p": None, "q": None}


def test_text_stays_text_in_a_workbook(review):
    texts = ["=1+1", "@SUM(A1)", "#N/A", "a\x07b _x0041_", "007", "", "-x\ny"]
    made = review(references=texts[:1] * 7, sources=["=A1", *"abcdef"], outputs={"p": texts})
    made("pack", "--reviewer", "=cmd", "-o", "a.xlsx")
    book = Book("a.xlsx")
    assert {c.data_type for row in book.sheet.iter_rows() for c in row if c.value} == {"s"}
    assert book.rows("=1+1") and book.rows("=A1")
    made("import", book.set("007", meaning=3).save())
    assert not any("corrections" in entry for entry in made.corrected().values())


@pytest.mark.parametrize(
    ("beside", "cells", "problem"),
    [
        ("e", {"meaning": 7}, "off the scale"),
        ("e", {"text": "g"}, "rows were moved"),
        ("source 0", {"meaning": 3}, "no translation"),
        ("source 0", {"meaning": "my own words"}, "no translation"),
        ("source 0", {"private": "perhaps"}, "not on the cell's list"),
    ],
)
def test_a_workbook_that_is_in_doubt_names_the_row(review, beside, cells, problem):
    made = review(**ONE)
    made("pack", "--reviewer=ana", "-o", "a.xlsx")
    book = Book("a.xlsx")
    number = book.rows(beside)[0][0].row
    error = made("import", book.set(beside, **cells).save(), code=2).stderr
    assert f"a.xlsx, row {number}" in error and problem in error


def test_every_correction_is_kept_counted_and_credited(review, message):
    made = review(references=["one", "two"], outputs={"p": ["x", "y"]})
    screens = made.plan["screens"]
    first, again = (n for n, item in enumerate(screens) if screens.count(item) == 2)
    (other,) = set(range(3)) - {first, again}
    item, rest = (made.plan["items"][screens[n]] for n in (first, other))
    for n, (screen, text, marks) in enumerate(
        [
            (first, "uno", {}),
            (again, item["references"][0], {}),
            (other, "duo", {"not_my_dialect": True}),
        ]
    ):
        own = message(made.handout(), [screen], credit=True, marks=marks | {"text": text})
        made("import", write(f"{n}.json", own))
    entries = made.corrected()
    assert entries[item["id"]]["reference"] == [*item["references"], "uno"]
    assert [own["credit"] for own in entries[item["id"]]["corrections"]] == ["ana", "ana"]
    assert entries[item["id"]]["not_for_training"] == ["uno"]
    assert entries[rest["id"]]["reference"] == rest["references"]
    assert entries[rest["id"]]["corrections"][0]["other_dialect"]


def test_a_correction_deleted_from_a_workbook_goes(review):
    made = review(references=["one"], outputs={"p": ["x"]})
    made("pack", "--reviewer=ana", "-o", "ana.xlsx")
    for text in "uno", None:
        book = openpyxl.load_workbook("ana.xlsx")
        next(row for row in book.active if str(row[0].value).startswith("output"))[5].value = text
        book.save("ana.xlsx")
        made("import", "ana.xlsx")
        assert ("corrections" in made.corrected()[0]) == bool(text)


def test_nan_is_empty_and_a_second_rating_of_one_output_is_refused(review):
    made = review(references=["one"], outputs={"p": ["x"]})
    made.rate([("ana", 0, "p", 4, "nan")], columns="reviewer id run meaning correction")
    assert "corrections" not in made.corrected()[0]
    said = made.rate([("bo", 0, "p", 5), ("Bo", 0, "p", 1)], code=2).stderr
    assert "line 2 and line 3" in said
