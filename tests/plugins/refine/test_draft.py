import json
import sys

from llm_server import segments
from support import write

TRAIN = "dog\tatim\nsleeps\tnipaw\nriver\tsipiy\nsing\tnikamow\nsnow\tkona\n"


def test_the_model_gets_the_offline_methods_draft(llm, server, cli):
    log = llm("--with=draft", "--train", write("train.tsv", TRAIN))
    assert "atim nipaw" in segments(server.bodies[0])[0]["drafts"][0].lower()
    assert [(r["role"], r["used_by"]) for r in log["resources"]] == [("train", ["draft"])]
    cli("translate", "--report", log["log_path"], "--trust", input="river sleeps")
    assert "sipiy nipaw" in json.dumps(server.bodies[-1])


def test_the_drafting_method_has_its_own_options_which_need_trust(llm, server, cli):
    write("up.py", "import sys\nprint(sys.stdin.read().upper(), end='')")
    flags = "--with=draft", "--set=draft.method=command"
    log = llm(*flags, f"--set=command.run={sys.executable} up.py")
    assert segments(server.bodies[0])[0]["drafts"] == ["THE DOG SLEEPS"]
    other = llm(*flags, f"--set=command.run={sys.executable} -I up.py")
    assert other["fingerprint"]["hash"] != log["fingerprint"]["hash"]
    assert "--trust" in cli("translate", "--report", log["log_path"], input="a", code=2).stderr
    cli("translate", "--report", log["log_path"], "--trust", input="new text")
    assert "NEW TEXT" in json.dumps(server.bodies[-1])


def test_a_method_on_another_machine_is_refused(cli, llm_flags):
    flags = "--with=draft", "--set=draft.method=deepl", "--sharing=open", "--target-locale=fi"
    assert "another machine" in cli("run", *llm_flags(), *flags, "--dry-run", code=2).stderr
