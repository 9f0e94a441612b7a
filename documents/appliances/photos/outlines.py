"""Decides whether a picture is a photo of paper, and finds the outline to flatten. Start with `find`."""

import math

import cv2
import numpy as np

from documents.appliances import limits
from documents.appliances.photos import edges, planes, writing
from documents.appliances.photos.edges import Extent, Surroundings
from documents.appliances.photos.writing import Runs
from documents.appliances.results import Outline

_LEAST_SIDE = 200
_MOST_ELONGATION = 12
_WORKING_SIDES = (1280, 2000)
_FINE = 5.5  # Pixels. Lower words run into each other.
_LEAST_RUNS = 5
_LEAST_DEPTH = 8  # Letter heights from the first line to the last.
_MOST_ASTRAY = 0.25  # Writing in other directions beside the paper, over the paper's own.
_MARGIN = 4  # Letter heights of paper around the print, where no edge shows.
_ENOUGH_HEIGHT = 32  # Pixels of a usual word. OCR gains nothing from more.

# What tells a photo from a scan.
_SCANNER_WHITE = 245
_BLOTCHY = 0.85  # The dull parts of a scan's paper, over its bright parts.
_FORESHORTENED = 0.06  # The share by which the nearest print is larger than the furthest.
_SHEARED, _TURNED = 3, 8  # Degrees.
_SHADED = 0.65  # The light on the darkest print, over that on the brightest.
_SMALL = 0.7  # The paper's share of the picture.


def find(picture: np.ndarray) -> Outline | None:
    """Return the outline of the paper in a grey picture, or None for a scan and for a photo that is best left whole."""
    if min(picture.shape) < max(_LEAST_SIDE, max(picture.shape) / _MOST_ELONGATION) or is_plain_scan(picture):
        return None
    photo, found = _looked_at(picture)
    levels = edges.surfaces(photo)
    found = found._replace(runs=_without_grain(found.runs, levels))
    runs = found.runs.without_strays()
    if len(runs.angles) < _LEAST_RUNS:
        return None
    plane, is_level = planes.along_lines(runs, photo.shape[::-1])
    if not _has_enough_lines(runs.where(is_level), plane):
        return None

    own, (dull, bright) = runs.where(is_level), _shades(picture)
    plane = _squared(plane, own, levels, found.ink, may_be_scan=bright >= _SCANNER_WHITE or dull > _BLOTCHY * bright)
    around, height = Surroundings(levels, found.ink, plane), float(np.median(own.heights))
    paper, edge_count = around.paper(_points(own, plane), _MARGIN * height)
    astray = runs.where(~is_level & _is_outside(planes.onto(plane, runs.centres), paper))
    is_one_paper = astray.lengths.sum() <= _MOST_ASTRAY * own.lengths.sum()
    if not (is_one_paper and _is_photographed(photo, own, plane, paper, edge_count)):
        return None

    paper = _widened(paper, planes.onto(plane, _all_writing(photo, found, levels)), around, _MARGIN * height)
    scale = min(1.1 * len(picture) / len(photo), _ENOUGH_HEIGHT / height)
    return _outline(paper + np.array([-1, -1, 1, 1]) * height / 3, plane, photo.shape[::-1], scale)


def is_plain_scan(picture: np.ndarray) -> bool:
    """Return whether nearly all of the picture is paper of one shade. This takes a fraction of a millisecond."""
    dull, bright = _shades(picture)
    return bright - dull <= (12 if bright >= _SCANNER_WHITE else 4)


