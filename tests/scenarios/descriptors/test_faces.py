from itertools import islice, product

import numpy as np
import pytest
from scipy.interpolate import PchipInterpolator

from emolife.scenarios.descriptors import texture
from emolife.scenarios.descriptors.catalogue import (
    ACTION_UNITS,
    OPENFACE_POINTS,
    ActionUnits,
    Geometric,
    Landmarks,
    LgbpTop,
)
from emolife.scenarios.descriptors.geometry import KEPT, STABLE
from emolife.scenarios.experience import Source
from emolife.scenarios.faults import DataError
from support.media import brightening, describe, faults_of, recording, write_table, write_video


def openface(method, path, names, values, success=1):
    times = np.arange(len(values)) / 25
    write_table(path, timestamp=times, success=success, **dict(zip(names, values.T, strict=True)))
    return describe(method, path, column="features:openface")


def from_shapes(method, path, shapes, success=1):
    return openface(method, path, OPENFACE_POINTS, np.c_[shapes.real, shapes.imag], success)


@pytest.fixture
def shapes():
    """Six faces that are already aligned."""
    shapes = np.random.default_rng(0).normal(size=(6, 68, 2)) @ [1, 1j]
    shapes[:, list(STABLE)] = list(STABLE.values())
    return shapes


def test_frames_without_a_face_are_bridged_and_stay_known(tmp_path):
    units = np.random.default_rng(0).uniform(0, 5, (8, 17))
    found = np.array([0, 1, 1, 0, 0, 1, 1, 0])
    description = openface(ActionUnits(), tmp_path / "a.csv", ACTION_UNITS, units, found)
    curve = PchipInterpolator(np.flatnonzero(found), units[found == 1])
    np.testing.assert_allclose(description.load().values, curve([1, 1, 2, 3, 4, 5, 6, 6]), 1e-5)
    assert description.observed().tolist() == list(found == 1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", [Landmarks(), Geometric()])
def test_one_face_is_held_and_none_is_missing(tmp_path, shapes, method):
    one = from_shapes(method, tmp_path / "a.csv", shapes, [0, 0, 1, 0, 0, 0]).load().values
    assert np.isfinite(one).all() and (one == one[2]).all()
    for none in (
        from_shapes(method, tmp_path / "b.csv", shapes, success=0),
        from_shapes(method, tmp_path / "c.csv", shapes * 0),
    ):
        assert np.isnan(none.load().values).all() and none.observed().tolist() == [False] * 6


def test_alignment_undoes_position_size_and_tilt(tmp_path, shapes):
    turns = np.linspace(80, 300, 6) * np.exp(1j * np.linspace(-0.5, 0.5, 6))
    frames = from_shapes(Landmarks(), tmp_path / "a.csv", shapes * turns[:, None] + 400j).load()
    assert len(frames.columns) == 98 and not {"x_16", "x_60", "y_64"} & set(frames.columns)
    expected = np.c_[shapes[:, KEPT].real, shapes[:, KEPT].imag]
    np.testing.assert_allclose(frames.values, expected, atol=1e-4)


def test_the_geometric_features(tmp_path, shapes):
    shapes[:, [48, 51, 54]] = [-0.3 + 0.8j, 0.5j, 0.3 + 0.8j]
    frames = from_shapes(Geometric(), tmp_path / "a.csv", shapes).load()
    kinds = [name.partition("_")[0] for name in frames.columns]
    groups = [("offset", "move"), ("distance", "angle"), ("radius",)]
    assert [sum(map(kinds.count, group)) for group in groups] == [196, 71, 49]
    expected = {
        "offset_x_17": shapes[:, 17].real - shapes[:, 17].real.mean(),
        "move_y_57": np.r_[0, np.diff(shapes[:, 57].imag)],
        "distance_48_54": 0.6,
        "angle_48_51_54": np.pi / 2,
        "radius_51": 0.5,
    }
    for name, values in expected.items():
        np.testing.assert_allclose(frames.values[:, frames.columns.index(name)], values, atol=1e-5)


def test_openfaces_real_output(shared):
    folder, table = shared / "data/formats/openface", {"column": "features:openface"}
    units = describe(ActionUnits(), folder / "facsvatar_333col.csv", **table).load()
    assert units.values.shape == (30, 17) and 0 < units.values.max() <= 5
    assert "x_0" in faults_of(Landmarks(), recording(folder / "facsvatar_333col.csv", **table))[0]
    assert_is_a_face(describe(Landmarks(), folder / "facsvatar_v2_714col.csv", **table).load())


def assert_is_a_face(frames):
    at = dict(zip(frames.columns, frames.values.T, strict=True))
    assert (at["y_19"] < at["y_37"]).all() and (at["y_33"] < at["y_51"]).all()
    np.testing.assert_allclose(at["x_45"] - at["x_36"], 1, atol=0.1)
    np.testing.assert_allclose(at["x_51"], 0, atol=0.1)


def test_patterns_against_a_plain_count():
    volume = np.random.default_rng(0).random((3, 2, 6, 6))
    ring = [(-1, -1), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0)]
    texts = [f"{code:08b}" for code in range(256)]
    uniform = [t for t in texts if sum(t[i] != t[i - 1] for i in range(8)) <= 2]
    expected = np.zeros((3, 2, 4, 59))
    for plane, band, y, x in product(range(3), range(2), range(1, 5), range(1, 5)):
        around = [
            [(1, band, y + b, x + a), (1 + b, band, y, x + a), (1 + b, band, y + a, x)][plane]
            for a, b in reversed(ring)
        ]
        text = "".join(str(int(volume[at] >= volume[1, band, y, x])) for at in around)
        block = (y - 1) // 2 * 2 + (x - 1) // 2
        expected[plane, band, block, uniform.index(text) if text in uniform else 58] += 1 / 4
    np.testing.assert_allclose(texture.histograms(volume, blocks=2), expected)


