"""Running cells on Dask workers, which have our install and the same files."""

import multiprocessing
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expanded, make_private_folder, write_text
from mt_eval_harness.installation import install_command
from mt_eval_harness.runner import plan_runs
from mt_eval_harness.sharing import may_send, strictest
from mt_eval_harness.terminal import echo
from mt_eval_suite.checking import Plan
from mt_eval_suite.outcomes import CellResult, run_cell
from mt_eval_suite.processes import Died, Processes

_SECONDS_TO_CONNECT = 10
_NEEDS = "A worker needs the same install, and the same files at the same paths."


def check(plans: Sequence[Plan]) -> None:
    """Workers may be anywhere, even behind a scheduler on this machine."""
    if not find_spec("distributed"):
        raise InputError(
            "--scheduler needs Dask, which is installed only on request. Run:\n"
            f"  {install_command(__package__, 'dask')}"
        )
    for plan in plans:
        if plan.must_translate and (reason := _why_not(plan)):
            raise InputError(f"{plan.cell.name} cannot run on a cluster: {reason}")


def _why_not(plan: Plan) -> str | None:
    about = plan.about
    terms = [about["sharing"], *(file["sharing"] for file in about["resources"])]
    if not may_send(strictest(terms), None):
        return "it has local-only text, which stays on this machine. Use --jobs for it."
    if about["holds_secret"]:
        return "its settings hold a key or a password. Put that in each worker's own environment."
    if plan.cell.capped:
        return "no spending cap can be kept across machines. Use --jobs, or leave out max-cost."
    return None


def run(plans: Sequence[Plan], address: str) -> Generator[tuple[Plan, CellResult], None, None]:
    """The scheduler gives a lost worker's cell to another."""
    if not plans:
        return
    import distributed

    try:
        client = distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {address}: {error}. Start one with `dask "
            "scheduler`, and give the address that it prints."
        ) from None
    with client:
        if not client.nthreads():
            echo("The scheduler has no worker yet. Waiting for one.", err=True)
        futures = {client.submit(_on_worker, _sent(p), Path.cwd(), pure=False): p for p in plans}
        for future in distributed.as_completed(list(futures), loop=client.loop):
            plan = futures.pop(future)
            yield plan, _collected(plan, future)
            future.release()


def _sent(plan: Plan) -> Plan:
    """Without the warnings, which may quote the corpus."""
    return Plan(plan.cell, {key: plan.about[key] for key in ("state", "log_path", "setup")})


def _collected(plan: Plan, future: Any) -> CellResult:
    """The worker may share no disk with this machine, so its log comes back whole."""
    try:
        outcome, content = future.result()
    except CancelledError:
        return CellResult(
            failure="The scheduler was lost, or gave it up. Check that it is running."
        )
    except Exception as error:
        problem = f"{type(error).__name__}: {error}".partition("\n")[0][:300]
        return CellResult(failure=f"The cluster did not finish it ({problem}). {_NEEDS}")
    assert isinstance(outcome, CellResult)
    if outcome.log_path is None:
        return outcome
    path = expanded(plan.cell.config.output_dir) / Path(outcome.log_path).name
    try:
        make_private_folder(path.parent)
        write_text(path, content)
    except InputError as error:
        return CellResult(failure=f"{error} The worker has the log, in {outcome.log_path}.")
    return attrs.evolve(outcome, log_path=str(path))


def _on_worker(plan: Plan, folder: Path) -> tuple[CellResult, str]:
    """The cell's process gets the worker's environment, and none of the caller's."""
    import distributed

    worker = distributed.get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    if not folder.is_dir():
        return CellResult(failure=f"The worker has no folder {folder}. {_NEEDS}"), ""
    multiprocessing.current_process().daemon = False  # or a nanny's worker could start no process
    try:
        return Processes().call(
            _checked_and_run, plan, folder=folder, is_wanted=lambda: task.state != "cancelled"
        )
    except Died as error:
        return CellResult(failure=str(error)), ""


def _checked_and_run(plan: Plan) -> tuple[CellResult, str]:
    (here,) = plan_runs([plan.cell.config])
    if isinstance(here, InputError):
        return CellResult(failure=f"On the worker: {here} {_NEEDS}"), ""
    if here["setup"] != plan.about["setup"]:
        return CellResult(failure=f"The worker has other files, versions or metrics. {_NEEDS}"), ""
    if reason := _why_not(Plan(plan.cell, here)):
        return CellResult(failure=f"On the worker, {reason}"), ""
    outcome = run_cell(plan)
    return outcome, Path(outcome.log_path).read_text("utf-8") if outcome.log_path else ""
