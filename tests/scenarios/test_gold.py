import audmetric
import numpy as np
import pandas as pd
import pytest

from emolife.scenarios import gold
from support.manifests import SPLITS, clips, load, manifest


def naive_ccc(ratings):
    """[rater, other rater], by audmetric."""
    return np.array(
        [
            [audmetric.concordance_cc(x, y) for j, y in enumerate(ratings.T) if j != i]
            for i, x in enumerate(ratings.T)
        ]
    )


@pytest.fixture
def ratings():
    """Four raters who follow one signal, and one who goes against it."""
    random = np.random.default_rng(0)
    signal = random.normal(size=(200, 1)) * [1, 0.8, 1.2, 0.5, -0.3]
    return signal + random.normal(scale=0.3, size=(200, 5)) + [0, 0.4, -0.2, 0.1, 0.3]


def test_ewe_drops_a_contrary_rater(ratings):
    weights = naive_ccc(ratings).mean(axis=1)
    assert weights[4] < 0
    expected = np.average(ratings[:, :4], axis=1, weights=weights[:4])
    np.testing.assert_allclose(gold.ewe(ratings), expected)


def test_centring_weighs_only_the_offset(ratings):
    means = ratings.mean(axis=0)
    offset = np.average(means, weights=naive_ccc(ratings).mean(axis=1))
    np.testing.assert_allclose(gold.centred(ratings), (ratings - means).mean(axis=1) + offset)


def test_disagreement_and_agreement(ratings):
    np.testing.assert_allclose(gold.disagreement(ratings), ratings.std(axis=1, ddof=1))
    assert gold.agreement(ratings) == pytest.approx(naive_ccc(ratings).mean())


@pytest.mark.parametrize("merge", gold.MERGERS.values())
@pytest.mark.filterwarnings("error")
def test_constant_and_missing_ratings(merge):
    ratings = np.tile([0.1, 0.1, 0.7, np.nan], (50, 1))
    ratings[3] = np.nan
    expected = np.where(np.arange(50) == 3, np.nan, 0.3)
    np.testing.assert_allclose(merge(ratings), expected)


def test_agreement_uses_the_frames_that_both_rated(ratings):
    pair = ratings[:, :2].copy()
    pair[:50, 0] = pair[150:, 1] = np.nan
    assert gold.agreement(pair) == pytest.approx(audmetric.concordance_cc(*pair[50:150].T))


def test_votes():
    assert gold.majority(["a", "b", "a", "c"]) == "a"
    assert gold.majority(["a", "b"]) is None
    assert gold.vote_agreement(["a", "a", "b"]) == pytest.approx(1 / 3)


@pytest.mark.filterwarnings("error")
def test_real_raters_with_constant_traces(shared, tmp_path):
    paths = [shared / f"data/raters/valence/V{n}.csv" for n in range(1, 9)]
    rows = clips(("train", "train", *SPLITS), **{"raters:valence": paths})
    experience = load(manifest(tmp_path, rows, gold="ewe", scale=(1, 9)), valence={})
    constant = 0
    for recording, path in zip(experience.recordings, paths, strict=True):
        ratings = (pd.read_csv(path, sep=";").to_numpy()[:, 1:] - 5) / 4
        constant += (np.ptp(ratings, axis=0) == 0).sum()
        weights = np.nanmean(naive_ccc(ratings), axis=1).clip(min=0)
        trace = recording.labels["valence"]
        np.testing.assert_allclose(trace.values, ratings @ weights / weights.sum(), atol=1e-9)
        np.testing.assert_allclose(trace.disagreement, ratings.std(axis=1, ddof=1), atol=1e-9)
    assert constant
    assert round(experience.rate) in (25, 30)
    assert experience.agreement["test", "valence"] == pytest.approx(np.nanmean(naive_ccc(ratings)))
