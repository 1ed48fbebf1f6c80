"""What each kind of command gives for one small project, less times, ids and versions.

`python tests/golden.py MT_EVAL` prints the digests for the installation that has that command.
tests/formats/golden-0.1.0.json holds those of release 0.1.0.
"""

import hashlib
import json
import os
import re
import shutil
import sqlite3
import sys
import tempfile
from contextlib import chdir, closing
from pathlib import Path

from corpus_files import every_format
from llm_server import Server
from support import ROOT, analyser_of, call, load, write

_LEXICON = "--method=learned-lexicon --train=train.tsv"
_LLM = "--base-url=http://models.example/v1 -m openai/gpt-4.1 -b 5 -c 1"
RUNS = {
    "copy": "--method=copy-source --metrics=default,ter",
    "class": "--method=own.py:Shout --ids=1,2,3 --no-normalize",
    "outputs": "--hypotheses=outputs.txt --fst=toy.att --dictionary=words.tsv --fold-spelling",
    "lexicon": f"{_LEXICON} --fst=toy.att --dictionary=words.tsv",
    "stages": f"{_LEXICON} --with=dictionary-boost --with=fst-gate --with=rules --fst=toy.att "
    "--dictionary=words.tsv --set=rules.file=rules.toml",
    "llm": f"{_LLM} --coaching-file=coaching.json",
    "llm-stages": f"{_LLM} --with=few-shot --with=refine --train=train.tsv",
    "llm-cached": f"{_LLM} --with=few-shot --with=refine --train=train.tsv",
}
_VARYING = {"created", "at", "latency_s", "integrity", "log_path", "distribution", "date"}
_ADDED = {
    "chance_rows",
    "reference_details",
    "predicted_rating",
    "speaker_meaning",
    "speaker_fluency",
    "tier",
    "cannot_win",
    "source_words",
    *("keep_empty", "corpus_name", "more_train", "more_train_reference_files", "folds"),
    *("reading_rules", "gloss_language", "coverage"),
}
_ADDED_TO_THE_LLM = {"stop_after", "vouch_host", "check_tokens", "adapted", "context_tokens"}
_LLM_ORDER = ["base_url", "api_key_env", "coaching_file", "allow_training", "max_cost"]
_LLM_ORDER += ["retries", "backoff", "timeout", "deadline"]


def outputs(mt_eval):
    """By name. `mt_eval(*arguments)` runs a command in this folder and gives what it printed."""
    _write_project()
    found, logs = {}, {}

    def printed(*arguments):
        return [json.loads(line) for line in mt_eval(*arguments, "--json").splitlines()]

    for name, flags in RUNS.items():
        (head,) = printed("run", "--corpus=dev.json", f"--condition={name}", *flags.split())
        logs[name] = head["log_path"]
        found[f"run {name}"] = load(logs[name])
    pairs = [(e["source"], e["references"][0]) for e in found["run copy"]["entries"]]
    for file in every_format(pairs):
        (head,) = printed("run", f"--corpus={file}", "--method=copy-source", "--metrics=chrf")
        found[f"run on {file}"] = load(head["log_path"])
    (found["dry run"],) = printed("run", "--corpus=dev.json", "--dry-run", *RUNS["llm"].split())
    for name, log in {"stages": logs["stages"], "imported": "theirs.json"}.items():
        (head,) = printed("test", log, "--metrics=default,ter", "--dictionary=words.tsv")
        found[f"test {name}"] = load(head["log_path"])
    (found["compare"],) = printed("compare", logs["lexicon"], logs["stages"])
    (found["compare three"],) = printed("compare", logs["copy"], logs["llm"], logs["llm-stages"])
    (found["compare imported"],) = printed("compare", logs["copy"], "theirs.json")
    for name, kind in {"llm": "llm-coached", "stages": "api"}.items():
        mt_eval("export", "--report", logs[name], "--name", kind, "--type", kind)
        found[f"export {kind}"] = {path.name: load(path) for path in Path(kind).rglob("*.json")}
    with closing(sqlite3.connect("eval/cache/llm-openrouter.sqlite")) as cache:
        found["cache"] = {"keys": sorted(cache.execute("SELECT key FROM replies"))}
    return _steady(_as_in_the_first_release(found))


