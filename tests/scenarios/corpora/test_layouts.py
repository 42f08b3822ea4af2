"""What holds for every reader."""

import shutil

import pytest

from emolife.scenarios.corpora.recognition import readers_of
from emolife.scenarios.faults import DataError
from support import layouts
from support.layouts import listing

LAYOUTS = [
    ("sewa", layouts.sewa),
    ("recola", layouts.recola_original),
    ("recola", layouts.recola_avec),
    ("muse", layouts.muse),
    ("omg", layouts.omg),
    ("iemocap", layouts.iemocap),
    ("msp-podcast", layouts.msp_podcast),
    ("audformat", layouts.audformat_database),
    ("emodb", layouts.emodb),
    ("ravdess", layouts.ravdess),
    ("nemo", layouts.nemo),
]


@pytest.mark.parametrize(("corpus", "make"), LAYOUTS)
def test_a_layout_is_its_own_readers_alone_even_in_a_wrapper(tmp_path, corpus, make):
    root = make(tmp_path / "unpacked")
    (tmp_path / "__MACOSX").mkdir()
    assert readers_of(root) == readers_of(tmp_path) == [corpus]
    found = listing(corpus, tmp_path)
    assert len(found.rows) == len(listing(corpus, root).rows)
    for row in found.rows:
        assert all(row.cells.values())
        files = [cell for column, cell in row.cells.items() if "/" in cell and column != "name"]
        assert files
        assert all((found.root / file).is_file() for file in files)


@pytest.mark.parametrize("corpus", dict(LAYOUTS))
def test_another_path_is_told_what_was_expected(tmp_path, corpus):
    file = layouts.clip(tmp_path / "holiday.wav")
    for path, problem in ((tmp_path, "is not"), (file, "is not"), (tmp_path / "x", "not exist")):
        with pytest.raises(DataError, match=f"{problem}.*Expected a folder with"):
            listing(corpus, path)


def test_files_of_other_names_are_counted(tmp_path):
    layouts.clip(layouts.emodb(tmp_path) / "wav" / "03a01Wa (1).wav")
    assert "1 (wav/03a01Wa (1).wav)" in listing("emodb", tmp_path).notes[0]


def test_two_files_for_one_recording_are_refused(tmp_path):
    shutil.copytree(layouts.emodb(tmp_path) / "wav", tmp_path / "again")
    with pytest.raises(DataError, match=r"again/03a01Aa\.wav and wav/03a01Aa\.wav are both"):
        listing("emodb", tmp_path)
    assert len(listing("emodb", tmp_path, folders={"audio": "wav"}).rows) == 35


def test_missing_and_unlisted_clips_are_counted(tmp_path):
    samples = layouts.nemo(tmp_path) / "samples"
    (samples / "AA0_anger_1.wav").rename(samples / "extra.wav")
    missing, unlisted = listing("nemo", tmp_path).notes
    assert missing.endswith("missing: 1 (AA0_anger_1).")
    assert unlisted.endswith("lists them: 1 (extra).")


def test_folders_say_where_the_files_lie(tmp_path):
    root = layouts.msp_podcast(tmp_path / "msp")
    (root / "Audios").rename(tmp_path / "wavs")
    with pytest.raises(DataError, match="holds none of the 15 recordings"):
        listing("msp-podcast", root)
    with pytest.raises(DataError, match="no such files lie there"):
        listing("msp-podcast", root, folders={"audio": "wavs"})
    row = listing("msp-podcast", root, folders={"audio": "../wavs"}).rows[0]
    assert row.cells["audio"] == "../wavs/MSP-PODCAST_0001_0001.wav"


def test_folders_stand_in_for_a_layout_that_is_not_recognised(tmp_path):
    package = layouts.sewa(tmp_path, 2017) / "AVEC_CES" / "AVEC_CES"
    (package / "labels").rename(package / "gold")
    cells = listing("sewa", package, folders={"labels": "gold"}).rows[0].cells
    assert (cells["labels"], cells["audio"]) == ("gold/Devel_01.csv", "audio/Devel_01.wav")


def test_linked_folders_are_followed_but_not_in_circles(tmp_path):
    layouts.emodb(tmp_path / "store")
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus" / "wav").symlink_to(tmp_path / "store" / "wav")
    (tmp_path / "corpus" / "loop").symlink_to(tmp_path / "corpus")
    assert len(listing("emodb", tmp_path / "corpus").rows) == 35
