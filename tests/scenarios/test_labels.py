import numpy as np
import pytest

from emolife.scenarios.assembly import targets_of
from emolife.scenarios.catalogue import TargetOptions
from support.manifests import (
    clips,
    faults_of,
    load,
    load_folds,
    manifest,
    the_fault,
    trace,
    traced,
    write,
)

A, B = [0.1, 0.5, -0.3], [0.3, 0.5, -0.7]


def labels(experience, target):
    return [recording.labels.get(target) for recording in experience.recordings]


def test_traces_keep_their_times_and_are_not_shifted(tmp_path):
    rows = traced(tmp_path, rate=25, Activation=[0.1, "", 0.3], valence=B)
    experience = load(manifest(tmp_path, rows, delay={"Arousal": 0.04}), activation={}, val={})
    first = experience.recordings[0].labels["arousal"]
    np.testing.assert_array_equal(
        [first.times, first.values], [[0, 0.04, 0.08], [0.1, np.nan, 0.3]]
    )
    assert experience.targets == {"arousal": (), "valence": ()}
    assert (experience.rate, experience.delay) == (25, {"arousal": 0.04, "valence": 0})


def test_the_rate_survives_rounding_and_gaps_and_ignores_test(tmp_path):
    rows = traced(tmp_path, ("train", "dev", "test", "test", "test"), rate=100)
    times = np.delete(np.arange(3001) / 30, range(300, 600)).round(2)
    for row in rows[:2]:
        write(tmp_path / row["labels"], [{"time": time, "arousal": 0} for time in times])
    assert load(manifest(tmp_path, rows)).rate == 30


@pytest.mark.parametrize(
    ("column", "options"),
    [("labels", {"raters": {"activation": ("a1", "A2")}}), ("raters:arousal", {})],
)
def test_raters_traces_are_merged(tmp_path, column, options):
    rows = traced(tmp_path, column=column, A1=A, A2=B, remarks=["", "fine", ""])
    experience = load(manifest(tmp_path, rows, **options))
    merged = labels(experience, "arousal")[0]
    np.testing.assert_allclose(merged.values, [0.2, 0.5, -0.5])
    np.testing.assert_allclose(merged.disagreement, np.std([A, B], axis=0, ddof=1))
    ccc = 2 * np.cov(A, B, ddof=0)[0, 1] / (np.var(A) + np.var(B) + (np.mean(A) - np.mean(B)) ** 2)
    assert experience.agreement["dev", "arousal"] == pytest.approx(ccc)


def test_a_given_gold_standard_wins_unless_the_study_asks_for_another(tmp_path):
    rows = traced(tmp_path, column="raters:arousal", A1=A, A2=B)
    head = "@relation GOLD\n@attribute Instance_name string\n@attribute frameTime numeric\n"
    for row in rows:
        row["labels:arousal"] = f"{row['speaker']}.arff"
        (tmp_path / row["labels:arousal"]).write_text(
            head + "@attribute GoldStandard numeric\n\n@data\n\nx,0,0.9\nx,0.2,0.8\n"
        )
    given = labels(load(manifest(tmp_path, rows)), "arousal")[0]
    assert given.values.tolist() == [0.9, 0.8]
    np.testing.assert_allclose(given.disagreement, np.std([A, B], axis=0, ddof=1)[::2])
    own = labels(load(manifest(tmp_path, rows, gold="mean")), "arousal")[0]
    np.testing.assert_allclose(own.values, [0.2, 0.5, -0.5])


def test_a_stretch_takes_its_part_of_the_trace(tmp_path):
    rows = [row | {"start": 0.1, "end": 0.3} for row in traced(tmp_path)]
    part = labels(load(manifest(tmp_path, rows)), "arousal")[0]
    assert (part.times.tolist(), part.values.tolist()) == ([0, 0.1], [-0.2, 0.3])


