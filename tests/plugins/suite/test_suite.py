import json
import signal
import subprocess
import time
from pathlib import Path

import pytest

from llm_server import COST
from support import MT_EVAL, ROOT, load, shared, write

SWEEP = """
[systems.own]
method = "own.py:Noted"
sweep = { Noted.k = [2, 50] }
[systems.theirs]
hypotheses = "outputs/{corpus}.txt"
"""


def logs():
    return sorted(Path("eval/logs").glob("*.json"))


def states(suite):
    return [cell["state"] for cell in suite("--dry-run")["cells"]]


@pytest.mark.slow
def test_one_file_gives_a_shared_tasks_table_from_any_folder(cli, monkeypatch):
    folder = shared("americasnlp").as_posix()
    write(
        "task/suite.toml",
        f'corpora = ["aym", "bzd", "hch"]\nkeep-empty = true\nmetrics = "chrf_plus_plus"\n'
        f'source-file = "{folder}/{{corpus}}/dev.es"\n'
        f'reference-file = "{folder}/{{corpus}}/dev.{{corpus}}"\n'
        f'[systems.helsinki]\nhypotheses = "{folder}/{{corpus}}/dev.helsinki"\n'
        f'[systems.sheffield]\nhypotheses = "{folder}/{{corpus}}/dev.sheffield"\n',
    )
    printed = cli("suite", "task/suite.toml", "--jobs=2").stdout
    assert [line.split()[:5] for line in printed.splitlines()[4:6]] == [
        ["sheffield", "34.28", "25.03", "27.98", "29.10"],
        ["helsinki", "32.63", "22.65", "27.98", "27.75"],
    ]


@pytest.mark.slow
def test_cells_are_ordinary_runs_and_the_table_follows_from_their_logs(cli, run, project, calls):
    project(SWEEP)
    done = cli("suite", "suite.toml", "--json", "--jobs=2")
    result = json.loads(done.stdout)
    assert [system["name"] for system in result["systems"]] == ["theirs", "own k=50", "own k=2"]
    assert result == json.loads(cli("table", "eval/logs/*.json", "--json").stdout)
    assert "[5/6]" in done.stderr
    assert " left." in done.stderr
    assert len({call[4] for call in calls()}) == 4  # a process each
    files = "--source-file=two/dev.es", "--reference-file=two/dev.xx", "--metrics=chrf_plus_plus"
    alone = run(*files, "--method=own.py:Noted", "--set=Noted.k=2", "-o", "alone")
    assert result["systems"][2]["scores"]["two"] == alone["scores"]["chrf_plus_plus"]
    assert alone["fingerprint"] in [load(path)["fingerprint"] for path in logs()]


@pytest.mark.slow
def test_only_what_is_missing_or_changed_is_done_again(project, suite, calls):
    project(SWEEP)
    assert (states(suite), logs(), calls()) == (["new"] * 6, [], [])
    first, written = suite(), logs()
    calls()
    assert (suite(), logs(), calls()) == (first, written, [])

    project(SWEEP.replace("[2, 50]", "[2, 3, 50]"))
    write("outputs/two.txt", "changed\n" * 20)
    assert states(suite) == ["done", "new", "done", "done", "done", "new", "done", "new"]
    changed = suite()
    assert [call[:2] for call in calls()] == [["one", "3"], ["two", "3"]]
    assert next(s for s in changed["systems"] if s["name"] == "theirs")["scores"]["two"] < 10

    write("one/dev.xx", Path("one/dev.xx").read_text().upper())
    assert states(suite) == ["new"] * 4 + ["done"] * 4
    write("own.py", Path("own.py").read_text() + "# changed")
    assert states(suite)[4:] == ["new", "new", "new", "done"]


@pytest.mark.slow
def test_other_metrics_or_another_name_need_no_translating(project, suite, calls):
    file = Path(project())
    before = suite()
    calls()
    write(file, file.read_text().replace('["chrf_plus_plus"]', '["chrf_plus_plus", "ter"]'))
    assert states(suite) == ["rescore"] * 2
    assert suite("--metric=ter")["systems"][0]["mean"] > 50
    assert len({load(path)["run_id"] for path in logs()}) == 2
    write(file, file.read_text().replace("systems.own", "systems.ours"))
    (renamed,) = suite()["systems"]
    assert (renamed["name"], renamed["scores"]) == ("ours", before["systems"][0]["scores"])
    assert (calls(), states(suite)) == ([], ["done"] * 2)


@pytest.mark.slow
def test_an_edited_log_or_other_training_text_is_not_taken_for_done(project, suite):
    write("train.tsv", "un perro\tyol\nun gato\tmis\n")
    project('[systems.lex]\nmethod = "learned-lexicon"\nfolds = 2', top='train = "train.tsv"')
    assert suite()["systems"][0]["marks"][0] == "cross-validated"
    path = next(path for path in logs() if load(path)["config"]["corpus_name"] == "two")
    write(path, path.read_text().replace('"predicted":"', '"predicted":"x'))
    assert states(suite) == ["done", "new"]
    write("train.tsv", "un perro\tyol\nun gato\tmiston\n")
    assert states(suite) == ["new", "new"]


