"""A partition of an experience, reduced to what decides a stage's result."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from emolife.benchmark.inputs import Normalising
from emolife.benchmark.keys import Keyed
from emolife.scenarios.descriptors.extraction import Description
from emolife.scenarios.experience import Label


@dataclass(frozen=True, eq=False)
class Stream(Keyed):
    """One input's descriptors, for each recording of a partition."""

    descriptions: tuple[Description, ...]
    patterns: tuple[str, ...]  # of the columns to keep
    normalise: Normalising
    speakers: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Part(Keyed):
    experience: str
    names: tuple[str, ...]  # of the recordings, sorted
    speakers: tuple[str, ...]
    streams: dict[str, Stream]
    labels: dict[str, tuple[Label | None, ...]]  # by target
    classes: dict[str, tuple[str, ...]]  # by target; none for numbers
    delay: dict[str, float]
    rate: float  # the model's steps a second
    per_clip: bool
    durations: tuple[float, ...] = field(compare=False)

    @property
    def steps(self) -> float:
        return sum(self.durations) * self.rate + len(self.names)


def kept_columns(columns: tuple[str, ...], patterns: tuple[str, ...]) -> list[str]:
    """Sorted, so that tables line up by name. Only `*` and `?` are wild: names hold brackets."""
    escaped = [pattern.replace("[", "[[]") for pattern in patterns]
    return sorted(name for name in columns if any(fnmatchcase(name, one) for one in escaped))
