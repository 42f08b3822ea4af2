"""The stage tree, through `run`: sharing, resuming, choosing and failing."""

import json
import shutil

import pandas as pd
import pytest

from emolife.benchmark import ResultsError
from emolife.reports.folder import ResultsFolder
from emolife.reports.metrics import ccc
from support.studies import run, stages, study, value, write_traces

EVERY = ["isolated", "sequential", "joint", {"name": "ewc", "strength": [0, 100]}]
PLACE = ["order", "seed", "step", "experience", "partition", "target", "metric"]


@pytest.fixture(scope="module")
def whole(traces, tmp_path_factory):
    keys = study(traces, strategies=EVERY, orders="all", training={"epochs": 25})
    return keys, run(keys, tmp_path_factory.mktemp("whole"))


def test_sequential_forgets_and_ewc_less(whole):
    _, results = whole
    first = {"order": "A>B", "experience": "A"}
    learned = value(results, strategy="sequential", step=1, **first)
    forgotten = value(results, strategy="sequential", step=2, **first)
    assert learned > 0.9 > forgotten + 0.3
    assert value(results, strategy="ewc", setting="strength=100", step=2, **first) > forgotten + 0.2


def test_scores_csv_follows_the_contract(whole):
    _, results = whole
    scores = pd.read_csv(results.folder.path / "scores.csv", keep_default_na=False)
    assert not scores.duplicated(["strategy", "setting", *PLACE]).any()
    rows = scores.query("order == 'B>A' and metric == 'ccc'")
    steps = rows.groupby("strategy").apply(
        lambda own: sorted({*zip(own.step, own.learned, strict=True)})
    )
    both = [(1, "B"), (2, "A")]
    assert dict(steps) == {"isolated": both, "sequential": both, "ewc": both, "joint": [(2, "A")]}
    assert len(rows) == (2 + 2 + 1 + 4) * 2 * 2 * 2
    assert {*scores.input, *scores.model, *scores.partition} == {"x", "gru", "dev", "test"}


def test_ewc_at_strength_zero_is_trained_and_equals_sequential_exactly(whole):
    scores = whole[1].scores.query("step == 2")
    ewc, plain = scores.query("setting == 'strength=0'"), scores.query("strategy == 'sequential'")
    assert set(ewc.fit).isdisjoint(plain.fit)
    assert ewc.set_index(PLACE).value.equals(plain.set_index(PLACE).value)


def test_the_first_fit_and_its_fisher_are_shared(whole):
    _, results = whole
    first = results.scores.query("learned == 'A' and (step == 1 or strategy == 'isolated')")
    assert first.fit.nunique() == 1
    assert results.scores.query("strategy == 'joint'").fit.nunique() == 1
    # Two alone, one joint, and per order sequential, two strengths and the Venn's second only.
    assert len(stages(results.folder.path, "fit")) == 2 + 1 + 2 * 4
    assert len({one.first_only for one in results.study.overlaps}) == 2


def test_the_winner_has_the_best_mean_dev_score_after_the_last_step(whole):
    scores = whole[1].scores
    for _, rows in scores.query("strategy == 'ewc'").groupby("order"):
        final = rows.query("step == 2 and partition == 'dev' and metric == 'ccc'")
        assert set(rows[rows.selected].setting) == {final.groupby("setting").value.mean().idxmax()}
    assert scores.query("strategy != 'ewc'").selected.all()


def test_the_venns_second_only_network_reads_with_the_firsts_representation(whole):
    _, results = whole

    def representation(consolidate):
        fit = results.folder.finished(consolidate)["needs"][0]
        return results.folder.finished(fit)["needs"]

    forward, backward = (one for one in results.study.overlaps if one.setting == "strength=100")
    assert representation(forward.second_only) == representation(forward.first_only)
    assert representation(forward.second_only) != representation(backward.first_only)


def test_the_stored_dev_score_is_that_of_the_best_epoch(whole):
    _, results = whole
    (fit,) = set(results.scores.query("step == 1 and learned == 'A'").fit)
    curve = pd.read_json(results.folder.stage(fit) / "curve.jsonl", lines=True)
    assert value(results, partition="dev", fit=fit, experience="A") == pytest.approx(
        curve.dev.max()
    )


def test_a_second_run_trains_nothing_even_after_a_move(whole, traces, tmp_path):
    keys, results = whole
    out = shutil.copytree(results.folder.path, tmp_path / "out")
    moved = shutil.copytree(traces.parent, tmp_path / "moved") / traces.name
    before = stages(out)
    again = run(keys | {"experiences": study(moved)["experiences"]}, out)
    assert stages(out) == before
    assert again.scores.equals(results.scores)


def test_the_folder_holds_no_pickles(whole):
    files = [file for file in whole[1].folder.path.rglob("*") if file.is_file()]
    assert {file.suffix for file in files} <= {
        ".json",
        ".jsonl",
        ".csv",
        ".parquet",
        ".safetensors",
        "",
    }


