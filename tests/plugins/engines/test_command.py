import os
import shlex
import sys
import time
from pathlib import Path

import pytest

from llm_server import SOURCES
from mt_eval_engines.command import Command
from mt_eval_harness import testing
from support import write, write_corpus

READ = "import sys, os, time\nlines = sys.stdin.read().splitlines()\n"
UPPER = "for line in lines: print(line.upper())\n"


@pytest.fixture
def flags():
    def make(code=UPPER, sources=SOURCES, arguments=""):
        corpus = write_corpus([source.upper() for source in sources], sources)
        run = f"{shlex.quote(sys.executable)} -S {write('mt.py', READ + code)} {arguments}"
        own = f"--set=command.run={run}", "--set=command.backoff=0"
        return "--corpus", corpus, "--method=command", "--metrics=exact_match_rate", *own

    return make


def outputs(log):
    return [None if entry["error"] else entry["predicted"] for entry in log["entries"]]


def test_it_conforms():
    testing.check_method(Command, {"run": "cat"})


def test_line_breaks_of_every_kind_stay_inside_their_entry(run, flags):
    sources = ["a\nb", "c\n\nd", "e\u2028f\x85g\x0ch", "$(touch x); é", "z" * 90_000]
    assert outputs(run(*flags(sources=sources))) == [source.upper() for source in sources]


def test_windows_line_ends_and_a_missing_last_one(run, flags):
    code = "sys.stdout.write('\\ufeff' + '\\r\\n'.join(lines).upper())"
    assert outputs(run(*flags(code))) == [source.upper() for source in SOURCES]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "says"),
    [
        ("lines = [x for x in lines if 'river' not in x]", "wrote 0 lines for 1: oh dear"),
        ("print('extra')", "wrote 2 lines for 1: oh dear"),
        ("print(*lines, sep='\\n'); sys.exit(4)", "exited with 4: oh dear"),
        ("os.kill(os.getpid(), 9)", "killed by signal 9: oh dear"),
        ("sys.stdout.buffer.write(b'\\xff')", "not UTF-8: oh dear"),
        ("time.sleep(60)", "within 1 s (the option `timeout`): oh dear"),
    ],
)
def test_an_entry_that_breaks_the_program_fails_alone(run, flags, code, says):
    fault = f"if 'river' in str(lines):\n print('oh dear', file=sys.stderr)\n {code}\n"
    limits = "--set=command.retries=0", f"--set=command.timeout={1 if 'sleep' in code else 60}"
    log = run(*flags(fault + UPPER, SOURCES[:3]), *limits, code=3)
    assert outputs(log) == [SOURCES[0].upper(), None, SOURCES[2].upper()]
    assert says in log["entries"][1]["error"]


@pytest.mark.slow
def test_a_program_that_always_fails_is_not_run_for_each_entry(run, flags):
    log = run(*flags("sys.exit('no model')", [f"{n}" for n in range(200)]), "-c1", code=3)
    assert all("no model" in entry["error"] for entry in log["entries"])
    assert log["totals"]["requests"] < 50


@pytest.mark.slow
def test_many_bad_entries_take_no_good_ones_with_them(run, flags):
    sources = [f"{'ok' if n % 9 == 8 else 'bad'} {n}" for n in range(18)]
    code = "assert 'bad' not in str(lines)\n" + UPPER
    log = run(*flags(code, sources), "--set=command.retries=0", code=3)
    assert list(filter(None, outputs(log))) == ["OK 8", "OK 17"]


def test_a_passing_failure_is_tried_again(run, flags):
    once = "if not os.path.exists('seen'): open('seen', 'w'); sys.exit(1)\n"
    assert outputs(run(*flags(once + UPPER, ["a"]))) == ["A"]


@pytest.mark.slow
def test_what_a_program_started_ends_with_it(run, flags):
    code = "if not os.fork(): open('pid', 'w').write(str(os.getpid())); time.sleep(60)"
    run(*flags(code, ["a"]), "--set=command.timeout=1", "--set=command.retries=0", code=3)
    status = Path(f"/proc/{Path('pid').read_text()}/status")
    time.sleep(0.1)
    assert not status.exists() or "zombie" in status.read_text()


