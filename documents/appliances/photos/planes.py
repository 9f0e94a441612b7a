"""Works out how the paper lies before the camera, from where its lines and its columns converge.

A plane is the 3 x 3 matrix that takes a point on the paper to its pixel in the photo. On the paper, x runs along the
lines of print, 0 is in the middle of the print, and a unit there is about a pixel.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from documents.appliances.photos.writing import Runs

_FOCAL_LENGTH = 0.85  # Over the photo's long side, for a phone's main camera. An error only stretches the letters.
_MOST_SLOPE = 1.1  # The tangent of the steepest tilt that is looked for.
_MOST_SHEAR = 0.4
_AGREES = math.radians(4)  # Between a word and its line.
_MOST_POINTS = 500
_BENEFIT_OF_DOUBT = 0.4  # In a rating where the best alignment of the print counts 2.
_BINS = 512
_PEAK = np.array([[-1, -1, -1, 1.25, 3.5, 1.25, -1, -1, -1]], np.float32)
_EDGE_TOLERANCE = 0.02  # Radians between an edge of the paper and its columns.

Pixels = tuple[int, ...]  # A photo's width and height.


class Line(NamedTuple):
    """A straight line that runs down the paper."""

    x: float  # Where y is 0.
    slope: float  # Its change in x for each unit of y.


def moved(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Apply a 3 x 3 matrix to points. Those beyond its horizon end up very far away."""
    placed = points @ matrix[:, :2].T + matrix[:, 2]
    return placed[..., :2] / np.maximum(placed[..., 2:], 1e-3)


def onto(plane: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    return moved(pixels, np.linalg.inv(plane))


def corners_of(left: float, top: float, right: float, bottom: float) -> np.ndarray:
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], float)


def along_lines(runs: Runs, size: Pixels) -> tuple[np.ndarray, np.ndarray]:
    """Return a plane on which most of the writing is level, and a mask of the runs that are."""
    weights = np.minimum(runs.lengths / runs.heights, 12) ** 1.5
    tried = np.radians(np.arange(-90, 90, 2))
    angle = tried[np.argmax(_closeness(_between(runs.angles, tried[:, None]), 3 * _AGREES) @ weights)]
    centre = np.average(runs.centres, 0, weights * _closeness(_between(runs.angles, angle), 3 * _AGREES))
    axes = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    x, y = ((runs.centres - centre) @ axes).T / (_FOCAL_LENGTH * max(size))
    slopes = np.tan(np.clip(_between(runs.angles, angle), -1, 1))
    # Lines that meet in one point have slope = lean + spread * (y - slope * x).
    terms = np.column_stack([np.ones_like(x), y - slopes * x])
    fits = _grid(np.linspace(-0.2, 0.2, 17), np.linspace(-_MOST_SLOPE, _MOST_SLOPE, 23))
    fit = fits[np.argmax(_closeness(fits @ terms.T - slopes, _AGREES) @ weights - np.abs(fits[:, 1]))]
    for tolerance in _AGREES * np.array([1, 1, 0.5, 0.5, 0.3, 0.3]):
        weighted = terms.T * weights * _closeness(terms @ fit - slopes, tolerance)
        fit = np.linalg.solve(weighted @ terms + np.diag([1e-6, 0.05]), weighted @ slopes)  # A single line is level.
    across = (1, fit[0], -fit[1] / (_FOCAL_LENGTH * max(size)))
    placed = np.vstack([np.column_stack([axes, centre]), (0, 0, 1)])
    plane = placed @ np.column_stack([across, (-fit[0], 1, 0), (0, 0, 1)])
    return plane, np.abs(terms @ fit - slopes) < 1.5 * _AGREES


def along_rows(plane: np.ndarray, ink: np.ndarray, edges: list[Line], letter_height: float, size: Pixels) -> np.ndarray:
    """Refine a plane until the points of `ink` on it fall into the sharpest rows, as words alone are too short.

    `edges` are the paper's top and bottom, with x and y exchanged. They count for less, since a slip is torn off.
    """
    y, x = _sample(ink, 4 * _MOST_POINTS).T

    def rating(lean: np.ndarray, spread: np.ndarray) -> np.ndarray:
        bunching = _bunching(_corrected(x, y, lean, spread) * (3.5 / letter_height))
        return bunching / (bunching.max() or 1) + 0.25 * _agreement(edges, lean, spread)

    furthest = np.abs(y).max(initial=1)
    lean, spread = _best(rating, (0.07, min(0.5 / (_FOCAL_LENGTH * max(size)), 0.6 / furthest)), (21, 15))
    return plane @ np.array([[1, 0, 0], [lean, 1, 0], [-spread, 0, 1]])


