"""How often a review's intervals hold the truth, and how often one of equal runs is named best."""

import sys
from pathlib import Path

sys.path[0] = str(Path(__file__).parents[1])

import numpy as np

from simulated_review import Design, coverage, has_winner, simulate

REVIEWS = 1000
UNEVEN = (0.8, 0.2), (0.5, 0.5), (0.2, 0.8)
DESIGNS = {
    "Two reviewers rate all of 100 entries": Design(100, (0.5, -0.5)),
    "One reviewer rates 100 entries": Design(100, (0,)),
    "Three reviewers divide 100 entries": Design(100, (0.8, 0, -0.5), is_divided=True),
    "A harsh reviewer rates 80% of one run and 20% of another": Design(
        100, (0.5, -0.5), shares=UNEVEN
    ),
    "Two reviewers rate all of 30 entries": Design(30, (0.5, -0.5)),
    "Two reviewers rate all of 10 entries": Design(10, (0.5, -0.5)),
}

print("| Review | Intervals that hold the truth | A winner among three equal runs | Among two |")
print("|---|---|---|---|")
for name, design in DESIGNS.items():
    rng, false = np.random.default_rng(2), []
    for number in 3, 2:
        own = Design(
            design.entries, design.harshness, design.is_divided, design.shares[:: 4 - number]
        )
        results = [simulate(own, [0] * number, rng) for _ in range(REVIEWS)]
        false.append(f"{np.mean([has_winner(runs) for runs in results]):.1%}")
    print(f"| {name} | {coverage(design, (0.4, 0, -0.6), REVIEWS):.1%} | {' | '.join(false)} |")
