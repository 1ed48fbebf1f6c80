"""Models, keys, the prompt, dry runs and the community's terms."""

import json
from pathlib import Path

import pytest
from aiohttp import web

from llm_server import PRICES, Server, completion, error, good, items, segments
from mt_eval_harness import testing
from mt_eval_harness.hints import KINDS
from mt_eval_llm_openrouter import endpoint
from mt_eval_llm_openrouter.method import LlmOpenRouter
from mt_eval_llm_openrouter.options import OPENROUTER
from support import SAMPLE, codes, load, warning, write, write_corpus

SET = "--set=llm-openrouter."
KEY = "sk-or-v1-0123456789abcdef"
HINTER = """
from mt_eval_harness.hints import KINDS, Hint, with_hints
class Hinter:
    sends_to = ()
    def __init__(self, inner):
        self.inner = inner
    async def translate(self, entries, config):
        hints = [Hint(kind, f"<{kind}>") for kind in KINDS]
        return await self.inner.translate([with_hints(e, *hints) for e in entries], config)
"""


def test_it_conforms(server):
    testing.check_method(LlmOpenRouter, {"base_url": server.url})


def test_the_default_model_and_short_names(server, llm):
    assert llm()["model"] == server.bodies[0]["model"] == "google/gemini-2.5-flash"
    assert llm("-m", "gpt-4.1:nitro")["model"] == "openai/gpt-4.1:nitro"
    assert llm("-m", "gemini-2.5-flash")["totals"]["requests"] == 0


@pytest.mark.parametrize(
    ("name", "says"),
    [
        ("gpt-4.1", "openai/gpt-4.1, azure/gpt-4.1"),
        ("claude-sonet-4", "Did you mean anthropic/claude-sonnet-4?"),
    ],
)
def test_an_ambiguous_or_unknown_name_is_refused(server, cli, llm_flags, name, says):
    server.catalogue.append({"id": "azure/gpt-4.1", "pricing": PRICES})
    message = cli("run", *llm_flags(), "-m", name, code=2).stderr
    assert says in message
    assert "list models --live" in message


@pytest.mark.slow
def test_models_run_side_by_side_and_one_failure_stops_no_other(server, cli, llm_flags):
    server.latency = 0.3
    server.default = lambda body: error(404, "gone") if "gpt" in body["model"] else good(body)
    result = cli("run", *llm_flags(), "-mgemini-2.5-flash,claude-sonnet-4,gpt-4.1,nonesuch", code=1)
    logs = {log["model"]: log["status"] for log in map(load, Path("eval/logs").glob("*.json"))}
    assert sorted(logs.values()) == ["complete", "complete", "partial"]
    assert max(server.active) == 3
    assert all(model in result.stdout for model in logs)
    assert "(nonesuch) did not run: Model not found" in result.stderr


def test_list_models(server, cli):
    assert "google/gemini-2.5-flash" in cli("list", "models").stdout
    server.catalogue.append({"id": "tiny/free", "pricing": {"prompt": "0", "completion": "0"}})
    live = json.loads(
        cli("list", "models", "--live", "--base-url", server.url, "GPT", "--json").stdout
    )
    assert [(m["id"], m["completion_usd_per_million"]) for m in live] == [("openai/gpt-4.1", 2)]
    assert "tiny/free" in cli("list", "models").stdout
    assert len(server.headers) == 1


def test_without_a_key_it_says_what_to_do(cli):
    message = cli("run", "--corpus", SAMPLE, code=2).stderr
    for part in ("OPENROUTER_API_KEY not set", "export ", ".env", "--method learned-lexicon"):
        assert part in message
    assert not Path("eval").exists()


def test_openrouters_key_goes_nowhere_else_unless_named(server, llm):
    write(".env", f"OPENROUTER_API_KEY={KEY}\r\n".encode("utf-16"))
    llm()
    assert not any("Authorization" in headers for headers in server.headers)
    llm("--no-cache", SET + "api_key_env=OPENROUTER_API_KEY")
    assert server.headers[-1]["Authorization"] == f"Bearer {KEY}"
    urls = OPENROUTER + "/", "https://openrouter.ai.example/api/v1", "http://openrouter.ai/api/v1"
    assert [endpoint.Server(url, None, lambda name: KEY).key for url in urls] == [KEY, None, None]


