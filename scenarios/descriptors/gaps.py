"""Frames in which no face was found."""

from collections.abc import Iterable, Sequence

import numpy as np

from emolife.scenarios.frames import Frames

_COLUMNS_AT_ONCE = 256  # a spline takes ten times the memory of its data


def with_gaps(rows: Iterable[tuple[float, np.ndarray | None]], columns: Sequence[str]) -> Frames:
    """Timed rows as frames, which are NaN where there is no row."""
    gap = np.full(len(columns), np.nan)
    row_type = np.dtype([("time", np.float64), ("values", np.float32, (len(columns),))])
    table = np.fromiter(((time, gap if row is None else row) for time, row in rows), row_type)
    return Frames(table["time"], table["values"], tuple(columns))


def bridged(times: np.ndarray, values: np.ndarray) -> np.ndarray:
    """With PCHIP over the frames that have a NaN. The first and last whole frames are held."""
    whole = ~np.isnan(values).any(axis=1)
    if whole.all() or not whole.any():
        return values
    filled = values.copy()
    if whole.sum() == 1:
        filled[~whole] = values[whole]
        return filled

    from scipy.interpolate import PchipInterpolator

    known = times[whole]
    wanted = times[~whole].clip(known[0], known[-1])
    for first in range(0, values.shape[1], _COLUMNS_AT_ONCE):
        columns = slice(first, first + _COLUMNS_AT_ONCE)
        filled[~whole, columns] = PchipInterpolator(known, values[whole, columns])(wanted)
    return filled
