"""From a partition's descriptors to what a model reads: the represent stage, and its use."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np
from cachetools import LRUCache, cached
from safetensors.numpy import load_file, save_file

from emolife.benchmark.alignment import step_times
from emolife.benchmark.parts import Part, Stream, kept_columns
from emolife.benchmark.stages import Encoder, Represent
from emolife.benchmark.workbench import Workbench
from emolife.models.representation import Moments
from emolife.models.seeding import generator_for
from emolife.scenarios.frames import Frames

_CACHED_BYTES = 1_000_000_000  # a worker's next stages mostly read the same partitions


def represent(stage: Represent, bench: Workbench) -> None:
    representation = stage.representation.build()
    train = (frames for stream in stage.train for frames in _frames(stream))
    representation.fit(train, generator_for(stage.seed, "representation"))
    state = {name: np.ascontiguousarray(one) for name, one in representation.state_dict().items()}
    save_file(state, bench.scratch / "representation.safetensors")


def encode(
    part: Part, encoders: dict[str, Encoder], bench: Workbench
) -> list[dict[str, np.ndarray]]:
    """For each recording, each stream's `[step, width]`, all on the same steps."""
    streams = {
        name: _encoded(stream, encoders[name], part.durations, part.rate, bench)
        for name, stream in part.streams.items()
    }
    recordings = []
    for index, duration in enumerate(part.durations):
        arrays = {name: encoded[index] for name, encoded in streams.items()}
        longest = max(len(array) for array in arrays.values())
        steps = longest if part.per_clip else len(step_times(duration, part.rate))
        recordings.append({name: _held(array, steps) for name, array in arrays.items()})
    return recordings


def _held(array: np.ndarray, steps: int) -> np.ndarray:
    """A vector for the whole recording stands at every step."""
    return array if len(array) == steps else np.repeat(array, steps, axis=0)


@cached(
    LRUCache(_CACHED_BYTES, getsizeof=lambda arrays: sum(array.nbytes for array in arrays)),
    key=lambda stream, encoder, durations, rate, bench: (stream.key, encoder.key, durations, rate),
)
def _encoded(
    stream: Stream, encoder: Encoder, durations: tuple[float, ...], rate: float, bench: Workbench
) -> list[np.ndarray]:
    representation = encoder.representation.build()
    representation.load_state_dict(
        load_file(bench.folder.stage(encoder.stage) / "representation.safetensors")
    )
    return [
        np.asarray(representation.transform(frames, step_times(duration, rate), rate), np.float32)
        for frames, duration in zip(_frames(stream), durations, strict=True)
    ]


def _frames(stream: Stream) -> Iterator[Frames]:
    """Each recording's kept columns, standardised by its own or its speaker's statistics."""
    if stream.normalise == "train":
        yield from _selected(stream)
        return
    groups = stream.speakers if stream.normalise == "speaker" else range(len(stream.speakers))
    moments: dict[object, Moments] = defaultdict(Moments)
    for group, frames in zip(groups, _selected(stream), strict=True):
        moments[group].add(frames.values)
    for group, frames in zip(groups, _selected(stream), strict=True):
        values = (frames.values - moments[group].mean) / moments[group].deviation
        yield replace(frames, values=values.astype(np.float32))


def _selected(stream: Stream) -> Iterator[Frames]:
    for description in stream.descriptions:
        frames = description.load()
        names, positions = _kept(frames.columns, stream.patterns)
        yield Frames(frames.times, frames.values.take(positions, axis=1), names)


@lru_cache(maxsize=8)
def _kept(columns: tuple[str, ...], patterns: tuple[str, ...]) -> tuple[tuple[str, ...], list[int]]:
    position = {name: index for index, name in enumerate(columns)}
    names = kept_columns(columns, patterns)
    return tuple(names), [position[name] for name in names]
