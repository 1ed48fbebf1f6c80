import json
from pathlib import Path

import pytest

from support import sentences, write, write_corpus

ONE, OTHER = sentences(40, 1), sentences(40, 2)
METHOD = "--method=learned-lexicon", "--with=dictionary-boost"


def table(name, rows, turn):
    return write(name, "".join("\t".join(row[:: -1 if turn else 1]) + "\n" for row in rows))


def files(folder, turn, header):
    pairs = list(zip(ONE, OTHER, strict=True))
    terms = [(a.split()[0], b.split()[0]) for a, b in pairs[:20]]
    return [
        f"--{flag}={table(f'{folder}/{flag}.tsv', rows, turn)}"
        for flag, rows in (
            ("corpus", [header[:: -1 if turn and "source" in header else 1], *pairs[:10]]),
            ("train", [header[:: -1 if turn and "source" in header else 1], *pairs[10:]]),
            ("dictionary", [header[:: -1 if turn and "source" in header else 1], *terms]),
        )
    ]


@pytest.mark.slow
@pytest.mark.parametrize("header", [("source", "target"), ("es", "fi")])
def test_it_is_the_run_on_files_that_were_turned_by_hand(cli, run, header):
    turned = run(*files("a", True, header), *METHOD, "--source-locale=fi", "--target-locale=es")
    log = run(
        *files("b", False, header), *METHOD, "--source-locale=es", "--target-locale=fi", "--reverse"
    )
    assert log["fingerprint"] == turned["fingerprint"]
    assert (log["corpus"]["id"], log["corpus"]["target_locale"]) == ("corpus-reversed", "es")
    outputs = [entry["predicted"] for entry in log["entries"]]
    assert outputs == [entry["predicted"] for entry in turned["entries"]]
    again = cli("translate", "--report", log["log_path"], "--json", input=json.dumps(OTHER[:10]))
    assert [own["predicted"] for own in json.loads(again.stdout)] == outputs


@pytest.mark.slow
def test_a_named_corpus_turns_with_its_companion(run):
    log = run("--corpus=axolotl-azz-dev", "--method=learned-lexicon", "--reverse")
    assert (log["corpus"]["source_locale"], log["corpus"]["target_locale"]) == ("azz", "spa")
    assert log["scores"]["fst_acceptance_rate"] is None and log["chance"]["above_chance"]
    assert Path(log["log_path"]).name.split("_")[1:3] == [
        "axolotl-azz-dev-reversed",
        "learned-lexicon",
    ]


def test_a_config_with_only_training_text_translates_the_other_way(cli):
    write_corpus(["kata", "mira"], ["house", "dog"], "train.json")
    write("c.toml", 'method = "learned-lexicon"\ntrain = "train.json"\nreverse = true\n')
    assert cli("translate", "--config=c.toml", input="kata\n").stdout == "house\n"


def test_sources_alone_cannot_be_reversed(cli):
    flags = "--source-file", write("src.txt", "a\n"), "--method=copy-source", "--reverse"
    assert "no references" in cli("run", *flags, code=2).stderr
