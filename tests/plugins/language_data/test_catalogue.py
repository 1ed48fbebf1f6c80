"""Named corpora as data: ours from their real files, and those that others add."""

import csv
import json
import shutil
from pathlib import Path

import pytest

import mt_eval_language_data
from mt_eval_language_data.catalogue import corpora_in
from support import ROOT, codes, load, shared, write

OURS = Path(mt_eval_language_data.__file__).with_name("named-corpora")


@pytest.fixture
def listed(cli):
    def names(*flags):
        return [row["name"] for row in json.loads(cli("list", "corpora", "--json", *flags).stdout)]

    return names


@pytest.fixture
def own():
    shutil.copytree(ROOT / "tests/formats/corpora-1", ".", dirs_exist_ok=True)
    return "--from=files", "--accept-terms"


def test_our_catalogues_pass_the_checks_of_a_users_and_have_the_published_pins():
    found = corpora_in(Path(shutil.copytree(OURS, "copy")))
    assert found.keys() == corpora_in(OURS).keys()
    with shared("corpora/files-pinned.tsv").open() as file:
        pins = {
            f"https://raw.githubusercontent.com/{r['repo']}/{r['commit']}/{r['path']}": r["sha256"]
            for r in csv.DictReader(file, delimiter="\t")
        }
    downloads = [own.download for own in found.values() if own.download.version != "2025"]
    assert {d.base_url + name: hash_ for d in downloads for name, hash_ in d.files.items()} == pins
    assert {name for d in downloads for name in (d.train, d.dictionary)} <= {*found, None}


def test_a_language_finds_its_corpora_under_any_of_its_codes(cli, listed):
    aymara = [f"americasnlp-aym-{split}" for split in ("dev", "test", "train")]
    for name in ("aym", "ay", "Aymara", "ayr"):
        assert listed("--language", name) == [*aymara, "flores200-ayr-devtest"]
    assert {"flores200-ace-arab-devtest", "nusax-ace-test"} < set(listed("--language=ace"))
    assert "No named corpus" in cli("list", "corpora", "--language=qqq").stdout
    assert len(cli("list", "corpora").stdout.splitlines()) < 40
    assert f"corpora: {len(listed())}\n" in cli("list", "plugins").stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("nusax-mad-test", 400),
        ("mafand-bam-test", 1500),
        ("ntrex-fij-test", 1997),
        ("flores200-ayr-devtest", 1012),
    ],
)
def test_each_collection_from_its_real_files(cli, run, name, size):
    get = "data", "get", name.partition("-")[0], "--from", shared("corpora")
    assert "licence" in cli(*get, code=2).stderr and not Path("data").exists()
    assert "probably seen" in cli(*get, "--accept-terms").stdout
    log = run("--corpus", name, "--method=copy-source", "--metrics=chrf")
    assert (log["scores"]["total"], log["corpus"]["target_locale"]) == (size, name.split("-")[1])
    assert not any("\r" in entry["source"] for entry in log["entries"])
    assert "here already" in cli("data", "get", name).stdout


@pytest.mark.slow
def test_nusax_has_its_dictionary_either_way_round(cli, run):
    cli("data", "get", "nusax-bug", "--from", shared("corpora/nusax"), "--accept-terms")
    flags = "--method=learned-lexicon", "--with=dictionary-boost", "--corpus=nusax-bug-dev"
    for more in ([], ["--reverse"]):
        log = run(*flags, "--dictionary=data/nusax-bug-dictionary.json", *more)
        found = {r["role"]: r for r in log["resources"]}
        assert found["dictionary"]["coverage"][0] > 90 and log["scores"]["chrf_plus_plus"] > 40


def test_a_user_adds_corpora_with_two_files(cli, run, listed, own):
    assert "ours-spa-dev" in listed("--language=es")
    cli("data", "get", "ours", *own)
    log = run("--corpus=ours-spa-dev", "--method=learned-lexicon")
    assert [r["name"] for r in log["resources"]] == ["ours-spa-train"]
    assert load("data/ours-spa-train.json")["entries"][1]["reference"] == "sí, el gato"
    write(
        "data/ours-spa-train.json",
        Path("data/ours-spa-train.json").read_text().replace("gato", "g"),
    )
    assert "is not ours-spa-train" in cli("data", "get", "ours-spa-train", *own, code=2).stderr


def test_a_plugin_adds_them_with_one_call(cli, install, own):
    folder = Path("named-corpora").rename("elsewhere").absolute()
    install(
        "theirs",
        f"""
        from pathlib import Path
        from mt_eval_language_data.catalogue import corpora_in

        @hook
        def mt_eval_corpora():
            return corpora_in(Path({str(folder)!r}))
        """,
    )
    assert "Checked and saved" in cli("data", "get", "ours-spa-dev", *own).stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("\tsource_sha256", "\tsha", "column 'sha'"),
        ("\tEnglish", "\t", "line 3: give its source_field"),
        ("ours-spa-train\tpairs", "../x\tpairs", "line 3: give it a name"),
    ],
)
def test_a_broken_catalogue_costs_only_itself(cli, run, own, old, new, said):
    write("named-corpora/ours.tsv", Path("named-corpora/ours.tsv").read_text().replace(old, new))
    assert said in cli("list", "corpora").stderr
    assert said in cli("data", "get", "ours", code=2).stderr
    assert "plugin" not in codes(run("--corpus=axolotl-azz-dev", "--method=copy-source", "--ids=0"))


def test_the_verdict_repeats_that_an_llm_has_probably_seen_the_corpus(cli, run, server, own):
    cli("data", "get", "ours", *own)
    plain = run("--corpus=ours-spa-dev", "--method=copy-source")
    model = run("--corpus=ours-spa-dev", "--base-url", server.url)
    assert ("seen-by-llms" in codes(plain), "seen-by-llms" in codes(model)) == (False, True)
    verdict = json.loads(cli("compare", "eval/logs", "--json").stdout)["verdict"]
    assert "LLMs have probably seen this corpus in training, so llm-openrouter" in verdict
