import dataclasses
import os
import shutil
import subprocess
import sys
from importlib import metadata

import numpy as np
import pytest
import soundfile

from emolife.scenarios.descriptors.catalogue import (
    ActionUnits,
    Egemaps,
    Mfcc,
    SpeechEncoder,
    Supplied,
)
from emolife.scenarios.descriptors.survey import serially, survey
from emolife.scenarios.frames import Trace
from support.media import cut, describe, faults_of, recording, voice, write_audio, write_table

TABLE = {"column": "features:ecg"}


@pytest.fixture
def clip(tmp_path):
    return write_audio(tmp_path / "clip.wav", voice(10))


def test_one_pass_names_every_faulty_file(tmp_path, clip):
    (tmp_path / "nothing.wav").touch()
    (tmp_path / "text.wav").write_text("not audio " * 20)
    (tmp_path / "headerless.raw").write_bytes(bytes(500))
    write_audio(tmp_path / "header.wav", voice(0))
    write_audio(tmp_path / "nan.wav", np.r_[voice(0.5), np.nan], subtype="FLOAT")
    write_audio(tmp_path / "inf.wav", np.r_[voice(0.25), np.inf], subtype="FLOAT")
    write_audio(tmp_path / "unscaled.wav", voice(1) * 32_768, subtype="FLOAT")
    expected = {
        "absent.wav": "No such file",
        "nothing.wav": "is empty",
        "text.wav": "not audio",
        "headerless.raw": "not audio",
        "header.wav": "is empty",
        "nan.wav": "NaN or infinite sample at 0.500 s",
        "inf.wav": "NaN or infinite sample at 0.250 s",
        "unscaled.wav": "from -1 to 1",
    }
    faults = faults_of(Mfcc(), recording(clip), *(recording(tmp_path / name) for name in expected))
    for fault, (name, cause) in zip(faults, expected.items(), strict=True):
        assert name in fault and cause in fault


@pytest.mark.parametrize("suffix", ["wav", "flac", "ogg", "mp3", "aiff", "au", "w64", "rf64"])
def test_truncated_audio(tmp_path, suffix):
    path = write_audio(tmp_path / f"clip.{suffix}", voice(5))
    assert describe(Mfcc(), path).duration == pytest.approx(5)
    (fault,) = faults_of(Mfcc(), recording(cut(path)))
    assert "truncated" in fault


def test_a_wav_written_to_a_pipe_is_whole(clip):
    content = bytearray(clip.read_bytes())
    size = content.index(b"data") + 4
    content[4:8] = content[size : size + 4] = b"\xff" * 4
    clip.write_bytes(content)
    assert describe(Mfcc(), clip).duration == 10


@pytest.mark.parametrize("span", [(11, None), (2, 10.5), (2000, 3000), (-1, 2), (3, 3)])
def test_a_span_outside_its_file(clip, span):
    (fault,) = faults_of(Mfcc(), recording(clip, start=span[0], end=span[1]))
    assert "lasts 10.00 s" in fault


def test_an_end_may_be_rounded_up(clip):
    assert describe(Mfcc(), clip, start=8, end=10.04).duration == 2


def test_a_lacking_source_names_the_nearest_and_many_are_counted(tmp_path):
    rows = [recording(tmp_path / f"{n}.csv", column="features:openface") for n in range(30)]
    faults = faults_of(Supplied(features="OpenFase"), *rows[:2])
    assert len(faults) == 2 and "Did you mean 'openface'?" in faults[0]
    (fault,) = faults_of(Egemaps(), *rows)
    assert "like 29 more recordings: has no `audio` or `video`" in fault


def test_a_missing_extra_names_its_command(clip, monkeypatch):
    def version(package):
        if package == "transformers":
            raise metadata.PackageNotFoundError
        return "1"

    monkeypatch.setattr(metadata, "version", version)
    (fault,) = faults_of(SpeechEncoder(), recording(clip))
    assert 'pip install ".[pretrained]"' in fault


def trace(first, last, step=0.1, empty_after=np.inf):
    times = np.arange(first, last, step, dtype=float)
    return {"arousal": Trace(times, np.where(times > empty_after, np.nan, 0.5))}


@pytest.mark.parametrize(
    ("labels", "advice"),
    [
        (trace(0, 7), "empty cells"),
        (trace(3, 10), "empty cells"),
        (trace(0, 13), "belong together"),
        (trace(0, 10_000, 100), "milliseconds"),
        (trace(0, 250, 1), "frame numbers"),
    ],
)
def test_labels_that_do_not_fit_their_recording(clip, labels, advice):
    (fault,) = faults_of(Mfcc(), recording(clip, labels=labels))
    assert "'arousal'" in fault and "clip.wav lasts 10.00 s" in fault and advice in fault


@pytest.mark.parametrize(
    "labels",
    [trace(1.9, 8.2), trace(0, 11.9), trace(0, 10, empty_after=3), trace(0, 60, empty_after=10)],
)
def test_labels_that_fit(clip, labels):
    assert describe(Mfcc(), clip, labels=labels).duration == 10


