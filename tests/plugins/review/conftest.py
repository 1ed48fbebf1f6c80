import json
import re
import subprocess
import urllib.request
from pathlib import Path

import pytest

from support import MT_EVAL, load, sentences, spoilt, write

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Review:
    """An organiser's folder, `rev`."""

    def __init__(self, cli, logs):
        self._cli, self.logs = cli, logs
        self.id_of = {log["condition"]: log["run_id"] for log in logs}
        self._files = 0

    def __call__(self, command, *arguments, **options):
        return self._cli("review", command, "rev", *arguments, **options)

    @property
    def plan(self):
        return load("rev/review.json")

    def results(self):
        return json.loads(self("results", "--json").stdout)

    def scores(self, key="speaker_meaning"):
        return {run["name"]: run["scores"][key] for run in self.results()["runs"]}

    def rate(self, rows, *flags, columns="reviewer id run meaning", **options):
        """Import these rows as a new table."""
        self._files += 1
        lines = ["\t".join(map(str, row)) for row in [columns.split(), *rows]]
        return self("import", write(f"t{self._files}.tsv", "\n".join(lines)), *flags, **options)

    def rate_all(self, by_run, reviewer="ana"):
        ids = [item["id"] for item in self.plan["items"]]
        return self.rate([(reviewer, n, run, s) for n in ids for run, s in by_run.items()])

    def handout(self, reviewer="ana"):
        """All that a reviewer's page holds."""
        self("pack", "--reviewer", reviewer, "-o", "page.html")
        found = re.search(r'application/json">(.*?)</script>', Path("page.html").read_text("utf-8"))
        return json.loads(found[1])

    def reports(self):
        paths = [log["log_path"] for log in self.logs]
        self._cli("test", *paths, "--review", "rev")
        paths = [path.replace(".json", "_report.json") for path in paths]
        return [load(path) | {"log_path": path} for path in paths]

    def corrected(self):
        self("corrections", "-o", "corrected.json")
        return {entry["id"]: entry for entry in load("corrected.json")["entries"]}


@pytest.fixture
def review(cli, score):
    """A review of runs with these outputs by name; or of three that spoil invented sentences."""

    def create(*flags, size=24, references=None, outputs=None, sources=None, run_flags=()):
        references = references or sentences(size)
        if not outputs:
            shares = {"good": 0.1, "fair": 0.4, "poor": 0.7}
            outputs = {
                name: [f"{text} {'x' * number}" for text in spoilt(references, share)]
                for number, (name, share) in enumerate(shares.items(), 1)
            }
        logs = [
            score(own, references, f"--condition={name}", *run_flags, sources=sources)
            for name, own in outputs.items()
        ]
        made = Review(cli, logs)
        made.created = made("create", *(log["log_path"] for log in logs), *flags)
        return made

    return create


@pytest.fixture
def message():
    """What a page would save, after giving each output on these screens the same rating."""

    def build(handout, screens=(0,), later=1, training=False, credit=False, marks=(), **rating):
        at = handout["made"] + later
        answers = [
            {"screen": own["number"], "at": at, **dict(marks)}
            | {"ratings": {code: rating for code, _ in own["outputs"]}}
            for own in handout["screens"]
            if own["number"] in screens
        ]
        consent = {"training": training, "credit": credit, "at": at}
        return handout["work"] | {"consent": consent, "answers": answers}

    return build


class Served:
    def __init__(self, reviewers, port):
        command = [*MT_EVAL, "review", "serve", "rev", f"--port={port}"]
        with Path("served.log").open("a") as log:
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True)
        lines = [self.process.stdout.readline() for _ in range(reviewers)]
        self.links = dict(line.rsplit(None, 1) for line in lines)
        self.port = int(re.search(r":(\d+)/r/", lines[0])[1])

    def ask(self, link, body=None):
        """The status and the text."""
        body = json.dumps(body).encode() if isinstance(body, dict) else body
        try:
            response = DIRECT.open(link, body)
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            return response.status, response.read().decode()

    def handout(self, name):
        page = self.ask(self.links[name])[1]
        return json.loads(re.search(r'application/json">(.*?)</script>', page)[1])

    def kill(self):
        self.process.kill()
        self.process.communicate()


@pytest.fixture
def serve():
    """`review serve` in a process of its own."""
    started = []

    def start(reviewers=1, port=0):
        started.append(Served(reviewers, port))
        return started[-1]

    yield start
    for served in started:
        if served.process.poll() is None:
            served.kill()
