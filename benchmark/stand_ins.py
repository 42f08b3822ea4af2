"""Synchrony's control: who stands in for whom."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from emolife.models.seeding import seed_for
from emolife.scenarios.talks import Talk

_ENOUGH_PAIRINGS = 1000  # for the permutation test; larger groups give more, and cost more
_LARGEST_GROUP = 6


@dataclass(frozen=True, eq=False)
class Dyad:
    """Two people, and their conversations with the two always in one order."""

    culture: str
    talks: list[Talk]

    @property
    def people(self) -> frozenset[str]:
        return frozenset(voice.speaker for voice in self.talks[0])


def culture_of(talk: Talk) -> str:
    return " + ".join(sorted({voice.culture for voice in talk}))


def dyads_of(talks: Sequence[Talk]) -> list[Dyad]:
    found: dict[tuple[str, frozenset[str]], Dyad] = {}
    for talk in talks:
        first, second = talk if talk[0].culture <= talk[1].culture else talk[::-1]
        key = culture_of(talk), frozenset(voice.speaker for voice in talk)
        dyad = found.setdefault(key, Dyad(key[0], []))
        in_order = not dyad.talks or dyad.talks[0][0].speaker == first.speaker
        dyad.talks.append((first, second) if in_order else (second, first))
    return list(found.values())


def groups_of(dyads: Sequence[Dyad], seed: int) -> list[list[Dyad]]:
    """Dyads that will trade partners: of one culture, with nobody in common, drawn by lot.

    The groups are the smallest that can be paired up in enough ways.
    """
    drawn = sorted(dyads, key=lambda one: (len(one.talks), seed_for(seed, *sorted(one.people))))
    for size in range(2, _LARGEST_GROUP + 1):
        groups = _grouped(drawn, size)
        if math.prod(math.factorial(len(group)) for group in groups) >= _ENOUGH_PAIRINGS:
            break
    return groups


def _grouped(dyads: Sequence[Dyad], size: int) -> list[list[Dyad]]:
    def fits(dyad: Dyad, group: list[Dyad]) -> bool:
        return all(one.culture == dyad.culture and not one.people & dyad.people for one in group)

    groups: list[list[Dyad]] = []
    for dyad in dyads:
        if group := next((one for one in groups if len(one) < size and fits(dyad, one)), None):
            group.append(dyad)
        else:
            groups.append([dyad])
    alone = [group[0] for group in groups if len(group) == 1]
    groups = [group for group in groups if len(group) > 1]
    for dyad in alone:
        if group := next((g for g in groups[::-1] if len(g) <= size and fits(dyad, g)), None):
            group.append(dyad)
    return groups


def pairings(group: Sequence[Dyad], row: Dyad, column: Dyad) -> Iterator[Talk]:
    """One dyad's first speaker with another's second, conversation by conversation.

    Shorter lists start again, so that a conversation weighs the same with every partner.
    """
    for index in range(max(len(dyad.talks) for dyad in group)):
        yield row.talks[index % len(row.talks)][0], column.talks[index % len(column.talks)][1]
