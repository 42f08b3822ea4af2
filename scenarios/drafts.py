"""An experience as its corpus gives it: named, labelled items that are not yet in partitions."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from emolife.scenarios.catalogue import TargetOptions
from emolife.scenarios.cells import folded, plain
from emolife.scenarios.corpora.catalogue import Corpus
from emolife.scenarios.corpora.listing import Listing, Row
from emolife.scenarios.experience import Source
from emolife.scenarios.faults import DataError, Faults
from emolife.scenarios.files import Files, is_signal, missing_file
from emolife.scenarios.labels import LabelFinder, NoSuchTarget, Rated, Votes, table_opener
from emolife.scenarios.names import common_partition
from emolife.scenarios.selection import columns_of, select
from emolife.scenarios.targets import Target, resolve_targets

SHOWN_ALIKE = 20  # faults of one kind; the rest are counted


@dataclass(eq=False)
class Item:
    row: Row
    name: str
    whole: str  # the file that it is, or is a stretch of
    speaker: str
    split: str | None = None  # the partition that its corpus gives it
    sources: dict[str, Source] = field(default_factory=dict)
    labels: dict[str, Votes | Rated] = field(default_factory=dict)
    unreadable: bool = False  # a fault was noted, so it is not also reported as unlabelled

    @property
    def labelled(self) -> bool:
        return bool(self.labels) or self.unreadable


@dataclass(eq=False)
class Draft:
    name: str
    options: Corpus
    corpus: str  # ids of speakers and conversations mean the same within one
    items: list[Item]
    targets: list[Target] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def about(self) -> str:
        """How a fault of the whole experience begins."""
        return f"{self.options.path}: {self.name}"

    @property
    def personal(self) -> bool:
        """Whether the experience is one chosen speaker or dyad, learned and tested alike."""
        chosen = set(map(folded, self.options.where))
        return self.options.train and (
            ("speaker" in chosen and len({item.speaker for item in self.items}) == 1)
            or ("dyad" in chosen and len({plain(x.row.cells["dyad"]) for x in self.items}) == 1)
        )

    @property
    def unreadable(self) -> bool:
        return any(item.unreadable for item in self.items)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def abridged(faults: list[str], rest: str, total: int | None = None) -> list[str]:
    """Faults of one kind. Beyond the first few, `rest` counts them."""
    more = (total or len(faults)) - SHOWN_ALIKE
    return faults[:SHOWN_ALIKE] + ([f"{more:,}".join(rest.rsplit("{}", 1))] if more > 0 else [])


def casts(options: Mapping[str, Corpus]) -> dict[str, str]:
    """By experience, among whom its ids are unique: those of its folder, or of its named corpus."""
    paths = {name: corpus.path.resolve() for name, corpus in options.items()}
    folders = {name: str(path if path.is_dir() else path.parent) for name, path in paths.items()}
    named = {folders[name]: corpus.name for name, corpus in options.items() if corpus.has_one_cast}
    return {name: named.get(folder, folder) for name, folder in folders.items()}


def draft_experience(
    name: str,
    options: Corpus,
    cast: str,
    listing: Listing,
    files: Files,
    study: Mapping[str, TargetOptions],
    with_folds: bool,
    faults: Faults,
) -> Draft:
    """Select the rows and read their labels. With `with_folds`, the corpus's split is moot."""
    items = {
        Item(listing.rows[index], files.names[index], files.wholes[index], ""): index
        for index in select(name, options, listing)
    }
    draft = Draft(name, options, cast, list(items), notes=list(listing.notes))
    _name_speakers(draft)
    _refuse_repeats(draft, faults)
    _read_splits(draft, Faults() if with_folds else faults)
    if not options.train and not with_folds:
        _leave_out_train(draft)
    for item in draft.items:
        item.unreadable = True
        with faults.collected():
            item.sources = files.sources(items[item], options.time_unit)
            item.unreadable = False
    try:
        draft.targets = resolve_targets(name, options, listing, study)
    except DataError as error:
        faults.add(*error.faults)
        _give_up_labels(draft)
    _read_labels(draft, listing, faults)
    return draft


