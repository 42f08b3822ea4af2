import random
from collections import Counter

import pytest

from emolife.scenarios.assembly import split_experiences
from emolife.scenarios.catalogue import Folds
from support.manifests import (
    SPLITS,
    clips,
    faults_of,
    load,
    load_folds,
    manifest,
    partitions,
    speakers,
    the_fault,
    trace,
    traced,
)

TEN = [None] * 10
NO_TEST = ["train"] * 10 + ["dev"]


def roles(experience):
    return experience.chooses_on, experience.reports_on


def cultures(folder, rows, **options):
    """An experience per culture, all from one manifest."""
    return split_experiences({"all": manifest(folder, rows, split_by="culture", **options)})


def assert_apart(experiences, column="speaker"):
    places = {(one.cells[column], one.partition) for e in experiences for one in e.recordings}
    assert len(places) == len(dict(places))


def test_made_splits_ignore_labels_row_order_and_location(tmp_path):
    rows = clips(TEN, each=3, arousal=[0.1, 0.2])
    first = load(manifest(tmp_path / "a", rows))
    assert [len(speakers(first, part)) for part in ("train", "dev", "test")] == [6, 2, 2]
    random.Random(0).shuffle(rows)
    again = load(manifest(tmp_path / "b", [row | {"arousal": -1} for row in rows]))
    assert partitions(again) == partitions(first)


@pytest.mark.parametrize("folds", [None, Folds(count=3)])
@pytest.mark.parametrize("seed", range(4))
def test_shared_speakers_and_conversations_stay_together(tmp_path, seed, folds):
    rows = clips([None] * 40, each=2, arousal=0, culture=["A", "B"])
    for index, row in enumerate(rows):
        row["conversation"] = f"c{index // 4}"
    rows = random.Random(seed).sample(rows, 55)
    experiences = cultures(tmp_path, rows, holdout=0.25)
    loaded = load_folds(experiences, folds)
    for fold in loaded:
        assert_apart(fold.values())
        assert_apart(fold.values(), "conversation")
    if not folds:  # adding an experience moves nothing in the earlier one
        alone = load_folds({"A": experiences["A"]})[0]["A"]
        assert speakers(alone, "test") == speakers(loaded[0]["A"], "test")


def test_leaks_across_experiences_of_one_corpus_only(tmp_path):
    rows = clips(each=2, arousal=0, culture=["A", "B"])
    rows[1]["speaker"] = "S5"
    rows[11]["speaker"] = "other"
    fault = the_fault(cultures(tmp_path, rows))
    assert "is in test of A (row 12) and in train of B (row 3)" in fault
    reversed_rows = clips(SPLITS[::-1], arousal=0)
    two = {"A": manifest(tmp_path / "a", clips(arousal=0)), "B": manifest(tmp_path, reversed_rows)}
    assert [speakers(one, "test") for one in load_folds(two)[0].values()] == [{"s5"}, {"s0"}]


def test_a_conversation_in_two_partitions(tmp_path):
    rows = clips(arousal=0, conversation=["a", "a", "b", "c", "c", "d"])
    assert "conversation 'c' is in train" in the_fault(manifest(tmp_path, rows))


def test_without_test_labels_a_holdout_chooses(tmp_path):
    rows = [*traced(tmp_path, NO_TEST), {"audio": "gone.wav", "speaker": "t", "split": "test"}]
    experience = load(manifest(tmp_path, rows))
    assert roles(experience) == ("holdout", "dev")
    assert Counter(partitions(experience).values()) == {"train": 8, "holdout": 2, "dev": 1}
    assert "Left out 1 test recording without labels." in experience.notes
    optimistic = load(manifest(tmp_path, rows, choose_on_reported=True))
    assert (roles(optimistic), optimistic.partition("holdout")) == (("dev", "dev"), ())


def test_empty_test_traces_are_no_labels_but_a_few_missing_are_a_fault(tmp_path):
    rows = traced(tmp_path, (*SPLITS, "test"))
    trace(tmp_path / rows[-1]["labels"], arousal=["NaN", ""])
    assert "row 8: has no arousal trace" in the_fault(manifest(tmp_path, rows))
    trace(tmp_path / rows[-2]["labels"], arousal=["NaN", ""])
    assert roles(load(manifest(tmp_path, rows))) == ("holdout", "dev")


