"""Numeric labels that can be read, but cannot be what was meant."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from emolife.scenarios.clips import Settled
from emolife.scenarios.drafts import Draft, Item, abridged
from emolife.scenarios.experience import Experience, Label
from emolife.scenarios.frames import Trace

_STRAY = 10  # times as far from 0 as most training labels reach, or as 1


def flat_faults(experience: Experience) -> Iterator[str]:
    deciding = ("train", experience.chooses_on) if experience.learned else ()
    for partition, cause in flat_partitions(experience):
        if partition in deciding:
            yield f"{experience.partition(partition)[0].origin}: {experience.name}: {cause}"


def flat_partitions(experience: Experience) -> Iterator[tuple[str, str]]:
    """Each partition whose labels never vary, where any prediction's CCC is 0, with a sentence."""
    pieces = defaultdict(list)
    for recording in experience.recordings:
        for target, label in recording.labels.items():
            if not isinstance(label, str):
                pieces[target, recording.partition].append(_values(label))
    for (target, partition), own in pieces.items():
        if np.nanmin(values := np.concatenate(own)) == (only := np.nanmax(values)):
            yield (
                partition,
                f"Every {target} label of the {partition} partition is {only:g}, so no score on "
                "it means anything. If they are placeholders, leave them empty.",
            )


def stray_labels(draft: Draft, judged: set[Item], settled: Mapping[str, Settled]) -> list[str]:
    """Recordings on another scale than the rest, or with a code such as -999 for "missing"."""
    faults = []
    for target in draft.targets:
        if target.scale or (own := settled[target.name]).has_classes:
            continue
        reach = {item: np.nanmax(abs(_values(label))) for item, label in own.labels.items()}
        usual = np.quantile(
            [reach[item] for item in judged & reach.keys()] or [0], 0.75, method="lower"
        )
        faults += [
            f"{item.row.origin}: its {target.name} reaches {far:g}, and most recordings' only "
            f"{usual:g}. Rescale it, leave missing labels empty, or state the `scale`."
            for item, far in reach.items()
            if far > _STRAY * max(usual, 1)
        ]
    return abridged(faults, f"{draft.about} has {{}} more such recordings.")


def _values(label: Label) -> np.ndarray:
    return label.values if isinstance(label, Trace) else np.array([label])
