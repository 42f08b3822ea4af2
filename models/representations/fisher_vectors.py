"""Fisher vectors of first and second order from a Gaussian mixture (Perronnin et al. 2010)."""

import warnings
from typing import NamedTuple

import numpy as np

from emolife.models.representations.base import Representation, Stream, present
from emolife.models.representations.windows import spans

LEAST_VARIANCE = 1e-3  # a component may collapse on one value, such as the pitch of silence
LEAST_WEIGHT = 1e-6


class Mixture(NamedTuple):
    """Of Gaussians with diagonal covariances."""

    weights: np.ndarray  # [cluster]
    means: np.ndarray  # [cluster, column]
    variances: np.ndarray

    @classmethod
    def fitted(cls, points: np.ndarray, clusters: int, random: np.random.Generator) -> "Mixture":
        from sklearn.exceptions import ConvergenceWarning  # slow to import
        from sklearn.mixture import GaussianMixture

        if len(points) < 2 * clusters:
            raise ValueError(f"{len(points)} training frames are too few for {clusters} `clusters`")
        seed = int(random.integers(2**32))
        found = GaussianMixture(
            clusters, covariance_type="diag", reg_covar=LEAST_VARIANCE, random_state=seed
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            found.fit(points.astype(np.float64))
        return cls(found.weights_, found.means_, found.covariances_)

    def floored(self) -> "Mixture":
        weights, means, variances = (one.astype(np.float64) for one in self)
        return Mixture(weights.clip(LEAST_WEIGHT), means, variances.clip(LEAST_VARIANCE))

    def posteriors(self, points: np.ndarray) -> np.ndarray:
        """`[point, cluster]`."""
        distances = (
            points**2 @ (1 / self.variances).T
            - 2 * points @ (self.means / self.variances).T
            + (self.means**2 / self.variances + np.log(self.variances)).sum(1)
        )
        logs = np.log(self.weights) - distances / 2
        odds = np.exp(logs - logs.max(1, keepdims=True))
        return odds / odds.sum(1, keepdims=True)


def fisher_vectors(
    mixture: Mixture, points: np.ndarray, start: np.ndarray, stop: np.ndarray
) -> np.ndarray:
    """`[span, 2 * cluster * column]`: the gradients of each span's mean log-likelihood.

    With posteriors g, weight w and u = (x - mean) / deviation, they are mean(g u) / sqrt(w) for
    the means and mean(g (u^2 - 1)) / sqrt(2 w) for the deviations: the plain gradients over the
    root of their Fisher information. An empty span gives zeros.
    """
    mixture = mixture.floored()
    points = points.astype(np.float64)
    posteriors = mixture.posteriors(points)
    powers = np.hstack([np.ones((len(points), 1)), points, points**2])
    # Running sums at the spans' edges only: the cost does not grow with the window.
    edges, position = np.unique(np.concatenate([start, stop]), return_inverse=True)
    running = np.zeros((len(edges), len(mixture.weights), powers.shape[1]))
    for index in range(1, len(edges)):
        between = slice(edges[index - 1], edges[index])
        running[index] = running[index - 1] + posteriors[between].T @ powers[between]
    vectors = np.empty((len(start), 2, *mixture.means.shape), np.float32)
    at_start, at_stop = np.split(position, 2)
    for cluster, (weight, mean, variance) in enumerate(zip(*mixture, strict=True)):
        sums = running[at_stop, cluster] - running[at_start, cluster]
        sums /= np.maximum(stop - start, 1)[:, None]
        share, first, second = np.split(sums, [1, 1 + len(mean)], axis=1)
        spread = (second - 2 * mean * first + mean**2 * share) / variance
        vectors[:, 0, cluster] = (first - mean * share) / np.sqrt(weight * variance)
        vectors[:, 1, cluster] = (spread - share) / np.sqrt(2 * weight)
    return vectors.reshape(len(start), -1)


def improved(vectors: np.ndarray) -> np.ndarray:
    """The signed square root of each value, then unit length."""
    lengths = np.sqrt(np.abs(vectors).sum(1, keepdims=True))
    return np.sign(vectors) * np.sqrt(np.abs(vectors)) / np.where(lengths > 0, lengths, 1)


class FisherVectors(Representation):
    """Of the standardised descriptors. A subclass puts its own spaces in their place."""

    def __init__(
        self,
        *,
        clusters: int,
        frames: int,
        window: float | None,
        improved: bool,
        components: int | None,
    ) -> None:
        super().__init__(components)
        self._clusters = clusters
        self._window = window
        self._improved = improved
        self.sampled_frames = frames

    def learn(self, sample: np.ndarray, random: np.random.Generator) -> None:
        self._state |= Mixture.fitted(sample, self._clusters, random)._asdict()

    def spaces(self, frames: np.ndarray) -> list[tuple[Mixture, np.ndarray]]:
        """For each part of the vector, a mixture and the frames as points in its space."""
        return [(Mixture(*(self._state[name] for name in Mixture._fields)), frames)]

    def transform(self, stream: Stream, steps: np.ndarray, rate: float) -> np.ndarray:
        found = present(stream.values)
        start, stop = spans(stream.times[found], steps, self._window)
        parts = [
            fisher_vectors(mixture, points, start, stop)
            for mixture, points in self.spaces(self.standardised(stream.values[found]))
        ]
        return np.hstack([improved(part) if self._improved else part for part in parts])
