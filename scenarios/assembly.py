"""From a study's entries to validated experiences, with every fault listed in one pass."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches

from emolife.scenarios.catalogue import Folds, TargetOptions
from emolife.scenarios.clips import Settled
from emolife.scenarios.corpora.catalogue import Corpus
from emolife.scenarios.drafts import Draft, Item, casts, draft_experience, refuse_missing_files
from emolife.scenarios.experience import Experience, Recording
from emolife.scenarios.faults import DataError, Faults, suggestion
from emolife.scenarios.files import Files, is_signal
from emolife.scenarios.finishing import finish, judged_items, labelled_recordings, settle
from emolife.scenarios.groups import Placing
from emolife.scenarios.labels import Votes
from emolife.scenarios.names import CLASSES, common_class
from emolife.scenarios.partitions import arrange, arrange_folds
from emolife.scenarios.scales import Spread, scale_faults
from emolife.scenarios.selection import Listings, split_experiences
from emolife.scenarios.targets import targets_of

__all__ = ["Unassembled", "load_experiences", "split_experiences", "targets_of"]

Labelled = Mapping[Draft, Mapping[str, Settled]]


class Unassembled(DataError):
    """Carries each experience's recordings without a fault, whose files can still be checked."""

    def __init__(
        self, *faults: str, sound: Mapping[str, Sequence[Recording]] | None = None
    ) -> None:
        super().__init__(*faults)
        self.sound = sound or {}


def load_experiences(
    options: Mapping[str, Corpus], targets: Mapping[str, TargetOptions], folds: Folds | None = None
) -> list[dict[str, Experience]]:
    """The experiences by name, once per fold, or once without folds.

    Targets and classes come back under their common names; `targets_of` gives the study's
    options under those. Raises one `DataError` with every fault found.
    """
    faults, listings = Faults(), Listings()
    files: dict[int, Files] = {}
    releases: dict[str, dict[str, Corpus]] = defaultdict(dict)
    drafts, cast = [], casts(options)
    for name, corpus in options.items():
        with faults.collected():
            listing = listings.of(corpus)
            releases[corpus.name][listing.release] = corpus
            own = files[id(listing)] = files.get(id(listing)) or Files(listing)
            drafts.append(
                draft_experience(
                    name, corpus, cast[name], listing, own, targets, bool(folds), faults
                )
            )
    faults.add(*_mixed_releases(releases))

    arrangements = arrange_folds(drafts, folds, faults) if folds else [arrange(drafts, faults)]
    loaded: list[dict[str, Experience]] = []
    used = {item for draft in drafts for item in draft.items if item.unreadable}
    labelled: Labelled = {}
    for arrangement in arrangements:
        placing = arrangement.placing
        labelled = {draft: settle(draft, placing, faults) for draft in drafts}
        faults.add(*_mixed_kinds(labelled), *_absent_classes(labelled), *_misspelt_merges(labelled))
        faults.add(*_mixed_scales(labelled, placing))
        loaded.append({})
        for draft, settled in labelled.items():
            complete = len(settled) == len(draft.targets)
            used.update(*(own.labels for own in settled.values()))
            used.update(() if complete else (item for item in draft.items if item.labels))
            if complete and draft in arrangement.roles and not draft.unreadable:
                with faults.collected():
                    roles = arrangement.roles[draft]
                    loaded[-1][draft.name] = finish(draft, placing, roles, settled)
    lacking: set[Item] = set()
    for draft in drafts:
        items = filter(used.__contains__, draft.items)
        lacking |= refuse_missing_files(draft, items, is_signal, faults)
    try:
        faults.raise_any()
    except DataError as error:
        raise Unassembled(
            *error.faults,
            sound={
                draft.name: labelled_recordings(
                    draft, (item for item in draft.items if item not in lacking), placing, settled
                )
                for draft, settled in labelled.items()
            },
        ) from None
    return loaded


def _mixed_releases(releases: Mapping[str, Mapping[str, Corpus]]) -> Iterator[str]:
    for name, found in releases.items():
        if len(found) > 1:
            both = " and ".join(f"{corpus.path} is {release}" for release, corpus in found.items())
            yield (
                f"{both} of {name}. They hold the same people under other names, who could not "
                "be kept in one partition. Use one of them."
            )


def _by_target(labelled: Labelled) -> dict[str, dict[Draft, Settled]]:
    targets: dict[str, dict[Draft, Settled]] = defaultdict(dict)
    for draft, settled in labelled.items():
        for name, own in settled.items():
            if own.labels or own.dropped:
                targets[name][draft] = own
    return targets


def _mixed_kinds(labelled: Labelled) -> Iterator[str]:
    for name, settled in _by_target(labelled).items():
        kinds = {own.has_classes: draft for draft, own in settled.items()}
        if len(kinds) > 1:
            yield (
                f"{kinds[False].about} has numbers for {name}, but {kinds[True].name} has classes. "
                "Name the numbers' classes with `merge`, or give one of them its own `targets`."
            )


def _absent_classes(labelled: Labelled) -> Iterator[str]:
    """A misspelt class in the study would have its clips dropped with the unwanted ones."""
    for name, settled in _by_target(labelled).items():
        found = {x for own in settled.values() if own.has_classes for x in own.labels.values()}
        for draft, own in settled.items():
            options = next(target.options for target in draft.targets if target.name == name)
            weighted = options.weights if isinstance(options.weights, dict) else ()
            listed = options.classes or ()
            for absent in [*(listed if own.dropped else ()), *sorted({*weighted} - {*listed})]:
                if absent not in found:
                    hint = suggestion(absent, sorted(map(str, {*own.dropped, *found})))
                    yield (
                        f"{draft.options.path}: the study names the {name} class '{absent}', but "
                        f"no clip has it. {hint}"
                    )


def _misspelt_merges(labelled: Labelled) -> Iterator[str]:
    """A merge may name another corpus's class, so only a near miss of a dropped one is a fault."""
    for draft, settled in labelled.items():
        for target in (target for target in draft.targets if target.name in settled):
            dropped = settled[target.name].dropped
            spellings = [word for word in (*CLASSES, *dropped) if common_class(word) in dropped]
            votes = (item.labels.get(target.name) for item in draft.items)
            there = {
                common_class(cell)
                for x in votes
                if isinstance(x, Votes)
                for cell in x.by_rater.values()
            }
            for old in sorted(target.options.merge.keys() - CLASSES.keys() - there):
                if near := get_close_matches(old, spellings, n=1, cutoff=0.8):
                    yield (
                        f"{draft.about} has no class '{old}' to merge, and drops its clips of "
                        f"'{near[0]}'. Did you mean that?"
                    )


def _mixed_scales(labelled: Labelled, placing: Placing) -> Iterator[str]:
    for name, settled in _by_target(labelled).items():
        spreads = {}
        for draft, own in settled.items():
            judged = judged_items(draft, placing)
            labels = [label for item, label in own.labels.items() if item in judged]
            if labels and not own.has_classes:
                mapped = any(target.scale for target in draft.targets if target.name == name)
                spreads[draft.name] = Spread.of(draft.options.path, mapped, labels)
        yield from scale_faults(name, spreads)
