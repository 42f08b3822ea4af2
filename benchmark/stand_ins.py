"""Synchrony's control: who stands in for whom, and under which recording conditions."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from emolife.models.seeding import seed_for
from emolife.scenarios.talks import Talk, Voice

_ENOUGH_PAIRINGS = 1000  # for the permutation test; larger groups give more, and cost more
_LARGEST_GROUP = 6
_CORRELATED = 1.645  # standard deviations: a one-sided test at 5%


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


Conditions = tuple[np.ndarray, np.ndarray]  # a gain and then an offset for each descriptor


def evened_conditions(
    dyads: Sequence[Dyad], levels: dict[Voice, np.ndarray]
) -> dict[str, Conditions]:
    """By conversation, what makes strangers differ no more than partners do, if they did.

    Partners who share a room or a microphone are more alike than strangers, and any drift would
    then show more in real pairs. Moving both partners alike leaves their own slopes as they are.
    `levels` holds each voice's [mean or deviation, descriptor].
    """
    talks = [talk for dyad in dyads for talk in dyad.talks]
    culture = np.array([dyad.culture for dyad in dyads for _ in dyad.talks])
    means, deviations = np.moveaxis([[levels[voice] for voice in talk] for talk in talks], 2, 0)
    scales = np.log(np.where((deviations > 0).all(axis=(0, 1)), deviations, 1))
    firsts = np.cumsum([0, *(len(dyad.talks) for dyad in dyads[:-1])])  # a dyad counts once
    if not _partners_are_alike(np.dstack([means, scales])[firsts], culture[firsts]):
        return {}
    gains = np.exp(_evening_shift(scales, culture))
    centres = means.mean(axis=1)
    scaled = centres[:, None] + gains[:, None] * (means - centres[:, None])
    offsets = centres * (1 - gains) + _evening_shift(scaled, culture)
    return {talk[0].conversation: (gains[row], offsets[row]) for row, talk in enumerate(talks)}


def _centred(values: np.ndarray, culture: np.ndarray) -> np.ndarray:
    centred = values.copy()
    for name in set(culture):
        centred[culture == name] -= values[culture == name].mean(axis=0)
    return centred


def _partners_are_alike(levels: np.ndarray, culture: np.ndarray) -> bool:
    """Whether partners' levels, [dyad, speaker, level], agree more than in random pairings."""
    centred = _centred(levels, culture)
    spread = centred.std(axis=(0, 1))
    standard = centred / np.where(spread > 0, spread, 1)
    agreement, variance = 0.0, 0.0
    for name in sorted(set(culture)):
        first, second = standard[culture == name].transpose(1, 0, 2)
        products = first @ second.T
        agreement += np.trace(products)
        variance += np.square(products).sum() / max(len(products) - 1, 1)
    return bool(agreement > _CORRELATED * math.sqrt(variance))


def _evening_shift(levels: np.ndarray, culture: np.ndarray) -> np.ndarray:
    """The shift of each conversation that leaves its two speakers' levels uncorrelated.

    They are when their mean varies as much as half their difference does.
    """
    first, second = _centred(levels, culture).transpose(1, 0, 2)
    centre, half = (first + second) / 2, (first - second) / 2
    spread = centre.std(axis=0)
    return np.asarray(centre * (half.std(axis=0) / np.where(spread > 0, spread, 1) - 1))
