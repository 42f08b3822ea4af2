"""Labels and predictions, moved between the raters' times and the model's steps."""

import numpy as np

from emolife.scenarios.frames import Trace

_DECIMALS = 6  # times that agree to a microsecond are the same time
_LONGEST_BRIDGE = 1.0  # seconds; or three of the trace's own hops, if that is more


def step_times(duration: float, rate: float) -> np.ndarray:
    """The model's steps. They depend on the recording alone, never on its labels."""
    return np.arange(int(duration * rate + 10**-_DECIMALS) + 1) / rate


def labels_at(steps: np.ndarray, trace: Trace, delay: float) -> np.ndarray:
    """What the raters said `delay` seconds after each step; NaN where they said nothing."""
    times, wanted = trace.times.round(_DECIMALS), (steps + delay).round(_DECIMALS)
    values = np.interp(wanted, times, trace.values, left=np.nan, right=np.nan)
    if len(times) > 1:
        hops = np.diff(times)
        gaps = hops > max(_LONGEST_BRIDGE, 3 * np.median(hops))
        before = np.clip(np.searchsorted(times, wanted, side="right") - 1, 0, len(hops) - 1)
        values[gaps[before] & (wanted > times[before]) & (wanted < times[before + 1])] = np.nan
    return values


def predictions_at(times: np.ndarray, outputs: np.ndarray, rate: float, delay: float) -> np.ndarray:
    """The model's outputs as a rater would have given them: `delay` late, holding the ends."""
    return np.interp(times - delay, np.arange(len(outputs)) / rate, outputs)
