import asyncio
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llm_server import COST, completion, segments
from mt_eval_harness import testing
from mt_eval_harness._translate.strings.tokens import MARKER
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import hash_value
from mt_eval_harness.hints import Hint
from mt_eval_harness.placeholders import protect
from mt_eval_rules import hints, patterns, rulebook
from mt_eval_rules.rewrites import rewrite
from mt_eval_rules.stage import Rules
from support import ROOT, SAMPLE, codes, write, write_corpus

EXAMPLE = ROOT / "examples/rules.toml"
BOOK = rulebook.read(EXAMPLE)
PROTECT = '[protect]\nkinds = ["placeholders", "numbers", "urls"]\n'
PLURAL = "{n, plural, one {a file} other {# files}}"


def masked(source):
    return protect(source, BOOK.finder.find(source))


def says(*texts):
    return [lambda body, text=text: completion([{"id": "1", "text": text}]) for text in texts]


def flags(text):
    return "--with=rules", "--rules", write("rules.toml", text)


def test_conforms():
    testing.check_stage(Rules, {"file": EXAMPLE})


@pytest.mark.parametrize(
    ("source", "spans"),
    [
        ("Hi {name}, %s has %(n)d of {{all}}", ["{name}", "%s", "%(n)d", "{{all}}"]),
        ('<a href="x>y">Go</a> 50% sure', ['<a href="x>y">', "</a>", "50"]),
        ("(See https://a.example/b_(c)?d=1.)", ["https://a.example/b_(c)?d=1"]),
        ("Ask a.b@c.example.", ["a.b@c.example"]),
        ("Ana and Anatole, 1,200.5 sqwxwu7mesh", ["Ana", "1,200.5"]),
        ("我和Ana有3本", ["Ana", "3"]),
        (PLURAL, ["{n, plural, one {", "} other {#", "}}"]),
        ("{g, select, m {He} other {They}}", ["{g, select, m {", "} other {", "}}"]),
        ("zx2x is not ZX1X", ["zx2x", "ZX1X"]),
    ],
)
def test_finds_spans(source, spans):
    assert [source[span.start : span.end] for span in masked(source).replacements] == spans


PIECES = ["ZX1X", "zx", "2", "X", "Ana", " ", "a", "<b>", "{n}", "%s", "字", ".", "{", "}", PLURAL]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_a_copied_source_comes_back_whole(source):
    mask = masked(source)
    assert not mask.fault(mask.text)
    assert mask.restore(mask.text)[0] == source


def test_repeated_invented_and_disordered_markers_are_faults():
    mask = masked("12 eggs")
    for output in ("ZX1X ZX1X huevos", "ZX1X huevos 12", "ZX1X ZX2X"):
        assert "too many" in mask.fault(output)
    assert "out of order" in masked(PLURAL).fault("ZX2X a ZX1X b ZX3X")
    assert "nest" in masked("a <b>b</b> c").fault("a ZX2X b ZX1X c")


def test_the_markers_are_those_that_the_fingerprint_names():
    mask = protect("{a}")
    instruction, listed = mask.hints()[0].text.split(": ")
    assert (mask.text, listed) == ("ZX1X", "ZX1X (placeholder).")
    assert Rules.fingerprint(None) == {"markers": hash_value([MARKER, f"{instruction}:"])}


def test_a_rule_still_answers_a_string_with_placeholders_when_the_run_is_put_to_use(run, cli):
    rule = '[[sentence]]\nsource = "Hello {name}"\ntarget = "Tânisi {name}"'
    log = run("--corpus", SAMPLE, "--method=copy-source", *flags(rule))
    said = cli("translate", "--report", log["log_path"], input="Hello {name}\nBye {name}").stdout
    assert said == "Tânisi {name}\nBye {name}\n"


def test_incoming_hints_follow_the_source():
    source = "ASAP give Ana <b>bread</b>"
    before = rewrite(source, BOOK.finder.find(source), BOOK.before)
    mask = protect(before.text, before.spans)
    terms = [
        Hint("term", word, {"start": source.index(word), "end": source.index(word) + len(word)})
        for word in ("ASAP", "Ana", "bread")
    ]
    incoming = [*terms, Hint("draft", "pan a Ana")]
    asap, bread, draft, _ = hints.adapted(incoming, list(before.steps.values()), mask)
    assert not asap.data
    assert mask.text[bread.data["start"] : bread.data["end"]] == "bread"
    assert draft.text == "pan a ZX1X"


def test_rewrites_leave_spans_alone(llm, server):
    rewrites = "[[before]]\npattern = 'a'\nreplace = 'o'\n[[after]]\npattern = '[aOX1]'\n"
    log = llm(*flags(f"{PROTECT}{rewrites}replace = '_'"), sources=["a {a} 1 <b>cat</b>"])
    assert server.asked == [["o ZX1X ZX2X ZX3X cot ZX4X"]]
    assert log["entries"][0]["predicted"] == "_ {a} 1 <b>C_T</b>"


