import itertools
import math

import numpy as np
import pytest

from emolife.reports.synchrony_control import compare, control_table


def groups(seed, sizes, effect=0.0):
    """Each speaker has a large slope of their own, whoever their partner is."""
    random = np.random.default_rng(seed)
    return [
        random.normal(size=(size, size))
        + effect * np.eye(size)
        + 10 * (random.normal(size=(size, 1)) + random.normal(size=size))
        for size in sizes
    ]


def exact_p(found):
    ways = [
        [group[range(len(group)), way].sum() for way in itertools.permutations(range(len(group)))]
        for group in found
    ]
    totals = np.array([sum(choice) for choice in itertools.product(*ways)])
    return 2 * min(np.mean(totals <= totals[0]), np.mean(totals >= totals[0]))


@pytest.mark.parametrize("seed", range(3))
def test_p_is_that_of_counting_every_pairing(seed):
    found = groups(seed, (2, 3, 4), effect=-0.5)
    assert compare(found, 0).p == pytest.approx(exact_p(found), abs=0.02)


def test_the_interval_holds_the_amounts_that_the_test_accepts():
    found = groups(0, (2, 3, 4, 2), effect=-1)
    result = compare(found, 0)
    assert result.low < result.difference < result.high
    for edge, outwards in ((result.low, -1e-6), (result.high, 1e-6)):
        inside, outside = (
            compare([group - (edge + step) * np.eye(len(group)) for group in found], 0).p
            for step in (-outwards, outwards)
        )
        assert outside <= 0.05 < inside


def test_it_rejects_at_its_nominal_rate():
    rejected = sum(compare(groups(seed, (3, 3, 3, 3)), seed).p <= 0.05 for seed in range(300))
    assert 7 <= rejected <= 25  # 15 are expected


def test_too_few_pairings_give_no_test():
    table = control_table([("DE", one) for one in groups(0, (4,), -9)] + [("EN", np.eye(2))], 0)
    assert table["culture"].tolist() == ["All", "DE", "EN"]
    assert table["dyads"].tolist() == [6, 4, 2]
    assert [math.isnan(p) for p in table["p"]] == [False, True, True]
    assert table["difference"][2] == 1
