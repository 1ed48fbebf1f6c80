"""The rule itself: a local-only sentence, in any input, gets out through no command."""

import gzip
import json
import os
import shutil
import subprocess
from pathlib import Path

import openpyxl
import pytest

from support import load, sentences, write

SECRET = "zqsacred song of the grandmothers"
SOURCES, REFERENCES = sentences(12, 1), sentences(12, 2)
PAIR = "--source-locale=en", "--target-locale=es"
WORD = SOURCES[0].split()[0]


def table(*rows):
    return "source\treference\n" + "".join(f"{source}\t{target}\n" for source, target in rows)


PLAIN = list(zip(SOURCES, REFERENCES, strict=True))
INPUTS = {
    "corpus": ("in.tsv", table(*PLAIN, ("a song", SECRET)), ["--corpus={}"]),
    "training text": (
        "in.tsv",
        table((f"{WORD} once more", SECRET)),
        ["--train={}", "--with=few-shot"],
    ),
    "dictionary": ("in.tsv", table((WORD, SECRET)), ["--dictionary={}", "--with=dictionary-boost"]),
    "a metric's dictionary": ("in.tsv", table((WORD, SECRET)), ["--dictionary={}"]),
    "coaching": ("in.txt", f"Say this. {SECRET}\n", ["--coaching-file={}"]),
    "outputs": ("in.txt", "\n".join([SECRET, *sentences(11, 3)]), ["--hypotheses={}"]),
}


def in_the_open():
    """The files that hold the sentence, and that git would take or another account could read."""
    listed = subprocess.check_output(
        ["git", "ls-files", "--others", "--exclude-standard"], text=True
    )
    holders = [
        p for p in Path().rglob("*") if p.is_file() and b"zqsacred" in p.read_bytes().lower()
    ]
    return [
        str(path)
        for path in holders
        if str(path) in listed.splitlines()
        or all(folder.stat().st_mode & 0o077 for folder in path.parents[:-1])
    ]


@pytest.mark.slow
@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize("kind", INPUTS)
def test_no_command_lets_it_out(cli, run, server, kind, when):
    subprocess.run(["git", "init", "--quiet"], check=True)
    name, content, flags = INPUTS[kind]
    flags = [flag.format(name) for flag in flags]
    if kind != "corpus":
        flags += ["--corpus", write("open.tsv", table(*PLAIN)), "--sharing=open"]
    if kind != "outputs":
        flags += ["--base-url", server.url, "-m", "openai/gpt-4.1"]
    write(name, content)
    corpus = name if kind == "corpus" else "open.tsv"
    if when == "before":
        cli("terms", name, "--sharing=local-only")
    log = run(*flags, *PAIR)["log_path"]
    kept = Path(name).rename(f"kept-{name}")
    if when == "after":
        cli("terms", kept, "--sharing=local-only")
    shutil.copy(kept, name)
    Path(f"{name}.terms.json").unlink(missing_ok=True)
    Path(f"{kept}.terms.json").unlink(missing_ok=True)

    write("docs/notes.txt", "ours")
    cli("review", "create", "review", log, "--reviewer=ana")
    cli("dashboard", log, "-o", "docs/page.html")
    cli("export", "--report", log, "--exporter=html", "-o", "site")
    assert '"text":true' in Path(cli("dashboard", log).stdout.strip()).read_text("utf-8")
    cli("leaderboard", "secret", "--create", "--corpus", corpus, *PAIR)
    cli("submit", log, "--board=secret")
    refused = [
        ("test", log, "-o", "docs"),
        ("run", *flags, *PAIR, "-o", "docs"),
        ("review", "pack", "review", "--reviewer=ana", "-o", "docs/pack.html"),
        ("review", "corrections", "review", "-o", "docs/corrected.json"),
    ]
    if kind == "corpus":
        refused += [("leaderboard", "open", "--create", "--corpus", name, "--sharing=open")]
    else:
        cli("leaderboard", "open", "--create", "--corpus=open.tsv", "--sharing=open")
        refused += [("submit", log, "--board=open")]
    if kind in ("training text", "dictionary", "coaching"):
        new = write("new.txt", SOURCES[0])
        refused += [("translate", "--report", log, "--trust", new, "-o", "docs/new.txt")]
        cli("translate", "--report", log, "--trust", new, "-o", "eval/private/new.txt")
    if kind not in ("outputs", "a metric's dictionary"):
        refused += [("run", *flags, *PAIR, "--base-url=https://openrouter.ai/api/v1", "--dry-run")]
    for command in refused:
        assert "local-only" in cli(*command, code=2).stderr, command
    for type_ in ("api", "external", "llm", "llm-coached"):
        export = "--name", f"x-{type_}", "--type", type_, "--locales=es"
        cli("export", "--report", log, *export, code=(0, 2))
    assert sorted(in_the_open()) == [name, kept.name]


