"""Numbers over time."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Frames:
    """A stream of descriptors. One frame alone describes its whole recording."""

    times: np.ndarray  # [frame], float64 seconds from the recording's start, rising
    values: np.ndarray  # [frame, column], float32, NaN where missing
    columns: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Trace:
    """One target's gold standard, at the times that the raters gave it."""

    times: np.ndarray  # [frame], float64 seconds from the recording's start, rising
    values: np.ndarray  # [frame], float64, NaN where missing
    disagreement: np.ndarray | None = None  # [frame], the raters' deviation (thesis eq. 3.35)
