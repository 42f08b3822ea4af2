"""Bags of audio or video words (thesis 3.1.2.1), with openXBOW's windows and logarithm."""

from itertools import pairwise

import numpy as np

from emolife.models.representations.base import Representation, Stream, present
from emolife.models.representations.windows import spans

NOMINAL_FRAMES = 400  # 4 s at 100 Hz, the challenges' bags, whose scale ours then share
_EMPTY_COUNT = 0.001  # what openXBOW puts in every bin of a window without frames
_DISTANCES_AT_ONCE = 1_000_000


class BagOfWords(Representation):
    """log10(1 + count) of each word in the window around each step."""

    def __init__(
        self,
        words: int = 100,
        assignments: int = 1,
        window: float | None = 4.0,
        counts: str = "scaled",
        components: int | None = None,
    ) -> None:
        super().__init__(components)
        self._words = words
        self._assignments = assignments
        self._window = window
        self._scaled = counts == "scaled"
        self.sampled_frames = 4 * words

    def learn(self, sample: np.ndarray, random: np.random.Generator) -> None:
        self._state["codebook"] = codebook_from(sample, self._words)

    def transform(self, stream: Stream, steps: np.ndarray, rate: float) -> np.ndarray:
        times, words = self._quantised(stream)
        start, stop = spans(times, steps, self._window, closed=True)
        counts = histograms(words, start, stop, self._words)
        if self._scaled:
            counts *= (NOMINAL_FRAMES / np.maximum(stop - start, 1))[:, None]
        else:
            counts[stop == start] = _EMPTY_COUNT
        return np.log10(1 + counts)

    def _quantised(self, stream: Stream) -> tuple[np.ndarray, np.ndarray]:
        """The times of what is counted, and its words as `[time, assignment]`."""
        found = present(stream.values)
        frames = self.standardised(stream.values[found])
        return stream.times[found], nearest(frames, self._state["codebook"], self._assignments)


def codebook_from(sample: np.ndarray, size: int) -> np.ndarray:
    """The first distinct rows of a sample that is in random order."""
    # Silence repeats one frame many times, and its copies would be words that nothing uses.
    distinct = np.sort(np.unique(sample, axis=0, return_index=True)[1])
    return sample[np.resize(distinct, size)]


def nearest(frames: np.ndarray, codebook: np.ndarray, count: int) -> np.ndarray:
    """`[frame, count]`: the nearest words by Euclidean distance (eqs. 3.22, 3.23)."""
    half_norms = (codebook**2).sum(1) / 2
    words = np.empty((len(frames), count), np.int64)
    size = max(_DISTANCES_AT_ONCE // len(codebook), 1)
    for first in range(0, len(frames), size):
        farness = half_norms - frames[first : first + size] @ codebook.T
        words[first : first + size] = _least(farness, count)
    return words


def _least(values: np.ndarray, count: int) -> np.ndarray:
    """Where each row's `count` least values are. Of equals the first wins, as in openXBOW."""
    if count == 1:
        return values.argmin(1)[:, None]
    # Several times as fast as argpartition, since only partition is vectorised.
    chosen = values <= np.partition(values, count - 1)[:, count - 1, None]
    for row in np.flatnonzero(np.count_nonzero(chosen, axis=1) != count):
        chosen[row] = False
        chosen[row, values[row].argsort(kind="stable")[:count]] = True
    return np.flatnonzero(chosen).reshape(-1, count) % values.shape[1]


def histograms(words: np.ndarray, start: np.ndarray, stop: np.ndarray, size: int) -> np.ndarray:
    """Each span's histogram (eq. 3.24), as a difference of running counts at its edges."""
    edges, position = np.unique(np.concatenate([start, stop]), return_inverse=True)
    next_edge = np.searchsorted(edges, np.arange(len(words)), side="right")
    bins = (next_edge[:, None] * size + words).ravel()
    counts = np.bincount(bins, minlength=(len(edges) + 1) * size)
    running = counts.astype(np.int32).reshape(-1, size)
    for before, row in pairwise(running):  # cumsum would stride down each column in turn
        row += before
    at_start, at_stop = np.split(running[position], 2)
    return (at_stop - at_start).astype(np.float32)
