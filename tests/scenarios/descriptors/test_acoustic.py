import subprocess
import sys

import numpy as np
import opensmile
import pandas as pd
import pytest
import soundfile
from pydantic import ValidationError
from scipy import fft

from emolife.scenarios.descriptors import audio
from emolife.scenarios.descriptors.catalogue import (
    Compare,
    CompareFunctionals,
    Egemaps,
    EgemapsFunctionals,
    Mfcc,
)
from emolife.scenarios.experience import Source
from support.media import describe, voice, write_audio

SIZES = [
    (Mfcc(), 14),
    (Mfcc(deltas=True), 28),
    (Egemaps(), 25),
    (Egemaps(count=23, deltas=True), 46),
    (Compare(), 65),
    (Compare(deltas=True), 130),
    (EgemapsFunctionals(), 88),
    (EgemapsFunctionals(window=1, hop=0.2), 88),
    (CompareFunctionals(), 6373),
    (CompareFunctionals(window=1, hop=0.2), 6373),
]


def column(frames, name):
    return frames.values[:, frames.columns.index(name)]


def read(path, **span):
    return audio.conform(audio.audio_blocks(Source(path, **span)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("method", "size"), SIZES)
def test_awkward_audio_gives_finite_frames(tmp_path, method, size):
    sounds = [np.zeros(16_000), voice(0.03), voice(1)[5:6], np.sign(voice(1))]
    for number, sound in enumerate(sounds):
        path = write_audio(tmp_path / f"{number}.wav", sound, 48_000, subtype="FLOAT")
        frames = describe(method, path).load()
        assert frames.values.shape[1] == size and np.isfinite(frames.values).all()


def test_egemaps_equal_opensmiles_own_output(shared):
    folder = shared / "data/formats/opensmile"
    theirs = pd.read_csv(folder / "python_egemapsv02_lld.csv")
    ours = describe(Egemaps(), folder / "tone.wav").load()
    np.testing.assert_allclose(ours.values, theirs[list(ours.columns)], rtol=1e-3, atol=1e-4)
    starts = pd.to_timedelta(theirs["start"]).dt.total_seconds()
    np.testing.assert_allclose(ours.times, starts + 0.01, atol=1e-6)


@pytest.mark.parametrize(
    ("method", "feature_set", "level"),
    [
        (Compare(deltas=True), "ComParE_2016", "lld"),
        (CompareFunctionals(), "ComParE_2016", "func"),
        (EgemapsFunctionals(), "eGeMAPSv02", "func"),
    ],
)
def test_standard_sets_are_unchanged(tmp_path, method, feature_set, level):
    path = write_audio(tmp_path / "clip.wav", voice(1))
    theirs = opensmile.Smile(opensmile.FeatureSet[feature_set], level).process_file(path)
    ours = describe(method, path).load()
    shared = pd.DataFrame(ours.values, columns=ours.columns)[theirs.columns]
    np.testing.assert_array_equal(shared, theirs[: len(shared)])


def test_compares_deltas_are_opensmiles_but_for_the_six_that_fade(tmp_path):
    path = write_audio(tmp_path / "clip.wav", voice(1))
    theirs = opensmile.Smile(opensmile.FeatureSet.ComParE_2016, "lld_de").process_file(path)
    frames = describe(Compare(deltas=True), path).load()
    ours = pd.DataFrame(frames.values, columns=frames.columns)[theirs.columns]
    alike = np.isclose(
        ours[5:80], theirs[5:80], rtol=1e-2, atol=1e-3 * theirs.abs().max().to_numpy()
    )
    assert alike.all(0).tolist()[6:] == [True] * 59 and not alike[:, 0].all()


def test_mfcc_against_a_plain_implementation(tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.02, 8000)
    path = write_audio(tmp_path / "clip.wav", voice(0.5) + noise)
    frames = np.lib.stride_tricks.sliding_window_view(read(path) * 32_767.0, 400)[::160]
    emphasised = frames - 0.97 * np.c_[frames[:, :1], frames[:, :-1]]
    power = np.abs(fft.rfft(emphasised * np.hamming(400), 512)) ** 2
    mels = np.log1p(fft.rfftfreq(512, 1 / 16_000) / 700)
    bank = [np.interp(mels, np.linspace(0, mels[-1], 28), peak) for peak in np.eye(28)[1:-1]]
    cepstra = fft.dct(np.log(power @ np.transpose(bank)))[:, :13] / np.sqrt(2 * 26)
    cepstra *= 1 + 11 * np.sin(np.pi * np.arange(13) / 22)

    ours = describe(Mfcc(), path).load()
    for number in range(13):
        np.testing.assert_allclose(column(ours, f"mfcc{number}"), cepstra[:, number], atol=0.01)
    energy = np.log((frames**2).sum(axis=1))
    np.testing.assert_allclose(column(ours, "log_energy"), energy, atol=0.01)


@pytest.mark.parametrize("method", [Mfcc, Compare])
def test_deltas_are_slopes_over_five_frames(tmp_path, method):
    frames = describe(method(deltas=True), write_audio(tmp_path / "clip.wav", voice(0.5))).load()
    levels, deltas = np.hsplit(frames.values, 2)
    slopes = np.polyfit(range(5), levels[18:23], 1)[0]
    np.testing.assert_allclose(deltas[20], slopes, rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize(
    ("method", "loudness", "tolerance"),
    [
        (Mfcc(), "log_energy", 0.005),
        (Egemaps(), "Loudness_sma3", 0.005),
        (Compare(), "pcm_RMSenergy_sma", 0.021),  # from the first third of its 60 ms frame
        (EgemapsFunctionals(window=2, hop=0.07), "loudness_sma3_amean", 0.02),
        (CompareFunctionals(window=1.01, hop=0.29), "pcm_RMSenergy_sma_amean", 0.02),
    ],
)
def test_times_are_centres_and_do_not_drift(tmp_path, method, loudness, tolerance):
    sound = np.pad(voice(0.6, 22_050), (round(7.7 * 22_050), round(1.7 * 22_050)))
    frames = describe(method, write_audio(tmp_path / "clip.wav", sound, 22_050)).load()
    weights = column(frames, loudness) - column(frames, loudness).min()
    assert np.average(frames.times, weights=weights) == pytest.approx(8, abs=tolerance)
    assert frames.times[0] <= 0.03 and 9.7 < frames.times[-1] <= 10


def test_a_sliding_window_agrees_with_that_window_alone(tmp_path):
    path = write_audio(tmp_path / "clip.wav", voice(8) * np.linspace(0.1, 1, 8 * 16_000))
    sliding = describe(EgemapsFunctionals(window=4, hop=1), path).load()
    alone = describe(EgemapsFunctionals(), path, start=3, end=7).load()
    assert sliding.times.tolist() == list(range(9))
    assert (
        np.median(np.abs(sliding.values[5] - alone.values) / (np.abs(alone.values) + 1e-9)) < 0.01
    )


@pytest.mark.parametrize("options", [{"hop": 1}, {"window": 4, "hop": 0.033}, {"window": 0}])
def test_windows_that_cannot_be_made(options):
    with pytest.raises(ValidationError):
        EgemapsFunctionals(**options)


@pytest.mark.parametrize("rate", [8000, 22_050, 48_000])
def test_any_rate_and_both_channels(tmp_path, rate):
    right_only = np.c_[np.zeros(rate), 2 * voice(1, rate)]
    samples = read(write_audio(tmp_path / "clip.flac", right_only, rate))
    np.testing.assert_allclose(samples[500:-500], voice(1)[500:-500], atol=2e-3)


def test_full_scale_does_not_wrap_around(tmp_path):
    full, just_under = (
        describe(Mfcc(), write_audio(tmp_path / f"{peak}.wav", sound, subtype="FLOAT")).load()
        for peak in (1.0, 0.9999)
        for sound in [(8 * voice(0.5)).clip(-peak, peak)]
    )
    np.testing.assert_allclose(full.values, just_under.values, atol=0.2)


@pytest.mark.parametrize(
    ("name", "subtype"), [("a.wav", None), ("a.mp3", None), ("a.ogg", "OPUS"), ("a.wav", "GSM610")]
)
def test_blocks_and_spans_equal_one_whole_reading(tmp_path, monkeypatch, name, subtype):
    monkeypatch.setattr(audio, "_BLOCK", 20_000)
    path = write_audio(tmp_path / name, voice(4), subtype=subtype)
    whole, _ = soundfile.read(path, 64_000)
    np.testing.assert_allclose(read(path), whole, atol=1e-4)
    np.testing.assert_allclose(read(path, start=2.5, end=3), whole[40_000:48_000], atol=1e-3)


LONG_RECORDING = """
import os, signal, threading, numpy, psutil
from emolife.scenarios.descriptors.smile import Mfcc

extractor, samples = Mfcc(deltas=False), numpy.ones(120 * 16_000, "f4") / 2
process, sizes = psutil.Process(), []

def watch():
    for _ in range(10):
        sizes.append(process.memory_info().rss)
        threading.Event().wait(0.01)
    os.kill(os.getpid(), signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    threading.Thread(target=watch).start()
    for _ in range(20):
        extractor.from_audio(samples)
except KeyboardInterrupt:
    print(max(sizes) - sizes[0])
"""


def test_a_long_recording_takes_little_memory_and_can_be_interrupted():
    assert int(subprocess.check_output([sys.executable, "-c", LONG_RECORDING])) < 50e6
