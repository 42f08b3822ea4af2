"""Generated audio, video and tables, and the shortest way from a file to its descriptors."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import soundfile

from emolife.scenarios.descriptors.survey import survey
from emolife.scenarios.experience import Recording, Source
from emolife.scenarios.faults import DataError


def voice(seconds, rate=16_000, pitch=150.0):
    """A buzz with some vibrato, which is the same sound at any rate."""
    time = np.arange(round(seconds * rate)) / rate
    phase = 2 * np.pi * pitch * time + 2 * np.sin(2 * np.pi * 3 * time)
    return (0.15 * sum(np.sin(k * phase) / k for k in range(1, 24))).astype(np.float32)


def write_audio(path, samples, rate=16_000, **options):
    soundfile.write(path, samples, rate, **options)
    return path


def write_table(path, **columns):
    pd.DataFrame(columns).to_csv(path, index=False)
    return path


def write_video(path, pictures, times, sound=None, sound_from=0.0, codec="libx264", **options):
    av = pytest.importorskip("av")
    tick = Fraction(1, 25 if path.suffix == ".avi" else 1000)
    with path.open("wb") as file, av.open(file, "w", options=options) as container:
        height, width, _ = pictures[0].shape
        video = container.add_stream(codec, 25, width=width, height=height, time_base=tick)
        video.codec_context.time_base = tick
        if sound is not None:
            audio = container.add_stream("flac", 16_000, layout="mono")
            frame = av.AudioFrame.from_ndarray((sound[None] * 32_768).astype("i2"), "s16", "mono")
            frame.sample_rate, frame.time_base = 16_000, Fraction(1, 16_000)
            frame.pts = round(sound_from * 16_000)
            container.mux([*audio.encode(frame), *audio.encode()])
        for time, picture in zip(times, pictures, strict=True):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
            frame.pts, frame.time_base = round(time / tick), tick
            container.mux(video.encode(frame))
        container.mux(video.encode())
    return path


def brightening(count):
    """Noisy pictures whose mean brightness is 20 + 2 times their number."""
    noise = np.random.default_rng(0).integers(-15, 16, (count, 48, 64, 1)).repeat(3, axis=3)
    return (noise + 20 + 2 * np.arange(count)[:, None, None, None]).astype(np.uint8)


def cut(path, share=0.6):
    content = path.read_bytes()
    path.write_bytes(content[: int(len(content) * share)])
    return path


def recording(path, partition="train", column="audio", labels=None, **span):
    sources = {column: Source(path, **span)}
    return Recording(path.stem, "s", partition, sources, labels or {}, {}, f"row of {path.stem}")


def describe(method, path, **details):
    return survey([(recording(path, **details), method)])[0]


def faults_of(method, *recordings):
    with pytest.raises(DataError) as raised:
        survey([(each, method) for each in recordings])
    return raised.value.faults