def test_endless_output_is_cut_off(run, flags):
    log = run(*flags("while True: print('x' * 10**6)", ["a"]), "--set=command.retries=0", code=3)
    assert "over 64 MiB" in log["entries"][0]["error"]


@pytest.mark.slow
def test_the_cache_and_the_fingerprint_cover_the_program_and_its_files(run, flags):
    write("model/weights", "1")
    extra = f"--set=command.files={write('extra.txt', '1')}"
    code = "open('run.log', 'a').write('x')\n" + UPPER
    logs = [run(*flags(code, arguments="--model=model . run.log"), extra) for _ in range(2)]
    for changed in ("model/weights", "extra.txt", "mt.py"):
        write(changed, "2")
        code += "#" * (changed == "mt.py")
        logs.append(run(*flags(code, arguments="--model=model . run.log"), extra))
    assert [log["totals"]["replayed"] for log in logs] == [0, 4, 0, 0, 0]
    assert len({log["fingerprint"]["hash"] for log in logs}) == 4


def test_what_an_edited_program_wrote_is_not_cached_as_the_first_ones(run, flags):
    code = "if os.path.exists('edit'): open('mt.py', 'w').write('print(0)')\n" + UPPER
    write("edit", "")
    assert run(*flags(code), "-b1", code=1)["scores"]["errors"] == len(SOURCES)
    Path("edit").unlink()
    assert outputs(run(*flags(code), "-b1")) == [source.upper() for source in SOURCES]


def test_a_log_needs_trust_and_the_same_program(run, cli, flags):
    command = "translate", "--report", run(*flags())["log_path"]
    assert "mt.py" in cli(*command, input="a", code=2).stderr
    assert cli(*command, "--trust", input="a").stdout == "A\n"
    write("mt.py", "print('other')")
    assert "not the pipeline" in cli(*command, "--trust", input="a", code=2).stderr


def test_local_only_text_needs_vouching(cli, flags):
    assert "--vouch-local" in cli("run", *flags(), "--sharing=local-only", code=2).stderr
    cli("run", *flags(), "--sharing=local-only", "--vouch-local", "--max-cost=0")


def test_a_local_only_file_to_translate_needs_vouching_too(run, cli, flags):
    write("new.txt.terms.json", {"sharing": "local-only"})
    command = "translate", "--trust", "--report", run(*flags())["log_path"], write("new.txt", "a")
    assert "--vouch-local" in cli(*command, code=2).stderr
    assert cli(*command, "--vouch-local").stdout == "A\n"


@pytest.mark.parametrize(
    ("given", "says"),
    [
        ("", "Name the program"),
        ("cat > out", "no shell"),
        ("cat 'a", "quotes"),
        ("no-such-program", "no program"),
        ("mt.py", "interpreter"),
    ],
)
def test_what_cannot_run_is_refused(cli, flags, given, says):
    assert says in cli("run", *flags(), f"--set=command.run={given}", code=2).stderr
    assert "out" not in os.listdir()  # noqa: PTH208


def test_a_quoted_sign_is_an_argument(run, flags):
    assert outputs(run(*flags(sources=["a|b"]), "--set=command.run=tr '|' \\;")) == ["a;b"]


def test_a_changed_module_of_the_script_makes_another_system(run, flags):
    code = "import table\n" + UPPER
    write("table.py", "")
    first = run(*flags(code))
    write("table.py", "# edited")
    second = run(*flags(code))
    assert (second["totals"]["replayed"], second["fingerprint"] == first["fingerprint"]) == (
        0,
        False,
    )


def test_what_no_file_shows_is_found_by_a_probe(run, flags, monkeypatch):
    code = "for line in lines: print(getattr(line.strip(), os.environ['CASE'])())"
    for case in "lower", "upper":
        monkeypatch.setenv("CASE", case)
        assert outputs(run(*flags(code))) == [getattr(source, case)() for source in SOURCES]


def test_the_batch_size_and_a_temperature_are_not_answered_from_the_cache(run, flags):
    run(*flags(UPPER))
    for flag in "-b2", "--temperature=1", "--temperature=1":
        assert run(*flags(UPPER), flag)["totals"]["replayed"] == 0
