"""Local-only marks hold on every path, and keys are hidden without changing scores in silence."""

import json
from pathlib import Path

import pytest

from support import sentences, warning, write, write_corpus

PLUGIN = """
from pathlib import Path
from mt_eval_harness.options import option

class Remote:
    sends_to = ["https://service.example"]  # only declared; nothing is sent

    @attrs.frozen
    class Options:
        file: Path | None = None
        files: dict[str, list[Path]] = attrs.Factory(dict)

    def __init__(self, options, context):
        if context.config.dictionary:
            context.dictionary()

    async def translate(self, entries, config):
        return [{"id": e["id"], "predicted": e["source"]} for e in entries]

class Local(Remote):
    sends_to = ()

class Runner(Local):
    @attrs.frozen
    class Options:
        program: str = option("cat", "what to run", needs_trust=True)

    def __init__(self, options):
        Path("started").write_text(options.program)

class Silent:
    opt_in = True

    def rows(self, segments):
        Path("seen").touch()
        return [[1] for _ in segments]

    score = staticmethod(lambda totals: totals[0])

class Sending(Silent):
    sends_to = Remote.sends_to

class Running(Silent):
    Options, __init__, sends_to = Runner.Options, Runner.__init__, ()

@hook
def mt_eval_methods():
    return {"remote": Remote, "local": Local, "runner": Runner}

@hook
def mt_eval_metrics():
    return {"silent": Silent, "sending": Sending, "running": Running}
"""
LOCAL = {"sharing": "local-only"}
ENTRIES = [{"source": "café", "reference": "kahwa"}]


@pytest.fixture(autouse=True)
def _plugin(install):
    install("private", PLUGIN)
    write("dev.tsv", "source\treference\nthe dog runs\tel perro corre\n")


@pytest.fixture
def refused(cli):
    def check(*flags):
        said = cli("run", "--corpus=dev.tsv", "--method=remote", *flags, code=2).stderr
        assert "is local-only, but remote would send" in said
        return said

    return check


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("flag", ["--dictionary=", "--set=remote.file="])
@pytest.mark.parametrize(
    ("name", "document"),
    [
        ("d.json", LOCAL | {"café": "kahwa"}),
        ("d.json", {"Sharing": "local-only", "entries": ENTRIES}),
        ("d.json", {"dataset": LOCAL, "entries": ENTRIES}),
        ("d.jsonl", ENTRIES[0] | LOCAL),
        ("d.json", [ENTRIES[0] | LOCAL]),
    ],
)
def test_a_mark_inside_a_file_holds_however_it_is_saved(refused, encoding, flag, name, document):
    write(name, json.dumps(document, ensure_ascii=False).encode(encoding))
    refused(flag + name, "--encoding=cp1252")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("notes.txt", b'{"sharing": "local-only"}'),
        ("loose.json", b'{"sharing": "local-only", /* caf\xe9 */}'),
        ("rules.toml", b'sharing = "local-only" # caf\xe9'),
        ("folder/a.jsonl", b'{"a": 1}\n{"sharing": "local-only"}'),
        ("folder/inner/words.tsv.terms.json", b'{"sharing": "local-only"}'),
    ],
)
def test_a_mark_holds_in_what_only_the_plugin_can_read(refused, name, content):
    refused(f"--set=remote.file={Path(write(name, content)).parts[0]}")


def test_a_sentence_about_the_terms_is_no_mark(run):
    write("dev.tsv", "source\treference\nSharing: local-only is a choice\tuna opción\n")
    assert run("--corpus=dev.tsv", "--method=remote")["corpus"]["sharing"] == "no-training"


def test_a_spreadsheets_own_column_of_terms_counts(refused):
    write("dev.tsv", "Source\tReference\tSharing\none\tuno\t\ntwo\tdos\tlocal-only\n")
    refused()


@pytest.mark.parametrize("marked", ["ours", "ours/deep/d.tsv"])
def test_a_mark_holds_inside_a_folder_and_through_a_link(cli, refused, marked):
    Path("link.tsv").symlink_to(write("ours/deep/d.tsv", "sun\tsol\n"))
    cli("terms", marked, "--sharing=local-only")
    refused("--dictionary=ours/deep/d.tsv")
    refused("--dictionary=link.tsv")


def test_compare_never_hands_local_text_to_a_metric_that_declares_nothing(cli, run):
    flags = "--corpus=dev.tsv", "--method=local", "--metrics=default,silent"
    old = run(*flags)
    write(".site/private-1.2.dist-info/METADATA", "Name: private\nVersion: 1.3\n")
    Path(".site").touch()  # as an upgrade does
    new = run(*flags)
    Path("seen").unlink()
    cli("terms", "dev.tsv", "--sharing=local-only")
    result = json.loads(cli("compare", old["log_path"], new["log_path"], "--json").stdout)
    assert "silent" not in result["metrics"]
    assert not Path("seen").exists()


@pytest.mark.slow
def test_files_inside_a_table_are_recorded_checked_and_found_again(run, cli, refused, monkeypatch):
    table = json.dumps({"a.b": [write("one.txt", "1"), write("two.txt", "2")]})
    flags = "--corpus=dev.tsv", "--method=local", f"--set=local.files={table}"
    log = run(*flags)
    assert [r["role"] for r in log["resources"]] == ["local.files.a.b.0", "local.files.a.b.1"]
    command = "translate", "--report", Path(log["log_path"]).absolute()
    with monkeypatch.context() as elsewhere:
        elsewhere.chdir("eval")
        assert cli(*command, input="1").stderr == ""
    write("moved.txt", "2")
    write("two.txt", "changed")
    assert "two.txt has changed" in cli(*command, code=2).stderr
    assert run(*flags)["fingerprint"]["hash"] != log["fingerprint"]["hash"]
    moved = f"--set=local.files={table.replace('two', 'moved')}"
    assert cli(*command, moved, input="a").stdout == "a\n"
    assert run(*flags, moved)["fingerprint"] == log["fingerprint"]
    write("one.txt.terms.json", LOCAL)
    refused(f"--set=remote.files={table}")


