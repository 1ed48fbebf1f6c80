"""The server, on loopback."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow


def test_twenty_reviewers_at_once_and_a_killed_server_lose_nothing(review, serve, message):
    names = [f"speaker {n}" for n in range(20)]
    made = review(*(f"--reviewer={name}" for name in names), size=6)
    served = serve(20)
    assert list(served.links) == names
    assert all(link.startswith("http://127.0.0.1:") for link in served.links.values())

    def work(name):
        handout, score = served.handout(name), 1 + names.index(name) % 5
        answers = [message(handout, [n], meaning=score) for n in range(9)]
        return {served.ask(served.links[name], answer)[0] for answer in answers}

    with ThreadPoolExecutor(20) as pool:
        assert set.union(*pool.map(work, names)) == {200}
    served.kill()
    found = [(own["answered"], own["mean"]) for own in made.results()["reviewers"]]
    assert found == [(9, 1 + n % 5) for n in range(20)]
    assert "speaker 19: 9 of 9" in Path("served.log").read_text()


def test_a_link_opens_only_its_own_work_and_bad_requests_change_nothing(review, serve, message):
    made = review("--reviewer=ana", "--reviewer=ben", size=2)
    served = serve(2)
    ana, ben = served.links.values()
    hers = message(served.handout("ana"), meaning=5, text="her words")
    assert served.ask(ana, hers)[0] == 200
    assert "her words" in served.ask(ana)[1] and "her words" not in served.ask(ben)[1]
    before, root = made.results(), ana.split("/r/")[0]
    for link in root, f"{root}/r/", ana[:-1], f"{root}/review.json", f"{root}/r/%C3%A9":
        assert served.ask(link)[0] == 404
    his = served.handout("ben")
    bodies = [hers, b"{", b"[" * 9999, b"\xff", message(his, meaning=6), message(his, meaning="3")]
    bodies += [
        message(his, text="x" * 10_001),
        message(his, text="\ud800"),
        message(his, later=2**70),
    ]
    assert [served.ask(ben, body)[0] for body in bodies] == [400] * len(bodies)
    assert served.ask(ben, b" " * (2 * 2**20 + 1))[0] == 413
    assert made.results() == before
    assert "Cannot listen" in made("serve", f"--port={served.port}", code=2).stderr
    served.process.terminate()
    assert served.process.communicate() and served.process.returncode == 0
    assert "Traceback" not in Path("served.log").read_text()
