"""Which partition each recording is in: as its corpus says, made by speaker, or by fold."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from emolife.scenarios.catalogue import Folds
from emolife.scenarios.drafts import Draft, Item, counted
from emolife.scenarios.faults import DataError, Faults
from emolife.scenarios.groups import Groups, Placing, Tie, deal, grouped, refuse_leaks, shuffled
from emolife.scenarios.names import natural
from emolife.scenarios.selection import find_column

MADE_SHARES = {"train": 0.6, "test": 0.2, "dev": 0.2}
HOLDOUT_SHARE = 0.2


@dataclass(frozen=True)
class Roles:
    chooses_on: str
    reports_on: str


@dataclass(frozen=True)
class Arrangement:
    """All the experiences' partitions, for one fold."""

    placing: Placing  # an item that is absent takes no part
    roles: Mapping[Draft, Roles]  # an experience that is absent has a fault


def arrange(drafts: list[Draft], faults: Faults) -> Arrangement:
    """The corpora's own partitions, or ones made by speaker, with a holdout where one is due."""
    groups = grouped(drafts)
    placing: Placing = {}
    unsplit = [draft for draft in drafts if not _has_split(draft)]
    for draft in drafts:
        if draft not in unsplit:
            placing |= {item: item.split for item in draft.items if item.split}
        elif not draft.options.train:
            placing |= dict.fromkeys(draft.items, "test")
    dealt = {groups[item]: partition for item, partition in placing.items()}
    for draft in (draft for draft in unsplit if draft.options.train):
        deal(_sizes(draft.items, groups), MADE_SHARES, dealt)
        placing |= {item: dealt[groups[item]] for item in draft.items}
        draft.notes.append(f"Partitions were made by {_unit(draft)}, about 60/20/20.")
    # Test recordings without labels take no part, so they can leak nothing.
    taking_part = {item: part for item, part in placing.items() if item.labelled or part != "test"}
    refuse_leaks(drafts, taking_part, faults)
    roles = {}
    for draft in drafts:
        with faults.collected():
            roles[draft] = _roles(draft, placing, made=draft in unsplit)
    choosing = [draft for draft, role in roles.items() if role.chooses_on == "holdout"]
    _hold_out(choosing, groups, placing, "holdout")
    for draft in drafts:
        if draft.personal:
            draft.notes.append("It is one speaker or dyad, so its scores are speaker-dependent.")
        if draft not in choosing and any(placing.get(item) == "holdout" for item in draft.items):
            draft.notes.append("Speakers held out of another experience are held out here too.")
    return Arrangement(placing, roles)


def arrange_folds(drafts: list[Draft], folds: Folds, faults: Faults) -> list[Arrangement]:
    """Fold k tests on group k of every experience, and takes dev out of the other groups."""
    columns, items = {}, {}
    for draft in drafts:
        with faults.collected():
            columns[draft] = _fold_column(draft, folds.by)
            items[draft] = [item for item in draft.items if item.labelled or item.split != "test"]
    tested, speakers = grouped(columns, columns), grouped(columns)
    sizes = {draft: _sizes(items[draft], tested) for draft in columns}
    count = folds.count or max(2, min(map(len, sizes.values()), default=0))
    dealt: dict[Tie, int] = {}
    for draft, own in list(sizes.items()):
        by_name = sorted(own, key=lambda group: natural(group[2]))
        order = by_name if len(own) == count else sorted(own, key=lambda group: -own[group])
        deal({group: own[group] for group in order}, dict.fromkeys(range(count), 1), dealt)
        if (filled := len({dealt[group] for group in own})) < count:
            del sizes[draft]
            faults.add(
                f"{draft.about} fills only {filled} of {count} folds by {columns[draft]}, with "
                "each speaker and conversation kept whole. Lower `count`, or change `by`."
            )
    arrangements = []
    for fold in range(count):
        placing = {
            item: "test" if dealt[tested[item]] == fold else "train"
            for draft in sizes
            for item in items[draft]
            if draft.options.train or dealt[tested[item]] == fold
        }
        _hold_out([draft for draft in sizes if draft.options.train], speakers, placing, "dev", fold)
        refuse_leaks(sizes, placing, faults)
        roles = {draft: Roles("dev" if draft.options.train else "test", "test") for draft in sizes}
        arrangements.append(Arrangement(placing, roles))
    return arrangements


def _has_split(draft: Draft) -> bool:
    """A split that keeps speakers apart says nothing about an experience that is one speaker."""
    splits = {item.split for item in draft.items}
    if draft.personal and len(splits) == 1:
        return False
    return any("split" in item.row.cells for item in draft.items)


def _unit(draft: Draft) -> str:
    return "recording" if draft.personal else "speaker"


def _sizes(items: Iterable[Item], groups: Groups, salt: object = "") -> dict[Tie, int]:
    sizes = Counter(groups[item] for item in items)
    return {group: sizes[group] for group in shuffled(sizes, salt)}


def _roles(draft: Draft, placing: Placing, made: bool) -> Roles:
    options = draft.options
    labelled = {placing.get(item) for item in draft.items if item.labelled}
    if not labelled:
        raise DataError(f"{draft.about} has no labelled recordings to use.")
    reported = "test" if "test" in labelled else "dev"
    if not options.train:
        return Roles(reported, reported)
    if made and len({placing[item] for item in draft.items}) < len(MADE_SHARES):
        raise DataError(
            f"{draft.about} has too few {_unit(draft)}s for train, dev and test, with each "
            "conversation kept whole and each speaker in one partition across experiences. "
            "Add data, or give it `train: false` to score it only."
        )
    if "train" not in labelled:
        raise DataError(
            f"{draft.about} has no labelled recordings in its train partition. "
            "Add some, or give it `train: false` to score it only."
        )
    if "dev" not in labelled and reported == "dev":
        raise DataError(
            f"{draft.about} has no labelled recordings in its dev or test partition. "
            "Add some, remove the split column to have partitions made, or use `folds`."
        )
    if options.holdout:
        return Roles("holdout", reported)
    if "dev" not in labelled:
        raise DataError(
            f"{draft.about} has no labelled recordings in its dev partition, and test must "
            "decide nothing. Give it `holdout: 0.2` to choose on speakers held out of train."
        )
    if reported == "test" or options.choose_on_reported:
        return Roles("dev", reported)
    if options.holdout == 0:
        raise DataError(
            f"{draft.about} has no test labels, so with `holdout: 0` it would choose on the dev "
            "scores that it reports. Remove that, or say `choose_on_reported: true`."
        )
    return Roles("holdout", "dev")


def _hold_out(
    drafts: list[Draft], groups: Groups, placing: Placing, name: str, salt: object = ""
) -> None:
    """Move some of these experiences' train speakers to `name`, in every experience."""
    dealt: dict[Tie, str] = {}
    for draft in drafts:
        share = draft.options.holdout or HOLDOUT_SHARE
        train = [item for item in draft.items if placing.get(item) == "train"]
        deal(_sizes(train, groups, salt), {"train": 1 - share, name: share}, dealt)
    for item, partition in placing.items():
        if partition == "train":
            placing[item] = dealt.get(groups[item], "train")


def _fold_column(draft: Draft, by: str) -> str:
    if by.strip().casefold() == "speaker":  # without that column, each file is a speaker
        return "speaker"
    rows = [item.row for item in draft.items]
    column = find_column(by, rows, f"{draft.options.path}: `by` of `folds`")
    if blank := [row for row in rows if column not in row.cells]:
        raise DataError(
            f"{blank[0].origin}: has no {column}, by which the folds are made "
            f"({counted(len(blank), 'such row')}). Fill it in."
        )
    return column
