"""Descriptors of a face's shape. A point is a complex number, x + iy, with y pointing down."""

from collections.abc import Sequence

import numpy as np

from emolife.scenarios.descriptors.catalogue import ACTION_UNITS, OPENFACE_POINTS
from emolife.scenarios.descriptors.gaps import bridged, with_gaps
from emolife.scenarios.experience import Source
from emolife.scenarios.frames import Frames

# Points go by their numbers among the 68. The 49 leave out the jaw and the inner mouth corners.
KEPT = [point for point in range(17, 68) if point not in (60, 64)]

# Those that expressions hardly move, and where alignment puts them: the corners of the eyes, and
# the top and base of the nose. Being fixed, they carry nothing from one recording to another.
STABLE = {36: -0.5, 39: -0.2, 42: 0.2, 45: 0.5, 27: 0.0, 33: 0.55j}


def _ring(points: Sequence[int], length: int) -> list[tuple[int, ...]]:
    """Every run of `length` neighbours around a closed outline."""
    return [tuple([*points, *points][at : at + length]) for at in range(len(points))]


_EYES, _LIPS = (range(36, 42), range(42, 48)), range(48, 60)
DISTANCES = [
    *zip(range(17, 27), (36, 36, 37, 38, 39, 42, 43, 44, 45, 45), strict=True),  # brow to eye
    *(edge for outline in (*_EYES, _LIPS) for edge in _ring(outline, 2)),
    *((36, 39), (37, 41), (38, 40), (42, 45), (43, 47), (44, 46)),  # across the eyes
    *((48, 54), (50, 58), (51, 57), (52, 56), (61, 67), (62, 66), (63, 65)),  # across the mouth
]
ANGLES = [  # at the middle point, clockwise around each outline
    *((point - 1, point, point + 1) for point in (18, 19, 20, 23, 24, 25)),  # along the brows
    *((41, 36, 37), (38, 39, 40), (47, 42, 43), (44, 45, 46)),  # at the corners of the eyes
    *_ring(_LIPS, 3),
    *((48, 51, 54), (54, 57, 48)),  # the curve of each lip
]


def _select(frames: Frames, columns: Sequence[str]) -> np.ndarray:
    """The named columns, with a frame that lacks any of them missing as a whole."""
    values = frames.values[:, [frames.columns.index(name) for name in columns]]
    values[np.isnan(values).any(axis=1)] = np.nan
    return values


def _coordinates(points: np.ndarray) -> np.ndarray:
    return np.hstack([points.real, points.imag])


def _coordinate_names(prefix: str) -> list[str]:
    return [f"{prefix}{axis}_{point}" for axis in "xy" for point in KEPT]


def aligned(points: np.ndarray) -> np.ndarray:
    """Each frame's 68 points, moved, turned and scaled to fit `STABLE` by least squares."""
    target = np.array(list(STABLE.values()))
    points = points - points[:, list(STABLE)].mean(axis=1, keepdims=True)
    stable = points[:, list(STABLE)]
    with np.errstate(invalid="ignore"):  # points that all coincide are no face
        turn = (stable.conj() @ (target - target.mean())) / (np.abs(stable) ** 2).sum(axis=1)
    return points * turn[:, None] + target.mean()


class ActionUnits:
    def from_table(self, frames: Frames) -> Frames:
        return Frames(frames.times, _select(frames, ACTION_UNITS), ACTION_UNITS)


class Landmarks:
    columns = tuple(_coordinate_names(""))

    def __init__(self, predictor: str | None) -> None:
        if predictor:
            from emolife.scenarios.descriptors.faces import Tracker

            self.tracker = Tracker(predictor)

    def from_video(self, source: Source) -> Frames:
        rows = (
            (time, face.points() if face else None) for time, face in self.tracker.follow(source)
        )
        return self.from_table(with_gaps(rows, OPENFACE_POINTS))

    def from_table(self, frames: Frames) -> Frames:
        x, y = np.hsplit(_select(frames, OPENFACE_POINTS).astype(np.float64), 2)
        shapes = aligned(x + 1j * y)
        seen = ~np.isnan(shapes).any(axis=1)
        values = np.full((len(shapes), len(self.columns)), np.nan, np.float32)
        if seen.any():
            values[seen] = self.describe(frames.times, shapes, seen)[seen]
        return Frames(frames.times, values, self.columns)

    def describe(self, times: np.ndarray, shapes: np.ndarray, seen: np.ndarray) -> np.ndarray:
        return _coordinates(shapes[:, KEPT])


class Geometric(Landmarks):
    """Thesis 4.2.1: 196 displacements, 71 distances and angles, and 49 radii."""

    columns = (
        *_coordinate_names("offset_"),
        *_coordinate_names("move_"),
        *(f"distance_{a}_{b}" for a, b in DISTANCES),
        *(f"angle_{a}_{b}_{c}" for a, b, c in ANGLES),
        *(f"radius_{point}" for point in KEPT),
    )

    def describe(self, times: np.ndarray, shapes: np.ndarray, seen: np.ndarray) -> np.ndarray:
        kept = bridged(times, _coordinates(shapes[:, KEPT]))
        offsets = kept - kept[seen].mean(axis=0)
        moves = np.diff(kept, axis=0, prepend=kept[:1])

        one, other = shapes[:, np.transpose(DISTANCES)].swapaxes(0, 1)
        before, corner, after = shapes[:, np.transpose(ANGLES)].swapaxes(0, 1)
        turn = np.angle((before - corner) * (after - corner).conj())
        # Cut where no face has an angle, so that neither a shut eye nor a flat lip makes it jump.
        angles = (turn + np.pi / 4) % (2 * np.pi) - np.pi / 4

        stable = shapes[:, list(STABLE)]
        centre = np.median(stable.real, axis=1) + 1j * np.median(stable.imag, axis=1)
        radii = np.abs(shapes[:, KEPT] - centre[:, None])
        return np.hstack([offsets, moves, np.abs(one - other), angles, radii])
