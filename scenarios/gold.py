"""Gold standards from several raters. Ratings are [frame, rater], with NaN where missing."""

from collections import Counter
from collections.abc import Sequence

import numpy as np


def mean(ratings: np.ndarray) -> np.ndarray:
    return _weighted_mean(ratings, np.ones(ratings.shape[1]))


def ewe(ratings: np.ndarray) -> np.ndarray:
    """The evaluator weighted estimator: each rater counts by their mean CCC with the others.

    Negative weights become 0. Where no rater with a weight is left, all count equally.
    """
    weighted = _weighted_mean(ratings, np.nan_to_num(_reliability(ratings)).clip(min=0))
    return np.where(np.isnan(weighted), mean(ratings), weighted)


def centred(ratings: np.ndarray) -> np.ndarray:
    """RECOLA's: the mean of the raters' centred traces, plus their means weighted as for EWE.

    Negative weights stay, as in the AVEC scripts. They can throw the offset anywhere, so it is
    kept within the raters' own means.
    """
    ratings = ratings[:, ~np.isnan(ratings).all(axis=0)]
    means, weights = mean(ratings.T), np.nan_to_num(_reliability(ratings))
    offset = weights @ means / weights.sum() if weights.sum() > 0 else means.mean()
    return np.asarray(mean(ratings - means) + np.clip(offset, means.min(), means.max()))


MERGERS = {"mean": mean, "ewe": ewe, "centred": centred}


def majority(votes: Sequence[str]) -> str | None:
    """The class with the most votes; None for a tie."""
    ranked = Counter(votes).most_common(2)
    return ranked[0][0] if len(ranked) == 1 or ranked[0][1] > ranked[1][1] else None


def disagreement(ratings: np.ndarray) -> np.ndarray:
    """The raters' standard deviation per frame, with divisor n - 1 (Han 2020, eq. 3.35)."""
    squares = np.nansum((ratings - mean(ratings)[:, None]) ** 2, axis=1)
    return np.sqrt(_ratio(squares, (~np.isnan(ratings)).sum(axis=1) - 1))


def agreement(ratings: np.ndarray) -> float:
    """The raters' mean CCC with one another; NaN if no pair has one."""
    return float(mean(_pairwise_ccc(ratings).reshape(1, -1))[0])


def vote_agreement(votes: Sequence[str]) -> float:
    """The share of pairs of raters who chose the same class; NaN for one rater."""
    pairs = len(votes) * (len(votes) - 1)
    return sum(n * (n - 1) for n in Counter(votes).values()) / pairs if pairs else np.nan


def _reliability(ratings: np.ndarray) -> np.ndarray:
    return mean(_pairwise_ccc(ratings))


def _pairwise_ccc(ratings: np.ndarray) -> np.ndarray:
    """[rater, rater] over the frames that both rated; NaN on the diagonal and where undefined."""
    present = (~np.isnan(ratings)).astype(float)
    values = np.nan_to_num(ratings - mean(ratings.reshape(1, -1)))
    counts = present.T @ present
    counts[counts < 2] = 0
    means = _ratio(values.T @ present, counts)
    squares = _ratio((values**2).T @ present, counts)
    covariance = _ratio(values.T @ values, counts) - means * means.T
    spread = squares + squares.T - 2 * means * means.T
    # Sums of many frames leave rounding noise where a constant trace should give exactly 0.
    noise = 1e-10 * (squares + squares.T) + 1e-24
    ccc = _ratio(2 * covariance * (abs(covariance) > noise), spread * (spread > noise))
    np.fill_diagonal(ccc, np.nan)
    return ccc


def _weighted_mean(ratings: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return _ratio(np.nan_to_num(ratings) @ weights, ~np.isnan(ratings) @ weights)


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.divide(above, below, out=np.full(above.shape, np.nan), where=below > 0)