@pytest.mark.slow
def test_a_failed_cell_stops_no_other_and_only_what_failed_is_tried_again(
    cli, project, suite, calls
):
    project(SWEEP.replace("[2, 50]", "[2]"))
    write("crash-one", ""), write("fail-two", "")
    done = cli("suite", "suite.toml", "--json", code=3)
    theirs, own = json.loads(done.stdout)["systems"]
    assert (theirs["rank"], own["scores"]["one"], own["mean"]) == ([1, 1], None, None)
    assert own["marks"][0] == "some entries failed (two)"
    assert "own k=2 on one: Its process ended with the code 7" in done.stderr
    assert "2 of 4 cells failed" in done.stderr
    Path("crash-one").unlink(), Path("fail-two").unlink(), calls()
    assert suite()["systems"][1]["mean"] > 0
    assert [call[:3] for call in calls()] == [["one", "2", "20"], ["two", "2", "3"]]


def test_every_cell_is_checked_before_any_starts(cli, project, calls):
    project(SWEEP + '[systems.lex]\nmethod = "learned-lexicon"')
    Path("outputs/two.txt").unlink()
    refusal = cli("suite", "suite.toml", code=2).stderr
    assert "3 of 8 cells cannot run" in refusal
    assert "theirs on two: Cannot read outputs/two.txt" in refusal
    assert "lex on one, lex on two: learned-lexicon needs parallel text" in refusal
    assert (calls(), logs()) == ([], [])


COPY = '[systems.a]\nmethod = "copy-source"\n'


@pytest.mark.parametrize(
    ("systems", "message"),
    [
        ("[sistems.a]", "'sistems'. Did you mean 'systems'?"),
        (
            "[systems.a]\nmetod = 'x'",
            "[systems.a]: there is no setting 'metod'. Did you mean 'method'",
        ),
        (COPY + "swep = { b = [1] }", "'swep'. Did you mean 'sweep'?"),
        (COPY + "sweep = { batch-sise = [1] }", "'batch-sise'. Did you mean 'batch-size'?"),
        (COPY + "sweep = { batch-size = 5 }", "batch-size must be a list"),
        (COPY + "sweep = { batch-size = [5, 5] }", "2 times"),
        (COPY + "sweep = { batch-size = ['many'] }", "batch-size cannot be 'many'"),
        (COPY + "corpora = ['onne']", "no corpus 'onne'. Did you mean 'one'?"),
        (COPY + "max-cost = 1", "Put it at the file's top"),
        (COPY + "base-url = 'x'", "takes the setting 'base-url'"),
        (COPY + "model = ['a', 'b']", "list them in a sweep"),
        (
            COPY + "[options.copy-sourse]\nk = 1",
            "'copy-sourse', which no system uses. Did you mean",
        ),
        ("[systems.a]\nmethod = 'own.py:Noted'\n'Noted.kk' = 1", "'kk'. Did you mean 'k'?"),
        ("[systems]\na = 5", "systems.a must be a table"),
        ("", "names no systems"),
        (COPY + f"sweep = {{ b = {[*range(1, 999)]}, c = {[*range(1, 999)]} }}", "limit is 10,000"),
    ],
    ids=lambda text: text[-25:],
)
def test_a_mistake_in_the_file_is_named(cli, project, systems, message):
    assert message in cli("suite", project(systems), code=2).stderr


@pytest.mark.slow
def test_one_cap_covers_cells_in_several_processes(cli, project, suite, server):
    write("train.tsv", "un perro\tyol\nun gato\tmis\n")
    project(
        '[systems.llm]\nwith = ["few-shot"]\nsweep = { "few-shot.k" = [1, 2] }\n' + COPY,
        top=f'base-url = "{server.url}"\ntarget-locale = "crk"\nsource-locale = "es"\n'
        'train = "train.tsv"\nbatch-size = 2\ncache = false',
    )
    cli("list", "models", "--live", "--base-url", server.url)  # so that its prices are known
    plan = suite("--dry-run")
    assert [cell["likely_cost_usd"] > 0 for cell in plan["cells"]] == [True, True, False] * 2
    assert not server.bodies
    cap = 25 * COST  # each of the four cells needs ten requests
    assert (
        "--max-cost" in cli("suite", "suite.toml", "--jobs=2", f"--max-cost={cap}", code=3).stderr
    )
    assert 10 < len(server.bodies) <= 25
    suite("--max-cost=1")
    spent = len(server.bodies)
    assert states(suite) == ["done"] * 6
    assert len(server.bodies) == spent


