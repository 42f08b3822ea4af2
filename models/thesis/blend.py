"""Weighted sums of predictions, fitted on dev: late fusion (eq. 3.29) and tuning (eq. 3.39)."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import log_softmax
from torch import Tensor, nn

from emolife.models.batches import Forward
from emolife.models.course import Course
from emolife.models.targets import Target, key_of, output_columns


class Blend(nn.Module):
    """From terms `[batch, time, output, term]` to outputs, with weights for each input and target.

    The weights are buffers: no gradient moves them and no penalty holds them, but importances
    pass through them to whatever made the terms.
    """

    def grow(self, streams: Sequence[str], targets: Sequence[Target], start: list[float]) -> None:
        self._targets = targets
        for target in targets:
            if not hasattr(self, key := key_of(*streams, target.name)):
                self.register_buffer(key, torch.tensor([*start, 0.0]))

    def forward(self, streams: Sequence[str], terms: Tensor) -> Tensor:
        blended = []
        for _, target, columns in output_columns(self._targets):
            weights = self.get_buffer(key_of(*streams, target.name))
            blended.append(terms[..., columns, :] @ weights[:-1] + weights[-1])
        return torch.cat(blended, -1)

    def fit(
        self, course: Course, terms_of: Forward
    ) -> list[tuple[tuple[str, ...], Target, np.ndarray]]:
        """Returns each input and target that dev has labels for, with its standardised weights."""
        fitted = []
        for streams, target, terms, gold in self._labelled(course, terms_of):
            if target.classes:
                counts = course.criterion.weights(target, torch.from_numpy(gold)).numpy()
                terms = terms - terms.mean(1, keepdims=True)
                weights, bias = _logistic(terms, gold.astype(int), counts), 0.0
            else:
                weights, bias = _least_squares(terms[:, 0], gold)
            self.get_buffer(key_of(*streams, target.name)).copy_(torch.tensor([*weights, bias]))
            fitted.append((streams, target, weights * terms.std((0, 1))))
        return fitted

    def _labelled(
        self, course: Course, terms_of: Forward
    ) -> Iterator[tuple[tuple[str, ...], Target, np.ndarray, np.ndarray]]:
        for streams, (terms, labels) in course.rows(terms_of, dev=True).items():
            for position, target, columns in output_columns(self._targets):
                if (rows := ~np.isnan(labels[:, position])).any():
                    own, gold = terms[rows][:, columns], labels[rows, position]
                    yield streams, target, own.astype(np.float64), gold.astype(np.float64)


def _least_squares(terms: np.ndarray, gold: np.ndarray) -> tuple[np.ndarray, float]:
    mean, deviation = terms.mean(0), terms.std(0)
    # A term that varies by float32's rounding alone is a constant.
    deviation[deviation <= 1e-6 * np.abs(mean)] = np.inf
    standard = np.linalg.lstsq((terms - mean) / deviation, gold - gold.mean(), rcond=1e-5)[0]
    return (weights := standard / deviation), gold.mean() - weights @ mean


def _logistic(logits: np.ndarray, gold: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """One weight for each term's logits. A unit Gaussian prior on the standardised weights keeps
    them finite where dev is separable."""
    deviation = np.where(logits.std((0, 1)) > 0, logits.std((0, 1)), np.inf)
    standard, truth = logits / deviation, np.eye(logits.shape[1])[gold]

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(standard @ weights, axis=1)
        gradient = np.einsum("r,rc,rct->t", counts, np.exp(logs) - truth, standard) + weights
        return weights @ weights / 2 - counts @ (logs * truth).sum(1), gradient

    return minimize(objective, np.zeros(len(deviation)), jac=True, method="L-BFGS-B").x / deviation