def test_a_key_that_the_server_quotes_is_stored_nowhere(server, cli, llm_flags, monkeypatch):
    monkeypatch.setenv("MINE", KEY)
    server.script = [
        lambda body: good(body) | {"provider": KEY},
        lambda body: error(401, f"bad {KEY}"),
    ]
    output = cli("run", *llm_flags(), "-b2", "-c1", SET + "api_key_env=MINE", code=1).output
    stored = b"".join(file.read_bytes() for file in Path().rglob("*") if file.is_file())
    assert KEY not in output
    assert KEY.encode() not in stored


@pytest.mark.parametrize("escape", [r"\/", r"\u002F", "%2f", "/"])
@pytest.mark.parametrize("twice", [False, True])
def test_a_key_is_stored_nowhere_however_it_is_escaped(server, llm, monkeypatch, escape, twice):
    monkeypatch.setenv("MINE", key := "abc123/secret456/xyz")

    def echo(body):
        reply = completion([item | {"text": "it is KEY"} for item in items(body)], provider="KEY")
        text, spelt = json.dumps(reply), key.replace("/", escape)
        inner = spelt.replace("\\", "\\\\").replace("/", r"\/") if twice else spelt
        return web.Response(text=text.replace("is KEY", f"is {inner}").replace("KEY", spelt))

    server.default = echo
    log = llm(SET + "api_key_env=MINE")
    assert (log["entries"][0]["predicted"], "redacted" in codes(log)) == ("it is [redacted]", True)
    assert b"secret456" not in b"".join(f.read_bytes() for f in Path().rglob("*") if f.is_file())


def test_a_key_that_is_in_the_cache_already_is_taken_out(server, llm, monkeypatch):
    key = "abc123/secret456/xyz"
    server.default = lambda body: completion([item | {"text": key} for item in items(body)])
    llm()
    monkeypatch.setenv("MINE", key)
    assert llm(SET + "api_key_env=MINE")["totals"]["replayed"] == 4
    assert b"secret456" not in Path("eval/cache/llm-openrouter.sqlite").read_bytes()


@pytest.mark.slow
def test_pulling_another_model_into_ollama_changes_nothing(server, llm, cli):
    server.catalogue = [{"id": "smol:latest"}, {"id": "smol:1b"}]
    first = llm("-m", "smol")
    server.catalogue[1:] = [{"id": "other:latest"}]
    second = llm("-m", "smol")
    assert (second["totals"]["replayed"], second["fingerprint"]) == (4, first["fingerprint"])
    assert cli("translate", "--report", first["log_path"], "--trust", input="Hi").stdout == "hI\n"


def test_the_prompt_names_the_languages_and_the_script(server, llm, cli):
    llm(sources=["ᐊᑎᒼ"], source_language="fr")
    system, user = (message["content"] for message in server.bodies[0]["messages"])
    assert "from French into Plains Cree. Write in the Canadian Aboriginal syllabics" in system
    assert json.loads(user) == {"segments": [{"id": "1", "source": "ᐊᑎᒼ"}]}
    assert server.bodies[0]["temperature"] == 0
    flags = "--corpus", write_corpus(["x"]), "--base-url", server.url
    assert "--target-locale" in cli("run", *flags, code=2).stderr


@pytest.mark.parametrize("mode", ["json", "plain"])
def test_every_kind_of_hint_is_rendered(server, llm, mode):
    server.default = lambda body: error(400, "seen")
    llm(
        "--with",
        write("h.py", HINTER) + ":Hinter",
        SET + f"format={mode}",
        SET + "stop_after=0",
        code=3,
    )
    assert all(f"<{kind}>" in str(server.bodies[0]["messages"]) for kind in KINDS)


@pytest.mark.slow
def test_coaching_sends_only_the_terms_that_occur(server, llm):
    terms = {"Dog": "atim", "river flows": "sîpiy", "sin": "maci", "moose": "môswa"}
    coaching = {"grammar_rules": ["Mark animacy."], "dictionary": terms, "style_notes": "Use SRO."}
    log = llm("--coaching-file", write("c.json", coaching))
    (body,) = server.bodies
    assert all(text in body["messages"][0]["content"] for text in ("Mark animacy.", "Use SRO."))
    assert [s.get("terms") for s in segments(body)] == [
        ["Dog = atim"],
        ["river flows = sîpiy"],
        None,
        None,
    ]
    assert (
        log["fingerprint"]["components"]["prompt"] != llm()["fingerprint"]["components"]["prompt"]
    )


