import csv
from pathlib import Path

import numpy as np
import pytest

from emolife.scenarios.assembly import load_experiences
from emolife.scenarios.catalogue import Folds, TargetOptions
from emolife.scenarios.corpora.catalogue import Iemocap
from emolife.scenarios.faults import DataError
from emolife.scenarios.feature_tables import read_features
from support import layouts
from support.layouts import by_name, experience, listing


def test_omg_gives_each_utterances_labels(tmp_path):
    loaded = experience("omg", layouts.omg(tmp_path), ["arousal", "valence", "emotion"])
    clips = by_name(loaded)
    labels = clips["12e345678/utterance_2"].labels
    assert (labels["arousal"], labels["valence"]) == pytest.approx((-0.6, -0.2))
    assert [clips[f"f6/utterance_{n}"].labels["emotion"] for n in range(1, 8)] == [
        *("anger", "disgust", "fear", "happiness", "neutral", "sadness", "surprise")
    ]
    assert clips["f6/utterance_2"].sources["video"].start is None
    assert clips["0a1b_1/utterance_1"].speaker == clips["0a1b_2/utterance_1"].speaker
    assert loaded.reports_on == "test"


def test_omg_counts_dead_links(tmp_path):
    found = listing("omg", layouts.omg(tmp_path))
    assert len(found.rows) == 8 * 7
    assert len(found.notes) == 1
    assert "dead links cause: 7 (dead/utterance_1" in found.notes[0]


def test_omg_without_test_labels_reports_on_dev(tmp_path):
    root = layouts.omg(tmp_path, test_labels=False)
    assert experience("omg", root, ["arousal"]).reports_on == "dev"


def test_omg_keeps_a_video_of_two_splits_out_of_train(tmp_path):
    table = layouts.omg(tmp_path) / "omg_ValidationVideos.csv"
    table.write_text(table.read_text().replace("v=e5", "v=b2"))
    found = listing("omg", tmp_path)
    assert {row.cells["split"] for row in found.rows if row.cells["speaker"] == "b2"} == {"dev"}
    assert "shares their YouTube video: 7 (b2/" in found.notes[-1]


def test_an_unknown_emotion_code_is_named_with_its_row(tmp_path):
    table = layouts.omg(tmp_path) / "omg_ValidationVideos.csv"
    table.write_text(table.read_text().replace("-0.2,1", "-0.2,9"))
    with pytest.raises(DataError, match=r"omg_ValidationVideos\.csv, row 3: '9' is not"):
        listing("omg", tmp_path)


def test_iemocap_gives_valence_first_and_the_voice_as_speaker(tmp_path):
    targets = ["emotion", "valence", "arousal", "dominance"]
    loaded = experience("iemocap", layouts.iemocap(tmp_path), targets)
    clips = by_name(loaded)
    said = clips["Ses02F_impro01_M001"]
    assert said.speaker == "Ses02M"
    assert said.labels == {"emotion": "anger", "valence": -1, "arousal": 0, "dominance": 1}
    assert clips["Ses02M_script01_1_F001"].labels.keys() == {"valence", "arousal", "dominance"}
    assert len({(r.cells["session"], r.partition) for r in loaded.recordings}) == 5


def test_iemocaps_sessions_are_folds(tmp_path):
    options = {"E": Iemocap(path=layouts.iemocap(tmp_path))}
    folds = load_experiences(options, {"arousal": TargetOptions()}, Folds(by="session"))
    tested = ["".join({r.cells["session"] for r in fold["E"].partition("test")}) for fold in folds]
    assert sorted(tested) == list("12345")


def test_iemocaps_excited_can_be_merged(tmp_path):
    target = TargetOptions(classes=("anger", "happiness"), merge={"excited": "happiness"})
    loaded = experience("iemocap", layouts.iemocap(tmp_path), {"emotion": target})
    assert by_name(loaded)["Ses01F_impro01_M000"].labels["emotion"] == "happiness"


def test_iemocaps_order_of_attributes_can_be_restated(tmp_path):
    order = ("arousal", "valence", "dominance")
    loaded = experience("iemocap", layouts.iemocap(tmp_path), ["arousal"], attributes=order)
    assert {recording.labels["arousal"] for recording in loaded.recordings} == {-1}


