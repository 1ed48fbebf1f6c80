import itertools
import json

import pytest

from support import sentences, write, write_corpus


class Contest:
    """A board on an invented language, and runs of any quality for it."""

    def __init__(self, cli, run):
        self.cli, self.run = cli, run
        self.sources, self.references = sentences(60, 1), sentences(60, 2)
        self._numbers = itertools.count()

    def create(self, *flags, sharing="open"):
        write_corpus(self.references, self.sources, sharing=sharing, version="1")
        self.cli("leaderboard", "board", "--create", "--corpus", "dev.json", *flags)
        self.corpus = "board/corpus.json" if sharing == "open" else "board-sources.json"
        self.corpus = f"eval/{self.corpus}" if sharing == "local-only" else self.corpus
        return self

    def outputs(self, kept):
        """The references, with all but this share of each one's words spelt backwards."""
        return [
            " ".join(w if n < kept * len(words) else w[::-1] for n, w in enumerate(words))
            for words in map(str.split, self.references)
        ]

    def log(self, outputs, *flags, corpus=None, code=0):
        outputs = self.outputs(outputs) if isinstance(outputs, float) else outputs
        records = [{"id": n, "predicted": o} for n, o in enumerate(outputs) if o is not None]
        file = write(f"out{next(self._numbers)}.json", records)
        return self.run("--corpus", corpus or self.corpus, "--hypotheses", file, *flags, code=code)

    def submit(self, log, *flags, code=0):
        path = log if isinstance(log, str) else log["log_path"]
        return self.cli("submit", path, "--board", "board", *flags, code=code)

    def refused(self, log, *flags):
        return self.submit(log, *flags, code=2).stderr

    def standings(self, *flags):
        result = self.cli("leaderboard", "board", "--json", *flags)
        return json.loads(result.stdout) | {"stderr": result.stderr}


@pytest.fixture
def contest(cli, run):
    return Contest(cli, run)