def test_test_ratings_do_not_weigh_the_raters_of_other_clips(tmp_path):
    random = np.random.default_rng(1)
    ratings = random.normal(size=(36, 1)) + random.normal(size=(36, 3)) * [0.1, 0.5, 2]

    def merged():
        rows = clips(each=6, **{f"r{n}": ratings[:, n].tolist() for n in range(3)})
        corpus = manifest(tmp_path, rows, raters={"arousal": ("r0", "r1", "r2")}, gold="ewe")
        return labels(load(corpus), "arousal")[:30]

    before = merged()
    assert not np.allclose(before, ratings[:30].mean(axis=1))
    ratings[30:] = random.normal(size=(6, 3))
    assert merged() == before


def test_raters_vote_after_merging_and_ties_are_counted(tmp_path):
    rows = clips(each=2, a=["exc", "sad"], b=["Happy", "ang"], c=["sad", ""])
    corpus = manifest(tmp_path, rows, raters={"emotion": ("a", "b", "c")})
    experience = load(corpus, emotion={"merge": {"excited": "happy"}})
    assert labels(experience, "emotion") == ["happiness"] * 6
    assert experience.agreement["train", "emotion"] == pytest.approx(1 / 6)
    assert "No emotion for 6 clips whose raters tie." in experience.notes


def test_classes_are_merged_dropped_and_counted(tmp_path):
    rows = clips(each=5, emotion=["Angry", "excited", "hap", "fear", ""], arousal="")
    for row in rows[3::5]:
        row["audio"] = f"gone/{row['audio']}"
    target = {"classes": ["happy", "ang"], "merge": {"exc": "Happiness"}}
    assert (
        "emotion 'fear' (6 clips) is not among"
        in faults_of(manifest(tmp_path, rows), emotion=target)[0]
    )
    experience = load(manifest(tmp_path, rows), emotion=target | {"others": "drop"})
    assert experience.targets == {"emotion": ("happiness", "anger")}
    assert labels(experience, "emotion") == ["anger", "happiness", "happiness"] * 6
    assert set(experience.notes) == {
        "Dropped 6 clips of other emotion classes: fear 6.",
        "Left out 4 train recordings without labels.",
        "Left out 1 dev recording without labels.",
        "Left out 1 test recording without labels.",
    }


def test_coded_classes(tmp_path):
    corpus = manifest(tmp_path, clips(each=2, emotion=["0", "1"]))
    assert "whole numbers for emotion" in the_fault(corpus, emotion={})
    experience = load(corpus, emotion={"merge": {"0": "sad", "1.0": "anger"}})
    assert experience.targets == {"emotion": ("anger", "sadness")}


def test_own_targets_inherit_what_they_leave_unset(tmp_path):
    study = TargetOptions(classes=("sad", "fear"), others="drop", weights={"Angry": 2})
    corpus = manifest(tmp_path, clips(), targets={"Emotion": TargetOptions(classes=("ang",))})
    assert targets_of(corpus, {"emotion": study, "arousal": TargetOptions()}) == {
        "emotion": TargetOptions(classes=("anger",), others="drop", weights={"anger": 2})
    }


def test_test_labels_add_no_class(tmp_path):
    corpus = manifest(tmp_path, clips(emotion=["sad", "anger", "sad", "sad", "sad", "fear"]))
    assert "row 7: emotion 'fear' (1 clip) occurs in the test" in the_fault(corpus, emotion={})
    experience = load(corpus, emotion={"classes": ["fear", "sad", "anger"]})
    assert experience.targets == {"emotion": ("sadness", "anger")}
    assert labels(experience, "emotion")[-1] == "fear"


def test_misspelt_classes(tmp_path):
    rows = clips(each=2, emotion=["anger", "sad"])
    typo = {"classes": ["anger", "sadnes"], "others": "drop"}
    assert "Did you mean 'sadness'?" in the_fault(manifest(tmp_path, rows), emotion=typo)
    rows[1]["emotion"] = "angr"
    assert "looks like 'anger' misspelt" in the_fault(manifest(tmp_path, rows), emotion={})


