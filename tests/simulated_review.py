"""Reviews of simulated reviewers, in which each run's true score is known."""

import attrs
import numpy as np

from mt_eval_harness._compare.statistics.ranking import rank
from mt_eval_harness._scoring.matrix import MetricTraits, RowMatrix
from mt_eval_review.metrics import SpeakerMeaning
from mt_eval_review.plan import Item, Output
from mt_eval_review.ratings import Rating
from mt_eval_review.scores import scores

KEY = "speaker_meaning"
_TRAITS = {KEY: MetricTraits.of(KEY, SpeakerMeaning)}
_POPULATION = 400_000


@attrs.frozen
class Design:
    """`shares[run][reviewer]` of the entries, or with no `shares` all, go to that reviewer."""

    entries: int
    harshness: tuple
    is_divided: bool = False
    shares: tuple = ()

    def raters(self, rng, entries, runs):
        """Who rates what, by entry, run and reviewer."""
        reviewers = len(self.harshness)
        if self.shares:
            chosen = np.array([rng.choice(reviewers, entries, p=own) for own in self.shares]).T
        elif self.is_divided:
            chosen = np.repeat(rng.integers(reviewers, size=(entries, 1)), runs, axis=1)
        else:
            return np.ones((entries, runs, reviewers), bool)
        return chosen[:, :, None] == np.arange(reviewers)

    def values(self, rng, entries, qualities):
        """Whole scores from 1 to 5, by entry, run and reviewer."""
        shape = entries, len(qualities), len(self.harshness)
        worth = 3 + np.array(qualities) + rng.normal(0, 0.7, (entries, 1))
        worth = worth + rng.normal(0, 0.6, shape[:2])
        return np.clip(
            np.round(worth[:, :, None] - self.harshness + rng.normal(0, 0.6, shape)), 1, 5
        )

    def truth(self, qualities):
        """Each run's mean over all entries, had each reviewer done their share of every run."""
        means = self.values(np.random.default_rng(0), _POPULATION, qualities).mean(axis=0)
        return np.average(means, axis=1, weights=np.mean(self.shares, 0) if self.shares else None)


@attrs.frozen
class Drawn:
    """As much of a plan as the scores need."""

    items: list


def plan_of(entries, runs):
    outputs = [Output("text", [run], {}) for run in range(runs)]
    items = [
        Item(id=n, position=n, source="", references=[], outputs=outputs) for n in range(entries)
    ]
    return Drawn(items)


def simulate(design, qualities, rng):
    """Each run's figures in one review."""
    values = design.values(rng, design.entries, qualities)
    rated = np.argwhere(design.raters(rng, design.entries, len(qualities))).tolist()
    ratings = [Rating(f"r{v}", e, e, run, values[e, run, v]) for e, run, v in rated]
    found = scores(plan_of(design.entries, len(qualities)), ratings, (1, 5))
    matrices = [RowMatrix(_TRAITS, {KEY: rows}) for rows in found.rows.values()]
    return rank(matrices, [KEY])[0] if matrices else []


def has_winner(runs):
    return any(run["ranks"][KEY] == [1, 1] for run in runs)


def coverage(design, qualities, reviews):
    """The share of the intervals that hold the truth."""
    rng, truth = np.random.default_rng(1), design.truth(qualities)
    results = filter(None, (simulate(design, qualities, rng) for _ in range(reviews)))
    bounds = np.array([[run["intervals"][KEY] for run in result] for result in results])
    return ((bounds[:, :, 0] <= truth) & (truth <= bounds[:, :, 1])).mean()
