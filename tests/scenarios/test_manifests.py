from collections import Counter

import pytest

from emolife.scenarios.assembly import split_experiences
from emolife.scenarios.corpora import manifest as reader
from emolife.scenarios.corpora.catalogue import Manifest
from emolife.scenarios.experience import Source
from emolife.scenarios.faults import DataError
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
    write,
)


def test_a_manifest_from_a_windows_spreadsheet(tmp_path):
    corpus = manifest(tmp_path, clips(audio=[f"wav/{n}.wav" for n in range(6)]))
    corpus.path.write_bytes(
        "My corpus;;;\r\n Audio ;Speaker ID;Partition;Activation\r\n"
        "wav\\0.wav;03;Training;0,5\r\n.\\wav\\1.wav;NA; TRAIN ;-0,25\r\n;;;\r\n"
        "wav\\2.wav;Zoë;Devel;1\r\nwav\\3.wav;12e345678;val;0\r\nwav\\4.wav;3;Test1;0\r\n".encode(
            "cp1252"
        )
    )
    recordings = load(corpus).recordings
    assert [(one.name, one.speaker, one.partition, one.labels) for one in recordings] == [
        ("0", "03", "train", {"arousal": 0.5}),
        ("1", "NA", "train", {"arousal": -0.25}),
        ("2", "Zoë", "dev", {"arousal": 1}),
        ("3", "12e345678", "dev", {"arousal": 0}),
        ("4", "3", "test", {"arousal": 0}),
    ]
    assert recordings[1].sources == {"audio": Source(tmp_path / "wav/1.wav")}
    assert recordings[2].origin == f"{corpus.path}, row 6"


def test_where_forgives_spelling_and_ignores_other_rows(tmp_path):
    rows = clips(arousal=0.1, culture=["Français", "FRANCAIS "])
    rows.append({"audio": "gone.wav", "split": "?", "arousal": "junk", "culture": "DE"})
    assert len(load(manifest(tmp_path, rows, where={"Culture": "français"})).recordings) == 6


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ({"cultre": "DE"}, "'cultre', which is not a column. Did you mean 'culture'?"),
        ({"culture": ("DE", "ENN")}, "'ENN', which no row has. Did you mean 'EN'?"),
        ({"culture": "DE", "speaker": "s1"}, "keeps no row"),
    ],
)
def test_where_faults(tmp_path, where, message):
    rows = clips(arousal=0, culture=["DE", "EN"])
    assert message in the_fault(manifest(tmp_path, rows, where=where))


def test_split_by_makes_an_experience_per_value(tmp_path):
    rows = clips(each=3, arousal=0, site=["P10", "P2", "p2"], kept=["yes"] * 17 + ["no"])
    corpus = manifest(tmp_path, rows, split_by="Site", where={"kept": "yes"})
    split = split_experiences({"all": corpus})
    assert list(split) == ["P2", "P10"]
    assert [len(one.recordings) for one in load_folds(split)[0].values()] == [11, 6]
    assert list(split_experiences({"a": corpus, "b": corpus})) == ["a-P2", "a-P10", "b-P2", "b-P10"]
    rows[0]["site"] = ""
    with pytest.raises(DataError, match="row 2: has no site"):
        split_experiences({"all": manifest(tmp_path, rows, split_by="site")})


def test_a_corpus_is_read_once(tmp_path, monkeypatch):
    calls, read = [], reader.read
    monkeypatch.setattr(reader, "read", lambda options: calls.append(1) or read(options))
    rows = clips(each=2, arousal=0, culture=["DE", "EN"])
    load_folds({name: manifest(tmp_path, rows, where={"culture": name}) for name in ("DE", "EN")})
    assert len(calls) == 1


def test_names_are_unique_and_readable(tmp_path):
    files = ["a/1.wav", "b/1.wav", "long.wav", "long.wav", "both.wav", "both.wav"]
    splits = ("train", "train", "dev", "dev", "test", "test")
    rows = clips(splits, arousal=0, audio=files, start=["", "", "0", "1:02.5", "", ""])
    recordings = load(manifest(tmp_path, rows)).recordings
    names = ["a/1", "b/1", "long@0", "long@1:02.5", "both@s4", "both@s5"]
    assert [recording.name for recording in recordings] == names
    assert recordings[3].sources["audio"].start == 62.5


