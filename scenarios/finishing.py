"""From a draft and its partitions to a finished experience."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from statistics import median_low

import numpy as np

from emolife.scenarios.clips import Settled, settle_clips
from emolife.scenarios.drafts import Draft, Item, abridged, counted
from emolife.scenarios.experience import Experience, Label, Recording
from emolife.scenarios.faults import DataError, Faults
from emolife.scenarios.files import MEDIA, is_signal
from emolife.scenarios.frames import Trace
from emolife.scenarios.groups import Placing
from emolife.scenarios.labels import Rated, Votes
from emolife.scenarios.partitions import Roles
from emolife.scenarios.plausibility import flat_partitions, stray_labels


def judged_items(draft: Draft, placing: Placing) -> set[Item]:
    """The items whose labels may decide things: test ones only if it is never learned."""
    return {
        item
        for item in draft.items
        if item in placing and (placing[item] != "test" or not draft.options.train)
    }


def settle(draft: Draft, placing: Placing, faults: Faults) -> dict[str, Settled]:
    """Each target's final labels. One with a fault is absent."""
    items = [item for item in draft.items if item in placing]
    kinds = {type(x): (item, name) for item in items for name, x in item.labels.items()}
    if len(kinds) > 1:
        (traced, trace), (clipped, clip) = kinds[Rated], kinds[Votes]
        faults.add(
            f"{draft.about} mixes traces ({trace} in {traced.row.origin}) with one label per clip "
            f"({clip} in {clipped.row.origin}). Make them two experiences."
        )
        return {}
    settled, judged = {}, judged_items(draft, placing)
    for target in draft.targets:
        found = {item: item.labels[target.name] for item in items if target.name in item.labels}
        with faults.collected():
            if votes := {item: x for item, x in found.items() if isinstance(x, Votes)}:
                settled[target.name] = settle_clips(draft, target, votes, placing, judged)
            else:
                settled[target.name] = _traces(found, placing)
    return settled


def finish(
    draft: Draft, placing: Placing, roles: Roles, settled: Mapping[str, Settled]
) -> Experience:
    labels = {item: _labels_of(item, settled) for item in draft.items if item in placing}
    judged = judged_items(draft, placing)
    traces = [x for item in judged for x in labels[item].values() if isinstance(x, Trace)]
    rates = sorted(_rate(trace) for trace in traces if len(trace.times) > 1)
    faults = [*_gaps(draft, placing, roles, settled, traced=bool(traces))]
    faults += _unfit_options(draft, settled, traces)
    faults += stray_labels(draft, judged, settled)
    if traces and not rates:
        faults.append(f"{draft.about} has no trace with more than one frame.")
    if faults:
        raise DataError(*faults)
    notes = [*draft.notes, *(note for own in settled.values() for note in own.notes)]
    notes += _left_out(draft, placing, labels)
    if rates and rates[-1] > 1.02 * rates[0]:
        notes.append(f"Its traces have rates from {rates[0]:g} to {rates[-1]:g} Hz.")
    if not traces and any(target.delay for target in draft.targets):
        notes.append("`delay` is not used, as there is one label per clip.")
    experience = Experience(
        name=draft.name,
        recordings=labelled_recordings(draft, labels, placing, settled),
        targets={name: own.classes for name, own in settled.items()},
        rate=median_low(rates) if rates else None,
        delay={target.name: target.delay if traces else 0.0 for target in draft.targets},
        learned=draft.options.train,
        chooses_on=roles.chooses_on,
        reports_on=roles.reports_on,
        agreement={
            (partition, name): float(np.nanmean(values))
            for name, own in settled.items()
            for partition, values in own.agreement.items()
            if not np.isnan(values).all()
        },
    )
    return replace(experience, notes=(*notes, *(cause for _, cause in flat_partitions(experience))))


