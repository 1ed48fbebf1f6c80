"""Each sample was written by the release that introduced its format. Never edit one.

All their text is model-written.
"""

import asyncio
import json
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from mt_eval_champollion_export.mt_eval_method import MeasuredMethod
from mt_eval_harness.files import hash_value
from mt_eval_harness.logs import is_intact, read_log
from mt_eval_hf_model.prompt import Prompt
from mt_eval_language_data.profiles import analyser_origin, offered
from mt_eval_learned_lexicon.cache import read_model
from mt_eval_learned_lexicon.model import Model
from mt_eval_llm_openrouter.catalogue import Catalogue, Price
from mt_eval_llm_openrouter.request import Requests
from support import codes, load, upgrade_sacrebleu, warning, write

HERE = Path(__file__).parent
STORED_URL = "https://models.example/v1"  # only a part of stored keys; nothing is sent there
PAIR = "--source-locale", "en", "--target-locale", "es"


@pytest.fixture
def corpus():
    """The two sentences, without their terms."""
    return "--corpus", shutil.copy(HERE / "terms-1/dev.tsv", "dev.tsv"), *PAIR


def test_run_log_1(cli):
    stored = read_log(HERE / "run-log-1.json")
    assert is_intact(stored)
    cli("test", HERE / "run-log-1.json", "-o", "out")
    report = load("out/report.json")
    assert "edited" not in codes(report)
    assert report["fingerprint"] == stored["fingerprint"]
    assert report["scores"]["chrf_plus_plus"] == stored["scores"]["chrf_plus_plus"]
    assert cli("translate", "--report", HERE / "run-log-1.json", input="Hi").stdout == "Hi\n"


def test_llm_cache_1_replays_under_the_same_keys(run, corpus, server, monkeypatch):
    """A change to the keys, or to the prompt that they cover, makes every user pay again."""
    keys, build, key = [], Requests.__init__, Requests.key
    # Keys cover the server's address, and this server's port differs from run to run.
    monkeypatch.setattr(Requests, "__init__", lambda self, _, *rest: build(self, STORED_URL, *rest))
    monkeypatch.setattr(Requests, "key", lambda *given: keys.append(key(*given)) or keys[-1])
    shutil.copytree(HERE / "llm-cache-1", "eval/cache")
    log = run(*corpus, "--base-url", server.url, "-m", "google/gemini-2.5-flash")
    assert keys[0] == "c580f8f6969a38f760b73c34319583bc16a1328baeef8edcec1968a14e429850"
    assert server.bodies == []
    assert [e["predicted"] for e in log["entries"]] == [
        "El perro duerme.",
        "La nieve cae de noche.",
    ]
    assert (log["totals"]["replayed"], log["totals"]["prompt_tokens"]) == (2, 100)


def test_catalogue_1():
    shutil.copytree(HERE / "catalogue-1", ".home/catalogues")
    model = Catalogue.remembered(STORED_URL).resolve("small")
    assert (model.id, model.context_length, model.longest_reply) == ("example/small", 8192, 1024)
    assert model.price == Price(0.000001, 0.000002, 0)


def test_prompt_1():
    assert Prompt.read(HERE / "prompt-1") == Prompt(
        template="{hints}{source_language}: {source}\n{target_language}:",
        source_code="eng_Latn",
        target_code="spa_Latn",
        languages="eng-spa",
        letters="aeinñ",
    )


def test_lexicon_1():
    model = Model(read_model(HERE / "lexicon-1.npz"))
    assert model.translate("A cat sleeps.") == "Un gato duerme."


@pytest.mark.slow
def test_external_1(cli, run, corpus):
    """Old exports keep their copy of the reader, so what is written must not change either."""
    log = run(*corpus, "--method", "copy-source")
    flags = "--name", "sample", "--type", "external", "--locales", "es", "-o", "out"
    cli("export", "--report", log["log_path"], *flags)
    # A fingerprint covers versions and a note holds paths, so those come from this run.
    fingerprint = log["fingerprint"]["hash"]
    measured = load(HERE / "external-1/measured.json") | {"fingerprint": fingerprint}
    places = {"log": str(Path(log["log_path"]).absolute()), "python": sys.executable}
    note = {key: places.get(key, was) for key, was in load(HERE / "external-1/note.json").items()}
    assert load("out/sample/measured.json").items() >= measured.items()
    assert load(f".home/exports/{fingerprint}.json").items() >= note.items()

    write("old/measured.json", measured)
    write(f".home/exports/{fingerprint}.json", note)
    method, entries = MeasuredMethod(method_dir=Path("old")), [{"id": 0, "source": "Hello"}]
    try:
        (result,) = asyncio.run(method.translate(entries, SimpleNamespace(target_lang="es")))
    finally:
        method._close()
    assert (method.name, result["predicted"]) == ("sample", "Hello")