def test_iemocap_names_a_damaged_line(tmp_path):
    report = next(layouts.iemocap(tmp_path).rglob("Ses01F_impro01.txt"))
    report.write_text("% head\n[6.2901 - 8.2357]\tSes01F_impro01_F000\tang\t[1.00")
    with pytest.raises(DataError, match=r"Ses01F_impro01\.txt, line 2: expected"):
        listing("iemocap", tmp_path)


def test_msp_podcast_gives_its_labels_and_one_test_set(tmp_path):
    root, targets = layouts.msp_podcast(tmp_path), ["emotion", "arousal", "valence", "dominance"]
    loaded = experience("msp-podcast", root, targets)
    labels = by_name(loaded)["MSP-PODCAST_0003_0002"].labels
    assert labels == {"emotion": "surprise", "arousal": 1, "valence": -1, "dominance": 0}
    assert "emotion" not in by_name(loaded)["MSP-PODCAST_0003_0003"].labels
    assert {recording.speaker for recording in loaded.partition("test")} == {"3"}
    assert any("`test_set` is Test1: 3 " in note for note in loaded.notes)
    assert any("unknown speakers" in note for note in loaded.notes)
    second = experience("msp-podcast", root, targets, test_set="Test2")
    assert {recording.speaker for recording in second.partition("test")} == {"4"}
    with pytest.raises(DataError, match="no clips of `test_set: Test3`"):
        listing("msp-podcast", root, test_set="Test3")


def test_emodbs_letters_are_german(tmp_path):
    clips = by_name(experience("emodb", layouts.emodb(tmp_path), ["emotion"]))
    assert [clips[f"03a01{letter}a"].labels["emotion"] for letter in "WLEAFTN"] == [
        *("anger", "boredom", "disgust", "fear", "happiness", "sadness", "neutral")
    ]
    assert clips["03a01Wa"].speaker == "03"


def test_ravdess_pairs_voice_with_face(tmp_path):
    clips = by_name(experience("ravdess", layouts.ravdess(tmp_path), ["emotion"]))
    assert [clips[f"03-01-0{n}-01-01-01-01"].labels["emotion"] for n in range(1, 9)] == [
        *("neutral", "calm", "happiness", "sadness", "anger", "fear", "disgust", "surprise")
    ]
    sources = clips["03-01-05-01-01-01-01"].sources
    assert {column: source.path.name for column, source in sources.items()} == {
        "audio": "03-01-05-01-01-01-01.wav",
        "video": "01-01-05-01-01-01-01.mp4",
    }
    assert clips["03-01-05-01-01-01-02"].sources.keys() == {"audio"}


def test_ravdess_leaves_song_out_unless_asked(tmp_path):
    found = listing("ravdess", layouts.ravdess(tmp_path))
    assert len(found.rows) == 40
    assert "1 (03-02-01-01-01-01-01)" in found.notes[0]
    assert len(listing("ravdess", tmp_path, channel="both").rows) == 41
    with pytest.raises(DataError, match="holds no speech"):
        listing("ravdess", tmp_path / "Audio_Song_Actors_01-24")


def test_nemo_gives_its_labels(tmp_path):
    clips = by_name(experience("nemo", layouts.nemo(tmp_path), ["emotion"]))
    said = clips["BB0_surprised_1"]
    assert (said.speaker, said.labels["emotion"], len(clips)) == ("BB0", "surprise", 10)


@pytest.mark.parametrize("corpus", ["emodb", "ravdess", "nemo"])
def test_the_real_corpora_agree_with_their_manifests(shared, corpus):
    root = shared / "data" / "speech" / corpus
    with (root / "manifest.csv").open(encoding="utf-8") as file:
        known = {Path(r["audio"]).stem: (r["speaker"], r["emotion"]) for r in csv.DictReader(file)}
    loaded = experience(corpus, root, ["emotion"])
    assert {r.name: (r.speaker, r.labels["emotion"]) for r in loaded.recordings} == known


def test_the_real_ravdess_offers_its_action_units(shared):
    clips = by_name(experience("ravdess", shared / "data/speech/ravdess", ["emotion"]))
    frames = read_features(clips["03-01-01-01-01-02-08"].sources["features:aus"])
    np.testing.assert_allclose(frames.values[:, frames.columns.index("AU01_r")], [0.101009], 1e-5)
