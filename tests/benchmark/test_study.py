"""Study files as people type them, and the faults that they may hold."""

import pandas as pd
import pytest

from emolife.benchmark import DataError, check
from emolife.benchmark.presets import PRESETS
from emolife.benchmark.study import load_study
from support.studies import study, write_traces

BASE = """experiences:
  DE: {corpus: manifest, path: de.csv}
  NO: {path: data\\no.csv, where: {speaker: [03, 12e345678, 1_2], day: 2020-01-02}}
targets: [arousal]
"""


def load(tmp_path, text, encoding="utf-8"):
    (tmp_path / "study.yaml").write_bytes(text.encode(encoding))
    return load_study(tmp_path / "study.yaml")


def test_only_experiences_and_targets_are_required(tmp_path):
    loaded = load(tmp_path, BASE)
    assert loaded.orders == [("DE", "NO")]
    assert list(loaded.strategies) == ["isolated", "sequential", "joint", "ewc"]
    assert len(loaded.strategies["ewc"].sweep) > 1
    assert loaded.experiences["NO"].path == tmp_path / "data" / "no.csv"
    where = {"speaker": ("03", "12e345678", "1_2"), "day": "2020-01-02"}
    assert loaded.experiences["NO"].where == where


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_any_editors_file_reads_alike(tmp_path, encoding):
    text = (BASE.replace("DE:", "Süd:") + "# geändert\n").replace("\n", "\r\n")
    assert load(tmp_path, text, encoding).orders == [("Süd", "NO")]


def test_sweeps_cross_and_entries_get_labels(tmp_path):
    text = """training: {epochs: 7, learning_rate: 1e-2}
strategies:
  - isolated
  - {name: isolated, training: {weight_decay: 1e-4}}
  - {name: ewc, label: mine, strength: [1e2, 1e4], draws: [64], training: {chunk: [null, 5]}}
"""
    strategies = load(tmp_path, BASE + text).strategies
    assert list(strategies) == ["isolated", "isolated (weight_decay=0.0001)", "mine"]
    sweep = strategies["mine"].sweep
    assert [tuple(one.setting.values()) for one in sweep] == [
        (100, None),
        (100, 5),
        (1e4, None),
        (1e4, 5),
    ]
    plugin, training = sweep[-1].value
    assert plugin.options == {"strength": 1e4, "draws": 64}
    assert (training.epochs, training.learning_rate, training.chunk) == (7, 0.01, 5)


def test_a_study_overrides_its_preset_key_by_key(tmp_path):
    text = (
        "extends: han2020-lifelong\nmodel: {units: 8}\ntraining: {epochs: 2}\nstrategies: [joint]\n"
    )
    loaded = load(tmp_path, BASE + text)
    options = loaded.models["gru"][0].value.options
    assert (options["layers"], options["units"], list(loaded.targets)) == (4, 8, ["arousal"])
    training = loaded.strategies["joint"].sweep[0].value[1]
    assert (training.epochs, training.patience, len(loaded.strategies)) == (2, 20, 1)


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_needs_only_experiences(tmp_path, preset):
    assert load(tmp_path, f"extends: {preset}\n" + BASE.split("targets")[0]).strategies


def test_sampled_orders_are_distinct_and_grow_by_appending():
    keys = {"experiences": {name: {"path": "x"} for name in "ABCDEFGHIJKL"}, "targets": "arousal"}
    few, more = (load_study(keys | {"orders": {"sample": n}}).orders for n in (3, 6))
    assert more[:3] == few and len(set(more)) == 6
    with pytest.raises(DataError, match="479,001,600 orders, and the limit is 720"):
        load_study(keys | {"orders": "all"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("stratgies: [ewc]", r"line 5: stratgies: unknown key. Did you mean 'strategies'\?"),
        ("strategies:\n- joint\n- ewk", r"line 7: .* no strategy 'ewk'. Did you mean 'ewc'\?"),
        ("strategies: [{name: ewc, strenght: 1}]", "Did you mean 'strength'"),
        ("strategies: [{name: ewc, strength: -1}]", "strength: should be greater than or equal"),
        ("strategies: [{name: ewc, strength: []}]", "a sweep needs at least one value"),
        ("strategies: [{name: ewc, strength: .inf}]", "strength: should be a valid number"),
        ("strategies: [joint, joint]", "'joint' needs a `label` of its own"),
        ("strategies: []", "needs at least one entry"),
        ("training: {epoch: 3}", r"training.epoch: unknown key. Did you mean 'epochs'\?"),
        ("training: {loss: cc}", "'mse' or 'ccc', not 'cc'"),
        ("training: {learning_rate: 0,5}", "a stray ',5'. Write decimals with a point"),
        ("training: 5", "should be keys with values"),
        ("model: grU", "Did you mean 'gru'"),
        ("model: {units: 3}", "needs one `name`"),
        ("orders: [[DE, NOR]]", "no experience 'NOR'. Did you mean 'NO'"),
        ("orders: [[DE]]", "no order has 'NO'"),
        ("orders: [[DE, NO, DE]]", "none twice"),
        ("inputs: {a: {representation: bag-of-word}}", "Did you mean 'bag-of-words'"),
        ("inputs: {audio: {}, both: [audoi]}", "no input 'audoi' to fuse. Did you mean 'audio'"),
        ("inputs: {a: {descriptors: {DEU: x}}}", "no such experience. Did you mean 'DE'"),
        ("extends: han2020-lifelon", "Did you mean 'han2020-lifelong'"),
        ("compare: [[ewc, mine]]", "no strategy 'mine'"),
        ("seeds: [1, 1]", "none twice"),
        ("targets: [valence]", "line 5: this is not valid YAML: found duplicate key"),
        ("model: {name: gru", "not valid YAML"),
        ("\tseeds: [0]", "line 5: this is not valid YAML"),
        ("note: &a [*a]", "levels deep"),
        ("note: !!python/object:os.system x", "not valid YAML"),
    ],
)
def test_a_fault_names_the_file_and_the_cause(tmp_path, text, message):
    with pytest.raises(DataError, match=rf"study\.yaml.*{message}"):
        load(tmp_path, BASE + text)


