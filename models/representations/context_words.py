"""Bags of context-aware words (thesis 3.1.2.2): a bag whose words are short bags of frames."""

from collections.abc import Iterable, Iterator

import numpy as np

from emolife.models.representations.bag_of_words import (
    BagOfWords,
    codebook_from,
    histograms,
    nearest,
)
from emolife.models.representations.base import Sample, Stream, present
from emolife.models.representations.windows import spans

_NOMINAL_RATE = 100  # frames a second at which a sub-bag holds openXBOW's plain counts
_COUNTS_AT_ONCE = 1_000_000
_FEWEST_SAMPLED = 1_000  # sub-bags repeat, and a small sample would lack distinct ones


class BagOfContextWords(BagOfWords):
    """The second stage counts as if each window held 400 sub-bags, so hops may differ."""

    def __init__(
        self,
        words: int = 100,
        assignments: int = 1,
        window: float | None = 4.0,
        sub_words: int | None = None,
        sub_assignments: int | None = None,
        sub_window: float = 0.1,
        sub_hop: float = 0.04,
        training_sub_hop: float | None = None,
        components: int | None = None,
    ) -> None:
        super().__init__(words, assignments, window, "scaled", components)
        self._sub_words = sub_words or words
        self._sub_assignments = sub_assignments or assignments
        self._sub_window = sub_window
        self._sub_hop = sub_hop
        self._training_sub_hop = training_sub_hop or sub_hop
        self.sampled_frames = 4 * self._sub_words

    def fit(self, train: Iterable[Stream], random: np.random.Generator) -> None:
        super().fit(train, random)
        sample = Sample(random)
        for stream in train:
            for _, sub_bags in self._sub_bags(stream, self._training_sub_hop):
                sample.add(sub_bags, max(4 * self._words, _FEWEST_SAMPLED))
        self._state["codebook"] = codebook_from(sample.frames(), self._words)

    def learn(self, sample: np.ndarray, random: np.random.Generator) -> None:
        self._state["sub_codebook"] = codebook_from(sample, self._sub_words)

    def _quantised(self, stream: Stream) -> tuple[np.ndarray, np.ndarray]:
        hop = self._training_sub_hop if self.training else self._sub_hop
        times, words = [np.empty(0)], [np.empty((0, self._assignments), np.int64)]
        for centres, sub_bags in self._sub_bags(stream, hop):
            times.append(centres)
            words.append(nearest(sub_bags, self._state["codebook"], self._assignments))
        return np.concatenate(times), np.concatenate(words)

    def _sub_bags(self, stream: Stream, hop: float) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The centres and log counts of the sub-bags that hold any frame, a block at a time."""
        found = present(stream.values)
        frames = self.standardised(stream.values[found])
        words = nearest(frames, self._state["sub_codebook"], self._sub_assignments)
        # From the first frame on, so that a sub-bag one frame long is centred on its frame.
        centres = np.arange(stream.times[0], stream.times[-1] + hop / 2, hop)
        starts, stops = spans(stream.times[found], centres, self._sub_window)
        filled = np.flatnonzero(stops > starts)
        size = max(_COUNTS_AT_ONCE // self._sub_words, 1)
        for first in range(0, len(filled), size):
            block = filled[first : first + size]
            start, stop, offset = starts[block], stops[block], starts[block[0]]
            inside = words[offset : stop[-1]]
            counts = histograms(inside, start - offset, stop - offset, self._sub_words)
            counts *= (_NOMINAL_RATE * self._sub_window / (stop - start))[:, None]
            yield centres[block], np.log10(1 + counts)
