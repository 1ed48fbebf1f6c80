import json
import shutil

import pytest

from support import ROOT, load, reseal, sentences, write, write_corpus


@pytest.fixture
def listed(cli):
    return lambda *flags: json.loads(cli("list", "runs", "--json", *flags).stdout)


def test_runs_come_newest_first_each_once_and_can_be_filtered(cli, run, listed):
    for day, (language, size) in enumerate([("aym", 5), ("aym", 50), ("bzd", 5)], 1):
        corpus = write_corpus(sentences(5, len(language) + day // 3), target_language=language)
        path = run("--corpus", corpus, "--method=copy-source", f"-b{size}", "-m", f"m{day}")[
            "log_path"
        ]
        reseal(load(path) | {"created": f"2026-01-0{day}T12:00:00+00:00"}, path)
    cli("test", path, "--metrics=ter")
    write("eval/logs/notes.json", {"no": "log"})
    write("eval/logs/cut.json", json.dumps(load(path))[:900])
    rows = listed()
    assert [(row["name"], row["corpus"], row["model"], row["status"]) for row in rows] == [
        ("copy-source", "bzd", "m3", "complete"),
        ("copy-source batch_size=50", "aym", "m2", "complete"),
        ("copy-source batch_size=5", "aym", "m1", "complete"),
    ]
    assert rows[1]["score"] == load(rows[1]["path"])["scores"]["chrf_plus_plus"]
    assert listed("--metric=ter")[0]["score"] >= 100
    assert listed("--corpus=AYM", "--limit=1") == listed("--model=m2") == [rows[1]]
    assert listed("--since=2026-01-03") == listed("--corpus=bzd") == [rows[0]]
    assert listed("--status=partial") == []
    assert rows[2]["path"] in cli("list", "runs").stdout.splitlines()[-1]


def test_old_logs_and_folders_within_are_listed(cli, listed):
    assert "no run log" in cli("list", "runs").stdout
    assert "not a folder" in cli("list", "runs", "nowhere", code=2).stderr
    shutil.copy(ROOT / "tests/formats/run-log-1.json", write("old/deep/log.json", ""))
    (row,) = listed("old")
    assert row["score"] == load("old/deep/log.json")["scores"]["chrf_plus_plus"]