def refuse_missing_files(
    draft: Draft, items: Iterable[Item], wanted: Callable[[str], bool], faults: Faults
) -> set[Item]:
    """Note the `wanted` columns' files that are not there, and return the items that lack any."""
    lacking, first_uses = set(), dict[Path, tuple[str, str]]()
    for item in items:
        for column, source in item.sources.items():
            if wanted(column) and not os.path.isfile(source.path):  # noqa: PTH113 (never raises)
                lacking.add(item)
                first_uses.setdefault(source.path, (item.row.origin, column))
    shown = [missing_file(*use, path) for path, use in islice(first_uses.items(), SHOWN_ALIKE)]
    faults.add(*abridged(shown, f"{draft.about} lacks {{}} more files.", len(first_uses)))
    return lacking


def _name_speakers(draft: Draft) -> None:
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for item in draft.items:
        if speaker := item.row.cells.get("speaker"):
            spellings[plain(speaker)][speaker] += 1
    usual = {key: max(sorted(uses), key=uses.__getitem__) for key, uses in spellings.items()}
    for item in draft.items:
        item.speaker = usual.get(plain(item.row.cells.get("speaker", "")), item.whole)
    if nameless := sum("speaker" not in item.row.cells for item in draft.items):
        draft.notes.append(
            f"No speaker is given for {counted(nameless, 'recording')}, so each file counts as "
            "another person. If people recur, add a `speaker` column, or scores will be too high."
        )


def _refuse_repeats(draft: Draft, faults: Faults) -> None:
    first: dict[str, Item] = {}
    repeats = [
        f"{item.row.origin}: repeats the recording '{item.name}' of {other.row.origin}. "
        "Remove one, or give each a `name` of its own."
        for item in draft.items
        if (other := first.setdefault(item.name, item)) is not item
    ]
    faults.add(*abridged(repeats, f"{draft.about} has {{}} more repeated recordings."))


def _read_splits(draft: Draft, faults: Faults) -> None:
    if not any("split" in item.row.cells for item in draft.items):
        return
    unknown = defaultdict(list)
    for item in draft.items:
        item.split = common_partition(cell := item.row.cells.get("split", ""))
        if item.split is None:
            unknown[cell].append(item.row.origin)
    for cell, origins in unknown.items():
        cause = f"'{cell}' is not a split" if cell else "the split is empty"
        faults.add(
            f"{origins[0]}: {cause} ({counted(len(origins), 'such row')}). Use train, dev or "
            "test, or leave those rows out with `where`."
        )


def _leave_out_train(draft: Draft) -> None:
    if count := sum(item.split == "train" for item in draft.items):
        draft.items = [item for item in draft.items if item.split != "train"]
        draft.notes.append(f"Left out {counted(count, 'train recording')}, as it is only scored.")


def _give_up_labels(draft: Draft) -> None:
    for item in draft.items:
        item.unreadable = True


def _read_labels(draft: Draft, listing: Listing, faults: Faults) -> None:
    columns, opened = columns_of(listing.rows), table_opener(listing.trace_header)
    if not any(map(is_signal, columns)):
        faults.add(
            f"{draft.options.path}: has no column of signals. Name one audio, video or "
            f"features:NAME; it has {', '.join(columns)}."
        )
    finders = []
    for target in draft.targets:
        with faults.collected():
            finder = LabelFinder(target, columns, opened)
            finder.check(draft.options.path)
            finders.append(finder)
    tables = {column for finder in finders for column in finder.files}
    for item in refuse_missing_files(draft, draft.items, tables.__contains__, faults):
        item.unreadable = True
    found: dict[str, None] = {}
    lacking: dict[str, list[str]] = defaultdict(list)
    for item in [item for item in draft.items if not item.unreadable]:
        for finder in finders:
            try:
                if label := finder.find(item.row, item.sources):
                    item.labels[finder.target.name] = label
            except NoSuchTarget as error:
                lacking[finder.target.name] += error.faults
                item.unreadable = True
            except DataError as error:
                found.update(dict.fromkeys(error.faults))
                item.unreadable = True
    for name, lacks in lacking.items():
        anywhere = any(name in item.labels for item in draft.items)
        found.update(dict.fromkeys(lacks if anywhere else lacks[:1]))
    faults.add(*abridged(list(found), f"{draft.about} has {{}} more faults in its labels."))
    if len(finders) < len(draft.targets):
        _give_up_labels(draft)
