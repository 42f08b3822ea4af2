"""Recordings that must stay together, and dealing them out in given shares."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import TypeVar

from emolife.scenarios.cells import plain
from emolife.scenarios.drafts import Draft, Item, abridged
from emolife.scenarios.faults import Faults
from emolife.scenarios.files import MEDIA

Part = TypeVar("Part", bound=Hashable)
Tie = tuple[str, str, str]  # a corpus, a column and a value in it
Groups = Mapping[Item, Tie]  # each item's group, named after the least of its ties
Placing = dict[Item, str]  # each item's partition


def ties(draft: Draft, item: Item, by_speaker: bool) -> Iterator[Tie]:
    """What no two partitions may share."""
    if by_speaker:
        yield draft.corpus, "speaker", plain(item.speaker)
    else:
        yield draft.corpus, "file", item.whole
    if conversation := item.row.cells.get("conversation"):
        yield draft.corpus, "conversation", plain(conversation)


def grouped(drafts: Iterable[Draft], columns: Mapping[Draft, str] = {}) -> Groups:
    """Join items that share a speaker, conversation or file, or a value of their draft's column."""
    leaders: dict[Tie, Tie] = {}

    def leader(tie: Tie) -> Tie:
        while (above := leaders.setdefault(tie, tie)) != tie:
            leaders[tie] = leaders[above]
            tie = above
        return tie

    firsts = {}
    for draft in drafts:
        by_speaker, column = not draft.personal, columns.get(draft)
        for item in draft.items:
            own = list(ties(draft, item, by_speaker))
            medium = next((item.sources[kind].path for kind in MEDIA if kind in item.sources), None)
            own.append((draft.corpus, "whole", str(medium or draft.options.path / item.whole)))
            if column and (by_speaker or column != "speaker"):
                own.append((draft.corpus, "", plain(item.row.cells.get(column, item.speaker))))
            firsts[item] = own[0]
            joined = set(map(leader, own))
            leaders.update(dict.fromkeys(joined, min(joined)))
    return {item: leader(tie) for item, tie in firsts.items()}


def shuffled(groups: Iterable[Tie], salt: object = "") -> list[Tie]:
    """An order that depends on the groups' names alone, and not on where the corpus lies."""
    return sorted(groups, key=lambda tie: hashlib.sha256(f"{salt}/{tie[1:]}".encode()).digest())


def deal(sizes: Mapping[Tie, int], shares: Mapping[Part, float], dealt: dict[Tie, Part]) -> None:
    """Give each group that `dealt` lacks, in turn, to the part furthest below its share."""
    loads: Counter[Part] = Counter()
    for group in sizes.keys() & dealt.keys():
        loads[dealt[group]] += sizes[group]
    free = [group for group in sizes if group not in dealt]
    for index, group in enumerate(free):
        empty = [part for part in shares if not loads[part]]
        choices = empty if len(empty) >= len(free) - index else list(shares)
        part = min(choices, key=lambda part: (loads[part] + sizes[group] / 2) / shares[part])
        dealt[group] = part
        loads[part] += sizes[group]


def refuse_leaks(drafts: Iterable[Draft], placing: Placing, faults: Faults) -> None:
    """No speaker or conversation lies in two partitions, within or across experiences."""
    seen: dict[Tie, dict[str, tuple[Draft, Item]]] = defaultdict(dict)
    drafts = list(drafts)
    for draft in drafts:
        by_speaker = not draft.personal
        for item in filter(placing.__contains__, draft.items):
            for tie in ties(draft, item, by_speaker):
                seen[tie].setdefault(placing[item], (draft, item))
    # A speaker who is an experience may recur in its partitions, but then in no other experience.
    for draft in (draft for draft in drafts if draft.personal):
        for item in filter(placing.__contains__, draft.items):
            if places := seen.get(next(ties(draft, item, True))):
                places.setdefault(placing[item], (draft, item))
    leaks = []
    for (_, column, _), places in seen.items():
        if len(places) > 1:
            draft, item = next(iter(places.values()))
            corpus = draft.options.path
            value = {"speaker": item.speaker, "file": item.whole}.get(column)
            where = " and in ".join(
                f"{partition} of {draft.name} ({item.row.origin.removeprefix(f'{corpus}, ')})"
                for partition, (draft, item) in places.items()
            )
            leaks.append(
                f"{corpus}: {column} '{value or item.row.cells[column]}' is in {where}. Keep each "
                f"{column} in one partition; if these are not the same one, give them two ids."
            )
    faults.add(*abridged(leaks, "{} more speakers or conversations lie in two partitions."))
