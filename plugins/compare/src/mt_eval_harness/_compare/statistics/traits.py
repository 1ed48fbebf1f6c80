"""What a comparison must know of a run's metrics."""

from mt_eval_harness._scoring.matrix import RowMatrix


def direction(matrix: RowMatrix, key: str) -> int:
    """1 if higher is better, and -1 if lower is."""
    return -1 if key in matrix.metrics and not matrix.metrics[key].higher_is_better else 1


def lead_metrics(matrix: RowMatrix) -> list[str]:
    return list(matrix.chance_rows)
