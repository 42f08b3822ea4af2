"""Refusing experiences whose labels are on plainly different scales."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from emolife.scenarios.experience import Label
from emolife.scenarios.frames import Trace

_UNIT = 1.5  # labels within this of zero are taken to be on -1..1 or 0..1


@dataclass(frozen=True)
class Spread:
    """Where one experience's labels for one target lie."""

    corpus: Path
    mapped: bool  # to -1..1, from a stated or documented scale
    low: float
    mean: float
    high: float

    @classmethod
    def of(cls, corpus: Path, mapped: bool, labels: Iterable[Label]) -> "Spread":
        values = np.hstack([x.values if isinstance(x, Trace) else x for x in labels])
        return cls(corpus, mapped, np.nanmin(values), np.nanmean(values), np.nanmax(values))

    @property
    def reach(self) -> float:
        return 1.0 if self.mapped else max(-self.low, self.high)

    def __str__(self) -> str:
        return (
            "is mapped to -1..1" if self.mapped else f"runs from {self.low:.3g} to {self.high:.3g}"
        )


def scale_faults(target: str, spreads: Mapping[str, Spread]) -> Iterator[str]:
    """A fault for each experience that is plainly on another scale than some other one."""
    for name, one in spreads.items():
        for other_name, other in spreads.items():
            if not one.mapped and (_wider(one, other) or _one_sided(one, other)):
                yield (
                    f"{one.corpus}: {target} {one} in {name}, but {other} in {other_name}, so "
                    "they are on different scales. Give each experience the range of its ratings, "
                    "such as `scale: [1, 5]`, and they are all mapped to -1..1."
                )
                break


def _wider(one: Spread, other: Spread) -> bool:
    """As 1..5 against -1..1, or 1..9 against 1..5."""
    if one.reach <= _UNIT:
        return False
    if other.reach <= _UNIT:
        return one.reach >= 2 * other.reach
    # Two corpora's rating scales differ by less than the extremes of unbounded labels do.
    rating_scales = one.low >= 0 and other.low >= 0 and one.corpus != other.corpus
    return one.reach > (1.25 if rating_scales else 3) * other.reach


def _one_sided(one: Spread, other: Spread) -> bool:
    """As 0..1 against -1..1: much of the upper half is used, and none of the lower."""
    top = max(1.0, one.reach)
    upper_half = one.low >= 0 and one.mean > 0.3 * top and one.high > 0.7 * top
    return upper_half and (other.mapped or other.low < -0.1 * max(1.0, other.reach))
