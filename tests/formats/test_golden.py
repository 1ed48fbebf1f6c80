"""The same commands give what they gave in release 0.1.0."""

import os
from pathlib import Path

import pytest

import golden
from support import load

pytestmark = pytest.mark.slow

# Runs are ranked by the lead, which also chooses the entries that moved most; several pairs are
# corrected by max-T; and the chance level is given for the entries that are compared.
BY_THE_LEAD = {"primary", "differences"}
CHANGED = {
    "compare": BY_THE_LEAD,
    "compare three": BY_THE_LEAD | {"pairs"},
    "compare imported": BY_THE_LEAD | {"runs"},
    "export llm-coached": {"method.json"},  # it held the coaching a second time
}


def test_runs_reports_comparisons_exports_and_cache_keys(cli, server, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("http_proxy", server.url.removesuffix("/v1"))
    now = golden.digests(golden.outputs(lambda *arguments: cli(*arguments).stdout))
    for name, was in load(Path(__file__).parent / "golden-0.1.0.json").items():
        kept = was.keys() - CHANGED.get(name, set())
        assert {key: now[name][key] for key in kept} == {key: was[key] for key in kept}, name
