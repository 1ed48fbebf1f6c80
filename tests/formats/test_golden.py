"""The same commands give what they gave in release 0.1.0."""

import os
from pathlib import Path

import golden
from support import load


def test_runs_reports_comparisons_exports_and_cache_keys(cli, server, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("http_proxy", server.url.removesuffix("/v1"))
    now = golden.digests(golden.outputs(lambda *arguments: cli(*arguments).stdout))
    assert now == load(Path(__file__).parent / "golden-0.1.0.json")
