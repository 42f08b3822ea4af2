"""Reading a file through once, to learn whether it is sound and what it holds."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from emolife.scenarios.descriptors import cache
from emolife.scenarios.descriptors.audio import Blocks, audio_blocks
from emolife.scenarios.descriptors.catalogue import Signal
from emolife.scenarios.experience import Source
from emolife.scenarios.faults import DataError
from emolife.scenarios.frames import Frames

REVISION = 1  # raised whenever a reader would find other facts in the same file


@dataclass(frozen=True)
class Facts:
    digest: str  # of the decoded content, whatever the file's name and container
    duration: float
    distinctive: bool  # false where two recordings could hold the same by chance, as with silence
    columns: tuple[str, ...] | None = None
    missing: float = 0.0


@dataclass(frozen=True)
class Material:
    """One signal of one source."""

    signal: Signal
    source: Source

    def whole(self) -> "Material":
        return Material(self.signal, replace(self.source, start=None, end=None))

    def blocks(self) -> Blocks:
        return audio_blocks(self.source)

    def table(self) -> Frames:
        from emolife.scenarios.feature_tables import read_features

        return read_features(self.source)

    def known_facts(self) -> Facts | None:
        """What an earlier look found, if the file has not changed since."""
        if (found := cache.recall(self._key())) is None:
            return None
        facts = Facts(*found)
        if facts.columns is None:
            return facts
        columns = cache.load_columns(str(facts.columns))
        return None if columns is None else replace(facts, columns=columns)

    def facts(self) -> Facts:
        if facts := self.known_facts():
            return facts
        key = self._key()
        facts = _table_facts(self) if self.signal == "table" else _sound_facts(self)
        columns = facts.columns and cache.save_columns(facts.columns)
        cache.remember(
            key, [facts.digest, facts.duration, facts.distinctive, columns, facts.missing]
        )
        return facts

    def _key(self) -> str:
        source = self.source
        part = source.start, source.end, source.entry, source.time_unit
        return cache.key_of(REVISION, self.signal, cache.stamp(source.path), part)


def inspect(materials: Sequence[Material]) -> list[Facts | DataError]:
    found: list[Facts | DataError] = []
    for material in materials:
        try:
            found.append(material.facts())
        except DataError as error:
            found.append(error)
    return found


def _sound_facts(material: Material) -> Facts:
    digest, count, peak, rate = hashlib.sha256(), 0, 0.0, 1
    for block, rate in material.blocks():
        if not np.isfinite(block).all():
            raise DataError(f"{material.source.path} has NaN or infinite samples.")
        digest.update(block)
        count += len(block)
        peak = max(peak, float(np.abs(block).max()))
    if not count:
        raise DataError(f"{material.source.path} is empty.")
    return Facts(cache.key_of(digest.hexdigest(), rate), count / rate, distinctive=peak > 0)


def _table_facts(material: Material) -> Facts:
    frames = material.table()
    times, values = frames.times, frames.values
    digest = hashlib.sha256(times.tobytes() + values.tobytes()).hexdigest()
    several = len(times) > 1
    duration = float(times[-1] + np.median(np.diff(times))) if several else 0.0
    missing = float(np.isnan(values).mean())
    return Facts(cache.key_of(digest, frames.columns), duration, several, frames.columns, missing)
