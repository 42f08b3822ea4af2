"""What an experience's options say about each of its targets, under the common names."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from emolife.scenarios.catalogue import TargetOptions
from emolife.scenarios.corpora.catalogue import Corpus, Range
from emolife.scenarios.corpora.listing import Listing
from emolife.scenarios.faults import DataError, Faults, suggestion
from emolife.scenarios.names import TARGETS, common_class, common_target

T = TypeVar("T")

# Released labels overshoot their documented range: IEMOCAP's 1..5 has values of 0.5 and 5.5.
_DOCUMENTED_SLACK = 0.25


@dataclass(frozen=True)
class Target:
    name: str
    options: TargetOptions
    scale: Range | None
    scale_is_stated: bool  # by the study, and not only by the corpus's documentation
    raters: tuple[str, ...]
    gold: str | None  # as the study states it
    usual_gold: str | None  # as the corpus's makers do it
    delay: float

    @property
    def merger(self) -> str:
        """How its raters' numbers become one."""
        return next(
            way for way in (self.gold, self.usual_gold, "mean") if way and way != "majority"
        )

    def rescaled(self, values: np.ndarray) -> np.ndarray:
        if self.scale in (None, (-1, 1)):
            return values
        assert self.scale is not None
        low, high = self.scale
        return (values - low) * (2 / (high - low)) - 1

    def outside(self, values: np.ndarray) -> np.ndarray:
        if self.scale is None:
            return np.zeros(values.shape, bool)
        return abs(self.rescaled(values)) > 1 + (
            1e-6 if self.scale_is_stated else _DOCUMENTED_SLACK
        )

    def outside_fault(self, origin: str, value: float) -> str:
        assert self.scale is not None
        return (
            f"{origin}: {self.name} is {value:g}, outside its scale of {self.scale[0]:g} to "
            f"{self.scale[1]:g}. Correct it, leave it empty if it is missing, or change `scale`."
        )

    def class_of(self, cell: str) -> str:
        name = common_class(cell)
        return self.options.merge.get(name, name)


def targets_of(options: Corpus, study: Mapping[str, TargetOptions]) -> dict[str, TargetOptions]:
    """An experience's targets, with common names for them and for their classes.

    Its own replace the study's, and take from the study's what they leave unset.
    """
    shared = _by_common_name(study, "`targets`")
    own = shared if options.targets is None else _by_common_name(options.targets, "`targets`")
    return {
        name: _with_common_classes(
            shared.get(name, target).model_copy(update=target.model_dump(exclude_unset=True))
        )
        for name, target in own.items()
    }


def resolve_targets(
    name: str, options: Corpus, listing: Listing, study: Mapping[str, TargetOptions]
) -> list[Target]:
    faults, targets = Faults(), targets_of(options, study)
    if not targets:
        faults.add(f"{options.path}: {name} has no targets.")

    def per_target(setting: str) -> dict[str, Any]:
        value, about = getattr(options, setting), f"{options.path}: `{setting}` of {name}"
        if not isinstance(value, dict):
            return dict.fromkeys(targets, value)
        values = _by_common_name(value, about)
        # A setting for valence may stay while a study predicts arousal alone.
        for key in sorted(values.keys() - {*targets, *map(common_target, study), *TARGETS}):
            faults.add(f"{about} names '{key}', which is not a target. {suggestion(key, targets)}")
        return values

    scales, raters, delays = map(per_target, ("scale", "raters", "delay"))
    if any(scale and scale[0] >= scale[1] for scale in scales.values()):
        faults.add(f"{options.path}: `scale` of {name} must be [lowest, highest].")
    if any(delay < 0 for delay in delays.values()):
        faults.add(f"{options.path}: `delay` of {name} is negative, but ratings lag their signal.")
    faults.raise_any()
    documented = {common_target(key): scale for key, scale in listing.scales.items()}
    return [
        Target(
            name=key,
            options=target,
            scale=scales.get(key) or documented.get(key),
            scale_is_stated=bool(scales.get(key)),
            raters=raters.get(key, ()),
            gold=options.gold,
            usual_gold=listing.gold,
            delay=delays.get(key, 0.0),
        )
        for key, target in targets.items()
    ]


def _by_common_name(values: Mapping[str, T], setting: str) -> dict[str, T]:
    typed: dict[str, str] = {}
    for name in values:
        if (other := typed.setdefault(common_target(name), name)) != name:
            raise DataError(f"{setting} has both '{other}' and '{name}', which are one target.")
    return {common: values[name] for common, name in typed.items()}


def _with_common_classes(target: TargetOptions) -> TargetOptions:
    steps = {common_class(old): common_class(new) for old, new in target.merge.items()}
    merge = {old: _followed(old, steps) for old in steps}

    def merged(names: Iterable[str]) -> list[str]:
        return [merge.get(name, name) for name in map(common_class, names)]

    classes, weights = target.classes, target.weights
    if classes is not None:
        classes = tuple(dict.fromkeys(merged(classes)))
    if isinstance(weights, dict):
        weights = dict(zip(map(common_class, weights), weights.values(), strict=True))
    return target.model_copy(update={"classes": classes, "merge": merge, "weights": weights})


def _followed(name: str, steps: dict[str, str]) -> str:
    """Where a chain of merges ends."""
    for _ in range(len(steps) + 1):
        if steps.get(name, name) == name:
            return name
        name = steps[name]
    raise DataError(f"`merge` goes round in a circle through '{name}'.")
