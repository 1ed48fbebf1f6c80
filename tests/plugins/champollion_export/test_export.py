"""The validators and the bridge here follow champollion's documented rules, not the exporter."""

import json
import os
import re
import sys
from datetime import datetime
from pathlib import Path

import pytest

from llm_server import SOURCES, error, translation
from support import SAMPLE, call, load, sentences, write

NUMBER = int | float
BRIDGE = """
import asyncio, importlib.util, json, pathlib, sys, types
folder = pathlib.Path(sys.argv[1])
manifest = json.loads((folder / "method.json").read_text())
name, cls = manifest["entry_point"].split(":")
spec = importlib.util.spec_from_file_location(name, folder / f"{name}.py")
module = importlib.util.module_from_spec(spec)
spec.loader.exec_module(module)
method = getattr(module, cls)(manifest=manifest, method_dir=folder)
for line in sys.stdin:
    target, texts = json.loads(line)
    config = types.SimpleNamespace(
        model=None, model_id=None, source_lang="en-US", target_lang=target, temperature=0.0)
    entries = [{"id": n, "source": text} for n, text in enumerate(texts)]
    try:
        results = asyncio.run(method.translate(entries, config))
        sum(r.get("usage", {}).get("total_tokens", 0) + r.get("latency_s", 0) for r in results)
        print(json.dumps({texts[r["id"]]: r["predicted"] for r in results if not r.get("error")}))
    except Exception as error:
        print(json.dumps(str(error)))
"""


def shaped(value, required, optional):
    assert required.keys() <= value.keys() <= required.keys() | optional.keys()
    assert all(isinstance(item, (required | optional)[key]) for key, item in value.items())


def check_legacy(m):
    blocks = dict.fromkeys(["config", "benchmarks", "provenance", "coaching"], dict)
    required = {"name": str, "type": str, "version": str, "locales": list}
    shaped(
        m,
        required,
        blocks | {"endpoint": str, "acceptsInstructions": bool, "description": str, "author": str},
    )
    assert re.match(r"[a-z0-9][a-z0-9-]*$", m["name"])
    assert re.match(r"\d+\.\d+\.\d+", m["version"])
    assert m["type"] in ("llm", "llm-coached") or m["endpoint"].startswith("http")
    config = m.get("config", {})
    shaped(config, {}, {"model": str, "temperature": NUMBER, "batchSize": int})
    assert 1 <= config.get("batchSize", 1) <= 200
    shaped(m.get("coaching", {}), {}, {"dir": str})
    for b in m["benchmarks"].values():
        required = {"date": str, "corpus_size": int, "exact_match_rate": NUMBER, "model": str}
        shaped(
            b, required | {"harness_version": str}, {"corpus_chrf": NUMBER, "corpus_bleu": NUMBER}
        )
        assert datetime.fromisoformat(b["date"]).tzinfo
        assert 0 <= b["exact_match_rate"] <= 1
        assert 0 <= b["corpus_bleu"] <= 100
    shaped(m["provenance"], {}, {"resources": list, "commercialReady": bool, "flags": list})
    for resource in m["provenance"]["resources"]:
        shaped(resource, {"name": str, "license": str}, {"type": str})


def check_method_1(m):
    m = {key: value for key, value in m.items() if not key.startswith("x-")}
    texts = dict.fromkeys(["version", "description", "provider", "model", "entry_point"], str)
    blocks = dict.fromkeys(["service", "coaching", "decode", "card", "provenance"], dict)
    required = dict.fromkeys(["$schema", "id", "name", "kind"], str) | {"pairs": list}
    shaped(m, required, texts | blocks | {"evidence": list})
    assert m["$schema"] == "https://champollion.dev/schemas/method/1.json"
    assert m["service"]["endpoint"] if m["kind"] == "service" else m["model"] and m["provider"]
    shaped(m["pairs"][0], {"target": str}, {"source": str})
    shaped(m["provenance"], {}, {"resources": list, "flags": list})
    shaped(m.get("coaching", {}), {}, {"file": str, "prompt": str, "dir": str})
    shaped(m.get("decode", {}), {}, {"temperature": NUMBER, "batch_size": int})
    shaped(
        m["evidence"][0], {"dataset": str, "metric": str, "score": NUMBER}, {"ci": list, "n": int}
    )


