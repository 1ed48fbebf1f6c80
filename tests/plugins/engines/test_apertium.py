"""Against the real engine, with Debian's Spanish and Aragonese pair."""

import shutil
from pathlib import Path

import pytest

from support import call, codes, need, warning, write, write_corpus

MODE = Path("/usr/share/apertium/modes/spa-arg.mode")


@pytest.fixture
def flags():
    need(shutil.which("apertium") and MODE.exists(), "apertium and apertium-spa-arg")

    def make(sources=("El perro come pan",), source="es", target="an"):
        about = {"source_language": source, "target_language": target, "sharing": "local-only"}
        corpus = write_corpus(["Lo can mincha pan"] * len(sources), sources, **about)
        return "--corpus", corpus, "--method=apertium", "--metrics=exact_match_rate"

    return make


def outputs(log):
    return [entry["predicted"] for entry in log["entries"]]


@pytest.mark.slow
def test_it_takes_the_pair_from_the_corpus_and_a_log_needs_no_trust(run, cli, flags):
    log = run(*flags())
    assert (outputs(log), log["model"], log["totals"]["cost_usd"]) == (
        ["Lo can mincha pan"],
        "spa-arg",
        0,
    )
    assert "language-code" not in codes(log)
    assert run(*flags())["totals"]["requests"] == 0
    made = cli("translate", "--report", log["log_path"], input="El perro de {perro}").stdout
    assert made == "Lo can de {perro}\n"


def test_entries_stay_apart_and_have_no_marks(run, flags):
    expected = {
        "Vengo de": "Viengo de",
        "el perro": "lo can",
        "zzqq perro": "zzqq can",
        "*perro ^ / $ [x] \\ <b> @ #": "*can ^ / $ [x] \\ <b> @ #",
        "perro\n\nperro": "can\n\ncan",
        "perro\nperro": "can\ncan",
        "x\uffff perro": "x\uffff can",
    }
    log = run(*flags(list(expected)))
    assert (outputs(log), log["totals"]["requests"]) == (list(expected.values()), 1)
    joined = call("apertium", "-u", "spa-arg", input="Vengo de\nel perro").stdout
    assert joined != "Viengo de\nlo can"


def test_a_pair_against_the_corpus_is_warned_of(run, flags):
    log = run(*flags(), "--set=apertium.pair=arg-spa")
    assert "corpus is spa-arg" in warning(log, "language-code")


def test_what_is_missing_says_how_to_get_it(cli, flags, monkeypatch):
    said = cli("run", *flags(target="se"), code=2).stderr
    assert "apt install apertium-spa-sme" in said
    assert "spa-arg" in said
    cli("run", *flags(), "--set=apertium.pair=../modes/spa-arg", code=2)
    monkeypatch.setenv("PATH", "")
    assert "apt install apertium " in cli("run", *flags(), code=2).stderr


@pytest.mark.slow
def test_a_pair_that_one_has_built_is_known_by_its_data(run, cli, flags):
    data = "/usr/share/apertium/apertium-spa-arg"
    own = shutil.copytree(data, Path("own/data").absolute())
    write("own/modes/spa-arg.mode", MODE.read_text().replace(data, str(own)))
    log = run(*flags(), "--set=apertium.folder=own")
    assert outputs(log) == ["Lo can mincha pan"]
    assert log["pipeline"][0]["fingerprint"] == run(*flags())["pipeline"][0]["fingerprint"]
    assert "--trust" in cli("translate", "--report", log["log_path"], input="a", code=2).stderr
    shutil.copy(own / "spa-arg.autobil.bin", own / "spa-arg.autopgen.bin")
    assert run(*flags(), "--set=apertium.folder=own")["totals"]["replayed"] == 0