def test_profile_1():
    shutil.copytree(HERE / "profile-1", "languages")
    language = offered()["qaa"]()
    assert (language.code, language.name, language.script) == ("qaa", "Example", "Latn")
    assert (language.fst_license, language.fst_sharing) == ("CC-BY-4.0", "local-only")
    assert Path(language.fst[-1]) == Path("languages/qaa/*.hfstol")
    assert language.fst_advice == "ask the language office"
    assert analyser_origin("qaa") == "The language office has it."
    spelling = language.spelling
    assert spelling.fold("tā") == spelling.fold("taa")
    assert (spelling.joiner, spelling.letters) == ("-", ":")
    assert spelling.analyser_may_want == {"y": "ý"}
    assert spelling.transliterate("ᑕ") == "ta"


def test_terms_1(run):
    about = run("--corpus", HERE / "terms-1/dev.tsv", *PAIR, "--method", "copy-source")["corpus"]
    assert (about["sharing"], about["license"]) == ("local-only", "CC-BY-4.0")


@pytest.mark.parametrize("counts_differently", [False, True])
def test_probe_1(cli, run, monkeypatch, counts_differently):
    shutil.copytree(HERE / "probe-1", "board")
    upgrade_sacrebleu(monkeypatch, counts_differently)
    log = run("--corpus", "board/corpus.json", "--method", "copy-source")
    said = cli("submit", log["log_path"], "--board=board", code=2 * counts_differently).stderr
    assert ("counts a test text differently" if counts_differently else "counts as the") in said


def test_journal_1_is_taken_up(run):
    shutil.copytree(HERE / "journal-1", "eval/cache/run-journals")
    for name in ("dev.json", "own.py"):
        shutil.copy(HERE / "project-0.1.0" / name, name)
    log = run("--corpus=dev.json", "--method=own.py:Shout", "--metrics=chrf", "-b2")
    assert "took up 4 of 12" in warning(log, "resumed")
    assert [e["predicted"] for e in log["entries"]] == [e["source"].upper() for e in log["entries"]]
    assert log["totals"]["requests"] == 6


def test_review_1_with_its_answers_1_and_workbook_1(cli):
    """Its ratings are model-labelled."""
    sample = HERE / "review-1"
    shutil.copytree(sample / "review", "review")

    def results():
        return json.loads(cli("review", "results", "review", "--json").stdout)

    stored, now = load(sample / "results.json"), results()
    for key in "format", "order", "winner", "reviewers", "agreement":
        assert now[key] == stored[key]
    assert now["metric_agreement"] == pytest.approx(stored["metric_agreement"])
    for run, was in zip(now["runs"], stored["runs"], strict=True):
        assert run["scores"] == pytest.approx(was["scores"])
    cli("review", "import", "review", sample / "answers.json", sample / "answers.xlsx")
    assert [own["mean"] for own in results()["reviewers"][1:]] == [3, 3.5]
    cli("review", "corrections", "review", "-o", "c.json")
    entries = {entry["id"]: entry for entry in load("c.json")["entries"]}
    assert 8 not in entries and entries[5]["corrections"][0]["credit"] == "model-in-workbook"
    cli("review", "pack", "review", "--reviewer=new", "-o", "new.html")


def test_suite_logs_1(cli):
    (system,) = json.loads(cli("table", HERE / "suite-logs-1", "--json").stdout)["systems"]
    assert system["run_ids"] == {"dev": "20270101-004339-b11931ff0815"}


@pytest.mark.slow
def test_review_place_1(cli, tmp_path):
    far = shutil.copytree(HERE / "project-0.2.0/review", tmp_path / "a/b/c/d/review")
    shutil.copytree(HERE / "project-0.2.0/logs", "logs")

    def ranked_by():
        done = cli("compare", "logs/close.json", "logs/free.json", "--json")
        return json.loads(done.stdout)["ranked_by"]

    assert ranked_by() == "lead"
    note = load(HERE / "review-place-1/place.json")
    write(".home/reviews/place.json", json.dumps(note | {"folder": str(far)}))
    assert ranked_by() == "speaker_meaning"


def test_local_only_1(cli):
    write(".home/terms/local-only.sqlite", (HERE / "local-only-1.sqlite").read_bytes())
    copy = write("copy.txt", "La nieve cae de noche en invierno.\n")
    assert "local-only" in cli("terms", copy).stdout


def test_written_1(cli):
    """It wrote "dog" and "cat", and a person has since changed the second."""
    output = write("es.json", {"a": "dog", "b": "gato"})
    name = f"of-{hash_value(str(Path(output).resolve()))[:32]}.json"
    write(f"cache/translations/{name}", (HERE / "written-1/note.json").read_bytes())
    source = write("en.json", {"a": "big dog", "b": "cat"})
    cli("translate", "--report", HERE / "run-log-1.json", source, "-o", output, "--cache-dir=cache")
    assert load(output) == {"a": "big dog", "b": "gato"}