ROWS = [("the river song of grandmother", SECRET), ("dog", "atim")]
COPIES = {
    "moved": lambda path: path.rename("other.tsv"),
    "hard link": lambda path: os.link(path, "other.tsv") or "other.tsv",
    "packed": lambda path: write("other.tsv.gz", gzip.compress(path.read_bytes())),
    "saved as CSV": lambda path: write("other.csv", path.read_text().replace("\t", ",").upper()),
    "one sentence": lambda _: write("other.tsv", table(*PLAIN, ("a song", SECRET + "!"))),
    "its words": lambda _: write("other.json", [{"source": "atim", "reference": "Dog"}]),
    "quoted": lambda _: write("other.txt", "Say: zqsacred **song** of the\ngrandmothers -> x\n"),
    "a document": lambda _: write("other.md", f"# Title\n\nIt begins. {SECRET}.\n"),
}


@pytest.mark.parametrize("copy", COPIES)
def test_terms_follow_the_text_until_they_are_loosened(cli, copy):
    cli("terms", write("ours.tsv", table(*ROWS)), "--sharing=local-only")
    other = COPIES[copy](Path("ours.tsv"))
    assert "local-only, since it holds text of" in cli("terms", other).stdout
    cli("terms", other, "--sharing=open", code=2)
    cli("terms", other, "--sharing=open", "--loosen")
    assert ": open" in cli("terms", "*.tsv", other).stdout.splitlines()[-1]


def test_every_sheet_any_encoding_and_a_column_of_words_are_followed(cli):
    book = openpyxl.Workbook()
    book.active.append(PLAIN[0])
    book.create_sheet().append(["a song", SECRET])
    book.save("a.xlsx")
    old = write("a.txt", "él canta en el río de la mañana".encode("cp1252"))
    words = write("a.es", "mi tía\nel zorro\n")
    assert "--encoding" in cli("terms", "a.xlsx", old, words, "--sharing=local-only").stderr
    cli("terms", old, "--sharing=local-only", "--encoding=cp1252")
    for text in (SECRET, "Él canta en el río de la mañana.", "my aunt\tmi tía\nthe fox\tel zorro"):
        assert "local-only" in cli("terms", write("b.txt", text)).stdout


def test_a_board_takes_no_outputs_for_a_corpus_that_has_become_local_only(cli):
    cli("leaderboard", "b", "--create", "--corpus", write("a.tsv", table(*PLAIN)), "--sharing=open")
    cli("terms", "a.tsv", "--sharing=local-only")
    outputs = write("out.txt", "\n".join(sentences(12, 3)))
    assert "local-only" in cli("submit", outputs, "--board=b", code=2).stderr


def test_a_common_word_binds_no_other_file(cli):
    cli("terms", write("ours.tsv", table(*ROWS)), "--sharing=local-only")
    for other in (write("a.tsv", table(*PLAIN, ROWS[1])), write("en.json", {"pet": "dog"})):
        assert "no terms stated" in cli("terms", other).stdout


def test_a_terms_file_is_loosened_by_hand_but_not_by_a_new_file_in_its_place(cli):
    cli("terms", write("ours.tsv", table(*ROWS)), "--sharing=local-only")
    Path("ours.tsv").rename("moved.tsv")
    write("ours.tsv", table(*PLAIN))
    write("ours.tsv.terms.json", {"sharing": "open"})
    assert "local-only" in cli("terms", "moved.tsv").stdout
    shutil.copy("moved.tsv", "ours.tsv")
    assert "local-only" not in cli("terms", "ours.tsv", "moved.tsv").stdout


def test_a_translation_keeps_the_terms_of_its_source(cli, method):
    method.says = lambda text: text[::-1]
    cli("terms", write("story.txt", SECRET), "--sharing=local-only")
    method.command("-o", "piped.txt", input=SECRET, code=2)
    method.command("story.txt", "-o", "out.txt", "--allow-local-only")
    assert "local-only" in cli("terms", "out.txt").stdout


