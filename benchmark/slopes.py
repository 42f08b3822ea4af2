"""Synchrony's measure (Han 2020, section 3.4.2): a speaker's error on the other's autoencoder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from emolife.benchmark.rooms import Conditions, Levels
from emolife.models.autoencoders import Autoencoder, AutoencoderOptions, train
from emolife.models.seeding import seed_for
from emolife.scenarios.frames import Frames
from emolife.scenarios.talks import Talk, Voice

_CURVE_POINTS = 90
_FRAMES_AT_ONCE = 2048
_ROUNDING = 1e-6  # a descriptor that varies by less than this share of its mean is constant


@dataclass(frozen=True)
class Pair:
    """Two voices to be analysed as one conversation, whether or not they met."""

    voices: Talk
    conditions: Mapping[str, Conditions]  # by conversation; none for those left as recorded


@dataclass(frozen=True)
class Course:
    """One speaker's RMSE on the partner's autoencoder, over time."""

    slope: float  # per minute
    intercept: float
    curve: np.ndarray  # [point, 2]: minutes, and the mean RMSE around then
    own_error: float  # the held-out RMSE of this speaker's own autoencoder
    rounds: int  # for which that was trained


def levels_of(voice: Voice) -> tuple[int, Levels]:
    """The number of its frames, and their statistics."""
    values = voice.speech().values
    early, late = map(_moments, np.array_split(values, 2))
    return len(values), Levels(*_moments(values), late[0] - early[0], late[1] - early[1])


def courses(
    pairs: Sequence[Pair], options: AutoencoderOptions, seed: int
) -> list[tuple[Course, Course]]:
    """Each pair's two courses. All their autoencoders are trained as one batch."""
    voices = [voice for pair in pairs for voice in pair.voices]
    heard = {voice: voice.speech() for voice in dict.fromkeys(voices)}
    standard = [values for pair in pairs for values in _standardised(pair, heard)]
    # A speaker starts from the same weights with every partner, so the control has less noise.
    seeds = [seed_for(seed, "autoencoder", voice.conversation, voice.speaker) for voice in voices]
    networks = train([_filled(values) for values in standard], seeds, options)
    found = [
        _course(heard[voice].times / 60, standard[index], networks[index], networks[index ^ 1])
        for index, voice in enumerate(voices)
    ]
    return list(zip(found[::2], found[1::2], strict=True))


def _standardised(pair: Pair, heard: Mapping[Voice, Frames]) -> list[np.ndarray]:
    both = np.concatenate([heard[voice].values for voice in pair.voices])
    parts = np.split(both, [len(heard[pair.voices[0]].values)])
    for voice, values in zip(pair.voices, parts, strict=True):
        if voice.conversation in pair.conditions:
            gain, offset = pair.conditions[voice.conversation]
            values[:] = values * gain + offset
    mean, deviation = _moments(both)
    both -= mean.astype(np.float32)
    both /= np.where(deviation > 0, deviation, np.inf).astype(np.float32)
    return parts


def _moments(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and deviation where it is not missing; both are 0 if it always is."""
    present = ~np.isnan(values)
    count = np.maximum(present.sum(axis=0), 1)
    mean = _filled(values).sum(axis=0, dtype=np.float64) / count
    centred = _filled(values - mean.astype(np.float32))
    deviation = np.sqrt(np.einsum("ij,ij->j", centred, centred, dtype=np.float64) / count)
    return mean, np.where(deviation > _ROUNDING * np.abs(mean), deviation, 0)


def _filled(values: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values), 0, values)


def _course(
    minutes: np.ndarray, values: np.ndarray, own: Autoencoder, partners: Autoencoder
) -> Course:
    blocks = np.split(values, range(_FRAMES_AT_ONCE, len(values), _FRAMES_AT_ONCE))
    errors = np.concatenate([_frame_errors(block, partners) for block in blocks])
    slope, intercept = np.polyfit(minutes, errors.astype(np.float64), 1)
    count, *sums = (
        np.histogram(minutes, _CURVE_POINTS, weights=weights)[0]
        for weights in (None, minutes, errors)
    )
    curve = np.column_stack(sums)[count > 0] / count[count > 0, None]
    return Course(float(slope), float(intercept), curve, own.curve[-1], len(own.curve))


def _frame_errors(values: np.ndarray, network: Autoencoder) -> np.ndarray:
    """Each frame's RMSE over the descriptors that it has."""
    squares = np.square(network.reconstruct(_filled(values)) - values)
    return np.asarray(np.sqrt(_filled(squares).sum(axis=1) / (~np.isnan(values)).sum(axis=1)))