def test_a_shared_table_is_entered_by_name(tmp_path):
    cells = ["all.csv"] * 4 + ["all.csv#other", "own#1.csv"]
    for name in ("all.csv", "own#1.csv"):
        (tmp_path / name).touch()
    rows = clips(arousal=0, **{"Features: AUs": cells})
    sources = [one.sources["features:aus"] for one in load(manifest(tmp_path, rows)).recordings]
    assert [source.entry for source in sources] == ["s0_0", "s1_0", "s2_0", "s3_0", "other", None]


def test_labels_may_lie_in_one_table_of_clips(tmp_path):
    rows = clips(labels="labels.csv")
    table = [{"file": row["audio"], "arousal": n / 10} for n, row in enumerate(rows)]
    write(tmp_path / "labels.csv", table[::-1])
    labels = [one.labels["arousal"] for one in load(manifest(tmp_path, rows)).recordings]
    assert labels == [0, 0.1, 0.2, 0.3, 0.4, 0.5]


def test_without_speakers_each_file_is_one(tmp_path):
    rows = [{"audio": f"{n // 2}.wav", "start": n % 2, "arousal": 0} for n in range(20)]
    experience = load(manifest(tmp_path, rows))
    assert Counter(partitions(experience).values()) == {"train": 12, "dev": 4, "test": 4}
    assert len(speakers(experience, "train")) == 6
    assert "No speaker is given for 20 recordings" in experience.notes[0]


def test_every_fault_is_listed_in_one_pass(tmp_path):
    rows = clips((*SPLITS, "tset", "train"), arousal=0.1)
    rows[0]["audio"], rows[1]["arousal"], rows[2]["speaker"] = "gone.wav", "O.5", "S5"
    rows[7] = rows[3]
    experiences = {
        "A": manifest(tmp_path / "a", rows),
        "B": Manifest(path=tmp_path / "absent.csv"),
        "C": manifest(tmp_path / "c", clips(arousal=0), delay={"arousl": 2}),
        "D": manifest(tmp_path / "d", clips(("dev", "test"), arousal=0)),
    }
    faults = faults_of(experiences)
    expected = [
        "row 2: the audio file",
        "row 3: arousal is 'O.5'",
        "speaker 'S5' is in train of A (row 4) and in test of A (row 7)",
        "row 8: 'tset' is not a split",
        "row 9: repeats the recording 's3_0'",
        "absent.csv: no such file",
        "'arousl', which is not a target. Did you mean 'arousal'?",
        "D has no labelled recordings in its train partition",
    ]
    assert [sum(part in fault for fault in faults) for part in expected] == [1] * len(faults)


def test_many_missing_files_are_counted(tmp_path):
    rows = clips(each=10, arousal=0, audio=[f"gone/{n}.wav" for n in range(60)])
    (tmp_path / "Gone").mkdir()
    faults = faults_of(manifest(tmp_path, rows))
    assert faults[0].endswith("Did you mean 'Gone'?")
    assert (len(faults), faults[-1].endswith("X lacks 40 more files.")) == (21, True)


def test_the_free_corpora(shared):
    folders = sorted(path.parent for path in shared.glob("data/speech/*/manifest.csv"))
    classes = ["angry", "hap", "neutral", "Sad"]
    corpora = {folder.name: Manifest(path=folder) for folder in folders}
    (whole,) = load_folds(corpora, emotion={})
    (common,) = load_folds(corpora, emotion={"classes": classes, "others": "drop"})
    assert sum(len(one.recordings) for one in whole.values()) == 6756
    assert {one.targets["emotion"] for one in common.values()} == {
        ("anger", "happiness", "neutral", "sadness")
    }
    assert len(common["emodb"].recordings) == 339
