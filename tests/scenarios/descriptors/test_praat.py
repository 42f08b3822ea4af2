import numpy as np
import pandas as pd
import pytest

from emolife.scenarios.descriptors.catalogue import Praat
from emolife.scenarios.descriptors.smile import slopes
from support.media import describe, write_audio


def described(path, samples):
    frames = describe(Praat(), write_audio(path, samples)).load()
    return pd.DataFrame(frames.values, frames.times, frames.columns)


def test_a_tone_after_digital_silence(tmp_path):
    tone = 0.2 * np.sin(2 * np.pi * 200 * np.arange(16_000) / 16_000)
    table = described(tmp_path / "a.wav", np.concatenate([np.zeros(8_000), tone]))
    assert table.shape[1] == 45
    assert np.isfinite(table.to_numpy()).all()
    np.testing.assert_allclose(np.diff(table.index), 0.01)
    silence, sound = table[:0.45], table[0.55:]
    assert not silence["pitch"].any()
    np.testing.assert_allclose(sound["pitch"], 200, atol=0.1)
    np.testing.assert_allclose(sound["intensity"], 20 * np.log10(0.2 / 2**0.5 / 2e-5), atol=0.1)
    assert silence["intensity"].between(-10, 10).all()
    assert set(table["pitch"].round(-2)) == {0, 200}
    static, deltas, second = np.split(table.to_numpy(), 3, axis=1)
    np.testing.assert_allclose(deltas, slopes(static), atol=1e-3)
    np.testing.assert_allclose(second, slopes(deltas), atol=1e-3)


@pytest.mark.parametrize("samples", [1, 400])
def test_a_clip_shorter_than_praats_windows_has_a_frame(tmp_path, samples):
    table = described(tmp_path / "a.wav", np.full(samples, 0.1))
    assert len(table) == 1
    assert np.isfinite(table.to_numpy()).all()