def test_a_holdout_is_held_out_of_experiences_that_share_its_speakers(tmp_path):
    rows = clips([*NO_TEST, "test"], each=2, arousal=0, culture=["A", "B"])
    rows[-2]["arousal"] = ""
    a, b = load_folds(cultures(tmp_path, rows))[0].values()
    assert (roles(a), roles(b)) == (("holdout", "dev"), ("dev", "test"))
    assert len(speakers(a, "holdout")) == 2
    assert speakers(a, "holdout") == speakers(b, "holdout")


def test_a_stated_holdout_stands_in_for_dev(tmp_path):
    experience = load(manifest(tmp_path, clips(["train"] * 4 + ["test"], arousal=0), holdout=0.5))
    assert (roles(experience), len(speakers(experience, "holdout"))) == (("holdout", "test"), 2)


@pytest.mark.parametrize(
    ("splits", "options", "message"),
    [
        (["dev", "test"], {}, "no labelled recordings in its train partition"),
        (["train", "train", "test"], {}, "Give it `holdout: 0.2`"),
        (["train", "train"], {}, "in its dev or test partition"),
        (["train", "dev"], {}, "too few speakers to fill its holdout partition"),
        (NO_TEST, {"holdout": 0}, "choose_on_reported"),
        ([None, None], {}, "too few speakers for train, dev and test"),
        ([*SPLITS, None], {}, "row 8: the split is empty"),
        (["train"], {"train": False}, "no labelled recordings to use"),
    ],
)
def test_empty_partitions(tmp_path, splits, options, message):
    assert message in the_fault(manifest(tmp_path, clips(splits, arousal=0), **options))


@pytest.mark.parametrize(
    ("splits", "kept", "reported"),
    [
        (SPLITS, {"dev": 1, "test": 1}, "test"),
        (NO_TEST, {"dev": 1}, "dev"),
        ([None, None], {"test": 2}, "test"),
    ],
)
def test_an_experience_that_is_only_scored(tmp_path, splits, kept, reported):
    experience = load(manifest(tmp_path, traced(tmp_path, splits), train=False))
    assert Counter(partitions(experience).values()) == kept
    assert (roles(experience), experience.learned, experience.rate) == ((reported,) * 2, False, 10)


def test_a_speaker_can_be_an_experience(tmp_path):
    corpus = manifest(tmp_path, clips(each=5, arousal=0), split_by="speaker")
    experiences = split_experiences({"all": corpus})
    for experience in load_folds(experiences)[0].values():
        assert Counter(partitions(experience).values()) == {"train": 3, "dev": 1, "test": 1}
        assert any("speaker-dependent" in note for note in experience.notes)
    rows = clips(each=6, arousal=0, task=["read", "free"])
    everyone = manifest(tmp_path, rows, where={"task": "read"})
    one = manifest(tmp_path, rows, where={"task": "free", "speaker": "s5"})
    assert "speaker 's5' is in test of all" in the_fault({"all": everyone, "one": one})


def test_folds_test_each_recording_once_whatever_the_split(tmp_path):
    rows = clips(["train"] * 9 + ["test"] * 3, each=2, arousal=0)
    scored = manifest(tmp_path / "b", clips(TEN, arousal=0), train=False)
    folds = load_folds({"A": manifest(tmp_path, rows), "B": scored}, Folds(count=4))
    for name, count in (("A", 24), ("B", 10)):
        tested = [one.name for fold in folds for one in fold[name].partition("test")]
        assert len(tested) == len(set(tested)) == count
    for fold in folds:
        assert Counter(partitions(fold["A"]).values()) == {"train": 14, "dev": 4, "test": 6}
        assert set(partitions(fold["B"]).values()) == {"test"}
        assert roles(fold["A"]) == ("dev", "test")
        assert_apart([fold["A"]])


def test_one_fold_per_value_in_natural_order(tmp_path):
    corpus = manifest(tmp_path, clips(arousal=0, session=[10, 2, 1]))
    folds = load_folds({"X": corpus}, Folds(by="Session"))
    tested = [{one.cells["session"] for one in fold["X"].partition("test")} for fold in folds]
    assert tested == [{"1"}, {"2"}, {"10"}]


def test_folds_that_cannot_be_made(tmp_path):
    corpus = manifest(tmp_path, clips(each=2, arousal=0, sentence=["a", "b"]))
    assert "fills only 6 of 7 folds" in the_fault(corpus, Folds(count=7))
    assert "fills only 1 of 2 folds by sentence" in the_fault(corpus, Folds(by="sentence"))
    assert "Did you mean 'sentence'?" in faults_of(corpus, Folds(by="sentense"))[0]