def _shades(picture: np.ndarray) -> tuple[int, int]:
    """Return the two shades between which most of the picture's ground lies, judging by a sample of its pixels."""
    samples = cv2.resize(picture, (160, 160), interpolation=cv2.INTER_NEAREST)
    paper = np.sort(cv2.dilate(samples, np.ones((5, 5), np.uint8))[2::5, 2::5], axis=None)
    return int(paper[len(paper) // 8]), int(paper[-len(paper) // 10])


def _looked_at(picture: np.ndarray) -> tuple[np.ndarray, writing.Print]:
    """Return a small copy of the picture and the print in it. Fine print gets a larger copy."""
    for side in _WORKING_SIDES:
        photo = _reduced(picture, side)
        found = writing.find(photo)
        heights = found.runs.heights
        if photo is picture or (len(heights) >= 4 * _LEAST_RUNS and np.median(heights) > _FINE):
            break
    return photo, found


def _reduced(picture: np.ndarray, side: int) -> np.ndarray:
    while max(picture.shape) >= 1.7 * side:
        picture = writing.halved(picture)
    scale = side / max(picture.shape)
    return cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA) if scale < 0.85 else picture


def _without_grain(runs: Runs, levels: np.ndarray) -> Runs:
    """Leave out the runs on a patterned ground that are much fainter than the rest."""
    return runs.where(runs.are_clear() | edges.are_on_plain_ground(runs.centres, levels))


def _has_enough_lines(runs: Runs, plane: np.ndarray) -> bool:
    """Return whether the writing can show a slant. Two or three lines seem to converge by chance."""
    downs = planes.onto(plane, runs.centres)[:, 1]
    return len(downs) >= _LEAST_RUNS and bool(np.ptp(downs) > _LEAST_DEPTH * np.median(runs.heights))


def _squared(plane: np.ndarray, runs: Runs, levels: np.ndarray, ink: np.ndarray, *, may_be_scan: bool) -> np.ndarray:
    """Correct a first guess at the plane by the rows of ink, the columns of words and the paper's edges."""
    size, height = ink.shape[::-1], float(np.median(runs.heights))
    ends = Surroundings(levels, ink, plane).edges(_points(runs, plane), exchanged=True)
    plane = planes.along_rows(plane, planes.onto(plane, _ink_among(runs, ink)), ends, height, size)
    around, words = Surroundings(levels, ink, plane), _points(runs, plane)
    return planes.along_columns(plane, around.columns(words), around.edges(words), size, may_be_scan=may_be_scan)


def _ink_among(runs: Runs, ink: np.ndarray) -> np.ndarray:
    """Return a few thousand pixels of the ink that lies among the runs."""
    hull = cv2.convexHull(runs.corners().reshape(-1, 2).astype(np.int32))
    at = np.flatnonzero(cv2.bitwise_and(ink, cv2.fillConvexPoly(np.zeros_like(ink), hull, [255])).ravel() > 0)
    y, x = np.divmod(at[:: len(at) // 5000 + 1], ink.shape[1])
    return np.column_stack([x, y])


def _points(runs: Runs, plane: np.ndarray) -> np.ndarray:
    return planes.onto(plane, runs.corners()).reshape(-1, 2)


def _is_outside(points: np.ndarray, paper: Extent) -> np.ndarray:
    return np.logical_or.reduce((points < paper[:2]) | (points > paper[2:]), axis=1)


def _all_writing(photo: np.ndarray, found: writing.Print, levels: np.ndarray) -> np.ndarray:
    """Return pixels of everything that may be writing. A mark that stands alone must be clear, on a plain ground."""
    lone = np.vstack([found.runs.centres[found.runs.are_clear()], writing.dense_marks(found.bold)])
    lines = [*found.runs.without_strays().ends(), *writing.find_light(photo).ends()]
    return np.vstack([*lines, lone[edges.are_on_plain_ground(lone, levels)]])


def _widened(paper: Extent, marks: np.ndarray, around: Surroundings, margin: float) -> Extent:
    """Move out each side of the paper that has marks beyond it, to where the ground of those ends."""
    if not _is_outside(marks, paper).any():
        return paper
    points = np.vstack([planes.corners_of(*paper), marks])
    is_passed = np.r_[points.min(axis=0), points.max(axis=0)] != paper
    return np.where(is_passed, around.paper(points, margin)[0], paper)


def _is_photographed(photo: np.ndarray, runs: Runs, plane: np.ndarray, paper: Extent, edge_count: int) -> bool:
    """Return whether perspective, light or a table shows. Skew or a scanner's dark lid is not enough."""
    x, y = runs.centres.astype(int).T
    dark, bright = np.percentile(cv2.dilate(photo, np.ones((15, 15), np.uint8))[y, x], [10, 90])
    distances = planes.onto(plane, runs.centres) @ plane[2, :2] + 1
    across, down = (complex(*(plane[:2, axis] - plane[:2, 2] * plane[2, axis])) for axis in (0, 1))
    is_foreshortened = distances.max() > (1 + _FORESHORTENED) * distances.min()
    is_slanted = is_foreshortened or abs(np.angle(down / across, deg=True) - 90) > _SHEARED
    is_turned = _TURNED < np.angle(across, deg=True) % 90 < 90 - _TURNED
    is_on_table = edge_count >= 3 and math.prod(paper[2:] - paper[:2]) < _SMALL * photo.size
    if bright >= _SCANNER_WHITE and dark > 0.97 * bright:
        return bool(edge_count and (is_slanted or is_turned))
    return bool(is_slanted or is_turned or is_on_table or dark < _SHADED * bright)


def _outline(paper: Extent, plane: np.ndarray, size: planes.Pixels, scale: float) -> Outline | None:
    corners = planes.corners_of(*paper)
    if (corners @ plane[2, :2] + 1).min() < 0.1:  # It reaches round to beside the camera.
        return None
    first, second, third, fourth = map(tuple, (planes.moved(corners, plane) / size).round(5).tolist())
    width, height = (paper[2:] - paper[:2]).tolist()
    scale = limits.fitting_scale(width, height, scale)
    return Outline((first, second, third, fourth), (math.ceil(width * scale), math.ceil(height * scale)))
