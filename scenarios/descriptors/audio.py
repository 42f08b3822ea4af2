"""Audio files, read through libsndfile, and the one form in which extractors get sound."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
import soundfile
import soxr

from emolife.scenarios.experience import Source
from emolife.scenarios.faults import DataError

RATE = 16_000
# openSMILE casts to 16 bits without clipping, so that +1.0 would become -1.0.
LOUDEST = 32_767 / 32_768

# Consecutive stretches of mono float32 samples, each with the file's rate.
Blocks = Iterable[tuple[np.ndarray, int]]


def audio_blocks(source: Source) -> Iterator[tuple[np.ndarray, int]]:
    try:
        with source.path.open("rb") as raw, soundfile.SoundFile(raw) as file:
            rate = file.samplerate
            first = min(round((source.start or 0) * rate), file.frames)
            last = file.frames if source.end is None else min(round(source.end * rate), file.frames)
            if first:
                file.seek(first)
            while first < last:
                block = file.read(min(last - first, 1 << 18), "float32", always_2d=True)
                if not len(block):
                    raise DataError(f"{source.path} is truncated.")
                first += len(block)
                yield block.mean(axis=1), rate
    except soundfile.LibsndfileError as error:
        raise DataError(f"{source.path} cannot be read as audio: {error.error_string}") from None


def conform(blocks: Blocks) -> np.ndarray:
    """The blocks as one array at `RATE`, within the range of 16-bit audio."""
    blocks = iter(blocks)
    first = next(blocks)
    resampler = soxr.ResampleStream(first[1], RATE, num_channels=1)
    pieces = [resampler.resample_chunk(block) for block, _ in chain([first], blocks)]
    samples = np.concatenate([*pieces, resampler.resample_chunk(first[0][:0], last=True)])
    return samples.clip(-1, LOUDEST, out=samples)
