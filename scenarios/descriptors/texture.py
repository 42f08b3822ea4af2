"""LGBP-TOP: local Gabor binary patterns from three orthogonal planes (thesis 4.2.1)."""

from collections.abc import Iterable, Iterator
from itertools import chain, product

import numpy as np
from scipy import fft

from emolife.scenarios.descriptors.gaps import with_gaps
from emolife.scenarios.experience import Source
from emolife.scenarios.frames import Frames

SIDE = 64  # pixels with a pattern, along each side of the face
WAVELENGTHS = (4, 8, 16)  # pixels
ORIENTATIONS = (0, 30, 60, 90, 120, 150)  # degrees
PLANES = {"xy": (3, 2), "xt": (3, 0), "yt": (2, 0)}  # axes of [time, filter, y, x]
BINS = 59

_BORDER = 16  # pixels around the face, for the filters to run out in
_CROP = SIDE + 2 * _BORDER
_RING = ((-1, -1), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0))


def _uniform_bins() -> np.ndarray:
    """A bin for each of the 58 patterns with at most two changes around the ring, and one more."""
    codes = np.arange(256, dtype=np.uint8)
    uniform = np.bitwise_count(codes ^ (codes << 1 | codes >> 7)) <= 2
    return np.where(uniform, uniform.cumsum() - 1, BINS - 1)


def _gabor_bank() -> np.ndarray:
    """The filters' spectra: Gaussians an octave wide, with no response to brightness."""
    across, down = np.meshgrid(fft.fftfreq(_CROP), fft.fftfreq(_CROP))
    frequencies = across + 1j * down
    centres = np.array(
        [np.exp(1j * np.radians(a)) / length for length, a in product(WAVELENGTHS, ORIENTATIONS)]
    )[:, None, None]
    bank = np.exp(-0.5 * (np.abs(frequencies - centres) / (0.28 * np.abs(centres))) ** 2)
    bank[:, 0, 0] = 0
    return bank.astype(np.float32)


_UNIFORM, _BANK = _uniform_bins(), _gabor_bank()


def gabor_magnitudes(crop: np.ndarray) -> np.ndarray:
    """[filter, y, x] for the middle of an RGB crop, and one pixel more on each side."""
    responses = fft.ifft2(fft.fft2(crop.mean(axis=2, dtype=np.float32)) * _BANK)
    middle = slice(_BORDER - 1, 1 - _BORDER)
    magnitudes: np.ndarray = np.abs(responses[:, middle, middle])
    return magnitudes


def histograms(volume: np.ndarray, blocks: int) -> np.ndarray:
    """[plane, filter, block, bin], as shares, for the middle one of three frames' magnitudes."""
    filters, side = volume.shape[1], volume.shape[2] - 2

    def shifted(steps: dict[int, int]) -> np.ndarray:
        time, y, x = (1 + steps.get(axis, 0) for axis in (0, 2, 3))
        return volume[time, :, y : y + side, x : x + side]

    band = np.arange(side) * blocks // side
    cells = (np.arange(filters)[:, None, None] * blocks + band[:, None]) * blocks + band
    counts = []
    for axes in PLANES.values():
        codes = np.zeros(cells.shape, np.uint8)
        for bit, steps in enumerate(_RING):
            neighbour = shifted(dict(zip(axes, steps, strict=True)))
            codes |= (neighbour >= shifted({})).view(np.uint8) << bit
        bins = (cells * BINS + _UNIFORM[codes]).ravel()
        counts.append(np.bincount(bins, minlength=filters * blocks**2 * BINS))
    return np.reshape(counts, (len(PLANES), filters, blocks**2, BINS)) / (side / blocks) ** 2


def volumes(
    frames: Iterable[tuple[float, np.ndarray | None]],
) -> Iterator[tuple[float, np.ndarray | None]]:
    """Each frame between its neighbours. It stands in itself for one that is missing."""
    following = chain(frames, [(0.0, None)])
    before, (time, now) = None, next(following)
    for next_time, after in following:
        trio = [now if frame is None else frame for frame in (before, now, after)]
        yield time, None if now is None else np.array(trio)
        before, time, now = now, next_time, after


class LgbpTop:
    def __init__(self, predictor: str, rate: float | None, blocks: int) -> None:
        from emolife.scenarios.descriptors.faces import Tracker

        self.tracker, self.rate, self.blocks = Tracker(predictor), rate, blocks
        names = product(PLANES, WAVELENGTHS, ORIENTATIONS, range(blocks**2), range(BINS))
        self.columns = ["{}_{}px_{}deg_block{}_bin{}".format(*name) for name in names]

    def from_video(self, source: Source) -> Frames:
        magnitudes = (
            (time, gabor_magnitudes(face.crop(_CROP, margin=0.4)) if face else None)
            for time, face in self.tracker.follow(source, self.rate)
        )
        rows = (
            (time, None if volume is None else histograms(volume, self.blocks).ravel())
            for time, volume in volumes(magnitudes)
        )
        return with_gaps(rows, self.columns)
