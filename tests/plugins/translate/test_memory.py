"""`translate --config` and `--memory`. All the text is model-written."""

import json
import unicodedata
from pathlib import Path

import docx
import pytest

from support import write

TRAINING = """English,Spanish
the dog sleeps here,el perro duerme aquí
the cat eats fish,el gato come pescado
the child sings today,el niño canta hoy
a dog eats bread,un perro come pan
a cat sleeps today,un gato duerme hoy
a child eats fish,un niño come pescado
the dog sings,el perro canta
"""


def memory(*rows, header="source,reference,approved_on,not_for_training,styled_words"):
    lines = [",".join(json.dumps(cell, ensure_ascii=False) for cell in row) for row in rows]
    width = header.count(",")
    padded = [line + "," * (width - len(row) + 1) for line, row in zip(lines, rows, strict=True)]
    return "--memory", write("memory.csv", "\n".join([header, *padded]))


@pytest.fixture
def draft(cli):
    write("team/text.csv", TRAINING)
    write("team/best.toml", 'corpus = "text.csv"\nmethod = "learned-lexicon"\nfolds = 2\n')
    return lambda text, *flags, **more: cli(
        "translate", "--config=team/best.toml", *flags, input=text, **more
    )


@pytest.mark.slow
def test_a_config_learns_from_all_its_text_as_it_is_today_and_says_when_it_was_measured(draft, cli):
    first = draft("the cat sings\nthe horse sleeps")
    assert first.stdout.startswith("el gato canta\n")
    assert "never measured" in first.stderr
    cli("run", "--config=team/best.toml", "--method=copy-source")
    assert "never measured" in draft("a dog").stderr
    cli("run", "--config=team/best.toml")
    said = " ".join(draft("a dog").stderr.split())
    assert "was last measured on 20" in said
    assert "changed since" not in said
    write("team/text.csv", TRAINING + "a horse eats,un caballo come\n")
    grown = draft("the horse sleeps")
    assert grown.stdout == "el caballo duerme\n"
    assert "changed since: text." in " ".join(grown.stderr.split())


def test_a_dictionary_that_the_recipe_does_not_use_is_named(draft):
    assert (
        "does not translate with w.csv" in draft("a", "--dictionary", write("w.csv", "a,b")).stderr
    )
    assert "no dictionary" in draft("a", "--dictionary=absent.csv", code=2).stderr


def test_one_of_report_and_config_is_needed(cli, draft):
    assert "either --report" in cli("translate", code=2).stderr
    assert "either --report" in draft("a", "--report=log.json", code=2).stderr


def test_the_memory_teaches_new_sentences_unless_its_author_said_no(draft):
    flags = memory(["a horse eats", "un caballo come"], ["a bear eats", "un oso come", "", "yes"])
    lines = draft("the horse sleeps\na bear eats\nthe bear sleeps", *flags).stdout.splitlines()
    assert lines[:2] == ["el caballo duerme", "un oso come"]
    assert "oso" not in lines[2]


def test_a_barred_row_reaches_no_prompt(cli, server):
    config = 'method = "llm-openrouter"\nwith = ["few-shot"]\ntrain = "text.csv"\n'
    write("text.csv", TRAINING)
    flags = memory(["a horse eats", "un caballo come"], ["a bear eats", "un oso come", "", "yes"])
    arguments = (
        "--config",
        write("c.toml", config),
        *flags,
        "--base-url",
        server.url,
        "--sharing=open",
    )
    cli("translate", *arguments, input="a bear eats\nthe bear eats a horse", code=(0, 3))
    sent = json.dumps(server.bodies, default=str)
    assert "caballo" in sent
    assert "oso" not in sent
    assert "a bear eats" not in sent


@pytest.mark.parametrize(
    "source",
    ["Él  dijo\u00a0“sí” !", unicodedata.normalize("NFD", 'Él dijo "sí"!'), 'Él di\u00adjo "sí"!'],
)
def test_spacing_and_unicode_form_hide_no_match_and_the_log_stays_good(method, source):
    flags = "--memory", write("m.tsv", "source\treference\nÉl dijo «sí»!\têhâ,  itwêw\n")
    assert method.command(*flags, input=f"{source}\nél dijo").stdout == "êhâ,  itwêw\nÉL DIJO\n"
    assert method.sent == ["él dijo"]


@pytest.mark.parametrize(
    ("dates", "winner"),
    [
        (["2027-02-01T10:00:00Z", "2027-02-01T09:00:00Z"], "upper"),
        (["2027-02-01", "2027-01-31"], "upper"),
        (["2027-02-01T10:00:00Z", "2027-02-01"], "lower"),
        (["2027-02-01T10:00:00Z", ""], "lower"),
        (["2027-01-01", "2027-01-02"], "lower"),
    ],
)
def test_the_newest_approval_wins(method, dates, winner):
    flags = memory(["a", "upper", dates[0]], ["a", "lower", dates[1]])
    assert method.command(*flags, input="a").stdout == f"{winner}\n"


