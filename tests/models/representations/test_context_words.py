import tracemalloc

import numpy as np
import pytest
from sklearn.linear_model import RidgeClassifier

from emolife.models.representations import context_words
from emolife.models.representations.bag_of_words import BagOfWords
from emolife.models.representations.context_words import BagOfContextWords
from support.streams import fitted, noise, stream

STEPS = np.arange(40) / 10


def paired(kind, seed):
    """Four sounds, equally often. Runs mix 0 with 1 and 2 with 3, or 0 with 2 and 1 with 3."""
    random = np.random.default_rng([kind, seed])
    pairs = [[0, 1], [2, 3]] if kind else [[0, 2], [1, 3]]
    sounds = np.concatenate([random.permutation(pairs[run % 2] * 20) for run in range(6)])
    return stream(np.eye(4)[sounds] + random.normal(0, 0.1, (len(sounds), 4)))


@pytest.mark.parametrize(
    ("representation", "helps"),
    [
        (BagOfContextWords(20, 3, window=None, sub_window=0.1), True),
        (BagOfContextWords(20, 3, window=None, sub_window=0.01), False),
        (BagOfWords(20, 3, window=None), False),
    ],
)
def test_only_context_tells_which_frames_occur_together(representation, helps):
    kinds = np.arange(160) % 2
    clips = [paired(kind, seed) for seed, kind in enumerate(kinds)]
    fitted(representation, *clips[:60])
    bags = np.vstack([representation.transform(clip, STEPS, 10) for clip in clips])
    accuracy = RidgeClassifier().fit(bags[:60], kinds[:60]).score(bags[60:], kinds[60:])
    assert accuracy > 0.95 if helps else accuracy < 0.65


def test_sub_bags_of_one_frame_give_the_plain_bag_in_another_order():
    frames = stream(noise(400))
    context = fitted(BagOfContextWords(8, window=0.61, sub_window=0.01, sub_hop=0.01), frames)
    plain = fitted(BagOfWords(8, window=0.61), frames)
    order = context.state_dict()["codebook"].argmax(1)
    assert sorted(order) == list(range(8))
    np.testing.assert_array_equal(
        context.transform(frames, STEPS, 10), plain.transform(frames, STEPS, 10)[:, order]
    )


@pytest.mark.parametrize(("training", "hop"), [(False, 4), (True, 10)])
def test_both_stages_equal_a_naive_count(monkeypatch, training, hop):
    monkeypatch.setattr(context_words, "_COUNTS_AT_ONCE", 100)
    values = noise(397)
    values[200:230] = np.nan
    frames = stream(values)
    bags = fitted(BagOfContextWords(6, 2, 1.01, 9, 3, 0.3, training_sub_hop=0.1), frames)
    bags.training = training

    def bag(items, codebook, assignments, nominal):
        words = np.linalg.norm(items[:, None] - codebook, axis=2).argsort(1)[:, :assignments]
        counts = np.bincount(words.ravel(), minlength=len(codebook))
        return np.log10(1 + counts * nominal / len(items))

    state, centres = bags.state_dict(), np.arange(0, 396 + hop / 2, hop).astype(int)
    inside = [frames.values[max(centre - 15, 0) : centre + 15] for centre in centres]
    inside = [bags.standardised(one[np.isfinite(one[:, 0])]) for one in inside]
    sub_bags = np.array([bag(one, state["sub_codebook"], 3, 30) for one in inside])
    expected = [
        bag(sub_bags[abs(centres / 100 - step) < 0.505], state["codebook"], 2, 400)
        for step in STEPS
    ]
    np.testing.assert_allclose(bags.transform(frames, STEPS, 10), expected, 1e-5)


def test_a_recording_without_frames_has_empty_bags():
    bags = fitted(BagOfContextWords(5), stream(noise(100)))
    assert not bags.transform(stream(np.full((50, 3), np.nan)), STEPS, 10).any()


def test_the_sub_bags_of_five_minutes_are_never_all_in_memory():
    frames = stream(noise(30_000))
    bags = fitted(BagOfContextWords(10, 2, None, 1000, sub_hop=0.01), stream(noise(2000)))
    tracemalloc.start()
    bags.transform(frames, STEPS, 10)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30_000 * 1000 * 4 / 2