def test_a_long_recording_is_allowed_a_twentieth(tmp_path):
    path = write_table(tmp_path / "ecg.csv", time=np.arange(200), beat=np.arange(200))
    assert describe(Supplied(features="ecg"), path, labels=trace(0, 191), **TABLE).duration == 200
    assert faults_of(Supplied(features="ecg"), recording(path, labels=trace(0, 189), **TABLE))


@pytest.mark.parametrize("partition", ["holdout", "dev", "test"])
def test_the_same_samples_in_two_partitions(tmp_path, clip, partition):
    samples, _ = soundfile.read(clip, dtype="int16")
    copy = write_audio(tmp_path / "copy.flac", np.c_[samples, samples])
    (fault,) = faults_of(Mfcc(), recording(clip), recording(copy, partition))
    assert "clip.wav" in fault and "copy.flac" in fault and "hold the same audio" in fault


def test_a_clip_cut_out_of_another_partitions_file(tmp_path, clip):
    part = write_audio(tmp_path / "part.wav", soundfile.read(clip, 8000, 16_000, dtype="int16")[0])
    assert faults_of(Mfcc(), recording(clip, start=1, end=1.5), recording(part, "test"))


def test_overlapping_spans_in_two_partitions(tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.1, 160_000)
    clip = write_audio(tmp_path / "clip.wav", noise)
    copy = shutil.copy(clip, tmp_path / "copy.wav")
    train = [recording(clip, start=0, end=6), recording(clip, start=1, end=2)]
    (fault,) = faults_of(Mfcc(), *train, recording(copy, "test", start=5, end=8))
    assert "overlap from 5 s" in fault
    assert faults_of(Mfcc(), recording(clip), recording(clip, "test", start=5, end=8))
    adjacent = [*train, recording(clip, "test", start=6)]
    assert [d.duration for d in survey([(r, Mfcc()) for r in adjacent])] == [6, 1, 4]


def test_copies_in_one_partition_and_silence_in_two_are_no_leak(tmp_path, clip):
    silence = write_audio(tmp_path / "silence.wav", np.zeros(800))
    rows = [recording(clip), recording(clip), recording(silence), recording(silence, "test")]
    assert len(set(survey([(row, Mfcc()) for row in rows]))) == 2


def test_tables_leak_only_if_they_have_several_frames(tmp_path):
    def both(path):
        return recording(path, **TABLE), recording(path, "dev", **TABLE)

    ecg = Supplied(features="ECG")
    frames = write_table(tmp_path / "frames.csv", time=[0, 0.5], beat=[1, 2], hrv=[3, None])
    assert "same features" in faults_of(ecg, *both(frames))[0]
    known = describe(ecg, frames, **TABLE)
    assert (known.duration, known.columns, known.missing) == (1, ("beat", "hrv"), 0.25)
    single = write_table(tmp_path / "single.csv", beat=[1], hrv=[3])
    assert [d.duration for d in survey([(row, ecg) for row in both(single)])] == [0, 0]


def test_faulty_tables(tmp_path):
    backwards = write_table(tmp_path / "a.csv", time=[0, 2, 1], AU01_r=[1, 2, 3])
    partial = write_table(tmp_path / "b.csv", time=[0, 1], AU01_r=[1, 2])
    rows = (recording(path, column="features:openface") for path in (backwards, partial))
    first, second = faults_of(ActionUnits(), *rows)
    assert "a.csv" in first and "backwards" in first
    assert "b.csv: lacks 16" in second


def test_a_key_follows_content_span_options_and_versions_but_no_path(tmp_path, clip, monkeypatch):
    key = describe(Egemaps(), clip).key
    assert describe(Egemaps(), shutil.copy(clip, tmp_path / "moved.wav")).key == key
    others = [
        describe(Egemaps(), clip, end=5),
        describe(Egemaps(count=23), clip),
        describe(Mfcc(), clip),
        describe(Egemaps(), write_audio(tmp_path / "other.wav", voice(10, pitch=151))),
    ]
    monkeypatch.setattr(Egemaps, "revision", 99)
    others.append(describe(Egemaps(), clip))
    monkeypatch.setattr(metadata, "version", lambda package: "99")
    others.append(describe(Egemaps(), clip))
    assert len({key, *(other.key for other in others)}) == 7


def test_a_file_is_read_again_only_after_it_changes(clip):
    batches = []

    def spread(function, items, label):
        batches.append(len(items))
        return serially(function, items, label)

    first = recording(clip)
    requests = [(first, Mfcc()), (dataclasses.replace(first, name="again"), Egemaps())]
    before = survey(requests, spread)
    assert survey(requests, spread) == before and batches == [1]
    status = clip.stat()
    write_audio(clip, voice(10, pitch=200))
    os.utime(clip, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert survey(requests, spread) != before and batches == [1, 1]


def test_the_catalogue_imports_nothing_slow():
    code = (
        "import sys, emolife.scenarios.descriptors.catalogue;"
        "print({'numpy', 'torch', 'opensmile', 'huggingface_hub'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
