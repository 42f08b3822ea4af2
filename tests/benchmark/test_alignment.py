import numpy as np
import pytest

from emolife.benchmark.alignment import labels_at, predictions_at, step_times
from emolife.scenarios.frames import Trace


def test_labels_move_earlier_and_predictions_move_back_holding_their_first_value():
    trace = Trace(np.arange(6) / 10, np.arange(6.0))
    labels = labels_at(step_times(0.5, 10), trace, delay=0.2)
    np.testing.assert_array_equal(labels, [2, 3, 4, 5, np.nan, np.nan])
    shifted = predictions_at(trace.times, np.array([2.0, 3, 4, 5, 9, 9]), 10, delay=0.2)
    np.testing.assert_allclose(shifted, [2, 2, 2, 3, 4, 5])


def test_a_missing_label_spoils_no_neighbour_and_a_gap_is_not_bridged():
    times = np.r_[0:10, 40:50] / 10
    trace = Trace(times, np.where(times == 0.3, np.nan, 1.0))
    labelled = np.flatnonzero(np.isfinite(labels_at(step_times(4.9, 10), trace, 0.1)))
    assert labelled.tolist() == [0, 1, *range(3, 9), *range(39, 49)]


@pytest.mark.parametrize("seed", range(30))
def test_a_perfect_model_gives_the_labels_back_at_any_rate_and_delay(seed):
    random = np.random.default_rng(seed)
    label_rate, rate = random.choice([2.5, 10, 25, 29.97], 2)
    delay = random.uniform(0, 3)
    times = random.uniform(0, 0.1) + np.arange(int(20 * label_rate)) / label_rate
    outputs = labels_at(step_times(20, rate), Trace(times, 3 * times), delay)
    inside = (times > delay + 1) & (times < 18)
    back = predictions_at(times[inside], outputs, rate, delay)
    np.testing.assert_allclose(back, 3 * times[inside], atol=1e-4)
