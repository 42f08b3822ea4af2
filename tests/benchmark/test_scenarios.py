"""Each kind of input, label and experience, through every strategy."""

import pandas as pd
import pytest

import emolife.benchmark as emolife
from support.studies import CLASSES, run, stages, study, value, write_traces

EVERY = ["isolated", "sequential", "joint", {"name": "ewc", "strength": 10}]
LONG = {"epochs": 20}


def test_inputs_are_compared_and_fused(traces, tmp_path):
    inputs = {
        "one": {"descriptors": "x", "columns": "f1"},
        "face": {"descriptors": "face"},
        "both": ["one", "face"],
    }
    results = run(study(traces, ("A",), inputs=inputs, training=LONG), tmp_path)
    learned = results.scores.query("metric == 'ccc' and partition == 'test' and value > 0.8")
    assert {*zip(learned.input, learned.target, strict=True)} == {
        ("one", "valence"), ("face", "arousal"), ("both", "arousal"), ("both", "valence"),
    }  # fmt: skip
    assert len(stages(tmp_path, "represent")) == 2


def test_columns_are_joined_by_name_and_rows_may_come_in_any_order(tmp_path):
    manifest = write_traces(tmp_path / "data")
    before = run(study(manifest), tmp_path / "before").scores
    for file in sorted(manifest.parent.glob("*.x.csv"))[::3]:
        pd.read_csv(file, dtype=str).iloc[:, ::-1].rename(columns={"f3": "F3"}).to_csv(
            file, index=False
        )
    pd.read_csv(manifest)[::-1].to_csv(manifest, index=False)
    assert run(study(manifest), tmp_path / "after").scores.value.equals(before.value)


@pytest.mark.parametrize("normalise", ["recording", "speaker"])
def test_normalising_removes_a_speakers_offset_and_gain(tmp_path, normalise):
    manifest = write_traces(tmp_path / "data")
    keys = study(manifest, inputs={"x": {"descriptors": "x", "normalise": normalise}})
    before = run(keys, tmp_path / "out")
    features = pd.read_csv(manifest.parent / "0_7.x.csv", index_col="time")
    (features * 3 + 5).to_csv(manifest.parent / "0_7.x.csv")
    assert value(run(keys, tmp_path / "out")) == pytest.approx(value(before), abs=1e-4)


def test_a_modality_is_not_scored_before_it_is_met(traces, tmp_path):
    keys = study(traces, strategies=EVERY, targets=["arousal"], training=LONG)
    keys["inputs"]["face"] = {"descriptors": "face"}
    keys["experiences"]["B"]["input"] = "face"
    results = run(keys, tmp_path)
    assert set(results.scores.input) == {"x"}
    assert set(results.scores.query("step == 1").experience) == {"A"}
    assert set(results.scores.query("step == 2 and strategy == 'isolated'").experience) == {"B"}
    assert min(value(results, strategy="joint", experience=name) for name in "AB") > 0.8


def test_a_task_is_not_scored_before_it_is_met(traces, tmp_path):
    keys = study(traces, strategies=EVERY)
    for name, target in (("A", "arousal"), ("B", "valence")):
        keys["experiences"][name]["targets"] = [target]
    rows = run(keys, tmp_path).scores.query("strategy == 'ewc'")
    assert {*zip(rows.step, rows.experience, rows.target, strict=True)} == {
        (1, "A", "arousal"), (2, "A", "arousal"), (2, "B", "valence"),
    }  # fmt: skip


def test_separate_targets_get_a_network_each(traces, tmp_path):
    scores = run(study(traces, separate_targets=True), tmp_path).scores
    assert scores.groupby("fit").target.nunique().tolist() == [1] * 4


@pytest.mark.parametrize(
    "representation",
    ["frames", {"name": "statistics", "window": None}, {"name": "bag-of-words", "words": 16}],
)
def test_clips_with_a_class_and_a_number(clips, tmp_path, representation):
    inputs = {"x": {"descriptors": "x", "representation": representation}}
    keys = study(clips, targets=["emotion", "arousal"], inputs=inputs, strategies=EVERY)
    results = run(keys | {"training": keys["training"] | {"epochs": 40, "batch_size": 8}}, tmp_path)
    assert results.study.targets == {"emotion": "uar", "arousal": "ccc"}
    for strategy in ("isolated", "sequential", "joint", "ewc"):
        assert value(results, "uar", strategy=strategy, step=2) > 0.9
        assert value(results, "ccc", strategy=strategy, step=2) > 0.8