def test_a_lost_span_is_retried_and_paid_for(llm, server):
    server.script = says("hola", "hola", "hola ZX1X")
    log = llm(*flags(PROTECT), sources=["Hello {name}"])
    assert log["entries"][0]["predicted"] == "hola {name}"
    assert "missing: ZX1X" in segments(server.bodies[1])[0]["feedback"][0]
    assert log["totals"]["cost_usd"] == pytest.approx(3 * COST)


def test_a_span_that_stays_lost_is_an_error(llm, server):
    server.script = says("hola", "hola")
    log = llm(*flags(PROTECT), "--set=rules.retries=1", sources=["Hello {name}"], code=3)
    assert "'{name}'" in log["entries"][0]["error"]
    assert len(server.bodies) == 2


def test_an_inner_stage_is_scored_without_markers(llm, server):
    server.script = says("ola ZX1X", "hola ZX1X", "hola ZX1X")
    log = llm("--with=refine", *flags(PROTECT), sources=["Hello {name}"])
    assert log["entries"][0]["metadata"]["refine"]["before"] == "ola {name}"


def test_the_lexicon_carries_markers(run):
    train = write_corpus(
        ["perro", "gato", "perro y gato"], ["dog", "cat", "dog and cat"], name="t.json"
    )
    corpus = write_corpus(["unrelated"], ["<b>cat</b> {x} 12 www.a.example/b and %s"])
    log = run("--corpus", corpus, "--method=learned-lexicon", "--train", train, *flags(PROTECT))
    assert log["entries"][0]["predicted"].startswith("<b>gato</b> {x} 12 www.a.example/b ")


def test_a_sentence_rule_needs_no_model():
    class Unused:
        async def translate(self, entries, config):
            assert not entries
            return []

    context = SimpleNamespace(
        without_leaks=lambda pairs, _, **__: pairs, check_text=lambda *_: None
    )
    stage = Rules(Unused(), Rules.Options(file=EXAMPLE), context)
    entries = [{"id": 1, "source": " Sign  out"}, {"id": 2, "source": "{count}: 12"}]
    results = asyncio.run(stage.translate(entries, None))
    assert [result["predicted"] for result in results] == ["Cerrar sesión", "{count}: 12"]


def test_a_sentence_rule_cannot_leak(run):
    corpus = write_corpus(["El río es muy ancho."], ["The river is very wide."])
    rule = '[[sentence]]\nsource = "The river is very wide."\ntarget = "El río es muy ancho."'
    log = run("--corpus", corpus, "--method=copy-source", *flags(rule))
    assert log["entries"][0]["predicted"] == "The river is very wide."
    log = run(
        "--corpus", corpus, "--method=copy-source", *flags(rule.replace("muy ancho", "grande"))
    )
    assert log["entries"][0]["predicted"] == "El río es grande."


def test_a_rewrite_cannot_leak(cli):
    rule = "[[after]]\npattern = '^My.*'\nreplace = 'Mi abuela cuenta historias en invierno.'"
    result = cli("run", "--corpus", SAMPLE, "--method=copy-source", *flags(rule), code=2)
    assert "rules.toml" in result.output


def test_the_example_does_not_leak(run):
    base = "--corpus", SAMPLE, "--method=copy-source"
    log = run(*base, "--with=rules", "--rules", EXAMPLE)
    assert codes(log) - codes(run(*base)) <= {"hints-ignored"}
    assert list(log["entries"][8]["metadata"]["rules"]["protected"].values()) == ["Ana", "12"]


def test_a_slow_pattern_stops_the_run(llm, monkeypatch):
    monkeypatch.setattr(patterns, "TIMEOUT_S", 0.02)
    sources = [f"{'a' * n}!" for n in range(60, 66)]
    log = llm(*flags("[protect]\npatterns = ['(a|aa)+$']"), sources=sources, code=1)
    assert all("pattern 1: the pattern takes too long" in e["error"] for e in log["entries"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no rules"),
        ("[protect", "not valid TOML"),
        ("[protekt]", "Did you mean 'protect'"),
        ("[protect]\nkinds = ['number']", "cannot be 'number'. Did you mean 'numbers'"),
        ("[protect]\nnames = 'Ana'", "list of texts"),
        ("[protect]\npatterns = ['a', '(']", "pattern 2: not a valid"),
        ("[protect]\npatterns = ['(a{9999}){9999}']", "too large"),
        ("[after]\nfind = 'a'", "double brackets"),
        ("[[after]]\nfind = 'a'", "after, number 1, replace is missing"),
        ("[[after]]\npattern = '(a)'\nreplace = '\\2'", "does not fit"),
        ("[[after]]\npattern = '(a)'\nreplace = '\\g<b>'", "does not fit"),
        ("[[sentence]]\nsource='a'\ntarget='b'\n[[sentence]]\nsource='a'\ntarget='c'", "Keep one"),
    ],
)
def test_bad_files_are_refused(text, message):
    with pytest.raises(InputError, match=rf"rules\.toml.*{message}"):
        rulebook.read(Path(write("rules.toml", text)))
