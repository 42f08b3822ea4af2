"""One number or one class per clip, from what its raters wrote."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches

import numpy as np

from emolife.scenarios import gold
from emolife.scenarios.cells import is_word, number
from emolife.scenarios.drafts import Draft, Item, abridged, counted
from emolife.scenarios.experience import Label
from emolife.scenarios.faults import DataError, suggestion
from emolife.scenarios.groups import Placing
from emolife.scenarios.labels import Votes
from emolife.scenarios.names import natural
from emolife.scenarios.targets import Target


@dataclass
class Settled:
    """One target's labels in one experience."""

    labels: dict[Item, Label] = field(default_factory=dict)
    classes: tuple[str, ...] = ()
    agreement: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    dropped: Counter[str] = field(default_factory=Counter)  # clips per class that is not wanted
    notes: list[str] = field(default_factory=list)

    @property
    def has_classes(self) -> bool:
        return isinstance(next(iter(self.labels.values()), ""), str)


def settle_clips(
    draft: Draft, target: Target, votes: Mapping[Item, Votes], placing: Placing, judged: set[Item]
) -> Settled:
    """Only the `judged` items decide whether the target has classes, and which."""
    options = target.options
    cells = [cell for item in judged & votes.keys() for cell in votes[item].by_rater.values()]
    words = sum(count for cell, count in Counter(cells).items() if is_word(cell))
    if options.classes or options.merge or isinstance(options.weights, dict):
        return _classes(draft, target, votes, placing, judged)
    if words > len(cells) / 2:
        return _classes(draft, target, votes, placing, judged)
    if target.name == "emotion" and not target.scale and cells and all(map(str.isdigit, cells)):
        raise DataError(
            f"{draft.about} has whole numbers for emotion. If they stand for classes, list them "
            "under the target's `classes` or name them with `merge`; if not, state their `scale`."
        )
    return _numbers(draft, target, votes, placing)


def _numbers(
    draft: Draft, target: Target, votes: Mapping[Item, Votes], placing: Placing
) -> Settled:
    items = list(votes)
    raters = sorted({rater for vote in votes.values() for rater in vote.by_rater})
    if all(len(vote.by_rater) == 1 for vote in votes.values()):
        raters = raters[:1]
    columns = {rater: index for index, rater in enumerate(raters)}
    ratings, faults = np.full((len(items), len(raters)), np.nan), []
    for index, vote in enumerate(votes.values()):
        for rater, cell in vote.by_rater.items():
            if (value := number(cell)) is None:
                faults.append(f"{vote.origin}: {rater} is '{cell}', which is not a finite number.")
            else:
                ratings[index, columns.get(rater, 0)] = value
    faults += [
        target.outside_fault(votes[items[row]].origin, ratings[row, column])
        for row, column in np.argwhere(target.outside(ratings))
    ]
    if faults:
        raise DataError(
            *abridged(faults, f"{draft.about} has {{}} more such {target.name} labels.")
        )
    settled, partitions = Settled(), np.array([placing[item] for item in items])
    # Raters are weighed within each partition, so that test labels shape no others.
    for partition in map(str, np.unique(partitions)):
        indices = np.flatnonzero(partitions == partition)
        part = target.rescaled(ratings[indices])
        merged = gold.MERGERS[target.merger](part) if len(raters) > 1 else part[:, 0]
        settled.labels.update(zip((items[i] for i in indices), merged.tolist(), strict=True))
        settled.agreement[partition].append(gold.agreement(part))
    return settled


def _classes(
    draft: Draft, target: Target, votes: Mapping[Item, Votes], placing: Placing, judged: set[Item]
) -> Settled:
    listed, settled = target.options.classes, Settled()
    members: dict[str | None, list[Item]] = defaultdict(list)
    for item, vote in votes.items():
        chosen = [target.class_of(cell) for cell in vote.by_rater.values()]
        members[gold.majority(chosen) if len(chosen) > 1 else chosen[0]].append(item)
        if len(chosen) > 1:
            settled.agreement[placing[item]].append(gold.vote_agreement(chosen))
    if tied := members.pop(None, []):
        settled.notes.append(f"No {target.name} for {counted(len(tied), 'clip')} whose raters tie.")
    found = {name: items for name, items in members.items() if name is not None}
    known = sorted((name for name in found if not judged.isdisjoint(found[name])), key=natural)
    settled.classes = tuple(name for name in listed if name in known) if listed else tuple(known)
    sizes = {name: len(judged.intersection(found[name])) for name in known}
    faults = []
    for name, items in found.items():
        first = f"{votes[items[0]].origin}: {target.name} '{name}' ({counted(len(items), 'clip')})"
        if not listed and (meant := _misspelt(name, sizes)):
            faults.append(
                f"{first} looks like '{meant}' misspelt. If it is right, list all `classes`."
            )
        elif name in (listed or known):
            settled.labels.update(dict.fromkeys(items, name))
            if name not in known:
                settled.notes.append(f"The class {name} occurs in test only.")
        elif not listed:
            faults.append(
                f"{first} occurs in the test partition of {draft.name} only. "
                f"{suggestion(name, known)} If it is right, list the target's `classes`."
            )
        elif target.options.others == "drop":
            settled.dropped[name] = len(items)
        else:
            faults.append(
                f"{first} is not among the classes ({', '.join(listed)}). List it, `merge` it "
                "into one of them, or leave such clips out with `others: drop`."
            )
    if faults:
        raise DataError(*abridged(faults, f"{draft.about} has {{}} more such classes."))
    if settled.dropped:
        each = ", ".join(f"{name} {count:,}" for name, count in sorted(settled.dropped.items()))
        total = counted(settled.dropped.total(), "clip")
        settled.notes.append(f"Dropped {total} of other {target.name} classes: {each}.")
    return settled


def _misspelt(name: str, sizes: Mapping[str, int]) -> str | None:
    """The far commoner class that this one is a slip of the hand away from."""
    commoner = [other for other, size in sizes.items() if size >= 5 * sizes.get(name, np.inf)]
    return next(iter(get_close_matches(name, commoner, n=1, cutoff=0.85)), None)
