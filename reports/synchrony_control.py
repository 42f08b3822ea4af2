"""Real partners against stand-ins: a permutation test, and the interval that inverts it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

LEVEL = 0.05
ALL = "All"
_PERMUTATIONS = 9_999


class Comparison(NamedTuple):
    dyads: int
    real: float  # the mean slope, with each dyad counted once
    stand_ins: float
    difference: float
    low: float  # this, `high` and `p` are NaN where no result could be significant
    high: float
    p: float


def compare(groups: Sequence[np.ndarray], seed: int) -> Comparison:
    """Each group is [first speaker, second speaker] of mean slopes, real pairs on its diagonal.

    If partners do not matter, every way to pair up a group is as likely as the real one. The
    interval holds each amount that, taken off the real pairs' slopes, leaves them unremarkable.
    """
    if not groups:
        return Comparison(0, *[math.nan] * 6)
    real = np.concatenate([group.diagonal() for group in groups])
    others = np.concatenate([(g.sum(axis=1) - g.diagonal()) / (len(g) - 1) for g in groups])
    means = len(real), real.mean(), others.mean(), (real - others).mean()
    if 2 / math.prod(math.factorial(len(group)) for group in groups) >= LEVEL:
        return Comparison(*means, *[math.nan] * 3)
    random = np.random.default_rng(seed)
    gains, moved = np.zeros((2, _PERMUTATIONS + 1))  # the first is the real pairing
    for group in groups:
        rows = np.arange(len(group))
        partners = random.permuted(np.tile(rows, (_PERMUTATIONS, 1)), axis=1)
        gains[1:] += (group.diagonal() - group[rows, partners]).sum(axis=1)
        moved[1:] += (partners != rows).sum(axis=1)
    p = 2 * min(np.mean(gains >= 0), np.mean(gains <= 0))
    # A pairing ties with the real one at this amount; one that moves nobody ties at any.
    ties = np.sort(gains[moved > 0] / moved[moved > 0])
    beyond = max(0, int(LEVEL / 2 * len(gains)) - (len(gains) - len(ties)))
    return Comparison(*means, ties[beyond], ties[-1 - beyond], min(p, 1.0))


def control_table(groups: Sequence[tuple[str, np.ndarray]], seed: int) -> pd.DataFrame:
    """A row for all the groups, then one for each of their cultures if there are several."""
    rows = [(ALL, *compare([slopes for _, slopes in groups], seed))]
    cultures = sorted({culture for culture, _ in groups})
    for name in cultures if len(cultures) > 1 else ():
        rows.append((name, *compare([one for culture, one in groups if culture == name], seed)))
    return pd.DataFrame(rows, columns=["culture", *Comparison._fields])
