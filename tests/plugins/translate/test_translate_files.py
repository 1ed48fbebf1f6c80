"""`mt-eval translate` on files of any kind: refusals, the output, stopping, and what to check."""

import gzip
import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from support import MT_EVAL, analyser_of, load, write, write_corpus

SLOW = """
import os, time
class M:
    sends_to = ()
    async def translate(self, entries, config):
        sources = [entry["source"] for entry in entries]
        if "line 30" in sources and os.path.exists("hold"):
            os.write(2, b"holding\\n")
            time.sleep(60)
        print(*sources, sep="\\n", file=open("asked", "a"))
        print("noise")
        return [{"id": e["id"], "predicted": e["source"].upper()} for e in entries]
"""


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("en.yml", "a: b\n", "a YAML file"),
        ("strings.xml", "<a>b</a>", "an XML file"),
        ("en.json5", '{"a": "b"}', "a locale file"),
        ("words.csv", "a,b\n", "a table"),
        ("en.txt", '{\n "a": "b"\n}', "JSON"),
        ("page", "<!DOCTYPE html>\n<p>a", "an HTML page"),
        ("film.en", "1\n00:00:01,000 --> 00:00:02,000\na\n", "a file of subtitles"),
        ("messages", '# a\nmsgid "b"\nmsgstr ""\n', "a gettext catalogue"),
    ],
)
def test_another_structured_file_is_refused_unless_it_is_to_be_lines(method, name, content, kind):
    assert (method.file(name, content, code=2), method.sent) == (None, [])
    assert re.search(f"{name} is {kind}, .*--lines", method.said)
    assert method.file(name, content, "--lines").count(b"\n") == len(content.splitlines())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.pdf", b"%PDF-1.7\n\xe2\xe3"),
        ("a.docx", b"PK\3\4\0\0\xff"),
        ("a.txt.gz", gzip.compress(b"a", mtime=0)),
        ("a.bin", bytes(range(256)) + b"\0\0"),
    ],
)
def test_a_binary_file_is_refused_even_as_lines(method, name, content):
    assert method.file(name, content, "--lines", code=2) is None
    assert "binary" in method.said


def test_plain_lines_that_hold_markup_are_still_lines(method):
    assert method.file("a.txt", "{n} a\n<b>b</b>\n[c]\n\n1\n") == b"{n} A\n<b>B</b>\n[C]\n\n1\n"


def test_no_input_is_overwritten(method):
    os.link(write("in.txt", "a"), "link.txt")
    for out in ("in.txt", "./link.txt", method.report, "m.py", "dev.json"):
        assert "never overwritten" in method.command("in.txt", "-o", out, code=2).stderr
    assert "folder" in method.command("in.txt", "-o", ".", code=2).stderr
    assert "Cannot write" in method.command("in.txt", "-o", "in.txt/x", code=2).stderr
    assert (Path("in.txt").read_text(), method.sent) == ("a", [])


def test_a_file_is_kept_before_it_is_replaced(method):
    command = write("in.json", {"a": "b"}), "-o", "new/out.json"
    method.command(*command)
    assert "is kept" not in method.command(*command).stderr
    method.says = lambda _: 1 / 0
    copy = re.search(r"is kept as (\S+)\.", method.command(*command, code=3).stderr)[1]
    assert load(copy) == {"a": "B"}
    method.says = str.upper
    assert method.command("in.json", "-o", "/dev/stdout").stdout == '{"a": "B"}'


def test_a_failed_string_is_named_and_only_it_is_tried_again(method):
    strings = {"good": "a {x}", "menu": ["lost {x}"], "none": "empty"}
    method.says = lambda text: {"lo": "b", "em": ""}.get(text[:2], text.upper())
    assert json.loads(method.file("a.json", strings, code=3)) == strings | {"good": "A {x}"}
    assert re.search(r"Key menu\[0\] .*missing: '\{x\}'", method.said)
    assert re.search(r"Key none .*no text", method.said)
    assert "Translated 1 of 3 strings" in method.said
    method.says, method.sent = str.upper, []
    assert json.loads(method.file("a.json", strings))["menu"] == ["LOST {x}"]
    assert method.sent == ["lost ZX1X", "empty"]
    assert not list(Path("eval/cache/run-journals").glob("*.jsonl"))


