"""`mt-eval serve` as a process, against the contract `service-api/1`."""

import http.client
import json
import os
import re
import signal
import socket
import subprocess
import time
import urllib.error
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import MT_EVAL, write, write_corpus

METHOD = """
import os
from mt_eval_harness.errors import StopRun
class M:
    sends_to = ()
    async def translate(self, entries, config):
        sources = [e["source"] for e in entries]
        with open("asked", "a") as file:
            print(*sources, sep="\\n", file=file)
        while os.path.exists("hold"):
            pass
        if os.path.exists("stop"):
            raise StopRun("no credit")
        return [
            {"id": e["id"], "predicted": s.upper(), "usage": {} if s == "gift" else {"cost_usd": 1}}
            for e, s in zip(entries, sources) if s != "bad"
        ]
"""


class Served:
    def __init__(self, process):
        self.process = process
        line = process.stdout.readline()
        assert line, process.stderr.read()
        self.port = int(re.search(r"http://127.0.0.1:(\d+)/translate", line)[1])

    def send(self, body=None, path="/translate", **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        data = json.dumps(body) if isinstance(body, dict) else body
        headers = {"Authorization": "Bearer any-key", "Content-Type": "application/json"} | headers
        connection.request("GET" if body is None else "POST", path, data, headers)
        return connection

    def ask(self, *arguments, **headers):
        return answer(self.send(*arguments, **headers))

    def stop(self, number):
        self.process.send_signal(number)
        printed = "".join(self.process.communicate(timeout=30))
        assert (self.process.returncode, "Traceback" in printed) == (0, False), printed
        return printed


def answer(connection):
    with connection.getresponse() as response:
        assert response.headers.get_content_type() == "application/json"
        found = response.status, json.load(response)
    connection.close()
    assert response.status < 400 or found[1]["error"]["message"]
    return found


def wait_until_asked(source):
    for _ in range(600):
        if source in Path("asked").read_text().splitlines():
            return
        time.sleep(0.05)
    pytest.fail(f"{source} never reached the method")


@pytest.fixture
def serve():
    processes = []

    def start(log, *flags, token=""):
        processes.append(
            subprocess.Popen(
                [*MT_EVAL, "serve", "--report", log["log_path"], "--port=0", *flags],
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                env=os.environ | {"MT_EVAL_SERVE_TOKEN": token},
            )
        )
        return Served(processes[-1])

    yield start
    for process in processes:
        with process:
            process.kill()


@pytest.fixture
def own(run):
    def measure(source=METHOD):
        corpus = write_corpus(["x"], source_language="en", target_language="crk")
        method = write("m.py", source) + ":M"
        return run("--corpus", corpus, "--method", method, "--metrics=chrf_plus_plus")

    return measure


@pytest.mark.slow
def test_a_client_gets_exactly_the_benchmarks_translations(run, serve):
    log = run(
        *("--corpus=axolotl-azz-dev", "--ids", ",".join(map(str, range(110)))),
        *("--method=learned-lexicon", "--with=fst-gate", "--set=fst-gate.suggestions=0"),
        "--metrics=chrf_plus_plus",
    )
    served = serve(log)
    keys = [(f"{page}.{e['id']}", e) for page in "abcd" for e in log["entries"]]

    def sync(start):
        body = {"source_locale": "es-MX", "target_locale": "azz", "method": "default"}
        body["keys"] = {key: entry["source"] for key, entry in keys[start : start + 100]}
        served.send(body).close()  # as at a timeout
        status, reply = served.ask(body)
        assert (status, reply["meta"]["cost_usd"]) == (200, 0)
        return reply["translations"].items()

    with ThreadPoolExecutor(4) as pool:
        got = dict(item for items in pool.map(sync, range(0, len(keys), 100)) for item in items)
    assert got == {key: entry["predicted"] for key, entry in keys}
    _, health = served.ask(path="/health")
    assert (health["pair"], health["output_local_only"]) == ("spa→azz", False)
    assert re.match("fst-gate: .* still returned", health["output_gates"])
    served.stop(signal.SIGINT)


@pytest.mark.slow
def test_requests_get_the_contracts_answers(own, serve):
    served = serve(own(), "--trust")
    status, reply = served.ask({"keys": {"a": "private"}, "source_locale": "en-US", "new": 1})
    assert (status, reply["translations"], reply["meta"]["cost_usd"]) == (200, {"a": "PRIVATE"}, 1)
    status, reply = served.ask({"keys": {"a": "gift", "b": " ", "c": 1, "d": "bad", "e": "\ud800"}})
    assert (status, reply["translations"]) == (207, {"a": "GIFT"})
    assert {key for key, error in reply["errors"].items() if error["message"]} == set("bcde")
    assert ("cost_usd" in reply["meta"], reply["meta"]["output_local_only"]) == (False, None)
    for status, body in [
        (200, {"keys": {}}),
        (200, {"keys": {"a": "# Hi `there`"}, "text_format": "markdown"}),
        (207, {"keys": {"a": None}}),
        *[(400, body) for body in ("{", b"\xff", "[]", "[" * 100_000, {"keys": []})],
        *[(400, {"keys": {}, "target_locale": locale}) for locale in ("fr", 5)],
        (413, {"keys": dict.fromkeys(range(501), "a")}),
        (413, {"keys": {}, "padding": "a" * 1_000_000}),
        (207, {"keys": {"a": "bad"}}),
    ]:
        assert served.ask(body)[0] == status, str(body)[:80]
    assert served.ask(path="/other")[0] == 404
    for page in ({"Origin": "http://page.test"}, {"Host": "page.test"}):
        assert served.ask({"keys": {}}, **page)[0] == served.ask(path="/health", **page)[0] == 403
    assert served.ask(path="/health")[1]["output_gates"].startswith("none")

    write("stop", "")
    status, reply = served.ask({"keys": {"a": "later"}})
    assert (status, "no credit" in reply["error"]["message"]) == (402, True)
    Path("stop").unlink()
    assert served.ask({"keys": {"a": "later"}})[1]["translations"] == {"a": "LATER"}

    with socket.create_connection(("127.0.0.1", served.port)) as raw:
        raw.sendall(b"GET / HTTP/1.1\r\nAuthorization: any-key\0\r\n\r\n")
        assert b" 400 " in raw.recv(100)
    printed = served.stop(signal.SIGTERM)
    assert "no credit" in printed
    assert not re.search("any-key|private|later", printed)


@pytest.mark.slow
def test_an_apps_strings_come_back_whole_or_fail_alone(own, serve):
    served = serve(own(METHOD.replace("s.upper()", 's.upper().partition("CUT")[0]')), "--trust")
    keys = {"a": "Hi {name}, <b>go</b>: ", "lost": "then cut {name}", "long": "a" * 20_001}
    status, reply = served.ask({"keys": keys})
    assert (status, reply["translations"]) == (207, {"a": "HI {name}, <b>GO</b>: "})
    assert "missing: '{name}'" in reply["errors"]["lost"]["message"]
    assert "20,000 characters" in reply["errors"]["long"]["message"]
    assert served.ask({"keys": {"lost": keys["lost"]}})[0] == 207  # a 500 would only be resent
    page = "# A `b`\n\nSee [this\npage](a.md) now. Or not.\n\n```\ncode\n```\n"
    status, reply = served.ask({"keys": {"a": page, "b": "cut *it*"}, "text_format": "markdown"})
    done = "# A `b`\n\nSEE [THIS PAGE](a.md) NOW. OR NOT.\n\n```\ncode\n```\n"
    assert (status, reply["translations"], list(reply["errors"])) == (207, {"a": done}, ["b"])
    assert "See ZX1X this page ZX2X now." in Path("asked").read_text().splitlines()


@pytest.mark.slow
def test_a_busy_method_holds_up_neither_health_nor_the_end_and_works_once(own, serve):
    served, body = serve(own(), "--trust", token="sesame"), {"keys": {"a": "slow"}}
    token = {"Authorization": "Bearer sesame"}
    assert served.ask(body)[0] == served.ask(body, Authorization="é")[0] == 401
    write("hold", "")
    first = served.send(body, **token)
    wait_until_asked("slow")
    first.close()
    second = served.send(body, **token)
    assert served.ask(path="/health")[1]["status"] == "ok"
    Path("hold").unlink()
    replies = [answer(second)[1], served.ask(body, **token)[1]]
    assert [(r["translations"]["a"], r["meta"]["cost_usd"]) for r in replies] == [
        ("SLOW", 1),
        ("SLOW", 0),
    ]
    assert Path("asked").read_text().count("slow") == 1
    write("hold", "")
    last = served.send({"keys": {"a": "endless"}}, **token)
    wait_until_asked("endless")
    last.close()
    served.stop(signal.SIGTERM)


@pytest.mark.slow
def test_local_only_training_text_marks_every_answer(run, serve):
    train = write("train.tsv", "the dog\tel perro\nthe cat\tel gato\n")
    write("train.tsv.terms.json", {"sharing": "local-only"})
    corpus = write_corpus(["un gato"], ["a cat"])
    served = serve(run("--corpus", corpus, "--method=learned-lexicon", "--train", train))
    assert served.ask(path="/health")[1]["output_local_only"] is True
    assert served.ask({"keys": {"a": "dog"}})[1]["meta"]["output_local_only"] is True


@pytest.mark.slow
def test_a_cap_on_spending_outlasts_the_stop(llm, serve, server):
    served = serve(llm("-m", "gpt-4.1"), "--trust", "--max-cost=0.0000001")
    for _ in range(2):
        assert "--max-cost" in served.ask({"keys": {"a": "New"}})[1]["error"]["message"]
    assert len(server.bodies) == 1  # the benchmark's own


def test_what_it_refuses_to_start(own, cli, monkeypatch):
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.delenv("MT_EVAL_SERVE_TOKEN", raising=False)
    for line in ("pass", "sends_to = ['https://model.test']"):
        command = "serve", "--report", own(METHOD.replace("sends_to = ()", line))["log_path"]
        assert "--allow-hosted" in cli(*command, "--trust", "--port=0", code=2).stderr
    assert "--trust" in cli(*command, "--port=0", code=2).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --port" in cli(*command, "--port", taken.getsockname()[1], code=2).stderr
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it would bind"))
    for host in ("0.0.0.0", "::", ""):
        assert "MT_EVAL_SERVE_TOKEN" in cli(*command, "--host", host, code=2).stderr


@pytest.mark.slow
def test_a_page_comes_back_whole_from_its_blocks(own, serve):
    served = serve(own(), "--trust")
    blocks = ["- one", "    goes on", "See [questions] and [this](#the-end).", "## The end"]
    keys = {f"segment.{n}": block for n, block in enumerate(blocks)} | {"page": "word.\n\n" * 5000}
    found = served.ask({"keys": keys, "text_format": "markdown"})[1]["translations"]
    assert found["segment.1"] == "    GOES ON"
    assert found["segment.2"] == "SEE [QUESTIONS][questions] AND [THIS](#the-end)."
    assert found["page"] == "WORD.\n\n" * 5000


@pytest.mark.slow
def test_libretranslates_clients_are_answered_from_a_config_and_a_memory(
    serve_config, run, monkeypatch
):
    from libretranslatepy import LibreTranslateAPI

    monkeypatch.setenv("LIBRETRANSLATE_API_KEY", "a-long-secret")
    served = serve_config
    url = f"http://127.0.0.1:{served.port}/libretranslate/"
    client = LibreTranslateAPI(url, "a-long-secret")
    assert {own["code"]: own["targets"] for own in client.languages()}["en"] == ["se", "sme"]
    assert client.translate("hello {name}", "en", "se") == "HELLO {name}"
    assert client.translate("thanks", "auto", "sme") == "giitu"
    for refused, languages, status in (
        (LibreTranslateAPI(url, "x"), ("en", "se"), 403),
        (client, ("en", "fr"), 400),
    ):
        with pytest.raises(urllib.error.HTTPError) as error:
            refused.translate("hello", *languages)
        with error.value as reply:
            assert (reply.status, type(json.load(reply)["error"])) == (status, str)
    corpus = write_corpus(
        ["ONE", "giitu"], ["one", "thanks"], source_language="en", target_language="sme"
    )
    log = run("--corpus", corpus, "--method=libretranslate", "--base-url", url)
    assert log["scores"]["exact_match_rate"] == 1
    with pytest.raises(urllib.error.HTTPError) as error:
        client.translate("bad", "en", "se")
    with error.value as reply:
        assert "Text 1 of 1 failed" in json.load(reply)["error"]
    served.stop(signal.SIGTERM)


@pytest.fixture
def serve_config():
    write("own.py", METHOD)
    write("c.toml", 'method = "own.py:M"\nsource-locale = "en"\ntarget-locale = "sme"\n')
    memory = write("m.csv", "source,reference\nthanks,giitu\n")
    command = [*MT_EVAL, "serve", "--config=c.toml", "--memory", memory, "--port=0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    environment = os.environ | {"MT_EVAL_SERVE_TOKEN": "a-long-secret"}
    with subprocess.Popen(command, env=environment, **pipes) as process:
        yield Served(process)
        process.kill()
