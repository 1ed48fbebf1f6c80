"""The loader, options, stages, third-party metrics and the conformance checks."""

import json
import sys
from pathlib import Path

import pytest

from mt_eval_harness import testing
from mt_eval_harness._plugins.registry import Registry
from mt_eval_harness.hints import Hint
from support import ROOT, call, codes, load, warning, write, write_corpus

METHOD = """
from pathlib import Path
from typing import Literal
from mt_eval_harness.options import option

class Tuned:
    "Says its options."
    @attrs.frozen
    class Options:
        loud: bool = True
        times: int = option(1, "how often", flag="--times", minimum=1)
        langs: tuple[str, ...] = ()
        style: Literal["plain", "rich"] = "plain"
        note: str | None = None
        file: Path | None = None
        timeout: float = option(1.0, "seconds", fingerprint=False)

    def __init__(self, options):
        self.options = options

    async def translate(self, entries, config):
        return [{"id": e["id"], "predicted": str(self.options.times)} for e in entries]

@hook
def mt_eval_methods():
    return {"tuned": Tuned}
"""

STAGES = """
from mt_eval_harness.hints import Hint, with_hints

class Paid:
    uses_hints = ("instruction",)
    async def translate(self, entries, config):
        usage = {"prompt_tokens": 10, "completion_tokens": 1, "cost_usd": 0.5}
        said = lambda e: "".join(hint.text for hint in e["hints"])
        return [{"id": e["id"], "predicted": said(e), "usage": usage} for e in entries]

def stage(letter):
    class Stage:
        def __init__(self, inner):
            self.inner = inner
        async def translate(self, entries, config):
            hinted = [with_hints(e, Hint("instruction", letter)) for e in entries]
            await self.inner.translate(hinted, config)
            results = await self.inner.translate(hinted, config)
            return [{"id": r["id"], "predicted": f"{letter}({r['predicted']})"} for r in results]
    return Stage

@hook
def mt_eval_methods():
    return {"paid": Paid}
@hook
def mt_eval_stages():
    return {"a": stage("a"), "b": stage("b")}
"""


@pytest.fixture
def corpus():
    return "--corpus", write_corpus(["red fox", "blue owl"])


def listed(cli, name):
    return next(p for p in json.loads(cli("list", "plugins", "--json").stdout) if p["name"] == name)


@pytest.mark.parametrize(
    ("source", "says"),
    [
        ("import no_such_library", "No module named 'no_such_library'"),
        ("raise SystemExit(3)", "SystemExit"),
        ("@hook\ndef mt_eval_methods(): raise OSError('disk')", "OSError: disk"),
        ("@hook\ndef mt_eval_method(): return {}", "Did you mean 'mt_eval_methods'?"),
        ("def mt_eval_methods(): return {}", "lacks the decorator"),
        ("@hook\ndef mt_eval_methods(): return [1]", "not a dict"),
        ("@hook\ndef mt_eval_methods(): return {'mine': object}", "no `translate`"),
        ("@hook\ndef mt_eval_methods(extra): return {}", "extra"),
    ],
)
def test_a_broken_plugin_is_listed_and_fatal_only_when_chosen(
    cli, run, install, corpus, source, says
):
    install("bad", source)
    assert says in listed(cli, "bad")["error"]
    assert says in cli("list", "plugins").stdout
    assert "plugin" in codes(run(*corpus, "--method", "copy-source"))
    assert says in cli("run", *corpus, "--method", "mine", code=2).stderr


def test_a_name_clash_names_both_distributions(cli, run, install, corpus):
    install("first", METHOD)
    install("second", METHOD)
    assert "both first and second" in cli("run", *corpus, "--method", "tuned", code=2).stderr
    assert "both first and second" in cli("list", "plugins").stderr
    run(*corpus, "--method", "copy-source")


def test_doubled_entry_points_and_the_namesake_are_warned_of(cli, install, tmp_path):
    module = install("mt-eval-harness", METHOD)
    info = tmp_path / ".site/again-1.dist-info"
    write(info / "METADATA", "Metadata-Version: 2.1\nName: again\nVersion: 1\n")
    write(info / "entry_points.txt", f"[mt_eval]\nmt-eval-harness = {module}\n")
    warnings = cli("list", "plugins").stderr
    assert "installed twice" in warnings
    assert "same import name" in warnings