@pytest.mark.slow
@pytest.mark.parametrize(("name", "stop"), [("in.txt", signal.SIGINT), ("in.json", signal.SIGTERM)])
def test_finished_work_survives_a_stop(run, name, stop):
    flags = "--method", write("m.py", SLOW) + ":M", "--batch-size=10", "--metrics=chrf"
    log = run("--corpus", write_corpus(["x"]), *flags)
    lines = [f"line {n}" for n in range(50)]
    is_lines = name == "in.txt"
    command = [*MT_EVAL, "translate", "--trust", "--report", log["log_path"]]
    command += [write(name, "\n".join(lines) if is_lines else lines)] + ["-o", "out.json"] * (
        not is_lines
    )
    write("hold", "")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        assert "holding\n" in iter(process.stderr.readline, "")
        early = [process.stdout.readline().strip() for _ in range(30 * is_lines)]
        process.send_signal(stop)
        rest, said = process.communicate(timeout=30)
    done = [line.upper() for line in lines]
    assert (process.returncode, rest, "Traceback" in said) == (1, "", False), said
    assert "30 of 50" in said
    assert early == done[:30] if is_lines else load("out.json") == done[:30] + lines[30:]
    Path("hold").unlink()
    write("asked", "")
    again = subprocess.run(command, check=True, **pipes)
    assert (again.stdout.splitlines() if is_lines else load("out.json")) == done
    assert Path("asked").read_text().splitlines() == lines[30:]


def test_it_says_what_a_person_should_check_first(method):
    answers = {
        "one": "atim",
        "two": "atim qqq",
        "to Ana ZX1X": "zzz yyy Ana 12 ZX1X",
        "same": "Same.",
    }
    method.says = lambda text: answers.get(text, text)
    strings = {"a": "one", "b": "two", "c": "to Ana {user}", "d": "same", "e": "{n}", "f": "<None>"}
    method.file("a.json", strings, "--fst", analyser_of(["atim"]))
    assert method.said.partition("first.\n")[2].splitlines() == [
        "Words that the analyser rejects, in 2 strings:",
        "  Key c: zzz, yyy",
        "  Key b: qqq",
        "Came back unchanged, in 1 string:",
        '  Key d: "same"',
        "Words that were taken for a placeholder, in 1 string:",
        '  Key f: "<None>"',
    ]
    many = "\n".join(f"line {n}" for n in range(30))
    assert "20 more, which --list-all" in method.command(input=many).stderr
    assert "Line 30" in method.command("--list-all", input=many).stderr


@pytest.mark.slow
def test_long_paragraphs_are_sent_as_sentences(method):
    sentences = ["El Sr. Pérez vino a las 3.50.", "tânisi.", "namôya nânitaw.", "ᑖᓂᓯ᙮", "k'a bin."]
    sentences += ["ba'ax ka wa'alik?", "ve Node.JS ya."]
    assert method.file("a.md", "  ".join(sentences)).decode() == "  ".join(sentences).upper()
    assert method.sent == sentences
    method.sent = []
    method.file("a.json", ["Short. And whole.", " ".join(sentences * 3)])
    assert method.sent == ["Short. And whole.", *sentences]
    method.sent = []
    assert json.loads(method.file("a.json", ["no car | a car\nRed or\nblue"])) == [
        "NO CAR | A CAR\nRED OR\nBLUE"
    ]
    assert method.sent == ["no car", "a car", "Red or blue"]
    method.sent = []
    method.file("a.md", "**Uno es. Dos es.** Tres *es. Y* ya.[^1] Fin.")
    assert method.sent == [
        "Uno es.",
        "Dos es.",
        "Tres ZX1X es. Y ZX2X ya.ZX3X",
        "Tres es. Y ya.ZX1X",
        "Fin.",
    ]


def test_a_plugin_may_add_a_kind_of_document(method, install):
    install(
        "pairs",
        """
        from mt_eval_harness.documents import Passage
        class Pairs:
            suffixes, notes = (".ini",), ["Read as pairs."]
            def read(self, path, encoding):
                self.key, self.value = path.read_text().split("=")
                self.passages = [Passage(self.value, self.key)]
                return self
            def put(self, position, translation): self.value = translation
            def content(self): return f"{self.key}={self.value}"
        @hook
        def mt_eval_documents(): return {"ini": Pairs()}
        """,
    )
    assert (method.file("a.ini", "key=hi %s"), "as pairs" in method.said) == (b"key=HI %s", True)
    assert "could not read it" in (method.file("a.ini", "none", code=2) or method.said)