@pytest.fixture
def export(cli):
    def invoke(log, kind, *flags, code=0):
        flags = "--report", log["log_path"], "--name", "v1", "--type", kind, *flags
        before = set(Path().iterdir())
        output = cli("export", *flags, code=code).output
        assert not code or set(Path().iterdir()) == before
        return " ".join(output.split())

    return invoke


@pytest.mark.slow
def test_coaching_is_carried_without_references_or_paths(llm, export, tmp_path, server):
    terms = {" ": "x", SOURCES[0]: translation(SOURCES[0]), "moon": "zumi"}
    coaching = write("c.json", {"grammar_rules": ["Be brief."], "dictionary": terms})
    flags = "--with", "dictionary-boost", "--dictionary", write("d.tsv", "sun\tkala\nsun\tpisim\n")
    log = llm("--coaching-file", tmp_path / coaching, *flags, "--batch-size", 500)
    assert "llm-coached" in export(log, "llm", code=2)
    said = export(log, "llm-coached", "--locales", "crk,crk-CA")
    assert all(
        part in said for part in ("own prompt", "another server", "is required", "only the first")
    )
    check_legacy(manifest := load("v1/method.json"))
    assert "Be brief." not in json.dumps(manifest)  # champollion would send it twice
    assert load("v1/coaching/crk.json")["grammar_rules"] == ["Be brief."]
    assert manifest["provenance"]["commercialReady"] is False
    assert load("v1/coaching/crk-CA.json")["dictionary"] == {"moon": "zumi", "sun": "kala"}
    text = "".join(path.read_text("utf-8") for path in Path("v1").rglob("*.*"))
    assert log["fingerprint"]["hash"] in text
    assert not any(s in text for s in (str(tmp_path), server.url, *map(translation, SOURCES)))
    assert "--force" in export(log, "llm-coached", code=2)
    export(log, "llm-coached", "--force", "--manifest", "method/1")
    check_method_1(load("v1/method.json"))
    assert load("v1/method.json")["coaching"] == {"dir": "coaching"}
    assert not Path("v1/coaching/crk-CA.json").exists()
    write("v1/mine.txt", "mine")
    assert "mine.txt" in export(log, "llm-coached", "--force", code=2)
    write("c.json.champollion.json", {"transmission": "local-only"})
    assert "local-only" in export(log, "llm-coached", code=2)
    write("c.json", {"style_notes": "Other."})
    changed = export(log, "api", code=2)
    Path("c.json").unlink()
    for message, problem in (changed, "has changed"), (export(log, "api", code=2), "no file"):
        assert problem in message
        assert "Put back the file" in message
        assert "--set" not in message


@pytest.mark.slow
def test_what_an_llm_type_cannot_carry_is_refused(llm, export):
    flags = "--with", "dictionary-boost", "--dictionary", write("d.json", {"sun": "kala"})
    log = llm(*flags, "--set", "dictionary-boost.require_all=true")
    assert "required terms" in export(log, "llm-coached", code=2)
    assert "--type api" in export(llm("--with", "refine"), "llm-coached", code=2)
    leak = write("c.txt", "\n".join(map(translation, SOURCES)))
    assert "leak" in export(llm("--coaching-file", leak, "--allow-leak"), "llm-coached", code=2)


def test_only_api_carries_another_source_language_and_its_readme_fits_the_app(llm, export):
    log = llm(source_language="spa")
    for kind in ("llm", "llm-coached"):
        assert re.search("from Spanish.*--type api", export(log, kind, code=2))
    export(log, "api")
    readme = Path("v1/README.md").read_text("utf-8")
    config = json.loads(re.search(r"(?s)```json(.*?)```", readme)[1])
    assert (config["inputLocale"], list(config["pairs"])) == ("es", ["es:crk"])
    assert "Markdown over `api` aborts" in readme
    assert "--allow-hosted" not in readme  # its server is on this machine