def test_a_new_experience_or_seed_trains_only_the_new_fits(traces, tmp_path):
    run(study(traces), tmp_path)
    before = stages(tmp_path)
    grown = run(study(traces, ("A", "B", "C")), tmp_path)
    assert len(stages(tmp_path, "fit")) == 3
    assert value(grown, step=1, experience="C") < value(grown, step=3, experience="C")
    seeds = run(study(traces, ("A", "B", "C"), seeds=[0, 1]), tmp_path)
    assert len(stages(tmp_path, "fit")) == 6
    assert before.items() <= stages(tmp_path).items()
    assert value(seeds, seed=0) == value(grown) != value(seeds, seed=1)


def test_test_labels_decide_nothing(tmp_path):
    manifest, out = write_traces(tmp_path / "data"), tmp_path / "out"
    keys = study(manifest, strategies=EVERY, training={"learning_rate": [0.02, 1e-5]})
    before, fits = run(keys, out).scores, stages(out, "fit")
    for name in pd.read_csv(manifest).query("split == 'test'").labels:
        labels = pd.read_csv(manifest.parent / name)
        labels[["arousal", "valence"]] *= -1
        labels[::2].to_csv(manifest.parent / name, index=False)
    for after in (run(keys, out).scores, run(keys, tmp_path / "fresh").scores):
        test = after.partition == "test"
        scored = ["value", "stage"]
        assert after.drop(columns=scored).equals(before.drop(columns=scored))
        assert after[~test].equals(before[~test])
        assert (after.value[test] != before.value[test]).all()
    assert stages(out, "fit") == fits


def test_later_data_reaches_no_earlier_step(tmp_path):
    manifest, out = write_traces(tmp_path / "data"), tmp_path / "out"
    keys = study(manifest, inputs={"x": {"descriptors": "x", "representation": "bag-of-words"}})
    before = run(keys, out).scores
    features = pd.read_csv(manifest.parent / "1_0.x.csv")
    features.assign(f1=features.f1 * 50).to_csv(manifest.parent / "1_0.x.csv", index=False)
    after = run(keys, out).scores
    assert after.query("step == 1").equals(before.query("step == 1"))
    assert set(after.query("step == 2").fit).isdisjoint(before.fit)
    assert len(stages(out, "represent")) == 1


def test_a_damaged_stage_is_done_again(traces, tmp_path):
    keys = study(traces, strategies=[{"name": "ewc", "strength": 10}])
    before = run(keys, tmp_path).scores
    for file in tmp_path.glob("stages/*/*.safetensors"):
        file.write_bytes(file.read_bytes()[:-9])
    assert run(keys, tmp_path).scores.equals(before)
    assert all(ResultsFolder(tmp_path).finished(key) for key in stages(tmp_path))


def test_a_diverged_stage_fails_alone_and_cannot_win(traces, tmp_path):
    swept = {"name": "sequential", "training": {"learning_rate": [1e30, 0.02]}}
    results = run(study(traces, strategies=[swept, "joint"]), tmp_path)
    (failure,) = results.study.failures
    assert "diverged" in failure.error
    assert failure.description.startswith("fit A; sequential (training.learning_rate=1e+30)")
    assert failure.skipped == 1 + 8
    assert set(results.scores.setting) == {"training.learning_rate=0.02", ""}
    assert results.scores.selected.all()


def test_experiences_at_different_rates_are_scored_against_their_labels_as_given(tmp_path):
    manifest = write_traces(tmp_path / "data", rates={"A": 25}, delay=1.0)
    keys = {"strategies": ["isolated"], "training": {"epochs": 25}}
    results = run(study(manifest, each={"delay": 1.0}, **keys), tmp_path / "out")
    assert min(value(results, learned=name, experience=name) for name in "AB") > 0.9
    for file in (tmp_path / "out").glob("stages/*/predictions.parquet"):
        table = pd.read_parquet(file).query("target == 'arousal'")
        labels = pd.concat(
            pd.read_csv(manifest.parent / f"{n}.y.csv") for n in table.recording.unique()
        )
        assert table.time.tolist() == pytest.approx(labels.time.tolist())
        assert table.gold.tolist() == pytest.approx(labels.arousal.tolist())
        assert table.query("time <= 1").groupby("recording").prediction.nunique().eq(1).all()
        stored = json.loads((file.parent / "stage.json").read_text())["scores"][0]
        assert stored["value"] == ccc(table.gold, table.prediction)


def test_a_folder_that_holds_something_else_is_left_alone(traces, tmp_path):
    (tmp_path / "scores.csv").write_text("mine")
    for out in (tmp_path, tmp_path / "scores.csv"):
        with pytest.raises(ResultsError, match="already holds something other"):
            run(study(traces), out)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [
        ("scores.csv", "mine")
    ]


def test_a_folder_has_one_writer(traces, tmp_path):
    with ResultsFolder.claim(tmp_path), pytest.raises(ResultsError, match="Another emolife"):
        run(study(traces), tmp_path)
