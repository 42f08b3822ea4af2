import numpy as np
import pandas as pd
import pytest

from emolife.models.representations.bag_of_words import BagOfWords, nearest
from emolife.models.representations.base import Moments
from emolife.models.representations.frames import StandardFrames
from emolife.models.representations.window_statistics import WindowStatistics
from emolife.scenarios.frames import Frames
from support.streams import fitted, noise, stream


def test_moments_agree_with_numpy_despite_gaps_and_a_large_offset():
    values = noise(500) + 1e7
    values[::7, 1] = np.nan
    moments = Moments()
    for piece in np.split(values, [3, 3, 200]):
        moments.add(piece)
    np.testing.assert_allclose(moments.mean, np.nanmean(values, 0), rtol=1e-12)
    np.testing.assert_allclose(moments.deviation, np.nanstd(values, 0, ddof=1), rtol=1e-8)


def test_constant_and_missing_columns_become_zero():
    values = np.column_stack([noise(50, 1), np.full(50, 0.1), np.full(50, np.nan)])
    result = fitted(StandardFrames(), stream(values)).standardised(stream(values).values)
    assert result[:, 0].std(ddof=1) == pytest.approx(1)
    np.testing.assert_allclose(result[:, 1:], 0, atol=1e-6)


def test_faster_frames_are_averaged_down():
    frames = stream(noise(100))
    representation = fitted(StandardFrames(), frames)
    result = representation.transform(frames, np.arange(10) / 10, 10)
    scaled = representation.standardised(frames.values)
    np.testing.assert_allclose(result[0], scaled[:5].mean(0), atol=1e-6)
    np.testing.assert_allclose(result[3], scaled[25:35].mean(0), atol=1e-6)


def test_slower_frames_are_interpolated_on_time():
    frames = stream([[0], [4], [8]], rate=2.5)
    result = fitted(StandardFrames(), frames).transform(frames, np.arange(10) / 10, 10)
    np.testing.assert_allclose(result[:, 0] * 4 + 4, [0, 1, 2, 3, 4, 5, 6, 7, 8, 8], atol=1e-5)


def test_statistics_are_those_of_the_window_or_the_clip_without_missing_frames():
    values = noise(300)
    values[100:120] = np.nan
    frames, steps = stream(values), np.arange(30) / 10
    for window, step, span in ((1.0, 10, slice(50, 150)), (None, 0, slice(None))):
        representation = fitted(WindowStatistics(window), frames)
        inside = frames.values[span]
        scaled = representation.standardised(inside[np.isfinite(inside[:, 0])])
        result = representation.transform(frames, steps, 10)
        assert len(result) == (30 if window else 1)
        np.testing.assert_allclose(result[step], [*scaled.mean(0), *scaled.std(0)], atol=1e-5)


def test_principal_components_keep_what_varies():
    hidden = noise(2000, 2)
    frames = stream(hidden @ np.random.default_rng(1).normal(size=(2, 9)))
    reduced = fitted(StandardFrames(components=2), frames).standardised(frames.values)
    assert reduced.shape == (2000, 2)
    centred = hidden - hidden.mean(0)
    np.testing.assert_allclose(reduced @ np.linalg.lstsq(reduced, centred)[0], centred, atol=1e-3)


@pytest.mark.parametrize("assignments", [1, 3])
def test_bags_equal_a_naive_count(assignments):
    frames, steps = stream(noise(400)), np.arange(40) / 10
    bags = fitted(BagOfWords(8, assignments, window=0.61, counts="openxbow"), frames)
    scaled, codebook = bags.standardised(frames.values), bags.state_dict()["codebook"]
    words = np.linalg.norm(scaled[:, None] - codebook, axis=2).argsort(1)[:, :assignments]
    counts = [np.bincount(words[abs(frames.times - t) < 0.305].ravel(), minlength=8) for t in steps]
    np.testing.assert_allclose(bags.transform(frames, steps, 10), np.log10(np.add(counts, 1)), 1e-6)


def test_of_equally_near_words_the_first_wins():
    codebook, frames = np.array([[5.0], [1], [0], [1], [1]]), np.array([[0.0], [6]])
    assert nearest(frames, codebook, 3).tolist() == [[1, 2, 3], [0, 1, 3]]


def test_the_codebook_is_distinct_training_frames_from_every_recording():
    streams = [
        stream(np.vstack([noise(200, seed=k) + 20 * k, np.zeros((200, 3))])) for k in range(3)
    ]
    bags = fitted(BagOfWords(30), *streams)
    codebook = bags.state_dict()["codebook"]
    owners = [{tuple(row) for row in bags.standardised(one.values[:200])} for one in streams]
    assert len(np.unique(codebook, axis=0)) == 30
    assert all(any(tuple(word) in own for word in codebook) for own in owners)
    assert sum(tuple(word) in set.union(*owners) for word in codebook) >= 29
    assert (fitted(BagOfWords(30), *streams, seed=1).state_dict()["codebook"] != codebook).any()


def test_bags_do_not_depend_on_the_frame_rate_or_on_the_recordings_edge():
    pattern, steps = noise(5), np.arange(100) / 10
    slow = stream(np.tile(pattern, (50, 1)), rate=25)
    fast = stream(np.repeat(slow.values, 4, axis=0), rate=100)
    bags = fitted(BagOfWords(5), slow)
    for frames in (slow, fast):
        np.testing.assert_allclose(bags.transform(frames, steps, 10), np.log10(81), atol=0.04)


@pytest.mark.parametrize("name", ["toy", "toy_gap"])
def test_bags_reproduce_openxbow(shared, name):
    folder = shared / "data/formats/openxbow"
    lines = (folder / "toy_codebook.txt").read_text().splitlines()
    mean, deviation, *words = (np.array(line.split(";"), float) for line in lines[1:3] + lines[6:])
    bags = BagOfWords(4, assignments=2, window=0.4, counts="openxbow")
    bags.load_state_dict(
        {"mean": mean[2:], "deviation": deviation[2:], "codebook": np.array(words)}
    )
    inputs = pd.read_csv(folder / f"{name}_input.csv", sep=";")
    expected = pd.read_csv(
        folder / f"{name}_bags.csv", sep=";", header=0 if "gap" in name else None
    )
    for recording, rows in expected.groupby(expected.columns[0]):
        own = inputs[inputs["name"] == recording]
        times, values = own["frameTime"].to_numpy(), own[["f1", "f2"]].to_numpy()
        for step, *bag in rows.iloc[:, 1:].to_numpy():
            # openXBOW compares times in 32 bits, so a frame on an edge may fall either way.
            start, end = np.isclose(times, step - 0.2), np.isclose(times, step + 0.2)
            ours = [
                bags.transform(Frames(times[~out], values[~out], ()), np.array([step]), 10)[0]
                for out in (start & end, start, end, start | end)
            ]
            assert any(np.allclose(one, bag, atol=1e-6) for one in ours), (recording, step)