def test_a_request_to_a_hosted_pipeline_is_checked_too(cli, run, server, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("http_proxy", server.url.removesuffix("/v1"))
    host = "--base-url=http://models.example/v1", "--set=llm-openrouter.allow_training=true"
    log = run("--corpus", write("a.tsv", table(*PLAIN)), *PAIR, *host, "-m", "openai/gpt-4.1")
    cli("terms", write("story.txt", SECRET), "--sharing=local-only")
    command = "translate", "--report", log["log_path"], "--trust", "--json"
    asked = json.dumps([SECRET, "Hello"])
    assert "may not be trained on" in cli(*command, input=asked, code=2).stderr
    kept, sent = json.loads(cli(*command, "--sharing=open", input=asked, code=3).stdout)
    assert ("local-only" in kept["error"], sent["error"]) == (True, None)
    assert "zqsacred" not in json.dumps(server.bodies)


@pytest.mark.parametrize("model", ["openai/gpt-4.1:online", "perplexity/sonar-pro"])
def test_a_model_that_searches_the_web_gets_only_open_text(cli, model):
    flags = "run", "--corpus", write("a.tsv", table(*PLAIN)), *PAIR, "-m", model, "--dry-run"
    assert "searches the web" in cli(*flags, code=2).stderr
    cli(*flags, "--sharing=open")


def test_a_model_that_ollama_only_passes_on_counts_as_hosted(cli, server):
    flags = "run", "--corpus", write("a.tsv", table(*PLAIN)), *PAIR, "--dry-run"
    flags += "--base-url", server.url, "-m", "gpt-oss:120b-cloud"
    cli(*flags, "--sharing=open")
    assert "vouch_host=ollama.com" in cli(*flags, code=2).stderr
    assert "runs at https://ollama.com" in cli(*flags, "--sharing=local-only", code=2).stderr


@pytest.mark.slow
def test_what_may_repeat_local_text_is_not_served_to_other_machines(cli, run, monkeypatch):
    cli("terms", write("train.tsv", table(*ROWS)), "--sharing=local-only")
    flags = "--method=learned-lexicon", "--train=train.tsv"
    log = run("--corpus", write("a.tsv", table(*PLAIN)), *PAIR, *flags)
    monkeypatch.setenv("MT_EVAL_SERVE_TOKEN", "a-long-token-0123456789")
    said = cli("serve", "--report", log["log_path"], "--host=0.0.0.0", "--port=0", code=2).stderr
    assert "--allow-local-only" in said


def test_an_exporter_that_knows_no_terms_is_held_to_them(cli, run, install):
    source = """
    class Dump:
        def export(self, logs, destination):
            (destination / "dump.txt").write_text(str(logs))

    @hook
    def mt_eval_exporters():
        return {"dump": Dump}
    """
    install("dump", source)
    flags = "--method=copy-source", "--sharing=local-only"
    command = (
        "export",
        "--report",
        run("--corpus", write("a.tsv", table(*ROWS)), *flags)["log_path"],
    )
    cli(*command, "--exporter=dump", code=2)
    cli(*command, "--exporter=dump", "-o", "eval/private")
    cli(*command, "--exporter=html", "--allow-local-only")
    assert (Path("dump.txt").exists(), SECRET in Path("dashboard.html").read_text()) == (
        False,
        True,
    )


def test_the_teams_own_files_in_eval_stay_in_sight_of_git(cli, run):
    write("eval/notes.txt", "ours")
    log = run(
        "--corpus", write("a.tsv", table(*ROWS)), "--method=copy-source", "--sharing=local-only"
    )
    assert cli("dashboard", log["log_path"]).stdout.strip() == "eval/private/dashboard.html"
    assert not Path("eval/.gitignore").exists()


@pytest.mark.parametrize(
    "arguments",
    [
        "--api-key {}",
        "--token={}",
        "--password {}",
        "-H 'Authorization: Bearer {}'",
        "https://me:{}@host.example/",
        "https://host.example/?key={}&q=1",
        "API_KEY={}",
        "-u me:{}",
        "https://me:a/{}@host.example/",
        '"{{\\"api_key\\": \\"{}\\"}}"',
    ],
)
def test_a_key_among_a_programs_arguments_reaches_no_file(cli, run, arguments):
    program = f"command.run=sh -c 'cat; echo $0 $* >&2' {arguments.format('hunter2pass99')}"
    log = run("--corpus", write("a.tsv", table(*PLAIN)), "--method=command", "--set", program)
    cli("dashboard", log["log_path"])
    assert "[redacted]" in load(log["log_path"])["config"]["options"]["command"]["run"]
    assert not [p for p in Path().rglob("*") if p.is_file() and b"hunter2" in p.read_bytes()]
    again = cli("translate", "--report", log["log_path"], "--trust", "--set", program, input="a")
    assert again.stdout == "a\n"


def test_a_setting_is_not_taken_for_a_key(run):
    program = "sh -c cat --key 2 --max-tokens 100 --auth none --token-file model.vocab"
    flags = "--method=command", "--set", f"command.run={program}"
    log = run("--corpus", write("a.tsv", table(*PLAIN)), *flags)
    assert log["config"]["options"]["command"]["run"] == program
