import doctest
import subprocess
import sys
from math import inf, isnan, nan

import audmetric
import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sklearn

from emolife.reports import metrics
from emolife.reports.metrics import METRICS, ccc, pcc, uar


def test_the_docstrings_examples_hold():
    assert doctest.testmod(metrics) == (0, len(METRICS))


@pytest.mark.parametrize(
    ("gold", "prediction", "expected"),
    [
        ([0, 1, 2], [0, 1, 1], 0.666667),
        ([3, -0.5, 2, 7], [2.5, 0, 2, 8], 0.976789),
        ([0, 1, 2, 3], [1, 2, 3, 4], 0.714286),
    ],
)
def test_ccc_has_lins_divisor(gold, prediction, expected):
    assert ccc(gold, prediction) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("ccc", audmetric.concordance_cc),
        ("pcc", lambda g, p: stats.pearsonr(g, p).statistic),
        ("rmse", sklearn.root_mean_squared_error),
        ("spearman", lambda g, p: stats.spearmanr(g, p).statistic),
    ],
)
def test_metrics_of_numbers_equal_other_libraries(name, reference, seed):
    random = np.random.default_rng(seed)
    gold = random.normal(size=300).round(1)  # rounded, for ties
    prediction = (0.5 * gold + random.normal(0.3, size=300)).round(1)
    assert METRICS[name].function(gold, prediction) == pytest.approx(reference(gold, prediction))


@pytest.mark.filterwarnings("ignore:y_pred contains classes not in y_true")
@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("uar", sklearn.balanced_accuracy_score),
        ("f1", lambda g, p: sklearn.f1_score(g, p, average="macro")),
        ("accuracy", sklearn.accuracy_score),
    ],
)
def test_metrics_of_classes_equal_scikit_learn(name, reference, seed):
    random = np.random.default_rng(seed)
    gold = random.choice(["never predicted", "a", "b"], 200, p=[0.1, 0.6, 0.3])
    prediction = random.choice(["a", "b", "never labelled"], 200)
    assert METRICS[name].function(gold, prediction) == pytest.approx(reference(gold, prediction))


@pytest.mark.parametrize("name", METRICS)
def test_missing_gold_is_masked_and_a_broken_prediction_is_not(name):
    function = METRICS[name].function
    gold, prediction = np.array([0, 1, 2, 1, nan]), np.array([0, 2, 2, 1, inf])
    assert function(gold, prediction) == function(gold[:4], prediction[:4]) > 0
    for broken in (nan, inf):
        assert isnan(function(gold, np.array([broken, 2, 2, 1, 1])))
    assert isnan(function([], []))
    with pytest.raises(ValueError, match="shape"):
        function(gold, prediction[:, None])


@pytest.mark.parametrize("missing", [None, nan])
def test_a_missing_class_is_no_class(missing):
    assert uar(["a", "b", missing], ["a", "b", "a"]) == 1
    assert isnan(uar(["a", "b"], ["a", missing]))


def test_a_constant_prediction_has_no_concordance_and_no_correlation():
    gold, constant = np.linspace(0, 1, 1001), np.full(1001, 0.1)
    assert ccc(gold, constant) == 0
    assert isnan(pcc(gold, constant))
    assert isnan(ccc(constant, constant))


def test_float32_is_scored_in_float64():
    gold = (1000 + np.random.default_rng(0).normal(size=10_000) / 100).astype(np.float32)
    prediction = gold + np.float32(0.01)
    expected = audmetric.concordance_cc(gold.astype(float), prediction.astype(float))
    assert ccc(gold, prediction) == pytest.approx(expected, rel=1e-9)


def test_importing_metrics_needs_only_numpy():
    code = "import sys, emolife.reports.metrics; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
