import pytest

from emolife.scenarios.descriptors.weights import DEBIAN_LANDMARK_MODEL


@pytest.fixture
def dlib():
    pytest.importorskip("dlib", reason="needs dlib, from the video extra")
    if not DEBIAN_LANDMARK_MODEL.is_file():
        pytest.skip("needs the landmark model of Debian's libdlib-data")


@pytest.fixture
def real_face(shared, dlib):
    return shared / "data/video/01-01-01-01-01-01-01.mp4"
