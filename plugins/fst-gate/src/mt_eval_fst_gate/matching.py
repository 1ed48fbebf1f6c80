"""The best one-to-one matching, by the Hungarian method. SciPy has it, but is a heavy install."""

import math
from collections.abc import Sequence


def best_pairs(gains: Sequence[Sequence[float]]) -> list[tuple[int, int]]:
    """The (row, column) pairs with the greatest total gain, less those that gain nothing."""
    rows = [r for r, row in enumerate(gains) if any(row)]
    columns = [c for c, column in enumerate(zip(*gains, strict=True)) if any(column)]
    if len(rows) <= len(columns):
        found = _assign([[-gains[r][c] for c in columns] for r in rows], len(columns))
    else:
        turned = _assign([[-gains[r][c] for r in rows] for c in columns], len(rows))
        found = [(r, c) for c, r in turned]
    return sorted((rows[r], columns[c]) for r, c in found if gains[rows[r]][columns[c]])


def _assign(costs: list[list[float]], width: int) -> list[tuple[int, int]]:
    """Each row gets a column of its own, at the least total cost. Column `width` is a spare."""
    row_price, column_price = [0.0] * len(costs), [0.0] * (width + 1)
    owner = [-1] * (width + 1)
    for new in range(len(costs)):
        owner[column := width] = new
        slack, came_from = [math.inf] * width, [width] * width
        seen, unseen = [width], list(range(width))
        while (row := owner[column]) >= 0:
            for other in unseen:
                cost = costs[row][other] - row_price[row] - column_price[other]
                if cost < slack[other]:
                    slack[other], came_from[other] = cost, column
            column = min(unseen, key=lambda other: (slack[other], owner[other] >= 0))
            step = slack[column]
            for other in seen:
                row_price[owner[other]] += step
                column_price[other] -= step
            for other in unseen:
                slack[other] -= step
            unseen.remove(column)
            seen.append(column)
        while column != width:
            owner[column] = owner[came_from[column]]
            column = came_from[column]
    return [(row, column) for column, row in enumerate(owner[:width]) if row >= 0]