def test_the_readme_gives_the_flag_that_a_hosted_pipeline_needs(run, export):
    method = "class M:\n    sends_to = ['https://model.test']\n    def translate(s, es, c):"
    method += " return [e | {'predicted': 'x'} for e in es]"
    log = run("--corpus", SAMPLE, "--method", write("m.py", method) + ":M")
    export(log, "api")
    assert "serve --report LOG --allow-hosted" in Path("v1/README.md").read_text("utf-8")


@pytest.mark.slow
def test_a_winner_is_no_warning(llm, run, cli):
    good = llm(sources=sentences(40))
    copy = run("--corpus", "dev.json", "--method", "copy-source")
    said = cli("export", "--report", copy["log_path"], good["log_path"], "--name=v1").stderr
    assert re.search("(?m)^The winner is", said)
    assert not re.search("Warning.*(winner|were compared)", said)
    assert "2 runs were compared" in Path("v1/README.md").read_text("utf-8")


@pytest.mark.slow
def test_the_winner_is_exported(llm, run, export):
    good = llm()
    copy = run("--corpus", "dev.json", "--method", "copy-source")
    assert "llm-openrouter" in export(copy, "llm", code=2)
    assert "not fr" in export(good, "llm", "--locales", "fr", code=2)
    assert "password" in export(good, "api", "--endpoint", "http://a:b@localhost/", code=2)
    said = export(copy, "llm-coached", "--report", good["log_path"])
    assert "no coaching" in said
    assert "No clear winner" in said  # on four entries
    check_legacy(manifest := load("v1/method.json"))
    assert manifest["benchmarks"]["crk"]["exact_match_rate"] == 1
    export(copy, "api", "--force")
    check_legacy(load("v1/method.json"))
    export(copy, "api", "--force", "--manifest", "method/1")
    check_method_1(load("v1/method.json"))
    write(good["log_path"], load(good["log_path"]) | {"condition": "edited"})
    assert "was changed" in export(good, "llm", code=2)


@pytest.mark.slow
def test_a_bridge_without_mt_eval_gets_the_measured_translations(run, export):
    train = write("t.tsv", "the dog\tel perro\nthe cat\tel gato\na house\tuna casa\n")
    log = run("--corpus", SAMPLE, "--method", "learned-lexicon", "--train", train)
    report = write("eval/logs/report.json", load(log["log_path"]))
    export({"log_path": report}, "external", "--locales", "es")
    other = run("--corpus", SAMPLE, "--method", "copy-source")
    write(report, load(other["log_path"]))
    expected = {entry["source"]: entry["predicted"] for entry in log["entries"]}
    app = Path(write("app/bridge.py", BRIDGE)).parent

    def bridge(*targets, **env):
        lines = "".join(json.dumps([code, list(expected)]) + "\n" for code in targets)
        command = sys.executable, "-I", "-S", "bridge.py", "../v1"
        done = call(*command, input=lines, cwd=app, env=os.environ | env, timeout=60)
        return list(map(json.loads, done.stdout.splitlines()))

    first, wrong, again = bridge("es", "fr", "spa")
    assert first == again == expected
    assert "not fr" in wrong
    assert (
        "is not the log" in bridge("es", MT_EVAL_REPORT=str(Path(other["log_path"]).resolve()))[0]
    )


def test_a_partial_run_is_refused_and_nothing_is_left(llm, cli, server):
    server.default = lambda body: error(402, "pay")
    flags = (
        "--report",
        llm(code=1)["log_path"],
        "--name=v1",
        "--type=llm",
        "--locales=crk",
        "-o",
        "new",
    )
    assert "partial" in cli("export", *flags, code=2).stderr
    assert not Path("new").exists()