def test_all_of_a_studys_faults_are_listed_at_once(tmp_path):
    text = BASE.replace("corpus: manifest, path: de", "corpus: seva, path: de")
    with pytest.raises(DataError) as caught:
        load(tmp_path, text + "model: lstn\nstrategies: [ewk, jiont]\nsedes: 1")
    assert len(caught.value.faults) == 5


@pytest.mark.parametrize("text", ["", "- a", "just words"])
def test_something_else_is_no_study(tmp_path, text):
    with pytest.raises(DataError, match="a study is a YAML mapping"):
        load(tmp_path, text)


def test_tasks_need_no_targets_of_the_study_and_pasted_spaces_are_spaces(tmp_path):
    text = "experiences:\n\xa0\xa0A:\xa0{path: a.csv, targets: [arousal]}\n"
    assert list(load(tmp_path, text).experiences["A"].targets) == ["arousal"]
    with pytest.raises(DataError, match="targets: needs at least one target"):
        load(tmp_path, text + "  B: {path: b.csv}")


def test_without_audio_the_only_feature_set_is_the_input(clips, traces):
    assert check({"experiences": {"A": {"path": clips}}, "targets": "emotion"}, jobs=1).cost
    with pytest.raises(DataError, match="no audio, and several feature sets: face, x"):
        check({"experiences": {"A": {"path": traces}}, "targets": "arousal"}, jobs=1)


def test_check_describes_the_data_and_the_plan(traces):
    checked = check(study(traces, strategies=["sequential", "isolated"]), jobs=1)
    train = checked.partitions.iloc[0]
    assert (train.experience, train.partition, train.speakers, train.recordings) == (
        "A",
        "train",
        4,
        4,
    )
    assert train.minutes == pytest.approx((8 + 9 + 10 + 8) / 60, abs=0.002)
    planned = dict(zip(checked.plan.stage, checked.plan.planned, strict=True))
    assert planned == {"represent": 2, "fit": 3, "predict": 12}


@pytest.mark.parametrize(
    ("stream", "message"),
    [
        ({"descriptors": "faec"}, "Did you mean 'face'"),
        ({"descriptors": {"A": "x"}}, "names no descriptors for the experience 'B'"),
        ({"descriptors": {"A": "x", "B": "face"}}, "have different columns"),
        ({"descriptors": "x", "columns": "au*"}, r"no column of A's .* matches 'au\*'"),
    ],
)
def test_inputs_that_cannot_be_read_alike_are_refused(traces, stream, message):
    with pytest.raises(DataError, match=message):
        check(study(traces, inputs={"x": stream}), jobs=1)


def test_bags_from_different_packages_never_share_an_input(tmp_path):
    keys = study(write_traces(tmp_path / "one"))
    keys["experiences"]["B"]["path"] = write_traces(tmp_path / "two")
    for file in tmp_path.glob("*/*.x.csv"):
        table = pd.read_csv(file)
        table.columns = ["time", *(f"W({word})" for word in range(6))]
        table.to_csv(file, index=False)
    assert check(study(tmp_path / "one/manifest.csv"), jobs=1).cost
    with pytest.raises(DataError, match="different codebooks"):
        check(keys, jobs=1)


def test_faults_in_tables_labels_and_files_are_listed_in_one_pass(tmp_path):
    manifest = write_traces(tmp_path)
    (tmp_path / "0_0.x.csv").unlink()
    (tmp_path / "0_1.y.csv").write_text("time,arousal,valence\n0,1,oops\n0.1,1,1\n")
    (tmp_path / "0_2.x.csv").write_text("time,f0\n0,1\n1,inf\n")
    (tmp_path / "1_7.x.csv").write_bytes((tmp_path / "1_1.x.csv").read_bytes())
    with pytest.raises(DataError) as caught:
        check(study(manifest), jobs=1)
    named = ["0_0.x.csv", "0_1.y.csv, row 2", "0_2.x.csv, row 3", "1_7.x.csv"]
    assert [sum(name in fault for fault in caught.value.faults) for name in named] == [1] * 4
