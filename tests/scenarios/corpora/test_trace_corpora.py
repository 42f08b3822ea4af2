import shutil

import numpy as np
import pytest

from emolife.scenarios.assembly import load_experiences
from emolife.scenarios.catalogue import TargetOptions
from emolife.scenarios.corpora.catalogue import CORPORA
from emolife.scenarios.faults import DataError
from emolife.scenarios.feature_tables import read_features
from support import layouts
from support.layouts import by_name, experience, listing, ramp

BOTH = ["arousal", "valence"]


def assert_trace(trace, start, hop, first=0.0):
    np.testing.assert_allclose(trace.values, ramp(start), atol=1e-6)
    np.testing.assert_allclose(trace.times, first + hop * np.arange(layouts.FRAMES), atol=1e-9)


def feature_sets(row):
    return {column.partition(":")[2] for column in row.cells if column.startswith("features:")}


@pytest.mark.parametrize(
    ("year", "name"), [(2017, "Devel_02"), (2018, "Devel_DE_02"), (2019, "Devel_DE_02")]
)
def test_sewa_gives_each_years_traces(tmp_path, year, name):
    loaded = experience("sewa", layouts.sewa(tmp_path, year), BOTH, where={"culture": "DE"})
    recording = by_name(loaded)[name]
    assert_trace(recording.labels["arousal"], 0.2, hop=0.1)
    assert_trace(recording.labels["valence"], -0.2, hop=0.1)
    assert (recording.partition, loaded.reports_on, loaded.chooses_on) == ("dev", "dev", "holdout")
    bags = read_features(recording.sources["features:audio_features_xbow"])
    np.testing.assert_allclose(bags.values[0], [0.3, 2])


def test_sewa_has_a_speaker_per_recording_and_keeps_unlabelled_ones(tmp_path):
    found = listing("sewa", layouts.sewa(tmp_path))
    assert len({row.cells["speaker"] for row in found.rows}) == len(found.rows) == 16
    assert [r.cells["name"] for r in found.rows if "labels" not in r.cells] == [
        "Test_DE_01",
        "Test_HU_01",
    ]
    assert feature_sets(found.rows[0]) == {"visual_features", "audio_features_xbow"}
    assert found.notes == ()


def test_sewa_opens_no_file_of_another_culture(tmp_path):
    layouts.sewa(tmp_path)
    for path in tmp_path.rglob("*_HU_*"):
        path.write_bytes(b"\0broken")
    loaded = experience("sewa", tmp_path, BOTH, where={"culture": "DE"})
    assert {recording.cells["culture"] for recording in loaded.recordings} == {"DE"}


def test_sewas_headerless_columns_can_be_restated(tmp_path):
    columns = ("name", "timestamp", "valence", "arousal", "liking")
    loaded = experience("sewa", layouts.sewa(tmp_path, 2017), BOTH, label_columns=columns)
    assert_trace(by_name(loaded)["Devel_01"].labels["arousal"], -0.1, hop=0.1)


def test_recolas_original_raters_are_merged(tmp_path):
    root = layouts.recola_original(tmp_path)
    recording = by_name(experience("recola", root, BOTH))["P21"]
    assert_trace(recording.labels["arousal"], 0.21, hop=0.04)
    assert_trace(recording.labels["valence"], -0.21, hop=0.04)
    assert {"audio", "features:recola-biosignals-features/ecg"} <= recording.sources.keys()
    found = listing("recola", root)
    assert found.gold == "centred"
    assert "recola-annotation/social_behaviour/dominance" in found.notes[0]


def test_recolas_centred_variant_has_no_header_and_no_p(tmp_path):
    for n in (16, 17, 19, 21, 23, 25):
        rows = (f"{i * 0.04:g},{value:g}" for i, value in enumerate(ramp(n / 100)))
        folder = tmp_path / "Ratings_affective_behaviour_CCC_centred"
        layouts.write(folder / "arousal" / f"{n}.csv", *rows)
        layouts.clip(tmp_path / "Video_recordings_MP4" / f"P{n}.mp4")
    recording = by_name(experience("recola", tmp_path, ["arousal"]))["P17"]
    assert_trace(recording.labels["arousal"], 0.17, hop=0.04)
    assert recording.sources["video"].path.name == "P17.mp4"


