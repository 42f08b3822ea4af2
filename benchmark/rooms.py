"""Evening out what partners share for no reason of their own, such as a room or a microphone.

Such partners are closer than strangers, so a drift that everyone has would show more in real pairs
than with stand-ins, and pass for synchrony. Arrays here are [conversation, speaker, descriptor].
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from emolife.benchmark.stand_ins import Dyad
from emolife.scenarios.talks import Voice

_CORRELATED = 1.645  # standard deviations: a one-sided test at 5%
_DOUBT = 3  # standard errors

Conditions = tuple[np.ndarray, np.ndarray]  # a gain and then an offset for each descriptor


class Levels(NamedTuple):
    """Each descriptor's statistics in one voice."""

    mean: np.ndarray
    deviation: np.ndarray
    mean_trend: np.ndarray  # from the first half of its speech to the second
    deviation_trend: np.ndarray


def evened_conditions(
    dyads: Sequence[Dyad], levels: Mapping[Voice, Levels]
) -> dict[str, Conditions]:
    """By conversation, what makes strangers differ only as partners do; nothing if they do.

    Both partners move alike, which leaves their own slopes as they are.
    """
    talks = [talk for dyad in dyads for talk in dyad.talks]
    culture = np.array([dyad.culture for dyad in dyads for _ in dyad.talks])
    stacked = np.array([[levels[voice] for voice in talk] for talk in talks])
    means, deviations, mean_trends, deviation_trends = stacked.transpose(2, 0, 1, 3)
    deviations = np.where((deviations > 0).all(axis=(0, 1)), deviations, 1)
    scales = np.log(deviations)
    firsts = np.cumsum([0, *(len(dyad.talks) for dyad in dyads[:-1])])  # a dyad counts once
    if not _partners_are_alike(np.dstack([means, scales])[firsts], culture[firsts]):
        return {}
    gains = np.exp(_shift(scales, deviation_trends / deviations, culture))[:, None]
    centres, unit = means.mean(axis=1, keepdims=True), np.exp(scales.mean(axis=(0, 1)))
    means = centres + gains * (means - centres)
    shifts = unit * _shift(means / unit, gains * mean_trends / unit, culture)
    offsets = (centres * (1 - gains))[:, 0] + shifts
    return {talk[0].conversation: (gains[row, 0], offsets[row]) for row, talk in enumerate(talks)}


def _partners_are_alike(levels: np.ndarray, culture: np.ndarray) -> bool:
    """Whether partners' levels agree more than they do in random pairings."""
    centred = _centred(levels, culture)
    standard = _ratio(centred, centred.std(axis=(0, 1)))
    agreement, variance = 0.0, 0.0
    for name in sorted(set(culture)):
        first, second = standard[culture == name].transpose(1, 0, 2)
        products = first @ second.T
        agreement += np.trace(products)
        variance += np.square(products).sum() / max(len(products) - 1, 1)
    return bool(agreement > _CORRELATED * math.sqrt(variance))


def _shift(levels: np.ndarray, trends: np.ndarray, culture: np.ndarray) -> np.ndarray:
    """What to add to each conversation, for its two speakers' levels to be those of strangers.

    Between strangers, the centre of two levels behaves like half their difference, which no room
    touches. It varies as much, and goes with the trends as much, as where everyone nears one voice.
    The second is held to what the recorded centres allow, since following a partner looks alike.
    """
    (centre, half), (centre_trend, half_trend) = (
        _centre_and_half(_centred(one, culture)) for one in (levels, trends)
    )
    recorded, doubt = _regression(centre, centre_trend)
    weight = np.clip(_regression(half, half_trend)[0], recorded - doubt, recorded + doubt)
    rest, wanted = centre - weight * centre_trend, (half - weight * half_trend).std(axis=0)
    return np.asarray(rest * (_ratio(wanted, rest.std(axis=0)) - 1))


def _regression(levels: np.ndarray, trends: np.ndarray) -> tuple[float, float]:
    """One weight of the trends for all descriptors, and how far off it could be."""
    size = np.square(trends).sum()
    weight = _ratio((levels * trends).sum(), size)
    error = np.linalg.norm(((levels - weight * trends) * trends).sum(axis=1))
    return float(weight), _DOUBT * float(_ratio(np.asarray(error), size))


def _centre_and_half(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return values.mean(axis=1), (values[:, 0] - values[:, 1]) / 2


def _centred(values: np.ndarray, culture: np.ndarray) -> np.ndarray:
    centred = values.copy()
    for name in set(culture):
        centred[culture == name] -= values[culture == name].mean(axis=0)
    return centred


def _ratio(values: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Zero where there is nothing to divide by."""
    return np.asarray(values / np.where(sizes > 0, sizes, np.inf))