@pytest.mark.slow
def test_a_date_is_refused_only_where_it_decides(method):
    assert method.command(*memory(["a", "x", "1/2/27"]), input="a").stdout == "x\n"
    flags = memory(["a", "x", "1/2/27"], ["a", "y", "2/1/27"])
    assert "line 2: the date" in method.command(*flags, input="a", code=2).stderr


def test_a_memory_of_other_languages_is_refused(method):
    write("memory.csv.terms.json", {"target_language": "sme"})
    assert "to sme" in method.command(*memory(["a", "b"]), input="a", code=2).stderr


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("I saw a **canoe**. New one.", "Niwâpahtên **ôsi**. NEW ONE."),
        ("I *saw* a canoe.", "Niwâpahtên ôsi."),
        ("*I saw a canoe.*", "*Niwâpahtên ôsi.*"),
        ("I saw a [canoe](a.md).", "Niwâpahtên [ôsi](a.md)."),
        ("I [saw](a.md) a canoe.", "[Niwâpahtên ôsi.](a.md)"),
        ("I saw **a canoe. New** one.", "Niwâpahtên ôsi. NEW ONE."),
        ("I saw a canoe[^1].", "Niwâpahtên ôsi.[^1]"),
        ("Type `ls` now.", "`ls` masinaha."),
        ("Two parts. One row.", "Pêyak."),
        ("Up at 9 a. m. each day.", "Kîkisêp."),
        ("I ~~saw~~ a canoe.", "I ~~SAW~~ A CANOE."),
    ],
)
def test_styling_hides_no_match_and_changes_no_word(method, source, expected):
    method.says = lambda text: text.upper()
    flags = memory(
        ["I saw a canoe.", "Niwâpahtên ôsi.", "", "", "canoe → ôsi"],
        ["Type ⟦1⟧ now.", "⟦1⟧ masinaha."],
        ["Two parts. One row.", "Pêyak."],
        ["Up at 9 a. m. each day.", "Kîkisêp."],
    )
    assert method.file("a.md", source, *flags).decode() == expected


def test_a_line_of_several_sentences_gets_those_that_the_memory_has(method):
    assert method.command(*memory(["One.", "Pêyak."]), input="One. Two.").stdout == "Pêyak. TWO.\n"


def test_a_failed_sentence_does_not_take_a_speakers_words_with_it(method):
    document = docx.Document()
    document.add_paragraph("One. Two.")
    document.save("in.docx")
    method.says = lambda text: ""
    method.command("in.docx", "-o", "out.docx", *memory(["One.", "Pêyak."]), code=3)
    assert docx.Document("out.docx").paragraphs[0].text == "Pêyak. Two."


def test_a_person_may_reword_what_only_looks_like_a_placeholder(method):
    assert method.command(*memory(["Pay $1.", "Pêyak."]), input="Pay $1.").stdout == "Pêyak.\n"


def test_a_row_with_broken_placeholders_fails_by_its_place(method):
    failed = method.command(*memory(["Hi {name}", "Tânisi {nom}"]), input="Hi {name}", code=3)
    assert "memory.csv, line 2" in failed.stderr


def test_the_memory_is_never_overwritten_and_passes_its_terms_on(method, cli):
    flags = memory(["a", "b"])
    assert "is an input" in method.command(*flags, "-o", "memory.csv", input="a", code=2).stderr
    cli("terms", "memory.csv", "--sharing=local-only")
    assert "local-only" in method.command(*flags, "-o", "out.txt", input="c", code=2).stderr
    assert "local-only" in method.command(*flags, "--sheet=s.xlsx", input="c", code=2).stderr
    assert not Path("s.xlsx").exists()


def test_doubtful_words_are_summed_up_by_frequency(draft):
    text = "the child sees Bear\nthe dog sees Bear\nthe Bear eats fishes zzyzx\na cat sleeps"
    said = draft(text).stderr
    assert "to ask a speaker for:\n  Bear (3), sees (2), fishes, zzyzx\n" in said
    assert "source language:\n  Bear (3)\n" in said
    assert "guessed:\n  fishes" in said or "guessed:\n  sees (2), fishes" in said
    assert "zzyzx" in said.partition("dropped:")[2]
    assert "ask a speaker" not in draft("a cat sleeps").stderr


def test_any_methods_unattested_words_are_marked(method):
    method.says = lambda text: "atim nipâw"
    said = method.command(*memory(["dog runs", "atim pimipahtâw"]), input="dog sleeps").stderr
    assert "to ask a speaker for:\n  sleeps\n" in said
    assert "Output words that none of your files has:\n  nipâw\n" in said