def test_class_incremental_learning_forgets_the_first_classes(clips, tmp_path):
    training = LONG | {"batch_size": 1, "learning_rate": 0.05}
    keys = study(clips, targets=["emotion"], strategies=EVERY, training=training)
    for name, classes in (("A", CLASSES[:2]), ("B", CLASSES[2:])):
        keys["experiences"][name]["targets"] = {"emotion": {"classes": classes, "others": "drop"}}
    results = run(keys, tmp_path)
    assert set(results.scores.query("step == 1").experience) == {"A"}
    assert value(results, "uar", strategy="sequential", step=1) == 1
    assert value(results, "uar", strategy="sequential", step=2, experience="A") < 1
    assert value(results, "uar", strategy="joint") == 1


def test_an_experience_that_is_only_scored_decides_nothing(traces, tmp_path):
    keys = study(traces, strategies=[{"name": "ewc", "strength": [0, 100]}])
    before = run(keys, tmp_path).scores
    keys["experiences"]["C"] = study(traces, ("C",), each={"train": False})["experiences"]["C"]
    after = run(keys, tmp_path).scores
    assert after.query("experience != 'C'").reset_index(drop=True).equals(before)
    assert set(after.query("experience == 'C'").step) == {1, 2}


def test_without_test_labels_the_reported_dev_decides_nothing(tmp_path):
    manifest, out = write_traces(tmp_path / "data"), tmp_path / "out"
    rows = pd.read_csv(manifest)
    rows.assign(labels=rows.labels.where(rows.split != "test")).to_csv(manifest, index=False)
    results = run(study(manifest), out)
    assert set(results.scores.partition) == {"holdout", "dev"}
    assert {(one.chooses_on, one.reports_on) for one in results.study.experiences} == {
        ("holdout", "dev")
    }
    labels = pd.read_csv(manifest.parent / "0_4.y.csv", index_col="time")
    (-labels).to_csv(manifest.parent / "0_4.y.csv")
    assert run(study(manifest), out).scores.fit.equals(results.scores.fit)


def test_folds_pool_their_predictions_and_choose_for_themselves(traces, tmp_path):
    swept = {"name": "sequential", "training": {"learning_rate": [1e-6, 0.02]}}
    keys = study(traces, ("A",), strategies=[swept, "joint"], folds={"count": 4})
    results = run(keys, tmp_path)
    scores = results.scores.query(
        "metric == 'rmse' and partition == 'test' and target == 'arousal'"
    )
    assert scores[scores.selected].setting.tolist() == ["", "chosen per fold"]
    values = dict(zip(scores.setting, scores.value, strict=True))
    assert values["chosen per fold"] == values["training.learning_rate=0.02"]
    fits = set(scores.query("strategy == 'joint'").fit.item().split())
    tables = [
        pd.read_parquet(results.folder.stage(key) / "predictions.parquet")
        for key in stages(tmp_path, "predict")
        if (record := results.folder.finished(key))["needs"][0] in fits
        and " test " in record["title"]
    ]
    pooled = pd.concat(tables).query("target == 'arousal'")
    assert pooled.recording.nunique() == 8 and not pooled.duplicated(["recording", "time"]).any()
    assert values[""] == pytest.approx(((pooled.gold - pooled.prediction) ** 2).mean() ** 0.5)


def test_balanced_weights_lift_a_rare_class(clips, tmp_path):
    rows = pd.read_csv(clips)
    rare = (rows.emotion == "anger") & (rows.index % 16 == 0)
    rows = rows.assign(emotion=rare.map({True: "anger", False: "neutral"}))
    rows["features:x"] = [str(clips.parent / name) for name in rows["features:x"]]
    rows.to_csv(tmp_path / "rare.csv", index=False)

    def uar(weights):
        targets = {"emotion": {"weights": weights}}
        keys = study(tmp_path / "rare.csv", ("A",), targets=targets, training={"epochs": 40})
        return value(run(keys, tmp_path / "out"), "uar")

    assert uar("balanced") > 0.8 > uar({"anger": 0.001})


def test_a_study_as_a_plain_avalanche_benchmark(traces):
    benchmark = emolife.avalanche_benchmark(study(traces), order=["B", "A"], jobs=1)
    assert [target.name for target in benchmark.targets] == ["arousal", "valence"]
    for stream, count in (("train", 4), ("dev", 2), ("test", 2)):
        datasets = [experience.dataset for experience in benchmark.streams[stream]]
        assert [(one[0][0].experience, len(one)) for one in datasets] == [
            ("B", count),
            ("A", count),
        ]
    dataset = benchmark.train_stream[0].dataset
    inputs, labels, _ = dataset.collate_fn([dataset[0], dataset[1]])
    assert inputs.frames.shape == (2, 91, 6) and labels.shape == (2, 91, 2)
    assert labels[0, 80:].isnan().all() and not labels[1, :90].isnan().any()
