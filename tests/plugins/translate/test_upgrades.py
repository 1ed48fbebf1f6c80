"""Logs under other versions of the components and libraries that made them."""

import itertools
import json
import os
import textwrap
from pathlib import Path

import pytest

from mt_eval_harness.comparison import comparable_groups
from mt_eval_harness.logs import read_log
from support import sentences, upgrade_sacrebleu, write, write_corpus

PLUGIN = """
from mt_eval_harness.options import option

class Tag:
    sends_to = {sends_to}

    @attrs.frozen
    class Options:
        tag: str = option({tag!r}, "goes after each output")
        {more}

    def __init__(self, options):
        self.tag = options.tag

    def fingerprint(self):
        return {fingerprint}

    async def translate(self, entries, config):
        with open("asked", "a") as file:
            file.write("." * len(entries))
        return [{{"id": e["id"], "predicted": e["source"].{case}() + self.tag}} for e in entries]

@hook
def mt_eval_methods():
    return {{"tag": Tag}}
"""
FIRST = {"sends_to": "()", "tag": "!", "more": "", "case": "upper", "fingerprint": {"weights": 1}}
NEW_OPTION = 'loud: bool = option(False, "a later addition")'
_times = itertools.count(1)


@pytest.fixture
def release(install):
    def version(number, **changes):
        install("tagger", textwrap.dedent(PLUGIN).format(**FIRST | changes))
        info = Path(".site/tagger-1.2.dist-info")
        write(info / "METADATA", f"Metadata-Version: 2.1\nName: tagger\nVersion: {number}\n")
        os.utime(".site", (0, next(_times)))
        write("asked", "")

    return version


@pytest.fixture
def measured(release, run, cli):
    """Run under version 1.2, and give `translate` for that log."""

    def measure(*flags, **first):
        release("1.2", **first)
        log = run("--corpus", write_corpus(sentences(40), sentences(40, 1)), "--method=tag", *flags)
        command = "translate", "--report", log["log_path"]
        return lambda *more, code=0: cli(*command, *more, input="a", code=code)

    return measure


def test_an_unchanged_pipeline_is_neither_remarked_on_nor_replayed(measured):
    translate = measured()
    write("asked", "")
    assert ("Warning" in translate().stderr, Path("asked").read_text()) == (False, ".")


@pytest.mark.parametrize(
    ("version", "changes", "said"),
    [
        ("1.2.1", {}, "tag is newer than in the run (1.2.1, not 1.2)"),
        ("1.10", {"fingerprint": {"weights": 1, "more": 2}}, "is newer"),
        ("1.3", {"more": NEW_OPTION}, "keep their defaults: loud"),
        ("2", {"tag": "?"}, "is newer"),  # the measured value stands, not the new default
    ],
)
def test_a_newer_component_is_accepted_and_replayed(measured, release, version, changes, said):
    translate = measured()
    release(version, **changes)
    done = translate()
    assert done.stdout == "A!\n"
    assert said in done.stderr
    assert "Replayed 12 entries from the log, and got the same" in done.stderr


def test_a_newer_component_that_behaves_differently_draws_a_warning(measured, release):
    translate = measured()
    release("1.3", case="lower")
    done = translate()
    assert done.stdout == "a!\n"
    assert "does NOT translate as measured: 12 entries" in done.stderr


def test_a_reworded_prompt_and_a_dropped_option_are_reported(measured, release):
    translate = measured(fingerprint={"prompt": "a"}, more=NEW_OPTION)
    release("2", fingerprint={"prompt": "b"})
    said = translate().stderr
    assert "words its prompt differently" in said
    assert "no longer has these options of the run: loud" in said


@pytest.mark.parametrize(
    ("sends_to", "flags"), [("None", ()), ("['127.0.0.1']", ()), ("()", ("--temperature=1",))]
)
def test_nothing_is_replayed_where_it_might_cost_or_mislead(measured, release, sends_to, flags):
    translate = measured(*flags, sends_to=sends_to)
    release("1.3", sends_to=sends_to)
    assert "was not checked" in translate().stderr
    assert Path("asked").read_text() == "."


@pytest.mark.parametrize(
    ("version", "changes", "flags", "said"),
    [
        ("1.1", {}, (), "Upgrade it"),
        ("1.3", {}, ("--set=tag.tag=?",), "the option tag.tag was !, and is now ?"),
        ("1.3", {"more": NEW_OPTION}, ("--set=tag.loud=true",), "Leave it at its default"),
        ("1.3", {"fingerprint": {"weights": 2}}, (), "the fingerprint of tag"),
        ("1.2", {"fingerprint": {"weights": 1, "more": 2}}, (), "The code of tag has changed"),
    ],
)
def test_what_is_still_refused(measured, release, version, changes, flags, said):
    translate = measured()
    release(version, **changes)
    assert said in translate(*flags, code=2).stderr


def test_an_export_never_starts_a_method_that_may_send_text(measured, release, cli):
    measured("--target-locale=es", sends_to="None")
    release("1.3", sends_to="None", fingerprint='open("started", "w").close()')
    assert "Nothing has checked" in cli("export", "--report=eval/logs/*.json", "--name=v1").stderr
    assert not Path("started").exists()


def test_an_option_that_was_set_and_is_gone_is_refused_with_the_reason(measured, release):
    translate = measured("--set=tag.loud=true", more=NEW_OPTION)
    release("2")
    assert "The installed tag does not take the options in" in translate(code=2).stderr


@pytest.mark.parametrize(
    ("changes", "said"),
    [({}, None), ({"case": "lower"}, "does NOT"), ({"sends_to": "None"}, "Nothing has checked")],
)
def test_an_export_says_when_its_scores_may_not_hold(measured, release, cli, changes, said):
    measured("--target-locale=es")
    release("1.3", **changes)
    assert "tag is newer" in cli("export", "--report=eval/logs/*.json", "--name=v1").stderr
    readme = Path("v1/README.md").read_text("utf-8")
    assert said in readme if said else "these scores" not in readme


@pytest.mark.slow
@pytest.mark.parametrize("counts_differently", [False, True])
def test_runs_under_two_versions_of_a_library(score, cli, monkeypatch, counts_differently):
    references = sentences(30)
    old = score(references, references)["log_path"]
    upgrade_sacrebleu(monkeypatch, counts_differently)
    new = score(sentences(30, 1), references)["log_path"]
    groups = comparable_groups([read_log(old), read_log(new)])
    assert len(groups) == (2 if counts_differently else 1)
    result = json.loads(cli("compare", old, new, "--json").stdout)
    assert any("scored again" in note for note in result["notes"]) == counts_differently
    assert result["runs"][0]["scores"]["bleu"] == pytest.approx(100)
