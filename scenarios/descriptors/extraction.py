"""Making descriptors, and keeping them in the cache."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np

from emolife.scenarios.descriptors import cache
from emolife.scenarios.descriptors.audio import conform
from emolife.scenarios.descriptors.inspection import Material
from emolife.scenarios.frames import Frames
from emolife.scenarios.loading import resolve

T = TypeVar("T")
R = TypeVar("R")

# Maps a function over items, in order, under a label for the progress bar.
Spread = Callable[[Callable[[Any], Any], Sequence[Any], str], Iterable[Any]]


def serially(function: Callable[[T], R], items: Sequence[T], label: str) -> Iterable[R]:
    return map(function, items)


@dataclass(frozen=True)
class Description:
    """One recording's descriptors, which need not have been extracted yet."""

    key: str  # a hash of everything that decides the numbers, and of no path
    duration: float  # seconds; 0 for a table of one row
    columns: tuple[str, ...] | None = field(compare=False)  # known in advance for supplied tables
    missing: float  # the share of missing values in a supplied table
    material: Material = field(compare=False)
    implementation: str = field(compare=False)
    arguments: str = field(compare=False)

    def load(self) -> Frames:
        return cache.load_frames(self.key) or _make(self)


class Unchanged:
    def from_table(self, frames: Frames) -> Frames:
        return frames


def extract(descriptions: Iterable[Description], spread: Spread = serially) -> None:
    """Fill the cache with those that it lacks."""
    absent = {each.key: each for each in descriptions if not cache.has_frames(each.key)}
    if absent:
        list(spread(_fill, list(absent.values()), "Extracting descriptors"))


def _fill(description: Description) -> None:
    _make(description)


@lru_cache(maxsize=2)
def _extractor(implementation: str, arguments: str) -> Any:
    return resolve(implementation)(**json.loads(arguments))


def _make(description: Description) -> Frames:
    extractor = _extractor(description.implementation, description.arguments)
    material = description.material
    if material.signal == "table":
        frames = extractor.from_table(material.table())
    else:
        frames = extractor.from_audio(conform(material.blocks()))
    frames = Frames(
        np.ascontiguousarray(frames.times, np.float64),
        np.ascontiguousarray(frames.values, np.float32),
        tuple(frames.columns),
    )
    cache.save_frames(description.key, frames)
    return frames