def _as_in_the_first_release(found):
    """Without what was added since. A comparison's ranking and its correction differ on purpose."""
    for name, value in found.items():
        for entry in value["entries"] if "format" in value else ():
            entry["details"].pop("morphological_accuracy", None)
        for layer in value["pipeline"] if "format" in value else ():
            for key in _ADDED_TO_THE_LLM if layer["name"] == "llm-openrouter" else ():
                layer["options"].pop(key, None)
                layer["details"].pop(key, None)
            if layer["name"] == "llm-openrouter":
                outside = set(layer["outside_fingerprint"]) - _ADDED_TO_THE_LLM
                layer["outside_fingerprint"] = sorted(outside, key=_LLM_ORDER.index)
        if name.startswith("compare"):
            value["pairs"] = [pair for pair in value["pairs"] if pair["metric"] != "lead"]
            for part in value["metrics"].values():
                part.pop("explanation", None)
            for run in value["runs"]:
                groups = [group for own in run["breakdowns"].values() for group in own]
                for figures in (run["scores"], run["intervals"], run["ranks"], value["metrics"]):
                    figures.pop("lead", None)
                for group in groups:
                    group["scores"].pop("lead", None)
    return found


def _write_project():
    for name in ("dev.json", "train.tsv", "words.tsv", "rules.toml", "own.py"):
        shutil.copy(ROOT / "tests/formats/project-0.1.0" / name, name)
    write("coaching.json", {"grammar_rules": ["Be brief."], "dictionary": {"river": "río"}})
    entries = load("dev.json")["entries"]
    texts = [
        e["reference"][0] if isinstance(e["reference"], list) else e["reference"] for e in entries
    ]
    write("outputs.txt", "".join(" ".join(text.split()[1:]) + "\n" for text in texts))
    analyser_of(re.findall(r"\w+", " ".join(texts[::2]).lower()), "toy.att")
    rows = [
        {"id": e["id"], "source": e["source"], "expected": text, "predicted": text[3:]}
        | {"cost_usd": 0.25, "domain": e["domain"], "error": None if e["id"] else "timed out"}
        for e, text in zip(entries, texts, strict=True)
        if isinstance(e["reference"], str)
    ]
    config = {"model": "m/a", "source_lang": "English", "target_lang": "Spanish"}
    write("theirs.json", {"run_id": "run_20260102_030405", "config": config, "results": rows})


def _steady(value):
    if isinstance(value, dict):
        kept = {key: _steady(item) for key, item in value.items() if key not in _VARYING | _ADDED}
        if "components" in kept:
            del kept["hash"]  # it covers the versions
        return kept
    if isinstance(value, list | tuple):
        return [_steady(item) for item in value]
    if isinstance(value, str):
        return re.sub(r"\d{8}-\d{6}-\w{12}|\d\.\d\.\d\+arena|version:[\d.]+", "", value)
    return round(value, 7) if isinstance(value, float) else value


def digests(found):
    def digest(value):
        return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:8]

    return {name: {key: digest(v) for key, v in parts.items()} for name, parts in found.items()}


def of_installation(command):
    with tempfile.TemporaryDirectory() as folder, chdir(folder), Server() as server:
        env = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
        env |= {"http_proxy": server.url.removesuffix("/v1"), "MT_EVAL_HOME": f"{folder}/home"}
        return outputs(lambda *arguments: call(command, *arguments, env=env).stdout)


if __name__ == "__main__":
    sys.stdout.write(json.dumps(digests(of_installation(sys.argv[1])), indent=1) + "\n")