def along_columns(
    plane: np.ndarray, columns: list[np.ndarray], edges: list[Line], size: Pixels, *, may_be_scan: bool
) -> np.ndarray:
    """Correct a plane whose lines are level, so that its columns and its side edges are upright too.

    `columns` holds sets of points on that plane which tend to stand below each other, such as the starts of words.
    """
    samples = [_sample(points, _MOST_POINTS).T for points in columns]

    def rating(shear: np.ndarray, spread: np.ndarray) -> np.ndarray:
        bunching = np.sum([_bunching(_corrected(x, y, shear, spread) / 3) for x, y in samples], axis=0)
        evidence = 2 * bunching / (bunching.max() or 1) + 1.5 * _agreement(edges, shear, spread)
        if may_be_scan and len(edges) < 2:  # Print alone is weak evidence, and must speak clearly for a tilt.
            evidence += _BENEFIT_OF_DOUBT * _closeness(spread * max(size), 0.04)
        return evidence - (_skewness(plane, shear, spread, size) / 0.3) ** 2 - 0.15 * (spread * max(size)) ** 2

    furthest = max(np.abs(y).max(initial=1) for _, y in samples)
    shear, spread = _best(
        rating, (_MOST_SHEAR, min(_MOST_SLOPE / (_FOCAL_LENGTH * max(size)), 0.6 / furthest)), (61, 17)
    )
    plane = plane @ np.array([[1, shear, 0], [0, 1, 0], [0, -spread, 1]])
    lengths = np.linalg.norm(_in_space(plane[:, :2].T, size), axis=1)
    return plane * (*(lengths.min() / lengths), 1)


def _corrected(x: np.ndarray, y: np.ndarray, shear: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """Return the points' x after each candidate correction, one candidate in a row."""
    return (x - shear[:, None] * y) / (1 + spread[:, None] * y)


def _agreement(edges: list[Line], shear: np.ndarray, spread: np.ndarray) -> np.ndarray | int:
    """Count, for each candidate correction, about how many of the edges it sets upright."""
    return sum(1 / (1 + ((shear + spread * edge.x - edge.slope) / _EDGE_TOLERANCE) ** 2) for edge in edges)


def _sample(points: np.ndarray, count: int) -> np.ndarray:
    return points[:: len(points) // count + 1].astype(np.float32)


def _best(
    rating: Callable[[np.ndarray, np.ndarray], np.ndarray], reach: tuple[float, float], steps: tuple[int, int]
) -> np.ndarray:
    """Return the best rated pair of numbers within `reach` of 0, from a grid and then a finer one around its best."""
    coarse = _grid(*(np.linspace(-1, 1, count) for count in steps)) * reach
    best = coarse[np.argmax(rating(*coarse.T.astype(np.float32)))]
    fine = best + 2 * np.divide(reach, steps) * _grid(np.linspace(-1, 1, 9), np.linspace(-1, 1, 9))
    return fine[np.argmax(rating(*fine.T.astype(np.float32)))]


def _bunching(places: np.ndarray) -> np.ndarray:
    """Rate each row of `places` by how sharply its values bunch, to within about 1."""
    bins = (places + 8 * _BINS).astype(np.intp) & (_BINS - 1)
    bins += _BINS * np.arange(len(places))[:, None]
    counts = np.bincount(bins.ravel(), minlength=_BINS * len(places)).reshape(-1, _BINS).astype(np.float32)
    peaks = cv2.filter2D(counts, -1, _PEAK)
    return np.einsum("ij,ij->i", peaks, peaks)


def _skewness(plane: np.ndarray, shear: np.ndarray, spread: np.ndarray, size: Pixels) -> np.ndarray:
    """The cosine of the angle in space between the lines and each candidate for the columns. On paper it is 0."""
    down = _in_space(np.column_stack([shear, np.ones_like(shear), -spread]) @ plane.T, size)
    (across,) = _in_space(plane[None, :, 0], size)
    return down @ across / np.linalg.norm(down, axis=1) / np.linalg.norm(across)


def _in_space(vanishing_points: np.ndarray, size: Pixels) -> np.ndarray:
    """Turn vanishing points, in homogeneous pixels, into directions before the camera."""
    lens = np.array([[1, 0, -size[0] / 2], [0, 1, -size[1] / 2], [0, 0, _FOCAL_LENGTH * max(size)]])
    return vanishing_points @ lens.T


def _between(angles: np.ndarray, others: np.ndarray) -> np.ndarray:
    return (angles - others + math.pi / 2) % math.pi - math.pi / 2


def _closeness(differences: np.ndarray, tolerance: float) -> np.ndarray:
    return np.exp(-((differences / tolerance) ** 2) / 2)


def _grid(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.stack(np.meshgrid(first, second), axis=-1).reshape(-1, 2)