def test_listings_show_offers_options_types_and_defaults(cli, install):
    install("mine", METHOD)
    plugin = listed(cli, "mine")
    assert (plugin["version"], plugin["methods"], plugin["error"]) == ("1.2", ["tuned"], None)
    assert "times (integer; default 1; or --times): how often" in cli("list", "methods").stdout
    pinned = load(ROOT / "tests/surface.json")["components"]
    for kind in ("stages", "metrics", "exporters", "corpora", "languages", "formats", "importers"):
        shown = set()
        for row in json.loads(cli("list", kind, "--json").stdout):
            assert row["description"], row["name"]
            shown |= {row["name"], *(f"{row['name']}.{o['name']}" for o in row["options"])}
        assert shown == {key.partition(" ")[2] for key in pinned if key.startswith(f"{kind} ")}


def test_listing_imports_nothing_heavy():
    script = (
        "import sys; from mt_eval_harness._cli.main import main\n"
        "main(['list', 'plugins'], standalone_mode=False)\n"
        "heavy = {'numpy', 'sacrebleu', 'aiohttp', 'torch', 'hfst', 'rich', 'regex', 'jinja2'}\n"
        "heavy |= {'bs4', 'cattrs', 'openpyxl', 'iso639'}\n"
        "sys.exit(str(heavy & set(sys.modules)) if heavy & set(sys.modules) else 0)"
    )
    assert call(sys.executable, "-c", script, ok=False).stderr == ""


def test_options_are_typed_strictly(run, install, corpus):
    install("mine", METHOD)
    sets = ["loud=false", "langs=crk", "note=a,b=c"]
    log = run(*corpus, "--method", "tuned", "--times", 3, *(f"--set=tuned.{s}" for s in sets))
    options = log["pipeline"][0]["options"]
    assert [options[k] for k in ("loud", "langs", "note", "times")] == [False, ["crk"], "a,b=c", 3]


@pytest.mark.parametrize(
    ("setting", "says"),
    [
        ("times=2.9", "tuned.times cannot be '2.9': expected integer"),
        ("times=0", "'times' must be >= 1"),
        ("loud=maybe", "true|false"),
        ("style=bold", "plain|rich"),
        ("timeout=nan", "number"),
        ("file=absent.txt", "absent.txt"),
        ("tims=2", "Did you mean 'times'?"),
    ],
)
def test_bad_options_are_refused(cli, install, corpus, setting, says):
    install("mine", METHOD)
    assert (
        says in cli("run", *corpus, "--method", "tuned", "--set", f"tuned.{setting}", code=2).stderr
    )


def test_an_option_file_enters_the_fingerprint_by_content(run, install, corpus):
    install("mine", METHOD)

    def fingerprint(file, *more):
        return run(*corpus, "--method", "tuned", f"--set=tuned.file={file}", *more)["fingerprint"]

    first = fingerprint(write("a.txt", "same"))
    assert fingerprint(write("b.txt", "same"), "--set=tuned.timeout=9") == first
    assert fingerprint(write("a.txt", "other"))["hash"] != first["hash"]


def test_stages_wrap_in_order_and_every_attempt_is_paid_for(run, install, corpus):
    install("mine", STAGES)
    log = run(*corpus, "--method", "paid", "--with", "a", "--with", "b")
    assert log["entries"][0]["predicted"] == "b(a(ba))"
    assert log["entries"][0]["usage"] == {
        "prompt_tokens": 40,
        "completion_tokens": 4,
        "cost_usd": 2,
    }
    assert (log["totals"]["requests"], log["totals"]["cost_usd"]) == (4, 4)
    assert "hints-ignored" not in codes(log)
    assert len(run(*corpus, "--method", "paid")["pipeline"]) == 1
    assert "instruction" in warning(
        run(*corpus, "--method=copy-source", "--with=a"), "hints-ignored"
    )


def test_hints_are_frozen():
    hint = Hint("term", "dog: atim", {"targets": ["atim"]})
    with pytest.raises(TypeError):
        hint.data["targets"] = []
    assert hint.data["targets"] == ("atim",)
    with pytest.raises(ValueError, match="kind"):
        Hint("gossip", "")


