"""Core with no plugin, or with only some."""

import contextlib
import json
import re
import tomllib

import attrs
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from corpus_files import every_format
from mt_eval_harness._cli.main import main
from mt_eval_harness._plugins import registry
from mt_eval_harness.corpus import read_corpus
from mt_eval_harness.errors import InputError
from mt_eval_harness.logs import read_log
from support import ROOT, SAMPLE, codes, write, write_corpus

RUN = "run", "--corpus", SAMPLE, "--method=copy-source"
INSTALLED = registry._installed(None)


@pytest.fixture
def only(monkeypatch):
    def keep(*names):
        found = [own for own in INSTALLED if own[0].name in ("core", *names)]
        monkeypatch.setattr(registry, "_installed", lambda state: found)
        monkeypatch.setattr(registry, "_state_of_the_path", lambda: names)

    return keep


def test_it_runs_a_method_and_scores_it_with_any_metric(only, cli, run):
    only()
    assert set(main.list_commands(main.make_context("mt-eval", ["list"]))) == {
        "run",
        "list",
        "export",
    }
    log = run(*RUN[1:])
    assert (log["status"], log["scores"]["errors"], log["scores"]["composite"]) == (
        "complete",
        0,
        None,
    )
    assert "metrics" in log["missing"]["chrf_plus_plus"]
    only("semantic-score")
    scores = run(*RUN[1:])["scores"]
    assert (scores["composite"] is not None, scores["quality_tier"]) == (True, None)


@pytest.mark.parametrize(
    ("command", "plugin"),
    [
        ("compare a b", "compare"),
        ("test a", "compare"),
        ("list runs", "compare"),
        ("translate", "translate"),
        ("terms a", "formats"),
        ("dashboard a", "dashboard"),
        ("export --report a", "champollion-export"),
        ("export --report theirs.json --exporter html", "dashboard"),
        ("run --corpus dev.json", "llm-openrouter"),
        ("run --corpus dev.json --method learned-lexicon", "learned-lexicon"),
        ("run --corpus dev.json --method copy-source --with rules", "rules"),
        ("run --corpus dev.json --method copy-source --metrics bleu", "metrics"),
        ("run --corpus dev.json --method copy-source --dry-run", "compare"),
        ("run --corpus dev.json --hypotheses dev.json", "formats"),
        ("run --source-file dev.json --method copy-source", "formats"),
        ("run --corpus axolotl-azz-dev --method copy-source", "language-data"),
    ],
)
def test_what_needs_a_plugin_names_it(only, cli, command, plugin):
    only()
    write_corpus(["a"])
    assert f"pip install ./plugins/{plugin}" in cli(*command.split(), code=2).stderr


def test_every_other_format_names_its_plugin(only):
    files = [file for file in every_format([("a b", "c d")]) if file.suffix != ".json"]
    only()
    for read, file in [
        *((read_corpus, file) for file in files),
        (read_log, write("theirs.json", {})),
    ]:
        with pytest.raises(InputError, match=r"\./plugins/formats"):
            read(file)
    only("formats")
    with pytest.raises(InputError, match=r"\./plugins/harness-import"):
        read_log("theirs.json")


TEXT = st.text(" aé\r\n", max_size=4)
KEYS = ["id", "ID", "source", "Source", "reference", "reference_2", "references", "target"]
KEYS += ["translation", "domain", "en", "entry_id", "sharing"]
VALUE = TEXT | st.integers(-1, 3) | st.lists(TEXT, max_size=2) | st.none()
ENTRY = st.builds(
    lambda usual, others: usual | others,
    st.fixed_dictionaries(
        {"source": TEXT}, optional={"reference": TEXT | st.lists(TEXT, max_size=2)}
    ),
    st.dictionaries(st.sampled_from(KEYS), VALUE, max_size=1),
)


@pytest.mark.slow
@given(st.lists(ENTRY, min_size=1, max_size=3), st.sampled_from([None, "en"]))
@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_a_corpus_is_the_same_whatever_is_installed(only, entries, locale):
    write("c.json", {"dataset": {"id": "c", "target_language": "fi"}, "entries": entries})
    only()
    try:
        alone = read_corpus("c.json", source_locale=locale)
    except InputError:
        return
    only("formats")
    with contextlib.suppress(InputError):  # it may see a doubt that core does not
        assert attrs.evolve(read_corpus("c.json", source_locale=locale), notes=()) == alone


def test_training_text_is_cleared_of_leaks(only, run):
    only("learned-lexicon")
    sample = json.loads(SAMPLE.read_text("utf-8"))["entries"]
    train = write(
        "train.json", [sample[0], {"id": "a", "source": "the lake", "reference": "el lago"}]
    )
    log = run("--corpus", SAMPLE, "--method=learned-lexicon", "--train", train)
    assert (log["resources"][0]["dropped"], "train-overlap" in codes(log)) == ([0], True)


def test_local_only_text_stays_so(only, cli):
    write("m.py", "class M:\n    async def translate(self, entries, config): ...")
    marked = write_corpus(["a"], name="marked.json", sharing="local-only")
    only()
    assert "--vouch-local" in cli("run", "--corpus", marked, "--method=m.py:M", code=2).stderr
    only("formats")
    cli("terms", write_corpus(["b"]), "--sharing=local-only")
    only()
    assert "./plugins/formats" in cli(*RUN, code=2).stderr


def test_the_table_of_our_plugins_says_what_they_offer_and_need():
    def needs(name):
        project = tomllib.loads((ROOT / f"plugins/{name}/pyproject.toml").read_text())["project"]
        own = {re.match("mt-eval-(.*)==|", need)[1] for need in project["dependencies"]} - {
            None,
            "core",
        }
        return own.union(*map(needs, own))

    found = {}
    for plugin in registry.Registry().plugins[1:]:
        found[plugin.name] = own = (
            {"needs": sorted(needs(plugin.name))} if needs(plugin.name) else {}
        )
        for part in plugin.components:
            if part.kind in (
                "methods",
                "stages",
                "metrics",
                "exporters",
                "importers",
                "commands",
                "helpers",
            ):
                own.setdefault(part.kind, []).append(part.name)
        for part in (p for p in plugin.components if getattr(p.factory, "default", None) is True):
            own[part.kind].append("default")
    assert registry._bundled() == found