def test_a_metric_that_declares_nothing_gets_no_local_text(run):
    write("dev.tsv.terms.json", LOCAL)
    log = run("--corpus=dev.tsv", "--method=local", "--metrics=default,silent", "--vouch-local")
    assert "sends_to = ()" in log["missing"]["silent"]
    assert not Path("seen").exists()


@pytest.mark.slow
@pytest.mark.parametrize("marked", ["dev.tsv", "d.tsv"])
def test_a_remote_metric_never_sees_local_text_or_outputs_made_from_it(cli, run, marked):
    flags = "--corpus=dev.tsv", "--method=local", "--dictionary", write("d.tsv", "sun\tsol\n")
    earlier = run(*flags)
    cli("terms", marked, "--sharing=local-only")
    log = run(*flags, "--metrics=default,sending")
    assert "would send local-only text" in warning(log, "metric-missing")
    cli("test", earlier["log_path"], "--metrics=default,sending")
    Path(f"{marked}.terms.json").unlink()
    cli("test", log["log_path"])
    assert not Path("seen").exists()
    cli("terms", marked, "--sharing=no-training", "--loosen")
    cli("test", earlier["log_path"], "--metrics=default,sending")
    assert Path("seen").exists()


def test_the_flag_lasts(cli, refused):
    files = "--source-file", write("my dev.en", "a\n"), "--reference-file", write("dev.es", "b\n")
    flags = "run", *files, "--method=remote"
    cli(*flags, "--sharing=local-only", code=2)
    assert "is local-only" in cli(*flags, code=2).stderr


def test_terms_are_shown_and_loosened_only_on_purpose(cli):
    assert cli("terms", "dev.tsv").stdout == "dev.tsv: no terms stated, so no-training\n"
    assert "no file" in cli("terms", "dev.tsv", "typo.tsv", "--sharing=open", code=2).stderr
    assert not Path("dev.tsv.terms.json").exists()
    cli("terms", "dev.tsv", "--sharing=local-only", "--license=CC-BY-4.0")
    assert "--loosen" in cli("terms", "dev.tsv", "--sharing=open", code=2).stderr
    assert cli("terms", "dev.*").stdout == "dev.tsv: local-only, licence CC-BY-4.0\n"


def test_a_program_from_a_log_is_not_even_started_without_trust(cli, run):
    flags = "--corpus=dev.tsv", "--method=runner"
    cli("translate", "--report", run(*flags)["log_path"], input="a")  # the plugin's own default
    command = "translate", "--report", run(*flags, "--set=runner.program=theirs")["log_path"]
    Path("started").unlink()
    assert 'program="theirs". If you trust that, give --trust' in cli(*command, code=2).stderr
    assert not Path("started").exists()
    cli(*command, "--trust", input="a")
    cli(*command, "--set=runner.program=theirs", input="a")


def test_the_same_holds_for_a_metrics_program(cli, run):
    flags = "--corpus=dev.tsv", "--method=local", "--metrics=default,running"
    log, other = run(*flags, "--set=running.program=theirs"), run(*flags)
    Path("started").unlink()
    assert "--trust" in cli("test", log["log_path"], code=2).stderr
    edited = write("edited.json", log | {"condition": "edited"})  # which is scored again
    assert "--trust" in cli("compare", edited, other["log_path"], code=2).stderr
    assert not Path("started").exists()
    cli("test", log["log_path"], "--trust")
    assert Path("started").read_text() == "theirs"


@pytest.mark.parametrize(
    ("name", "value", "in_references"),
    [
        ("SORT_KEY", "created_at", True),
        ("SORT_KEY", "created_at", False),
        ("EOS_TOKEN", "<|endoftext|>", False),
        ("DB_PASSWORD", "nêhiyawêwin", True),
    ],
)
def test_the_environment_changes_no_score(score, monkeypatch, name, value, in_references):
    outputs = [f"{text} {value}" for text in sentences(5)]
    references = outputs if in_references else sentences(5)
    plain = score(outputs, references)
    monkeypatch.setenv(name, value)
    log = score(outputs, references)
    assert [entry["predicted"] for entry in log["entries"]] == outputs
    assert (log["scores"], log["warnings"]) == (plain["scores"], plain["warnings"])


@pytest.mark.parametrize("name", ["MY_API_KEY", "SERVICE_TOKEN"])
def test_a_real_key_in_an_output_is_hidden_with_a_warning(cli, score, monkeypatch, name):
    monkeypatch.setenv(name, "sk-abc123456789")
    log = score(["one sk-abc123456789"], ["one"])
    assert "sk-abc" not in Path(log["log_path"]).read_text("utf-8")
    assert name in warning(log, "redacted")
    assert name in cli("compare", log["log_path"], score(["one"], ["one"])["log_path"]).stderr


def test_a_deployed_pipeline_keeps_a_word_that_is_also_a_setting(cli, run, monkeypatch):
    log = run("--corpus", write_corpus(["x"]), "--method=copy-source")
    monkeypatch.setenv("DB_PASSWORD", "winter-2020")
    done = cli("translate", "--report", log["log_path"], input="In winter-2020")
    assert done.stdout == "In winter-2020\n"