def labelled_recordings(
    draft: Draft, items: Iterable[Item], placing: Placing, settled: Mapping[str, Settled]
) -> tuple[Recording, ...]:
    raters = (name for columns in draft.options.raters.values() for name in columns)
    label_columns = tuple(sorted({*(target.name for target in draft.targets), *raters}))
    return tuple(
        Recording(
            name=item.name,
            speaker=item.speaker,
            partition=placing[item],
            sources={
                column: file if column in MEDIA else replace(file, label_columns=label_columns)
                for column, file in item.sources.items()
                if is_signal(column)
            },
            labels=labels,
            cells=item.row.cells,
            origin=item.row.origin,
        )
        for item in items
        if (labels := _labels_of(item, settled))
    )


def _labels_of(item: Item, settled: Mapping[str, Settled]) -> dict[str, Label]:
    return {name: own.labels[item] for name, own in settled.items() if item in own.labels}


def _traces(found: Mapping[Item, Votes | Rated], placing: Placing) -> Settled:
    settled = Settled()
    for item, rated in found.items():
        assert isinstance(rated, Rated)
        settled.labels[item] = rated.trace
        settled.agreement[placing[item]].append(rated.agreement)
    return settled


def _rate(trace: Trace) -> float:
    """Frames per second, between gaps. A mean, since the times may be rounded."""
    steps = np.diff(trace.times)
    return float(f"{1 / steps[steps < 1.75 * np.median(steps)].mean():.4g}")


def _gaps(
    draft: Draft, placing: Placing, roles: Roles, settled: Mapping[str, Settled], traced: bool
) -> Iterator[str]:
    needed = [*(["train"] if draft.options.train else []), roles.chooses_on, roles.reports_on]
    present = {placing.get(item) for item in draft.items}
    if missing := [partition for partition in needed if partition not in present]:
        yield (
            f"{draft.about} has too few speakers to fill its {missing[0]} partition, with each "
            "conversation kept whole and each speaker in one partition across experiences. "
            + ("Add data, or say `choose_on_reported: true`." if "holdout" in needed else "")
        ).strip()
        return
    for name, own in settled.items():
        labelled = {placing[item] for item in own.labels}
        for partition in dict.fromkeys(p for p in needed if p not in labelled):
            why = ", once other classes are dropped" if own.dropped else ""
            yield f"{draft.about} has no {name} labels in its {partition} partition{why}."
        if traced and "test" in labelled:
            unlabelled = [
                f"{item.row.origin}: has no {name} trace, though other test recordings of "
                f"{draft.name} have. Add it, or remove the row."
                for item in draft.items
                if placing.get(item) == "test" and item not in own.labels
            ]
            yield from abridged(unlabelled, f"{draft.about} has {{}} more such test recordings.")


def _unfit_options(draft: Draft, settled: Mapping[str, Settled], traces: list[Trace]) -> list[str]:
    faults = []
    if draft.options.gold == "majority" and not any(own.classes for own in settled.values()):
        faults.append(
            f"{draft.about} has `gold: majority`, but its labels are numbers. "
            "Use mean, ewe or centred, or list the target's `classes`."
        )
    delay = max(target.delay for target in draft.targets)
    if traces and delay >= (longest := max(trace.times[-1] for trace in traces)) > 0:
        faults.append(
            f"{draft.about} has a `delay` of {delay:g} s, but its longest trace lasts "
            f"{longest:g} s. Give the delay in seconds."
        )
    return faults


def _left_out(draft: Draft, placing: Placing, labels: Mapping[Item, Iterable[str]]) -> list[str]:
    """Notes that account for every recording and label that is not there."""
    unlabelled = Counter(
        partition
        for item in draft.items
        if not item.labels and (partition := placing.get(item, item.split))
    )
    notes = [
        f"Left out {counted(count, f'{partition} recording')} without labels."
        for partition, count in sorted(unlabelled.items())
    ]
    for target in draft.targets:
        if count := sum(bool(own) and target.name not in own for own in labels.values()):
            notes.append(
                f"Kept {counted(count, 'recording')} without {target.name} for other targets."
            )
    return notes