def test_an_installed_metric_runs_and_a_failing_one_loses_nothing(run, install, corpus):
    source = """
    class Length:
        def rows(self, segments):
            return [[len(s.predicted), 1] for s in segments]
        @staticmethod
        def score(totals):
            return totals[0] / totals[1]
    class Raises(Length):
        def rows(self, segments):
            raise KeyError("oops")
    class Ragged(Length):
        def rows(self, segments):
            return [[1, 1]]
    class Unbuildable(Length):
        def __init__(self):
            raise OSError("no model")
    class Fragile(Length):
        def rows(self, segments):
            return [[1, n] for n in range(len(segments))]
        @staticmethod
        def score(totals):
            return float(totals[0]) / float(totals[1])
    class Needy(Length):
        @attrs.frozen
        class Options:
            lexicon: str
    @hook
    def mt_eval_metrics():
        return {"fragile": Fragile, "needy": Needy} | {"length": Length,
            "raises": Raises, "ragged": Ragged, "unbuildable": Unbuildable}
    """
    install("mine", source)
    log = run(*corpus, "--method", "copy-source")
    assert (log["scores"]["length"], log["intervals"]["length"]) == (8, [8, 8])
    assert log["entries"][0]["scores"]["length"] == 8
    assert (log["scores"]["fragile"], log["entries"][0]["scores"]["fragile"]) == (2, None)
    assert "lexicon" in log["missing"]["needy"]
    for key, says in {
        "raises": "oops",
        "ragged": "each segment",
        "unbuildable": "no model",
    }.items():
        assert log["scores"][key] is None
        assert says in log["missing"][key]


def test_a_third_partys_exporter_runs(cli, run, install, corpus):
    source = """
    class Count:
        def export(self, logs, destination):
            (destination / "n.txt").write_text(str(len(logs[0]["entries"])))
            return [destination / "n.txt"]
    @hook
    def mt_eval_exporters():
        return {"count": Count}
    """
    install("mine", source)
    report = "--report", run(*corpus, "--method=copy-source")["log_path"]
    assert cli("export", *report, "--exporter=count", "-o", "out").stdout == "out/n.txt\n"
    assert Path("out/n.txt").read_text() == "2"


def test_a_plugin_adds_commands(cli, install):
    source = """
    import click
    @hook
    def mt_eval_commands():
        say = lambda text: click.Command(text, callback=lambda: click.echo(text))
        return {"hello": say("hi"), "list pets": say("cat")}
    """
    install("mine", source)
    assert (cli("hello").stdout, cli("list", "pets").stdout) == ("hi\n", "cat\n")
    assert "hello" in cli("--help").stdout


def test_conformance_passes_sound_components(install):
    module = __import__(install("mine", STAGES))
    testing.check_plugin(module)
    testing.check_method(module.Paid)
    for key in ("chrf", "chrf_plus_plus", "bleu", "exact_match_rate", "ter"):
        testing.check_metric(Registry().get("metrics", key).factory)

    class Passes:
        def __init__(self, inner):
            self.inner = inner

        async def translate(self, entries, config):
            return await self.inner.translate(entries, config)

    testing.check_stage(Passes)


def test_conformance_catches_faults():
    class ByPosition:
        async def translate(self, entries, config):
            return [{"id": n, "predicted": "x"} for n in range(len(entries))]

    class HidesErrors:
        def __init__(self, inner):
            self.inner = inner

        async def translate(self, entries, config):
            return [r | {"error": None} for r in await self.inner.translate(entries, config)]

    class NotAdditive:
        def rows(self, segments):
            return [[len(segments)] for _ in segments]

        score = staticmethod(sum)

    with pytest.raises(AssertionError, match="no result"):
        testing.check_method(ByPosition)
    with pytest.raises(AssertionError, match="hid its error"):
        testing.check_stage(HidesErrors)
    with pytest.raises(AssertionError, match="segments around it"):
        testing.check_metric(NotAdditive)
    with pytest.raises(AssertionError, match="no hook"):
        testing.check_plugin(json)
