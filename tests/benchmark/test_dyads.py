"""Own turns, dyads as folds and experiences, and representations that adapt to a dyad."""

import shutil

import numpy as np
import pandas as pd
import pytest

from emolife.benchmark import DataError, check
from emolife.benchmark.data import load_data
from emolife.benchmark.encoding import encode
from emolife.benchmark.plan import make_plan
from emolife.benchmark.study import load_study
from emolife.benchmark.workbench import Workbench
from emolife.reports.folder import ResultsFolder
from emolife.scenarios.descriptors.extraction import serially
from support.studies import run, stages, value
from support.studies import study as plain_study

SPLITS = ["train", "train", "dev", "test"]  # of the dyads
TURNS = {"a": "start,end\n0,3.2\n6,9\n", "b": "start,end\n3,6\n9,12\n"}
VADE = {
    "name": "vade",
    "window": None,
    "vectors": "augmented",
    **{"clusters": 2, "latent": 2, "units": 8, "frames": 1000, "pretraining_epochs": 5},
    **{"epochs": 3, "learning_rate": 0.01, "dyad_epochs": 1, "dyad_learning_rate": 1e-3},
}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """One table holds both voices. Each speaker's arousal shows in `f0`, in their own turns."""
    folder, rows, times = tmp_path_factory.mktemp("dyads"), [], np.arange(240) / 20
    for side, turns in TURNS.items():
        (folder / f"{side}.csv").write_text(turns)
    for dyad, split in enumerate(SPLITS):
        for number in range(5):
            name, random = f"c{dyad}{number}", np.random.default_rng([dyad, number])
            arousal = random.permutation([number / 4, 1 - number / 4])
            values = random.normal(0, 0.1, (240, 3)) + dyad / 10
            values[:, 0] += arousal[(times // 3 % 2).astype(int)]
            table = pd.DataFrame(values, columns=["f0", "f1", "f2"]).assign(time=times)
            table.to_parquet(folder / f"{name}.parquet")
            for side, level in zip("ab", arousal, strict=True):
                pd.DataFrame({"time": times, "arousal": level + times / 100}).to_parquet(
                    folder / f"{name}{side}.y.parquet"
                )
                files = f"{name}.parquet", f"{side}.csv"
                rows.append((name + side, *files, name, f"{side}{dyad}", split, level))
    columns = ["name", "features:x", "turns", "conversation", "speaker", "split", "arousal"]
    pd.DataFrame(rows, columns=columns).to_csv(folder / "manifest.csv", index=False)
    return folder


@pytest.fixture
def manifest(original, tmp_path):
    return shutil.copytree(original, tmp_path / "data") / "manifest.csv"


def edit(manifest, names, column, cell):
    table = pd.read_csv(manifest, dtype=str)
    table.loc[table["name"].str.match(names), column] = cell
    table.to_csv(manifest, index=False)


def study(manifest, representation=VADE, each=None, stream=None, **keys):
    own = {"descriptors": "x", "turns": "own", "normalise": "speaker"}
    return {
        "experiences": {"talks": {"path": str(manifest), **(each or {})}},
        "targets": ["arousal"],
        "inputs": {"x": own | {"representation": representation} | (stream or {})},
        "model": {"name": "gru", "layers": 1, "units": 8},
        "strategies": ["sequential"],
        "training": {"epochs": 2, "learning_rate": 0.03, "loss": "mse", "chunk": None},
    } | keys


def planned(keys):
    loaded = load_study(keys)
    return make_plan(loaded, load_data(loaded, serially)).stages


def keys_of(keys, kind):
    return {key for key, stage in planned(keys).items() if stage.kind == kind}


def held_out(keys, out):
    """Each test recording's encoding."""
    assert not run(keys, out).study.failures
    stage = [stage for stage in planned(keys).values() if stage.kind == "predict"][-1]
    encoded = encode(stage.part, stage.encoders, Workbench(ResultsFolder(out), out, {}, "cpu"))
    return {name: one["x"] for name, one in zip(stage.part.names, encoded, strict=True)}


def test_own_turns_tell_two_voices_in_one_file_apart(manifest, tmp_path):
    def score(turns):
        statistics = {"name": "statistics", "window": None}
        keys = study(manifest, statistics, stream={"turns": turns, "normalise": "train"})
        keys["training"]["epochs"] = 30
        return value(run(keys, tmp_path / turns))

    assert score("own") > 0.9 > score("all") + 0.7


def test_other_frames_are_missing_and_the_overlap_is_counted(manifest, tmp_path):
    keys = study(manifest, "frames", rate=20)
    encoded, times = held_out(keys, tmp_path / "out"), np.arange(241) / 20
    own = (times < 3) | ((times >= 6) & (times < 9))
    values, observed = encoded["c30a"]
    assert (observed == own).all()
    assert (abs(values).sum(1) > 1e-6).tolist() == own.tolist()
    assert not encoded["c30b"].observed[times < 3.2].any()
    spoken = np.vstack([one.values[one.observed] for name, one in encoded.items() if "a" in name])
    np.testing.assert_allclose([spoken.mean(0), spoken.std(0) - 1], 0, atol=0.01)
    assert (
        "talks: Own turns leave out 4.0 s in which both partners speak."
        in check(keys, jobs=1).notes
    )


def test_a_stretch_reads_turns_from_the_files_start_and_an_unselected_partners_too(
    manifest, tmp_path
):
    edit(manifest, ".*", "start", "2")
    keys = study(manifest, "frames", {"where": {"speaker": ["a0", "a2", "a3"]}}, rate=20)
    times = np.arange(201) / 20 + 2
    observed = held_out(keys, tmp_path / "out")["c30a"].observed
    assert (observed == (times < 3) | ((times >= 6) & (times < 9))).all()


def test_the_turns_content_is_in_the_keys_and_their_path_is_not(manifest):
    before = keys_of(study(manifest), "represent")
    (manifest.parent / "moved.csv").write_text(TURNS["a"])
    edit(manifest, ".*a", "turns", "moved.csv")
    assert keys_of(study(manifest), "represent") == before
    (manifest.parent / "moved.csv").write_text(TURNS["a"].replace("6,9", "6,8"))
    assert keys_of(study(manifest), "represent") != before


def test_the_held_out_dyads_labels_change_no_vector(manifest, tmp_path):
    before = held_out(study(manifest), tmp_path / "a")
    edit(manifest, "c3", "arousal", "0.5")
    edit(manifest, "c30|c31a", "arousal", "")
    after = held_out(study(manifest), tmp_path / "b")
    assert len(after) == len(before) - 3
    assert all((after[name].values == before[name].values).all() for name in after)
    assert stages(tmp_path / "a", "adapt").keys() == stages(tmp_path / "b", "adapt").keys()


def test_a_dyads_speech_changes_its_own_half_of_its_vectors_and_no_fit(manifest, tmp_path):
    keys = study(manifest, stream={"normalise": "train"})
    before, fits = held_out(keys, tmp_path / "out")["c31a"].values[0], keys_of(keys, "fit")
    table = pd.read_parquet(file := manifest.parent / "c30.parquet")
    table.assign(f1=table["f1"] + 1).to_parquet(file)
    after = held_out(keys, tmp_path / "out")["c31a"].values[0]
    assert (after == before).tolist() == [True] * 8 + [False] * 8
    assert keys_of(keys, "fit") == fits
    assert len(stages(tmp_path / "out", "adapt")) == len(SPLITS) + 1


def test_folds_by_dyad_share_networks_and_only_the_papers_fit_sees_test_speech(manifest):
    swept = VADE | {"vectors": ["general", "dyad", "augmented"], "adaptation": ["frozen", "adapt"]}
    for fit_on, networks in (("train", 4), ("corpus", 1)):
        keys = study(manifest, swept, stream={"fit_on": fit_on}, folds={"by": "dyad"})
        general = [stage for stage in planned(keys).values() if stage.kind == "represent"]
        heard = [{take.dyad for take in stage.train[0].takes} for stage in general]
        assert {len(dyads) for dyads in heard} == {2 if fit_on == "train" else 4}
        assert len(general) == len(set(map(frozenset, heard))) <= networks
        assert len(keys_of(keys, "adapt")) == len(general) * 4 * 2
        said = any(
            "have seen the dev and test speech" in note for note in check(keys, jobs=1).notes
        )
        assert said == (fit_on == "corpus")
    folds = load_data(load_study(keys), serially)
    tested = [{x.cells["dyad"] for x in f.experiences["talks"].partition("test")} for f in folds]
    assert tested == [{f"a{dyad}+b{dyad}"} for dyad in range(4)]


def test_dyads_are_the_experiences_of_a_lifelong_study_of_traces(manifest, tmp_path):
    table = pd.read_csv(manifest).drop(columns=["arousal", "split"])
    table.assign(labels=table["name"] + ".y.parquet").to_csv(manifest, index=False)
    each = {"split_by": "dyad", "where": {"dyad": ["A0+B0", "a1+b1"]}}
    keys = study(manifest, VADE | {"window": 2.0}, each, rate=2, strategies=["sequential", "ewc"])
    keys["training"]["epochs"] = 12
    keys["strategies"][1] = {"name": "ewc", "strength": 1}
    results = run(keys, tmp_path / "out", jobs=1)
    assert not results.study.failures
    assert set(results.scores["order"]) == {"a0+b0>a1+b1"}
    assert np.isfinite(value(results, strategy="ewc", step=2, experience="a0+b0"))
    for experience in load_data(load_study(keys), serially)[0].experiences.values():
        places = {(one.cells["conversation"], one.partition) for one in experience.recordings}
        assert len(places) == 5
        assert {partition for _, partition in places} == {"train", "dev", "test"}


def test_a_users_representation_adapts_by_having_the_method(manifest, tmp_path):
    (tmp_path / "own.py").write_text(
        "import numpy as np\n"
        "from emolife.models.representations.base import Representation\n"
        "class Count(Representation):\n"
        "    def adapt(self, speech, random):\n"
        "        self._state['rows'] = np.array([[len(list(speech))]])\n"
        "    def transform(self, stream, steps, rate):\n"
        "        return self._state['rows']\n"
    )
    edit(manifest, "c30", "arousal", "")
    encoded = held_out(study(manifest, f"{tmp_path / 'own.py'}:Count"), tmp_path / "out")
    assert [one.values.item() for one in encoded.values()] == [10] * 8


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [
        ("turns", "start,end\n0,3\n9,6\n", r"bad.csv, row 3: the turn from 9 s to 6 s ends before"),
        ("turns", "start,end\n0,3\n6,30\n", "bad.csv, row 3: .* lies outside the recording"),
        ("turns", "start,end\n2,5\n", r"row 2: speaker 'a0' has 1.0 s of speech .* besides 2.0 s"),
        ("turns", "absent.csv", "row 2: the turns file .*absent.csv does not exist"),
        ("turns", "", "row 2: has no `turns`, but an input has `turns: own`"),
        ("conversation", "", "row 2: has no `conversation`"),
        ("conversation", "c01", "conversation 'c00' has one speaker"),
    ],
)
def test_faults_are_named(manifest, column, cell, message):
    (manifest.parent / "bad.csv").write_text(cell)
    edit(manifest, "c00a", column, "bad.csv" if "\n" in cell else cell)
    with pytest.raises(DataError, match=message):
        check(study(manifest), jobs=1)


def test_folds_by_dyad_name_a_conversation_of_three(manifest):
    edit(manifest, "c10a", "conversation", "c00")
    keys = study(manifest, "frames", stream={"turns": "all"}, folds={"by": "dyad"})
    with pytest.raises(DataError, match=r"conversation 'c00' has 3 speakers \(a0, b0, a1\)"):
        check(keys, jobs=1)


def test_one_frame_for_a_whole_recording_cannot_be_cut_to_turns(manifest):
    pd.DataFrame({"f0": [1], "f1": [2], "f2": [3]}).to_parquet(manifest.parent / "c00.parquet")
    with pytest.raises(DataError, match="row 2: its descriptors are one frame"):
        check(study(manifest), jobs=1)


@pytest.mark.parametrize(
    ("preset", "corpus", "table_2", "best"),
    [
        ("li2018-dyad-vade", "CreativeIT", (100, 50, 16, 2e-4, 10, 8, 2e-5), "0.544"),
        ("li2018-dyad-vade-nnime", "NNIME", (20, 50, 16, 2e-3, 10, 16, 2e-5), "0.696"),
    ],
)
def test_the_presets_hold_table_2_and_fill_table_1(manifest, preset, corpus, table_2, best):
    loaded = load_study({"extends": preset, "experiences": {corpus: str(manifest)}})
    (choice,) = loaded.streams["R_A frozen"].representations
    names = ["batch_size", "epochs", "clusters", "learning_rate"]
    names += ["dyad_epochs", "dyad_clusters", "dyad_learning_rate"]
    assert tuple(choice.value.options[name] for name in names) == table_2
    cells = [cell for table in loaded.published for cell in table.cells]
    assert {cell.selector.input for cell in cells} == set(loaded.compared_inputs)
    figures = {(cell.selector.input, cell.selector.target): cell.figure for cell in cells}
    assert figures["R_A frozen", "arousal"] == best
    options = [entry.options for entry in loaded.streams.values()]
    assert {(x.turns, x.normalise, x.fit_on) for x in options} == {("own", "speaker", "train")}


def test_the_defaults_need_no_conversations(traces, tmp_path):
    names = ["bag-of-context-words", "fisher-vectors", "autoencoder-mixture", "vade"]
    inputs = {name: {"descriptors": "x", "representation": name} for name in names}
    results = run(plain_study(traces, ("A",), inputs=inputs), tmp_path)
    assert not results.study.failures
    assert all(np.isfinite(value(results, input=name)) for name in names)
