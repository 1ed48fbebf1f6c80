"""Each sample was written by the release that introduced its format. Never edit one."""

from pathlib import Path

from mt_eval_harness.logs import is_intact, read_log
from support import codes, load

HERE = Path(__file__).parent


def test_run_log_1(cli):
    stored = read_log(HERE / "run-log-1.json")
    assert is_intact(stored)
    cli("test", HERE / "run-log-1.json", "-o", "out")
    report = load("out/report.json")
    assert "edited" not in codes(report)
    assert report["fingerprint"] == stored["fingerprint"]
    assert report["scores"]["chrf_plus_plus"] == stored["scores"]["chrf_plus_plus"]
