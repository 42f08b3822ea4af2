import numpy as np
import pandas as pd
import pytest

from emolife.scenarios import timing
from emolife.scenarios.experience import Source
from emolife.scenarios.faults import DataError
from emolife.scenarios.feature_tables import read_features


@pytest.fixture
def read(tmp_path):
    def read(content, **source):
        (tmp_path / "f.csv").write_text(content)
        return read_features(Source(tmp_path / "f.csv", **source))

    return read


@pytest.mark.parametrize("name", ["native_egemapsv02_lld.arff", "python_egemapsv02_lld.csv"])
def test_opensmiles_writers_agree(shared, name):
    folder = shared / "data/formats/opensmile"
    native = read_features(Source(folder / "native_egemapsv02_lld.csv"))
    other = read_features(Source(folder / name))
    assert native.values.shape == (96, 25)
    assert other.columns == native.columns
    np.testing.assert_allclose(other.times, np.arange(96) / 100, atol=1e-9)
    np.testing.assert_allclose(other.values, native.values, rtol=1e-5)


@pytest.mark.parametrize("name", ["facsvatar_333col", "facsvatar_v2_714col", "pyfeat_old_431col"])
def test_openface_agrees_with_pandas(shared, name):
    path = shared / f"data/formats/openface/{name}.csv"
    frames, table = read_features(Source(path)), pd.read_csv(path, skipinitialspace=True)
    expected = table.drop(columns=["frame", "face_id", "timestamp", "success"], errors="ignore")
    assert frames.columns == tuple(expected.columns)
    np.testing.assert_allclose(frames.times, table["timestamp"])
    np.testing.assert_allclose(frames.values, expected, rtol=1e-6)


@pytest.mark.parametrize(
    ("name", "shape", "first", "step"),
    [
        ("toy_bags", (20, 4), "0", 0.1),
        ("toy_gap_bags", (20, 4), "W(0)", 0.1),
        ("example2_llds_head", (251, 10), "0", 0.02),
    ],
)
def test_openxbow(shared, name, shape, first, step):
    frames = read_features(Source(shared / f"data/formats/openxbow/{name}.csv"))
    assert (frames.values.shape, frames.columns[0], frames.times[1]) == (shape, first, step)


def test_failed_faces_are_missing(read):
    frames = read("frame, timestamp, success, AU01_r\n1, 0.0, 1, 0.5\n2, 0.04, 0, 0.0\n")
    np.testing.assert_array_equal(frames.values, [[0.5], [np.nan]])


def test_only_features_are_kept(read):
    frames = read(",time,frameIndex,f0,7,arousal,remarks\n0,0,0,1,2,3,\n1,0.1,1,4,5,6,checked\n")
    assert frames.columns == ("f0", "feature_7")
    assert frames.values.tolist() == [[1, 2], [4, 5]]


@pytest.mark.parametrize(
    ("content", "source"),
    [
        ("timestamp,x\n0,1\n500,2\n", {"time_unit": "ms"}),
        ("Time (ms),x\n0,1\n500,2\n", {}),
        ("time_s,x\n0,1\n0.5,2\n", {"time_unit": "ms"}),
        ("time;x\n00:00:00,0;1\n00:00:00,5;2\n", {}),
        ("time,x\n1.5,0\n2,1\n2.5,2\n3,3\n", {"start": 2, "end": 3}),
        ("name,time,x\na,0,7\nb,0,1\na,0.5,7\nb,0.5,2\n", {"entry": "b"}),
        ("file,time,x\nC:\\wav\\B.wav,0,1\nC:\\wav\\B.wav,0.5,2\na,0,7\n", {"entry": "b"}),
        ("0,1\n0.5,2\n", {}),
        ("7;0;1\n7;0.5;2\n", {}),
    ],
)
def test_times_and_rows(read, content, source):
    frames = read(content, **source)
    assert (frames.times.tolist(), frames.values.tolist()) == ([0, 0.5], [[1], [2]])


def test_opensmiles_python_result_in_parquet(tmp_path):
    starts = pd.to_timedelta([0, 10], unit="ms")
    frame = pd.DataFrame({"file": "a.wav", "start": starts, "end": starts, "f0": [1.5, None]})
    frame.set_index(["file", "start", "end"]).to_parquet(tmp_path / "f.parquet")
    frames = read_features(Source(tmp_path / "f.parquet"))
    assert (frames.columns, frames.times.tolist()) == (("f0",), [0, 0.01])
    np.testing.assert_array_equal(frames.values, [[1.5], [np.nan]])


def test_a_table_of_clips_is_parsed_once_until_it_changes(read, tmp_path, monkeypatch):
    parsed, read_table = [], timing.read_table
    monkeypatch.setattr(timing, "read_table", lambda *a, **k: parsed.append(a) or read_table(*a))
    assert read("name,x\n03,1\n3,2\n", entry="03").values.tolist() == [[1]]
    frames = read_features(Source(tmp_path / "f.csv", entry="3"))
    assert (frames.times.tolist(), frames.values.tolist(), len(parsed)) == ([0], [[2]], 1)
    assert read("name,x\n03,1\n3,2.5\n", entry="3").values.tolist() == [[2.5]]


@pytest.mark.parametrize(
    ("content", "source", "message"),
    [
        ("time,x\n0,1\n0.1,1\n0,1\n0.1,1\n", {}, "row 4: time starts again.*second run"),
        ("time,x\n0,1\n0.2,1\n0.1,1\n", {}, "row 4: time runs backwards"),
        ("time,x\n0,1\n0.1,1\n0.1,1\n", {}, "row 4: the time 0.1 s is there twice"),
        ("time,x\n0,1\n,1\n", {}, "row 3: the time is missing"),
        ("time,x\n0,1\n40,1\n", {}, "look like milliseconds"),
        ("time,x\n0,1\n0.04,1\n", {"time_unit": "ms"}, "look like seconds"),
        ("name,x\na,1\na,1\n", {}, "no time column"),
        ("3;1\n1;2\n2;2\n", {}, "no header, and column 1 is not a rising time"),
        ("time,x\n0,1\n0.1,1e39\n", {}, "row 3: column 'x' holds '1e39', which is too large"),
        ("time,x\n0,12%\n0.1,14%\n", {}, "holds '12%', which is not a number"),
        ("time,x\n0,1\n0.1,1\n", {"start": 5}, "no rows from 5 s"),
        ("time,face_id,x\n0,0,1\n0,1,1\n", {}, "holds 2 faces"),
        ("name,x\na,1\nb,1\n", {}, "row 3: names the recording 'b', after 'a'"),
        ("name,x\nclip1,1\nother,1\n", {"entry": "clip2"}, "no rows for 'clip2'.*'clip1'"),
        ("name,x\na/1.wav,1\nb/1.wav,1\n", {"entry": "1"}, "could be 'a/1.wav' or 'b/1.wav'"),
        ("name,x\n1,1\n2,1\n", {"entry": "a/1"}, "no rows for 'a/1'"),
        ("time,x\n0,1\n0.1,1\n", {"entry": "a"}, "no 'name' column"),
        ("name,time\na,0\na,1\n", {}, "no feature columns"),
        ("time,x\n", {}, "no rows"),
    ],
)
def test_faults_are_named(read, content, source, message):
    with pytest.raises(DataError, match=f"f.csv.*{message}"):
        read(content, **source)