@pytest.mark.parametrize(
    "content", ["", "{", '{"grammar_rules": "x"}', '{"dictionary": ["x"]}', "{}"]
)
def test_a_bad_coaching_file_is_refused(cli, llm_flags, content):
    assert (
        "c.json"
        in cli("run", *llm_flags(), "--coaching-file", write("c.json", content), code=2).stderr
    )


def test_a_misspelt_coaching_key_is_reported(llm):
    log = llm("--coaching-file", write("c.json", {"style_notes": "x", "grammer_rules": ["y"]}))
    assert "grammer_rules" in warning(log, "coaching")


@pytest.mark.slow
def test_a_dry_run_makes_no_request_and_shows_the_plan(server, cli, llm, llm_flags):
    stage = "--with", write("h.py", HINTER) + ":Hinter", "-b1"
    assert (
        json.loads(cli("run", *llm_flags(), "--dry-run", "--json").stdout)["preview"][
            "likely_cost_usd"
        ]
        is None
    )
    assert (server.headers, Path("eval").exists()) == ([], False)
    llm(*stage, "--ids=0")
    seen = len(server.headers)
    preview = json.loads(cli("run", *llm_flags(), *stage, "--dry-run", "--json").stdout)["preview"]
    assert (preview["requests"], preview["cached"], len(server.headers)) == (3, 1, seen)
    assert 0 < preview["likely_cost_usd"] < preview["worst_cost_usd"]
    assert "<term>" in preview["first_prompt"]
    assert "OPENROUTER_API_KEY not set" in cli("run", "--corpus", SAMPLE, "--dry-run").stdout


@pytest.mark.parametrize(
    ("dataset", "flags", "denied"),
    [
        ({}, [], True),
        ({"sharing": "open"}, [], False),
        ({"sharing": "open"}, ["--coaching-file=c.txt"], True),
        ({}, ["--sharing=open"], False),
        ({}, [SET + "allow_training=true"], False),
        ({}, [SET + 'provider={"data_collection": "allow"}'], True),
        ({"sharing": "local-only"}, [SET + "allow_training=true"], True),
    ],
)
def test_training_is_denied_unless_the_terms_allow_it(server, llm, dataset, flags, denied):
    write("c.txt", "Be brief.")
    log = llm(*flags, **dataset)
    assert (server.bodies[0].get("provider") == {"data_collection": "deny"}) == denied
    assert log["pipeline"][0]["sends_to"] == [server.url]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("dev.json.terms.json", {"sharing": "local-only"}),
        ("c.json.terms.json", {"sharing": "local-only"}),
        ("c.json.champollion.json", {"transmission": "local-only"}),
        ("c.json", {"style_notes": "x", "sharing": "local-only"}),
    ],
)
def test_local_only_text_is_refused_any_other_machine(cli, llm, llm_flags, name, content):
    coaching = "--coaching-file", write("c.json", {"style_notes": "x"})
    write(name, content)
    # A dry run meets the same check, and could send nothing if the check were broken.
    refusal = cli("run", *llm_flags(), *coaching, "--base-url", OPENROUTER, "--dry-run", code=2)
    assert "local-only" in refusal.stderr
    llm(*coaching)


def test_terms_cannot_be_loosened_by_a_flag(cli, llm_flags):
    assert (
        "stricter" in cli("run", *llm_flags(sharing="local-only"), "--sharing=open", code=2).stderr
    )


def test_a_method_that_does_not_say_where_text_goes_needs_vouching(cli):
    write("m.py", "class M:\n def translate(s, es, c): return [dict(e, predicted='x') for e in es]")
    flags = "run", "--corpus", write_corpus(["x"], sharing="local-only"), "--method", "m.py:M"
    assert "--vouch-local" in cli(*flags, code=2).stderr
    cli(*flags, "--vouch-local")


def test_loopback_traffic_ignores_proxies_and_redirects(server, llm, monkeypatch):
    with Server() as other:
        for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, other.url)
        server.default = lambda body: web.Response(status=307, headers={"Location": other.url})
        llm(sharing="local-only", code=1)
        assert (len(server.bodies), other.headers) == (1, [])
