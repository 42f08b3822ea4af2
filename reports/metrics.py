"""Metrics: pure functions of a gold standard and a prediction, computed in float64.

Rows without gold (NaN or None) are left out. A missing or infinite prediction for a labelled row
makes the score NaN, so that a broken model is never scored on a smaller, easier sample.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import nan, sqrt

import numpy as np
from numpy.typing import ArrayLike


def ccc(gold: ArrayLike, prediction: ArrayLike) -> float:
    """Concordance correlation coefficient (Lin 1989), with the divisor N.

        2 cov(g, p) / (var(g) + var(p) + (mean(g) - mean(p))^2)

    It is 0 where one side is constant, and NaN where both are the same constant.

    >>> round(ccc([0, 1, 2], [0, 1, 1]), 4)
    0.6667
    """
    g, p = _numbers(gold, prediction)
    if not g.size:
        return nan
    covariance, gold_variance, predicted_variance = _moments(g, p)
    return _ratio(2 * covariance, gold_variance + predicted_variance + (g - p).mean() ** 2)


def pcc(gold: ArrayLike, prediction: ArrayLike) -> float:
    """Pearson's correlation coefficient. It is NaN where either side is constant.

        cov(g, p) / sqrt(var(g) var(p))

    >>> round(pcc([0, 1, 2], [0, 1, 1]), 4)
    0.866
    """
    g, p = _numbers(gold, prediction)
    if not g.size:
        return nan
    covariance, gold_variance, predicted_variance = _moments(g, p)
    return _ratio(covariance, sqrt(gold_variance) * sqrt(predicted_variance))


def rmse(gold: ArrayLike, prediction: ArrayLike) -> float:
    """Root mean squared error.

        sqrt(mean((g - p)^2))

    >>> rmse([0, 1, 2, 3], [0, 1, 2, 7])
    2.0
    """
    g, p = _numbers(gold, prediction)
    return sqrt(_ratio(np.square(g - p).sum(), g.size))


def spearman(gold: ArrayLike, prediction: ArrayLike) -> float:
    """Spearman's rank correlation. Tied values share their mean rank.

        pcc(rank(g), rank(p))

    >>> round(spearman([0, 1, 2], [1, 10, 1000]), 4)
    1.0
    """
    g, p = _numbers(gold, prediction)
    return pcc(_ranks(g), _ranks(p))


def uar(gold: ArrayLike, prediction: ArrayLike) -> float:
    """Unweighted average recall, over the classes in the gold standard.

        mean over classes of hits / (hits + misses)

    >>> uar(["sad", "sad", "sad", "glad"], ["sad", "sad", "sad", "sad"])
    0.5
    """
    hits, labelled, _ = _class_counts(gold, prediction)
    present = labelled > 0
    return _ratio((hits[present] / labelled[present]).sum(), present.sum())


def f1(gold: ArrayLike, prediction: ArrayLike) -> float:
    """Macro F1, over the classes in the gold standard or the prediction.

        mean over classes of 2 hits / (2 hits + misses + false alarms)

    >>> round(f1(["sad", "sad", "sad", "glad"], ["sad", "sad", "sad", "sad"]), 4)
    0.4286
    """
    hits, labelled, predicted = _class_counts(gold, prediction)
    return _ratio((2 * hits / (labelled + predicted)).sum(), hits.size)


def accuracy(gold: ArrayLike, prediction: ArrayLike) -> float:
    """The share of rows whose class is predicted right.

        hits / rows

    >>> accuracy(["sad", "sad", "sad", "glad"], ["sad", "sad", "sad", "sad"])
    0.75
    """
    hits, labelled, _ = _class_counts(gold, prediction)
    return _ratio(hits.sum(), labelled.sum())


@dataclass(frozen=True)
class Metric:
    function: Callable[[ArrayLike, ArrayLike], float]
    title: str
    higher_is_better: bool = True
    for_classes: bool = False


METRICS: dict[str, Metric] = {
    "ccc": Metric(ccc, "CCC"),
    "pcc": Metric(pcc, "PCC"),
    "rmse": Metric(rmse, "RMSE", higher_is_better=False),
    "spearman": Metric(spearman, "Spearman"),
    "uar": Metric(uar, "UAR", for_classes=True),
    "f1": Metric(f1, "Macro F1", for_classes=True),
    "accuracy": Metric(accuracy, "Accuracy", for_classes=True),
}


def _labelled(gold: np.ndarray, prediction: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows that have gold, or none at all if one of them lacks a prediction."""
    if gold.shape != prediction.shape:
        raise ValueError(
            f"The gold standard has shape {gold.shape} and the prediction {prediction.shape}: "
            "they must match."
        )
    known = _is_given(gold)
    if not known.all():
        gold, prediction = gold[known], prediction[known]
    return (gold, prediction) if _is_given(prediction).all() else (gold[:0], prediction[:0])


def _is_given(values: np.ndarray) -> np.ndarray:
    if values.dtype.kind == "f":
        return np.isfinite(values)
    return (values == values) & (values != np.array(None))  # NaN differs from itself


def _numbers(gold: ArrayLike, prediction: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    return _labelled(np.asarray(gold, np.float64), np.asarray(prediction, np.float64))


def _class_counts(gold: ArrayLike, prediction: ArrayLike) -> tuple[np.ndarray, ...]:
    """Per class: the rows predicted right, the rows labelled so, and the rows predicted so."""
    # A list of text would otherwise turn its NaN into a class called "nan".
    arrays = (x if isinstance(x, np.ndarray) else np.array(x, object) for x in (gold, prediction))
    classes, codes = np.unique(np.concatenate(_labelled(*arrays)), return_inverse=True)
    g, p = codes.reshape(2, -1)
    return tuple(np.bincount(rows, minlength=classes.size) for rows in (g[g == p], g, p))


def _moments(g: np.ndarray, p: np.ndarray) -> tuple[float, float, float]:
    """The covariance and both variances."""
    # Without its first value a constant is exactly zero, which its rounded mean would not make it.
    g, p = g - g[0], p - p[0]
    g -= g.mean()
    p -= p.mean()
    return (g * p).sum() / g.size, (g * g).sum() / g.size, (p * p).sum() / g.size


def _ranks(values: np.ndarray) -> np.ndarray:
    _, codes, ties = np.unique(values, return_inverse=True, return_counts=True)
    return (ties.cumsum() - (ties - 1) / 2)[codes]


def _ratio(numerator: float, denominator: float) -> float:
    return float(numerator / denominator) if denominator else nan
