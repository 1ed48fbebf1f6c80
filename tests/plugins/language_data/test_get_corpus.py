"""The text here is model-written, in no real language, and served only from loopback."""

import codecs
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import attrs
import pytest

from mt_eval_harness.corpus import Corpus, Entry, read_corpus
from mt_eval_harness.errors import InputError
from mt_eval_language_data import downloading, edtekla, fetching, mt_eval_corpora
from support import load, write, write_corpus

NAME, SAVED = "edtekla-dev-v1", Path("data/edtekla-dev-v1.json")
EN, CR = edtekla.DEV.files
FILES = {
    EN: b"  the dog 's  in Oslo , now .\nunused\n(it) is here ?\n",
    CR: "ka\u0302ta , mira\u2028sola .\nunused\n ko-mira ta'u ?\n".encode(),
}
PAIRS = [("(it) is here?", "ko-mira ta'u"), ("The dog's in Oslo, now.", "kâta mira sola")]


def sha(data):
    return hashlib.sha256(data).hexdigest()


def check(pairs):
    return sha("".join(f"{s}\t{r}\n" for s, r in pairs).encode())


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        body = FILES[self.path.rpartition("/")[2]]
        fault = self.server.fault if self.path.endswith(CR) else None
        if fault == "stalled":
            self.server.over.wait()
            return
        body = {"wrong": b"<p>Sign in</p>", "huge": b"x" * 2000}.get(fault, body)
        self.send_response(404 if fault == "gone" else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:9] if fault == "cut" else body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.fault, server.over = [], None, threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/"
        table = write("lines.tsv", "id\tline\tdifficulty\n1\t1\t4\n0\t3\t2\n")
        ours = attrs.evolve(
            edtekla.DEV,
            base_url=server.url,
            files={name: sha(data) for name, data in FILES.items()},
            lines=Path(table).resolve(),
            check=check(PAIRS),
        )
        monkeypatch.setitem(edtekla.BENCHMARKS, NAME, ours)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.over.set()
        server.shutdown()


@pytest.fixture
def get(cli):
    return lambda *flags, **options: cli("data", "get", NAME, *flags, **options)


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setattr(fetching, "at_terminal", lambda: True)


def change(**facts):
    edtekla.BENCHMARKS[NAME] = attrs.evolve(edtekla.BENCHMARKS[NAME], **facts)


def test_a_download_is_tidied_marked_and_made_once(get, site):
    assert "speakers keep" in " ".join(get("--accept-terms").stderr.split())
    assert load(SAVED)["entries"] == [
        {"id": n, "source": s, "reference": r, "difficulty": 2 + 2 * n}
        for n, (s, r) in enumerate(PAIRS)
    ]
    assert load(SAVED)["dataset"]["sharing"] == "no-training"
    assert "*" in Path("data/.gitignore").read_text()
    assert read_corpus(NAME).target_locale == "crk"
    assert "already" in get().stdout
    assert len(site.asked) == 2


def test_the_check_settles_which_letter_is_first(get):
    change(check=check([("(It) is here?", PAIRS[0][1]), PAIRS[1]]))
    get("--accept-terms")
    assert load(SAVED)["entries"][0]["source"] == "(It) is here?"


@pytest.mark.parametrize("flags", [(), ("--from", ".")])
def test_without_a_terminal_the_terms_need_the_flag(get, site, flags):
    said = get(*flags, code=2, input="y\n").stderr
    assert "Okimāsis" in said
    assert "--accept-terms" in said
    assert not site.asked


@pytest.mark.parametrize(("answer", "code"), [("y\n", 0), ("n\n", 2), ("\n", 2), ("", 2)])
def test_a_terminal_is_asked(get, site, terminal, answer, code):
    get(input=answer, code=code)
    assert SAVED.exists() == bool(site.asked) == (code == 0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("wrong", "SHA-256"),
        ("cut", "was cut"),
        ("gone", "404"),
        ("huge", "larger than"),
        ("stalled", "took more than"),
    ],
)
def test_a_failed_download_leaves_nothing(get, site, monkeypatch, fault, said):
    site.fault = fault
    monkeypatch.setattr(downloading, "MOST_BYTES", 1000)
    monkeypatch.setattr(downloading, "MOST_SECONDS", 0.5 if fault == "stalled" else 60)
    error = get("--accept-terms", code=2).stderr
    assert said in error
    assert "--from FOLDER" in error
    assert not SAVED.parent.exists()