def test_each_gabor_filter_answers_its_own_stripes():
    y, x = np.mgrid[:96, :96]
    for number, (length, degrees) in enumerate(product(texture.WAVELENGTHS, texture.ORIENTATIONS)):
        along = x * np.cos(np.radians(degrees)) + y * np.sin(np.radians(degrees))
        stripes = np.dstack([128 + 20 * np.sin(2 * np.pi * along / length)] * 3)
        assert texture.gabor_magnitudes(stripes).mean(axis=(1, 2)).argmax() == number


def test_a_volume_never_reaches_across_a_gap():
    volumes = texture.volumes(enumerate([1, 2, None, 4]))
    found = [None if volume is None else volume.tolist() for _, volume in volumes]
    assert found == [[1, 1, 2], [1, 2, 2], None, [4, 4, 4]]


@pytest.mark.parametrize(
    ("method", "size"), [(Landmarks(), 98), (Geometric(), 316), (LgbpTop(), 12_744)]
)
def test_a_real_video(real_face, method, size):
    description = describe(method, real_face, column="video", start=1, end=2)
    frames = description.load()
    assert frames.values.shape == (30, size) and description.observed().all()
    assert np.isfinite(frames.values).all() and (frames.values[0] != frames.values[-1]).any()


def test_a_small_face_that_leaves_and_comes_back_elsewhere(tmp_path, real_face):
    from emolife.scenarios.descriptors.video import read_video

    faces = [picture[::4, ::4] for _, picture in islice(read_video(Source(real_face)), 6)]
    pictures = [np.pad(face, [(0, 180), (0, 320), (0, 0)]) for face in faces]
    pictures[2:] = [pictures[2] * 0, *(np.roll(p, (150, 300), (0, 1)) for p in pictures[3:])]
    times = [0, 0.04, 0.1, 0.3, 0.32, 0.5]
    path = write_video(tmp_path / "clip.mp4", pictures, times)
    description = describe(Landmarks(), path, column="video")
    assert description.observed().tolist() == [True, True, False, True, True, True]
    np.testing.assert_allclose(description.load().times, times)
    assert_is_a_face(description.load())


@pytest.mark.usefixtures("dlib")
def test_a_video_without_a_face(tmp_path):
    path = write_video(tmp_path / "clip.mp4", brightening(3), [0, 0.04, 0.08])
    values = describe(LgbpTop(blocks=1), path, column="video").load().values
    assert values.shape == (3, 3186) and np.isnan(values).all()


@pytest.mark.usefixtures("dlib")
def test_a_missing_or_wrong_landmark_model(tmp_path):
    path = write_video(tmp_path / "clip.mp4", brightening(3), [0, 0.04, 0.08])
    method = Landmarks(predictor="points.dat").relative_to(tmp_path)
    assert "apt install libdlib-data" in faults_of(method, recording(path, column="video"))[0]
    (tmp_path / "points.dat").write_text("something else")
    with pytest.raises(DataError, match="is not dlib's 68-point"):
        describe(method, path, column="video").load()
