"""Data that reads well and would give a wrong number."""

import pandas as pd
import pytest

from emolife.benchmark import DataError, check
from emolife.benchmark.data import load_data
from emolife.benchmark.study import load_study
from emolife.scenarios.assembly import load_experiences
from emolife.scenarios.descriptors.extraction import serially
from support import layouts
from support.studies import study, write_clips, write_traces


def loaded(keys):
    return load_data(load_study(keys), serially)[0]


def edit(file, change):
    change(pd.read_csv(file)).to_csv(file, index=False)


def test_labels_in_a_feature_table_are_no_features(tmp_path):
    rows = pd.read_csv(manifest := write_traces(tmp_path))
    for name in rows["features:x"]:
        edit(tmp_path / name, lambda table: table.rename(columns={"f0": "Engagement", "f1": "A1"}))
    rows.assign(labels=rows["features:x"]).to_csv(manifest, index=False)
    raters = {"raters": {"interest": ["A1", "f2"]}}
    fold = loaded(study(manifest, ("A",), raters, targets=["engagement", "interest"]))
    assert {one.columns for one in fold.descriptions.values()} == {("f3", "f4", "f_mark")}


def test_manifests_of_one_folder_share_their_speakers(tmp_path):
    rows = pd.read_csv(write_traces(tmp_path)).drop(columns="split")
    rows["speaker"] = rows.name.str[-1]
    rows.query("culture == 'A'").to_csv(tmp_path / "a.csv", index=False)
    rows.query("culture == 'B' and speaker != '1'").to_csv(tmp_path / "b.csv", index=False)
    experiences = {name: {"path": tmp_path / f"{name}.csv"} for name in "ab"}
    fold = loaded(study("") | {"experiences": experiences})
    recordings = [one for own in fold.experiences.values() for one in own.recordings]
    assert len({(one.speaker, one.partition) for one in recordings}) == 8


def test_a_corpus_follows_the_split_of_a_manifest_in_its_folder(tmp_path):
    clips = sorted(layouts.ravdess(tmp_path).glob("Audio_Speech*/*/*.wav"))
    splits = dict(zip("12345", ["test", "test", "dev", "dev", "train"], strict=True))
    rows = [(clip, clip.parent.name, splits[clip.stem[-1]], "calm") for clip in clips]
    table = pd.DataFrame(rows, columns=["audio", "speaker", "split", "emotion"])
    table.to_csv(tmp_path / "manifest.csv", index=False)
    experiences = {name: {"corpus": name, "path": tmp_path} for name in ("ravdess", "manifest")}
    checked = load_study({"experiences": experiences, "targets": "emotion"})
    (fold,) = load_experiences(checked.experiences, checked.targets)
    assert {(one.speaker[-1], one.partition) for one in fold["ravdess"].recordings} == {
        *splits.items()
    }


def test_gaps_in_a_feature_table_count_as_missing(tmp_path):
    manifest = write_traces(tmp_path)
    edit(tmp_path / "0_6.x.csv", lambda table: table.query("2 <= time < 4 or time >= 6"))
    partitions = check(study(manifest, ("A",)), jobs=1).partitions
    assert partitions["features missing %"].tolist() == pytest.approx([0, 0, 25], abs=0.3)


@pytest.mark.parametrize(
    ("names", "change", "message"),
    [
        (
            "45",
            lambda table: table.assign(arousal=0),
            "Every arousal label of the dev partition is 0",
        ),
        (
            "1",
            lambda table: table.assign(valence=table.valence * 100),
            "row 3: its valence reaches",
        ),
        (
            "7",
            lambda table: table.assign(arousal=table.arousal.mask(table.index == 5, -999)),
            "999",
        ),
        ("0", lambda table: table.assign(time=table.index * 5 + 20_000), "look like milliseconds"),
    ],
)
def test_implausible_labels_are_refused(tmp_path, names, change, message):
    manifest = write_traces(tmp_path)
    for name in names:
        edit(tmp_path / f"0_{name}.y.csv", change)
    with pytest.raises(DataError, match=message):
        loaded(study(manifest))


def test_flat_test_labels_decide_nothing_but_are_noted(tmp_path):
    manifest = write_traces(tmp_path)
    for name in "67":
        edit(tmp_path / f"0_{name}.y.csv", lambda table: table.assign(arousal=0))
    assert "of the test partition is 0" in check(study(manifest), jobs=1).notes[0]


def test_a_misspelt_merge_does_not_drop_its_clips(tmp_path):
    manifest = write_clips(tmp_path)

    def merging(name):
        options = {"classes": ["anger", "neutral"], "merge": {name: "neutral"}, "others": "drop"}
        return loaded(study(manifest, targets={"emotion": options}))

    assert len(merging("calm").experiences["A"].recordings) == 32
    with pytest.raises(DataError, match=r"no class 'hapy' to merge.*'happy'"):
        merging("hapy")