def test_a_stated_scale_is_mapped_and_enforced(tmp_path):
    rows = clips(arousal=[1, 3, 5])
    assert labels(load(manifest(tmp_path, rows, scale=(1, 5))), "arousal")[:3] == [-1, 0, 1]
    assert labels(load(manifest(tmp_path, rows)), "arousal")[:3] == [1, 3, 5]
    rows[4]["arousal"] = 0
    assert "row 6: arousal is 0, outside" in the_fault(manifest(tmp_path, rows, scale=(1, 5)))


@pytest.mark.parametrize(
    ("first", "second", "refused"),
    [
        ([-0.6, 0.7], [1, 5], True),
        ([-0.6, 0.7], [0.1, 0.9], True),
        ([0.1, 0.9], [1, 5], True),
        ([1, 5], [1, 7], True),
        ([-0.6, 0.7], [-80, 60], True),
        ([-0.9, 0.9], [0.02, 0.3], False),
        ([-0.9, 0.9], [-0.05, 0.04], False),
        ([1, 5], [1.5, 4.5], False),
        ([-2.5, 3], [-3.9, 4.4], False),
    ],
)
def test_plainly_different_scales_are_refused(tmp_path, first, second, refused):
    def experiences(scales):
        return {
            name: manifest(tmp_path / name, clips(arousal=values), scale=values if scales else None)
            for name, values in (("A", first), ("B", second))
        }

    if refused:
        assert "different scales" in faults_of(experiences(scales=False))[0]
    assert list(load_folds(experiences(scales=refused))[0]) == ["A", "B"]


def test_test_labels_do_not_judge_the_scale(tmp_path):
    a = manifest(tmp_path / "a", clips(arousal=[-0.5, 0.5]))
    b = manifest(tmp_path / "b", clips(arousal=[-0.5, 0.5, 0, 0, 0, 9]))
    assert labels(load_folds({"A": a, "B": b})[0]["B"], "arousal")[-1] == 9


def test_numbers_in_one_experience_and_classes_in_another(tmp_path):
    a = manifest(tmp_path / "a", clips(arousal=0.5))
    b = manifest(tmp_path / "b", clips(arousal="high"))
    assert "A has numbers for arousal, but B has classes" in the_fault({"A": a, "B": b})


def test_a_target_that_the_labels_lack_is_one_fault(tmp_path):
    for rows in (traced(tmp_path), clips(arousal=0)):
        fault = the_fault(manifest(tmp_path, rows), arousl={})
        assert fault.endswith("has no labels for 'arousl'. Did you mean 'arousal'?")


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"labels": "absent.csv"}, {}, "row 2: the labels file"),
        ({"labels": "valence.csv"}, {}, "valence.csv: has no labels for 'arousal'"),
        ({"labels:arousal": "valence.csv"}, {}, "valence.csv: has no labels for 'arousal'"),
        ({"labels": "wide.csv"}, {"scale": (-1, 1)}, "wide.csv, row 3: arousal is -5, outside"),
        ({"labels": "", "arousal": 0.5}, {}, "mixes traces"),
        ({"arousal": 0.5}, {}, "both a column here and in a table"),
        ({}, {"raters": {"arousal": ("A1",)}}, "no column 'A1', which `raters` gives"),
        ({}, {"delay": 2000}, "Give the delay in seconds"),
        ({}, {"scale": (5, 1)}, "must be [lowest, highest]"),
        ({}, {"gold": "majority"}, "its labels are numbers"),
    ],
)
def test_faults_in_traces(tmp_path, change, options, message):
    trace(tmp_path / "valence.csv", valence=A)
    trace(tmp_path / "wide.csv", arousal=[0, -5])
    rows = traced(tmp_path)
    rows[0] |= change
    assert message in the_fault(manifest(tmp_path, rows, **options))
