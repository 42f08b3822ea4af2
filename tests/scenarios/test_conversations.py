import numpy as np
import pytest

from emolife.scenarios.conversations import dyads, own_speech, read_turns, within
from emolife.scenarios.faults import DataError


def turns_of(tmp_path, text, duration=60.0, **options):
    (tmp_path / "turns.csv").write_text(text)
    return read_turns(tmp_path / "turns.csv", duration, **options).tolist()


@pytest.mark.parametrize(
    "text",
    [
        "start,end\n1.5,4\n10,12.25\n",
        "Start;Stop;text\n10;12,25;ja\n1,5;4;nein\n",
        "1.5,4\n10,12.25\n",
        "end\tstart\n0:04\t0:01.5\n00:00:12.25\t0:10\n",
        "speaker,start,end\nanyone,1.5,4\nanyone,10,12.25\n",
    ],
)
def test_turns_as_people_save_them(tmp_path, text):
    assert turns_of(tmp_path, text) == [[1.5, 4], [10, 12.25]]


def test_a_frame_or_two_over_is_cut(tmp_path):
    assert turns_of(tmp_path, "start,end\n-0.02,4\n50,60.08\n") == [[0, 4], [50, 60]]


def test_a_transcript_gives_one_speakers_turns(tmp_path):
    text = "speaker,start,end\nAda,0,4\nBo,4,9\nada,9,11\n"
    assert turns_of(tmp_path, text, speaker="Ada") == [[0, 4], [9, 11]]
    with pytest.raises(DataError, match="several speakers"):
        turns_of(tmp_path, text)
    with pytest.raises(DataError, match=r"none of 'Bob'\. Did you mean 'Bo'"):
        turns_of(tmp_path, text, speaker="Bob")


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("start,end\n1,2\n9,5\n", "row 3: the turn from 9 s to 5 s ends before it starts"),
        ("start,end\n1,2\n58,64\n", "row 3: the turn from 58 s to 64 s lies outside"),
        ("start,end\n-3,2\n", "row 2: the turn from -3 s to 2 s lies outside"),
        ("start,end\n1500,4000\n52000,59000\n", "look like milliseconds"),
        ("start,end\n1,2\n3,\n", "row 3: the turn's end is missing"),
        ("start,end\n0:01,0:02\n0:03,soon\n", "row 3: the turn's end 'soon' is not a time"),
        ("start,duration\n1,2\n", "has no 'end' column"),
        ("start,end\n" + "9,5\n" * 10, "and so do 7 more"),
    ],
)
def test_faulty_turns_are_named(tmp_path, text, fault):
    with pytest.raises(DataError, match=rf"turns\.csv.*{fault}"):
        turns_of(tmp_path, text)


@pytest.mark.parametrize("seed", range(5))
def test_own_speech_agrees_with_a_count_on_a_grid(seed):
    random = np.random.default_rng(seed)
    own, partner = np.sort(random.integers(0, 200, (2, 6, 2))).astype(float)
    times = np.arange(200.0)
    speaks, other = (
        np.array([any(start <= time < end for start, end in turns) for time in times])
        for turns in (own, partner)
    )
    mask, overlap = own_speech(times, own, partner)
    assert (within(times, own) == speaks).all()
    assert (mask == speaks & ~other).all()
    assert overlap == (speaks & other).sum()


def test_nobody_speaks():
    mask, overlap = own_speech(np.arange(3.0), np.empty((0, 2)), np.empty((0, 2)))
    assert (mask.tolist(), overlap) == ([False] * 3, 0)


def test_a_conversation_has_two_speakers():
    rows = [("a", "x", "row 2"), ("a", "y", "row 3"), ("a", "x", "row 4")]
    assert dyads(rows) == {"a": ("x", "y")}
    with pytest.raises(DataError) as error:
        dyads([*rows, ("a", "z", "row 5"), ("b", "x", "row 6")])
    assert [fault.partition(". ")[0] for fault in error.value.faults] == [
        "row 5: conversation 'a' has 3 speakers (x, y, z)",
        "row 6: conversation 'b' has one speaker (x)",
    ]