@pytest.mark.parametrize(
    ("year", "features"),
    [
        (2015, {"features_audio"}),
        (2016, {"features_audio/arousal", "features_audio/valence"}),
        (2018, {"audio/egemapsfunct_3.0_0.4", "audio/egemapsfunct_4.0_0.4"}),
    ],
)
def test_recolas_avec_packages_give_their_gold_standard(tmp_path, year, features):
    root = layouts.recola_avec(tmp_path, year)
    loaded = experience("recola", root, BOTH)
    assert_trace(by_name(loaded)["dev_2"].labels["arousal"], 0.2, hop=0.04)
    assert_trace(by_name(loaded)["dev_2"].labels["valence"], -0.2, hop=0.04)
    assert loaded.reports_on == "dev"
    found = listing("recola", root)
    assert [feature_sets(row) for row in found.rows] == [features] * 8
    assert found.notes == ()


def test_a_stated_gold_standard_is_made_from_recolas_raters(tmp_path):
    loaded = experience("recola", layouts.recola_avec(tmp_path), BOTH, gold="mean")
    assert_trace(by_name(loaded)["dev_2"].labels["arousal"], 0.0, hop=0.04)


def test_recolas_two_namings_are_never_mixed(tmp_path):
    with pytest.raises(DataError, match="same people under other names"):
        listing("recola", layouts.recola_avec(layouts.recola_original(tmp_path)))


@pytest.mark.parametrize(("year", "features"), [(2020, "label_aligned/vggish"), (2021, "vggish")])
def test_muse_counts_in_milliseconds(tmp_path, year, features):
    loaded = experience("muse", layouts.muse(tmp_path, year), ["valence"])
    recording = by_name(loaded)["6"]
    assert_trace(recording.labels["valence"], -0.6, hop=0.5, first=0.5)
    assert (recording.partition, loaded.reports_on) == ("dev", "dev")
    frames = read_features(recording.sources[f"features:{features}"])
    assert (frames.columns, frames.times[1]) == (("v0", "v1"), 1.0)


def test_muse_2023_leaves_out_the_subjects_of_all_splits(tmp_path):
    loaded = experience("muse", layouts.muse(tmp_path, 2023), ["valence"])
    assert sorted(by_name(loaded)) == list("1234567")
    assert_trace(by_name(loaded)["7"].labels["valence"], -0.7, hop=0.5, first=0.5)
    assert loaded.notes[0].endswith("several splits: 3 (8_devel, 8_test, 8_train).")


def test_muse_needs_its_partition_file(tmp_path):
    task = layouts.muse(tmp_path)
    shutil.rmtree(task / "metadata")
    with pytest.raises(DataError, match=r"no metadata/partition\.csv"):
        listing("muse", task)


def test_recolas_releases_never_share_a_study(tmp_path):
    paths = (layouts.recola_original(tmp_path / "one"), layouts.recola_avec(tmp_path / "two"))
    options = {path.name: CORPORA["recola"](path=path) for path in paths}
    with pytest.raises(DataError, match="the same people under other names"):
        load_experiences(options, {"arousal": TargetOptions()})


def test_two_copies_of_a_corpus_keep_each_speaker_in_one_partition(tmp_path):
    whole, part = layouts.ravdess(tmp_path / "whole"), layouts.ravdess(tmp_path / "part")
    for thinned in part.rglob("03-01-0[3-8]-*-0[135].wav"):
        thinned.unlink()
    options = {path.name: CORPORA["ravdess"](path=path) for path in (part, whole)}
    (loaded,) = load_experiences(options, {"emotion": TargetOptions()})
    places = {(one.speaker, one.partition) for own in loaded.values() for one in own.recordings}
    assert len(places) == 5
