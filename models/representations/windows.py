"""Windows of time over a stream's frames."""

import numpy as np

_SLACK = 1e-6  # seconds: rounding must not decide on which side of an edge a frame falls


def spans(
    times: np.ndarray, steps: np.ndarray, window: float | None, closed: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """The frames `start:stop` of the window centred on each step, or of one window for them all.

    A frame on a window's end belongs to the next one, unless windows are `closed`.
    """
    if window is None:
        return np.array([0]), np.array([len(times)])
    end = window / 2 + (_SLACK if closed else -_SLACK)
    return np.searchsorted(times, steps - window / 2 - _SLACK), np.searchsorted(times, steps + end)


def means(values: np.ndarray, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
    """Each span's mean, in float64; 0 for an empty one. The cost does not grow with the window."""
    running = np.zeros((len(values) + 1, values.shape[1]))
    np.cumsum(values, axis=0, dtype=np.float64, out=running[1:])
    return (running[stop] - running[start]) / np.maximum(stop - start, 1)[:, None]
