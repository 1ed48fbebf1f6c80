"""The groups of entries whose sums a board stores, so that a secret one shows no entry's counts."""

from collections.abc import Mapping, Sequence

import attrs

from mt_eval_leaderboard.board import Board
from mt_eval_leaderboard.submission import Result

_POOLED, _FEWEST = 10, 30


def row_count(board: Board) -> int:
    size = board.corpus.entry_count - board.repeats
    return size if board.is_open else min(size, max(_FEWEST, size // _POOLED))


def joined_count(board: Board) -> int:
    """How many rows are stored. Where some groups are of one entry, all are joined in pairs."""
    size, count = board.corpus.entry_count - board.repeats, row_count(board)
    return count if board.is_open or size >= 2 * count else max(1, count // 2)


def joined(result: Result, board: Board) -> Result:
    """Earlier releases stored the groups apart."""
    count = joined_count(board)

    def join(metrics: Mapping[str, Sequence[list[float]]]) -> dict[str, list[list[float]]]:
        return {
            key: [list(map(sum, zip(*rows[n::count], strict=True))) for n in range(count)]
            for key, rows in metrics.items()
        }

    if all(len(rows) == count for rows in result.rows.values()):
        return result
    return attrs.evolve(result, rows=join(result.rows), chance_rows=join(result.chance_rows))