def test_a_proxy_is_used(get, site, monkeypatch):
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("http_proxy", site.url)
    get("--accept-terms")
    assert site.asked == [site.url + EN, site.url + CR]  # only a proxy is told the whole address


def test_a_windows_clone_is_forgiven_but_an_edit_is_not(get, site):
    flags = ("--from", "my clone", "--accept-terms")
    write(f"my clone/deep/{EN}", codecs.BOM_UTF8 + FILES[EN].replace(b"\n", b"\r\n"))
    assert f"has no {CR}" in get(*flags, code=2).stderr
    write(f"my clone/deep/{CR}", FILES[CR].replace(b"unused", b"edited"))
    assert "SHA-256" in get(*flags, code=2).stderr
    write(f"my clone/deep/{CR}", FILES[CR].replace(b"\n", b"\r\n"))
    change(check="0")
    assert "fail the check" in get(*flags, code=2).stderr
    assert not SAVED.parent.exists()
    change(check=check(PAIRS))
    get(*flags)
    assert [(e["source"], e["reference"]) for e in load(SAVED)["entries"]] == PAIRS
    assert not site.asked


def test_another_file_is_replaced_only_on_a_yes(get, request):
    write(SAVED, "mine")
    assert "left alone" in get("--accept-terms", code=2).stderr
    request.getfixturevalue("terminal")
    get("--accept-terms", input="n\n", code=2)
    assert SAVED.read_text() == "mine"
    get("--accept-terms", input="y\n")
    assert len(load(SAVED)["entries"]) == 2


@pytest.mark.parametrize("corpus", [NAME, SAVED])
def test_a_run_without_the_file_gives_the_command(cli, corpus):
    said = cli("run", "--corpus", corpus, "--dry-run", code=2).stderr
    assert f"mt-eval data get {NAME}" in said


def test_a_run_can_fetch_to_its_own_path(monkeypatch, terminal):
    fetch, answers = mt_eval_corpora()[NAME].fetch, iter([False, True])
    monkeypatch.setattr("click.confirm", lambda *_, **__: next(answers))
    with pytest.raises(InputError, match="not accepted"):
        fetch(Path("other/dev.json"))
    fetch(Path("other/dev.json"))
    assert len(load("other/dev.json")["entries"]) == 2


@pytest.mark.parametrize("name", [NAME, "EDTeKLA Development Set v1", "renamed"])
@pytest.mark.parametrize(
    ("stated", "sharing"),
    [(None, "no-training"), ("open", "no-training"), ("local-only", "local-only")],
)
def test_other_tools_copies_are_recognised(name, stated, sharing):
    entries = [{"source": s, "reference": r} for s, r in PAIRS]
    file = write("copy.json", {"dataset": {"name": name, "sharing": stated}, "entries": entries})
    corpus = edtekla.BENCHMARKS[NAME].recognise(read_corpus(file))
    assert (corpus.source_locale, corpus.target_locale, corpus.sharing) == ("eng", "crk", sharing)
    assert (corpus.license, corpus.credit) == (edtekla.DEV.license, edtekla.DEV.credit)
    assert not corpus.notes


def test_a_changed_copy_is_noted_and_other_corpora_are_untouched():
    assert "not exactly the published" in read_corpus(write_corpus(["kata"], id=NAME)).notes[0]
    other = Corpus(id="edtekla-dev-v12", entries=(Entry(0, "a", ("b",)),))
    assert edtekla.DEV.recognise(other) is other


def test_the_line_table_is_whole():
    rows = [line.split("\t") for line in edtekla.DEV.lines.read_text().splitlines()[1:]]
    assert [int(row[0]) for row in rows] == list(range(436))
    assert all(1 <= int(row[1]) <= 589 for row in rows)
