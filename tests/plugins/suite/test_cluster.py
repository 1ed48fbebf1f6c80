"""With a real Dask scheduler and two worker processes on loopback."""

import contextlib
import os
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from support import write

SWEEP = '[systems.own]\nmethod = "own.py:Noted"\nsweep = { Noted.k = [2, 50] }'


@pytest.fixture
def cluster(tmp_path):
    """Its address, and its workers, which start in another folder."""
    pytest.importorskip("distributed")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address, quiet = f"tcp://127.0.0.1:{port}", ["--no-dashboard", "--host=127.0.0.1"]
    quiet.append("--dashboard-address=127.0.0.1:0")
    (home := tmp_path / ".cluster").mkdir()

    def start(*words):
        command = [sys.executable, "-m", "dask", *words, *quiet]
        options = {"cwd": home, "stderr": subprocess.DEVNULL, "start_new_session": True}
        process = stack.enter_context(subprocess.Popen(command, **options))
        stack.callback(os.killpg, process.pid, 9)
        return process

    with contextlib.ExitStack() as stack:
        start("scheduler", f"--port={port}")
        yield address, [start("worker", address, "--nthreads=1") for _ in range(2)]


@pytest.mark.slow
def test_workers_give_the_local_scores_and_a_killed_ones_cell_is_done_again(
    project, suite, calls, cluster, monkeypatch
):
    import psutil

    address, workers = cluster
    project(SWEEP)
    local = suite("-o", "local")
    calls(), write("wait-two", "")
    monkeypatch.setenv("A_TEST_API_KEY", "sk-must-stay-here-1")
    killed = []

    def kill_a_busy_worker():
        while not Path("calls").exists() or "two" not in Path("calls").read_text():
            time.sleep(0.05)
        killed.append(next(c.split() for c in Path("calls").read_text().splitlines() if "two" in c))
        cell = psutil.Process(int(killed[0][4]))
        worker, nanny = cell.parents()[1:3]
        if nanny.pid in [own.pid for own in workers]:
            worker.kill()
            psutil.wait_procs([cell], timeout=3)
        Path("wait-two").unlink()

    threading.Thread(target=kill_a_busy_worker, daemon=True).start()
    remote = suite(f"--scheduler={address}")
    for system in (*local["systems"], *remote["systems"]):
        del system["run_ids"]
    assert remote == local
    made = calls()
    assert [call[:2] for call in made].count(killed[0][:2]) == 2
    assert {call[5] for call in made} == {"-"}
    assert len(list(Path("eval/logs").glob("*.json"))) == 4


@pytest.mark.slow
@pytest.mark.parametrize(
    ("top", "flags", "message"),
    [
        ('sharing = "local-only"', [], "local-only"),
        ('"command.run" = "echo http://me:word@127.0.0.1:9/"', [], "a key or a password"),
        ('model = "openai/sk-must-stay-here-1"', [], "a key or a password"),
        ("", ["--max-cost=1"], "no spending cap"),
    ],
)
def test_what_may_not_go_to_a_cluster_is_refused_before_any_contact(
    cli, project, monkeypatch, top, flags, message
):
    pytest.importorskip("distributed")
    monkeypatch.setenv("A_TEST_API_KEY", "sk-must-stay-here-1")
    methods = {"sharing": "own.py:Noted", '"command.run"': "command"}
    system = "[systems.a]\nmethod = " + repr(methods.get(top.partition(" ")[0], "llm-openrouter"))
    file = project(system, top=f'{top}\nsource-locale = "es"\ntarget-locale = "crk"')
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        address = f"--scheduler=tcp://127.0.0.1:{listener.getsockname()[1]}"
        refusal = cli("suite", file, address, *flags, code=2).stderr
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert message in refusal
    assert "must-stay" not in refusal
