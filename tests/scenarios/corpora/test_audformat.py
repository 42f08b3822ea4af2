import os
import pickle

import numpy as np
import pytest

from emolife.scenarios.faults import DataError
from support import layouts
from support.layouts import by_name, experience, listing


class MakesFolder:
    """Shows whether it was ever unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


@pytest.mark.parametrize("storage", ["parquet", "csv"])
def test_segments_are_clips_with_their_files_speaker(tmp_path, storage):
    root = layouts.audformat_database(tmp_path, storage)
    loaded = experience("audformat", root, ["arousal", "emotion"])
    first, second = loaded.partition("test")
    assert (first.speaker, first.labels) == ("5", {"arousal": -1, "emotion": "anger"})
    assert (second.speaker, second.labels) == ("5", {"arousal": 0.5, "emotion": "sadness"})
    assert (second.sources["audio"].start, second.sources["audio"].end) == (0.05, 0.1)
    assert len(loaded.recordings) == 10


@pytest.mark.parametrize("storage", ["parquet", "csv"])
def test_short_numeric_segments_are_traces(tmp_path, storage):
    root = layouts.audformat_database(tmp_path, storage, traces=True)
    trace = by_name(experience("audformat", root, ["arousal"]))["wav/2.wav"].labels["arousal"]
    np.testing.assert_allclose(trace.values, (layouts.ramp(2) - 3) / 2)
    np.testing.assert_allclose(trace.times, 0.04 * np.arange(layouts.FRAMES), atol=1e-9)
    assert len(listing("audformat", root, segments="clips").rows) == 5 * layouts.FRAMES


def test_tables_can_be_chosen(tmp_path):
    root = layouts.audformat_database(tmp_path)
    rows = listing("audformat", root, tables=("files",)).rows
    assert rows[0].cells == {"name": "wav/1.wav", "audio": "wav/1.wav", "speaker": "1"}
    with pytest.raises(DataError, match="Did you mean 'files'"):
        listing("audformat", root, tables=("file",))


def test_tables_that_disagree_are_refused(tmp_path):
    table = layouts.audformat_database(tmp_path, "csv") / "db.emotion.test.csv"
    table.write_text(table.read_text().replace("wav/5", "wav/1"))
    with pytest.raises(DataError, match="different values of 'split'"):
        listing("audformat", tmp_path)


def test_a_pickle_is_never_loaded(tmp_path):
    root = layouts.audformat_database(tmp_path / "db", "csv")
    (root / "db.files.pkl").write_bytes(pickle.dumps(MakesFolder(tmp_path / "ran")))
    assert len(listing("audformat", root).rows) == 10
    (root / "db.files.csv").unlink()
    with pytest.raises(DataError, match="Pickles are never read"):
        listing("audformat", root)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("header", ["", "name: [", "name: x", "name: !!python/name:os.sep"])
def test_a_bad_header_is_named(tmp_path, header):
    rest = "\nsource: x\nusage: other" * ("python" in header)
    (tmp_path / "db.yaml").write_text(header + rest)
    with pytest.raises(DataError, match=r"db\.yaml is not valid audformat"):
        listing("audformat", tmp_path)


def test_the_librarys_own_sample(shared):
    found = listing("audformat", shared / "data" / "formats" / "audformat")
    assert found.rows[0].cells["labels:arousal"] == "db.emotion.train.csv#audio/a.wav"
    assert found.scales == {"arousal": (-1, 1)}
