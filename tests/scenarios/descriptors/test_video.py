import numpy as np
import pytest

from emolife.scenarios.descriptors.audio import conform
from emolife.scenarios.descriptors.catalogue import BuiltIn, Mfcc
from emolife.scenarios.experience import Source
from support.media import brightening, cut, describe, faults_of, recording, voice, write_video

av = pytest.importorskip("av")
video = pytest.importorskip("emolife.scenarios.descriptors.video")

STEADY = np.arange(100) / 25
VARYING = np.cumsum([0, *np.tile([0.02, 0.05, 0.11], 33)])


class Pictures(BuiltIn):
    name, implementation, reads = "pictures", "surveyed:Only", ("video",)


def seen(path, rate=None, **span):
    times, pictures = zip(*video.read_video(Source(path, **span), rate), strict=True)
    return np.array(times), (np.mean(pictures, axis=(1, 2, 3)) - 20) / 2


@pytest.mark.parametrize("name", ["clip.mp4", "clip.mkv", "take: 1.mkv"])
def test_a_varying_frame_rate_gives_true_times(tmp_path, name):
    path = write_video(tmp_path / name, brightening(100), VARYING)
    times, numbers = seen(path)
    np.testing.assert_allclose(times, VARYING, atol=1e-3)
    np.testing.assert_allclose(numbers, range(100), atol=1.5)
    times, numbers = seen(path, start=3.6, end=4.5)
    np.testing.assert_allclose(times, VARYING[60:75] - 3.6, atol=1e-3)
    np.testing.assert_allclose(numbers, range(60, 75), atol=1.5)


def test_avi_keeps_every_frame_in_order(tmp_path):
    times, numbers = seen(write_video(tmp_path / "clip.avi", brightening(100), STEADY))
    np.testing.assert_allclose(times, STEADY, atol=0.041)
    np.testing.assert_allclose(numbers, range(100), atol=1.5)


def test_a_rate_thins_the_frames(tmp_path):
    times, _ = seen(write_video(tmp_path / "clip.mp4", brightening(100), STEADY), rate=5)
    np.testing.assert_allclose(times, STEADY[::5])


def test_a_phones_video_is_turned_upright(tmp_path):
    upright = np.zeros((64, 48, 3), np.uint8)
    upright[:16] = 255
    with av.open(tmp_path / "phone.mp4", "w") as container:
        stream = container.add_stream("libx264", 25, width=64, height=48)
        stream.set_display_rotation(-90)
        frame = av.VideoFrame.from_ndarray(np.rot90(upright).copy(), "rgb24")
        container.mux([*stream.encode(frame), *stream.encode()])
    ((_, picture),) = video.read_video(Source(tmp_path / "phone.mp4"))
    np.testing.assert_allclose(picture, upright.astype(float), atol=20)


def test_a_soundtrack_keeps_the_pictures_clock(tmp_path):
    path = write_video(tmp_path / "clip.mkv", brightening(100), STEADY, voice(3.5), sound_from=0.5)
    expected = np.r_[np.zeros(8000), voice(3.5)]
    np.testing.assert_allclose(conform(video.soundtrack_blocks(Source(path))), expected, atol=1e-4)
    span = conform(video.soundtrack_blocks(Source(path, start=2.5, end=3)))
    np.testing.assert_allclose(span, expected[40_000:48_000], atol=1e-4)
    assert describe(Mfcc(), path, column="video").load().values.shape == (398, 14)


def test_a_video_without_sound(tmp_path):
    path = write_video(tmp_path / "clip.mp4", brightening(5), STEADY[:5])
    assert "no audio track" in faults_of(Mfcc(), recording(path, column="video"))[0]


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.mp4", {}), ("a.mp4", {"movflags": "frag_keyframe"}), ("a.mkv", {}), ("a.avi", {})],
)
def test_truncated_video(tmp_path, name, options):
    path = write_video(tmp_path / name, brightening(100), STEADY, **options)
    assert describe(Pictures(), path, column="video").duration == pytest.approx(4, abs=0.1)
    (fault,) = faults_of(Pictures(), recording(cut(path), column="video"))
    assert name in fault and "truncated" in fault


def test_the_same_pictures_in_two_partitions(tmp_path):
    rows = (
        recording(write_video(tmp_path / name, brightening(9), STEADY[:9]), partition, "video")
        for name, partition in [("a.mp4", "train"), ("b.mkv", "test")]
    )
    assert "hold the same video" in faults_of(Pictures(), *rows)[0]
