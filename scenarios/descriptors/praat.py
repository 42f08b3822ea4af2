"""The acoustic descriptors of Li and Lee (2018, section 2.2.1), from Praat."""

import numpy as np
import parselmouth

from emolife.scenarios.descriptors.audio import RATE, at_least
from emolife.scenarios.descriptors.smile import slopes
from emolife.scenarios.frames import Frames

_WINDOW, _STEP = 0.025, 0.01  # seconds
_LOWEST_PITCH = 75.0  # Hz, Praat's default
_SHORTEST = 0.1  # seconds; intensity needs 6.4 periods of the lowest pitch
_DITHER = 2.0**-16  # half a step of 16-bit audio
_STATIC = (*(f"mfcc{number}" for number in range(13)), "pitch", "intensity")
_COLUMNS = tuple(name + suffix for suffix in ("", "_de", "_de_de") for name in _STATIC)


class Praat:
    def from_audio(self, samples: np.ndarray) -> Frames:
        padded = at_least(samples, _SHORTEST)
        # Praat puts digital silence at -300 dB, which would swamp every mean and deviation.
        dither = np.random.default_rng(0).normal(0, _DITHER, len(padded))
        sound = parselmouth.Sound(padded + dither, RATE)
        cepstra = sound.to_mfcc(12, _WINDOW, _STEP)
        pitch = sound.to_pitch(_STEP, _LOWEST_PITCH)
        intensity = sound.to_intensity(_LOWEST_PITCH, _STEP)
        times = cepstra.xs()
        # The nearest frame's pitch: between a voiced and an unvoiced one there is no mean.
        nearest = ((times - pitch.x1) / _STEP + 0.501).astype(int).clip(0, pitch.nx - 1)
        static = np.column_stack(
            [
                cepstra.to_array().T,
                pitch.selected_array["frequency"][nearest],
                np.interp(times, intensity.xs(), intensity.values[0]),
            ]
        )
        values = np.hstack([static, deltas := slopes(static), slopes(deltas)])
        heard = max(1, int(np.searchsorted(times, len(samples) / RATE)))
        return Frames(times[:heard], values[:heard], _COLUMNS)