@pytest.mark.slow
def test_cells_with_the_same_requests_pay_once_with_several_jobs(project, suite, server):
    server.latency = 0.2
    top = f'base-url = "{server.url}"\ntarget-locale = "crk"\nsource-locale = "es"'
    project('[systems.a]\ncorpora = ["one"]\nsweep = { concurrency = [1, 2] }', top=top)
    suite("--jobs=2")
    assert len(server.bodies) == 1


def test_a_sweep_at_the_top_is_for_the_systems_that_have_its_component(cli, project):
    systems = '[systems.own]\nmethod = "own.py:Noted"\n[systems.a]\nhypotheses = "outputs/one.txt"'
    done = cli("suite", project(systems, "sweep = { Noted.k = [1, 2] }"), "--dry-run", "--json")
    assert [c["system"] for c in json.loads(done.stdout)["cells"]] == [
        "own k=1",
        "own k=2",
        "a",
    ] * 2
    assert "put {corpus} in the path" in done.stderr


@pytest.mark.slow
def test_corpora_may_share_their_references(project, suite):
    project()
    top = 'reference-file = "one/dev.xx"\nmetrics = "chrf_plus_plus"\n'
    tables = [f'[corpora.{name}]\nsource-file = "{name}/dev.es"\n' for name in ("one", "two")]
    write("suite.toml", "".join([top, *tables, COPY]))
    scores = suite()["systems"][0]["scores"]
    assert scores["one"] > scores["two"] > 0


@pytest.mark.slow
def test_table_leaves_out_what_a_suite_has_replaced(cli, project):
    cli("suite", project())
    write("own.py", Path("own.py").read_text() + "# changed")
    write("crash-two", "")
    shown = json.loads(cli("suite", "suite.toml", "--json", code=3).stdout)["systems"]
    (row,) = json.loads(cli("table", "eval/logs", "--json").stdout)["systems"]
    assert row["run_ids"] == shown[0]["run_ids"]


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_suite_leaves_no_cell_running_and_goes_on_later(project, suite, calls, how):
    import psutil

    project(), write("wait-two", "")
    with subprocess.Popen([*MT_EVAL, "suite", "suite.toml"], stderr=subprocess.PIPE) as process:
        while "two" not in (Path("calls").read_text() if Path("calls").exists() else ""):
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(how)
        try:
            said = process.communicate(timeout=60)[1].decode()  # ends once no child holds the pipe
        finally:
            process.kill()
    assert "Traceback" not in said
    assert how == signal.SIGKILL or (process.returncode, "Interrupted after 1" in said) == (1, True)
    cell = int(calls()[-1][4])
    assert not psutil.pid_exists(cell) or psutil.Process(cell).status() == psutil.STATUS_ZOMBIE
    Path("wait-two").unlink()
    assert suite()["systems"][0]["mean"] > 0
    assert [call[0] for call in calls()] == ["two"]


def test_the_example_covers_every_dev_set_that_is_offered(cli):
    offered = {row["name"] for row in json.loads(cli("list", "corpora", "--json").stdout)}
    refusal = cli("suite", ROOT / "examples/americasnlp.toml", code=2).stderr
    assert "24 of 24 cells" in refusal
    for name in (name for name in offered if name.startswith("americasnlp-") and "-dev" in name):
        assert f"mt-eval data get {name}" in refusal


@pytest.mark.slow
def test_a_cap_that_cannot_be_kept_and_a_missing_key_start_no_cell(cli, project):
    write("paid.py", "class Paid:\n    async def translate(self, entries, config): ...\n")
    top = 'source-locale = "en"\ntarget-locale = "es"'
    project(
        '[systems.copy]\nmethod = "copy-source"\n[systems.paid]\nmethod = "paid.py:Paid"', top=top
    )
    assert "Paid takes no spending cap" in cli("suite", "suite.toml", "--max-cost=2", code=2).stderr
    project('[systems.copy]\nmethod = "copy-source"\n[systems.paid]\nmethod = "deepl"', top=top)
    assert "DEEPL_API_KEY not set" in cli("suite", "suite.toml", code=2).stderr
    assert logs() == []


@pytest.mark.slow
def test_a_method_that_seemed_free_is_stopped_at_its_first_cost(cli, project):
    source = """
class Paid:
    sends_to = ()
    async def translate(self, entries, config):
        return [{"id": e["id"], "predicted": "a", "usage": {"cost_usd": 1.0}} for e in entries]
"""
    write("paid.py", source)
    project('[systems.paid]\nmethod = "paid.py:Paid"', top="batch-size = 1\nconcurrency = 1")
    cli("suite", "suite.toml", "--max-cost=2", code=3)
    assert [load(path)["totals"]["cost_usd"] for path in logs()] == [1, 1]
