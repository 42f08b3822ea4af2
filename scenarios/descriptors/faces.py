"""Following one face through a video with dlib."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import dlib
import numpy as np
from PIL import Image

from emolife.scenarios.descriptors.video import read_video
from emolife.scenarios.experience import Source
from emolife.scenarios.faults import DataError

# The detector finds faces of 80 pixels or more, at a cost that grows with the area searched.
_NEARBY_FACE = 100  # pixels to which the last face is scaled, to look for it again
_SEARCH_HEIGHTS = (240, 720)  # to which the whole picture's shorter side is scaled, in turn


@dataclass(frozen=True)
class Face:
    picture: np.ndarray
    landmarks: Any  # dlib's

    def points(self) -> np.ndarray:
        """The 68 landmarks in pixels: all x, then all y."""
        return np.array([(point.x, point.y) for point in self.landmarks.parts()]).T.ravel()

    def crop(self, size: int, margin: float) -> np.ndarray:
        """A square RGB picture of the face, upright and always at the same place and scale."""
        crop: np.ndarray = dlib.get_face_chip(self.picture, self.landmarks, size, margin)
        return crop


class Tracker:
    """Takes the largest face, and keeps to it for as long as it stays in view."""

    def __init__(self, predictor: str) -> None:
        self.detector = dlib.get_frontal_face_detector()
        try:
            self.predictor = dlib.shape_predictor(predictor)
            count = self.predictor(np.zeros((9, 9), np.uint8), dlib.rectangle(0, 0, 8, 8)).num_parts
        except RuntimeError:
            count = 0
        if count != 68:
            raise DataError(f"{predictor}: is not dlib's 68-point landmark model, unpacked.")

    def follow(
        self, source: Source, rate: float | None = None
    ) -> Iterator[tuple[float, Face | None]]:
        box = None
        for time, picture in read_video(source, rate):
            image = Image.fromarray(picture)
            box = (box and self._near(image, box)) or self._anywhere(image)
            yield time, box and Face(picture, self.predictor(picture, box))

    def _near(self, image: Image.Image, box: Any) -> Any:
        side, centre = box.width(), box.center()
        region = centre.x - side, centre.y - side, centre.x + side, centre.y + side
        return self._largest(image, region, _NEARBY_FACE / side)

    def _anywhere(self, image: Image.Image) -> Any:
        scales = (min(height / min(image.size), 2.0) for height in _SEARCH_HEIGHTS)
        boxes = (self._largest(image, (0, 0, *image.size), scale) for scale in scales)
        return next(filter(None, boxes), None)

    def _largest(self, image: Image.Image, region: tuple[int, int, int, int], scale: float) -> Any:
        part = image.crop(region).convert("L")
        small = part.resize((round(part.width * scale), round(part.height * scale)))
        if not (boxes := self.detector(np.array(small))):
            return None
        box = max(boxes, key=lambda box: box.area())
        corners = (
            np.array([box.left(), box.top(), box.right(), box.bottom()]) / scale + region[:2] * 2
        )
        return dlib.rectangle(*map(round, corners))
