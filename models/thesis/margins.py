"""The objective of a linear support vector machine with the L2 loss, and its exact minimum.

Regression and classification are one problem: an output should lie in an interval, which is the
label ± epsilon, or beyond ±1 for one class against the rest. The objective is

    |w|² / 2 + C * sum(weight * (the output's distance from its interval)²)

with the bias among w, as in liblinear, whose answers the tests compare with. liblinear starts
afresh for each C and works on a sparse copy of the features, which takes minutes for a grid on
dense traces. Newton's method (Keerthi and DeCoste 2005) keeps one Gram matrix along the whole grid.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

_MOST_STEPS = 100
_TOLERANCE = 1e-8  # of the objective's relative gain
_ROWS_AT_ONCE = 4096


class Intervals(NamedTuple):
    """Where one output should lie, for each row. A row without a label has the weight 0."""

    low: np.ndarray
    high: np.ndarray
    weight: np.ndarray

    def excess(self, outputs: np.ndarray) -> np.ndarray:
        return outputs - outputs.clip(self.low, self.high)

    def objective(self, w: np.ndarray, outputs: np.ndarray, c: float) -> float:
        return w @ w / 2 + c * self.weight @ self.excess(outputs) ** 2


class Solver:
    """For any number of outputs of the features `[row, width]`."""

    def __init__(self, features: np.ndarray) -> None:
        self._features = features

    @cached_property
    def _reduced(self) -> tuple[np.ndarray, np.ndarray | None]:
        """The rows, and their basis if they are fewer than the features: w lies in their span."""
        rows = np.hstack([self._features, np.ones((len(self._features), 1))], dtype=np.float64)
        if len(rows) >= rows.shape[1]:
            return rows, None
        basis, triangle = np.linalg.qr(rows.T)
        return np.ascontiguousarray(triangle.T), basis

    def path(self, intervals: Intervals, grid: Sequence[float]) -> Iterator[np.ndarray]:
        """For each C, the weights and then the bias."""
        rows, basis = self._reduced
        w, outputs = np.zeros(rows.shape[1]), np.zeros(len(rows))
        gram, counted = np.zeros((len(w), len(w))), np.zeros(len(rows))
        for c in grid:
            for _ in range(_MOST_STEPS):
                excess = intervals.excess(outputs)
                outside = intervals.weight * (excess != 0)
                _add_rows(gram, rows, outside - counted)
                counted = outside
                gradient = w + 2 * c * (intervals.weight * excess) @ rows
                step = cho_solve(cho_factor(np.eye(len(w)) + 2 * c * gram), -gradient)
                before, change = intervals.objective(w, outputs, c), rows @ step
                if -gradient @ step <= _TOLERANCE * before:
                    break
                while intervals.objective(w + step, outputs + change, c) > before:
                    step, change = step / 2, change / 2
                w, outputs = w + step, outputs + change
            yield w if basis is None else basis @ w


def _add_rows(gram: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> None:
    for sign in (1, -1):
        chosen = np.flatnonzero(sign * weights > 0)
        for first in range(0, len(chosen), _ROWS_AT_ONCE):
            block = chosen[first : first + _ROWS_AT_ONCE]
            scaled = rows[block] * np.sqrt(sign * weights[block, None])
            gram += sign * (scaled.T @ scaled)
