"""Faults that show only once a recording's files have been read."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from emolife.scenarios.descriptors.material import Facts, Material, allowance
from emolife.scenarios.experience import Recording
from emolife.scenarios.frames import Trace

_CONTENT = {"audio": "audio", "soundtrack": "audio", "video": "video", "table": "features"}
_TOUCHING = 1e-3  # seconds; spans that share no more than this were rounded


class Use(NamedTuple):
    recording: Recording
    material: Material
    facts: Facts

    def __str__(self) -> str:
        path, recording = self.material.source.path, self.recording
        return f"{path} ({recording.origin}; {recording.partition})"

    @property
    def span(self) -> tuple[float, float]:
        source = self.material.source
        return source.start or 0.0, np.inf if source.end is None else source.end


def coverage_faults(use: Use) -> Iterator[str]:
    """Traces that leave much of their recording unlabelled, or run far past it."""
    if not (duration := use.facts.duration):
        return
    slack = allowance(duration)
    for target, trace in use.recording.labels.items():
        if not isinstance(trace, Trace) or not len(trace.times):
            continue
        first, last = trace.times[[0, -1]]
        step = float(np.median(np.diff(trace.times))) if len(trace.times) > 1 else 0.0
        if np.isfinite(trace.values[trace.times > duration + slack]).any():
            remedy = "Check that they belong together, or cut both with `start` and `end`."
        elif first - step > slack or last + step < duration - slack:
            remedy = (
                "Give the unlabelled part rows with empty cells, "
                "or cut the recording with `start` and `end`."
            )
        else:
            continue
        yield (
            f"{use.recording.origin}: the '{target}' labels run from {first:g} s to {last:g} s, "
            f"but {use.material.source.path} lasts {duration:.2f} s. "
            f"{_unit_hint(last + step, step, use) or remedy}"
        )


def _unit_hint(length: float, step: float, use: Use) -> str | None:
    ratio = length / use.facts.duration
    if 800 < ratio < 1200:
        return "The labels' times look like milliseconds: give the experience `time_unit: ms`."
    if ratio > 2 and step == 1:
        return "The labels' times look like frame numbers: divide them by the frame rate."
    if use.material.signal == "table" and 800 * ratio < 1 < 1200 * ratio:
        return "The features' times look like milliseconds: name their column 'time_ms'."
    if use.material.signal == "table" and ratio < 1 / 8:
        return "The features' times may be frame numbers: give them in seconds."
    return None


def leaks(uses: Sequence[Use]) -> Iterator[str]:
    """The same content in two partitions."""
    by_content, by_file = defaultdict(list), defaultdict(list)
    for use in uses:
        if use.facts.distinctive:
            by_content[use.facts.digest].append(use)
            by_file[use.facts.cut_from or use.facts.digest].append(use)
    for first, *others in by_content.values():
        for other in others:
            if other.recording.partition != first.recording.partition:
                yield _leak(first, other, "hold the same")
    for spans in by_file.values():
        furthest: dict[str, Use] = {}  # per partition, the span so far that ends last
        for use in sorted(spans, key=lambda use: use.span):
            start, end = use.span
            for partition, earlier in furthest.items():
                shared = min(end, earlier.span[1]) - start
                reported = earlier.facts.digest == use.facts.digest
                if partition != use.recording.partition and shared > _TOUCHING and not reported:
                    yield _leak(earlier, use, f"overlap from {start:g} s on in the same")
            own = furthest.get(use.recording.partition, use)
            furthest[use.recording.partition] = max(own, use, key=lambda use: use.span[1])


def _leak(first: Use, second: Use, relation: str) -> str:
    return (
        f"{first} and {second} {relation} {_CONTENT[first.material.signal]}, but lie in different "
        "partitions. Put them in one partition, or take one out."
    )
