"""Finds the print in a photo, at any angle and with no model, and tells it from the pattern of a table."""

from typing import NamedTuple

import cv2
import numpy as np

_WIDEST_STROKE = np.ones((13, 13), np.uint8)
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_NEARBY = np.ones((11, 11), np.uint8)
_PATTERN = np.ones((21, 21), np.uint8)  # At half size. A busy area that this fits into is no print.
_PATCH = 5  # At half size.
_DIMMEST = 40  # Darker paper counts as this bright, since its noise would pass for ink.
_FAINTEST, _BOLD = 15, 50  # Of 255, below the paper.
_ABOVE_PATTERN = 4  # How many times busier than its ground print is.
_BLOT_EDGE = 0.48  # Of the darkest ink nearby.
_FAINT = 0.45  # A word's depth over the usual one.
_THINNEST, _THICKEST = 3, 16  # A word's height in pixels.
_LEAST_ELONGATION = 2.8
_LEAST_CROSSING = 0.3  # The share of a word's edges that cross it. A rule or the grain of wood has none.
_LEAST_STROKES = 1.3  # The mean Sobel slope along a word, over its darkness.
_MOST_UNEVEN = 0.2  # The spread of a word's ground, over its darkness.
_LEAST_SIDE = 32
_MOST_RUNS = 500
_RECIPROCAL = (255 * 30 / (np.arange(256) + 30)).astype(np.uint8)  # A negative with the same relative contrasts.


class Runs(NamedTuple):
    """Stretches of writing, each a word or a few. Every array has one item for each."""

    centres: np.ndarray
    angles: np.ndarray  # Radians, clockwise.
    lengths: np.ndarray
    heights: np.ndarray
    depths: np.ndarray  # How much darker than the paper it is on average, of 255.

    def where(self, chosen: np.ndarray) -> "Runs":
        return Runs(*(column[chosen] for column in self))

    def ends(self) -> np.ndarray:
        """Return the start and the end of each, as an array of shape (2, count, 2)."""
        half = np.column_stack([np.cos(self.angles), np.sin(self.angles)]) * self.lengths[:, None] / 2
        return np.stack([self.centres - half, self.centres + half])

    def corners(self) -> np.ndarray:
        """Return the four corners of each, as an array of shape (4, count, 2)."""
        up = np.column_stack([-np.sin(self.angles), np.cos(self.angles)]) * self.heights[:, None] / 2
        return np.concatenate([self.ends() + up, self.ends() - up])

    def are_clear(self) -> np.ndarray:
        """Return a mask of those that are not much fainter than the rest."""
        return self.depths > _FAINT * (np.median(self.depths) if len(self.depths) else 0)

    def without_strays(self) -> "Runs":
        """Leave out the short runs that have no other beside them, as any pattern yields a few."""
        runs = self.where(np.argsort(-self.lengths)[:_MOST_RUNS])
        places = runs.centres @ (1, 1j)
        apart = np.abs(places - places[:, None]) - (runs.lengths + runs.lengths[:, None]) / 2
        is_beside = (apart < 8 * runs.heights) & (np.abs(np.sin(runs.angles - runs.angles[:, None])) < 0.15)
        return runs.where((is_beside.sum(axis=1) > 1) | (runs.lengths > 6 * runs.heights))


class Print(NamedTuple):
    ink: np.ndarray  # A mask of all fine marks on a plain ground: letters, rules, codes and drawings.
    bold: np.ndarray  # The same without the faint marks.
    runs: Runs


def find(photo: np.ndarray, sizes: int = 3, faintest: int = _FAINTEST) -> Print:
    """Find dark print on a lighter ground. Larger letters are sought in copies of half the size, `sizes` in all."""
    paper = cv2.morphologyEx(photo, cv2.MORPH_CLOSE, _WIDEST_STROKE)
    darkness = cv2.divide(cv2.subtract(paper, photo), paper.clip(_DIMMEST, 255), scale=255)
    ink = cv2.bitwise_and(_stands_out(photo, darkness), _above(darkness, faintest))
    runs = _runs(cv2.bitwise_and(darkness, cv2.dilate(ink, _NEIGHBOURS)), paper, faintest)
    if sizes > 1 and min(photo.shape) > 2 * _LEAST_SIDE:
        larger = find(halved(photo), sizes - 1, faintest).runs
        doubled = (2 * larger.centres, larger.angles, 2 * larger.lengths, 2 * larger.heights, larger.depths)
        runs = Runs._make(map(np.concatenate, zip(runs, doubled, strict=True)))
    return Print(ink, cv2.bitwise_and(ink, _above(darkness, _BOLD)), runs)


def find_light(photo: np.ndarray) -> Runs:
    """Find clear, light writing on a darker ground, as in a letterhead's band."""
    return find(cv2.LUT(photo, _RECIPROCAL), faintest=2 * _FAINTEST).runs.without_strays()


def dense_marks(ink: np.ndarray) -> np.ndarray:
    """Return points where ink fills a patch and not just a line, as in a code, a figure or handwriting."""
    patches = cv2.morphologyEx(halved(ink), cv2.MORPH_CLOSE, _NEIGHBOURS)
    y, x = np.nonzero(cv2.erode(patches, np.ones((_PATCH, _PATCH), np.uint8), borderValue=[0]) > 100)
    return 2 * np.column_stack([x, y])


def halved(picture: np.ndarray) -> np.ndarray:
    return cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def _above(picture: np.ndarray, shade: int) -> np.ndarray:
    return cv2.threshold(picture, shade, 255, cv2.THRESH_BINARY)[1]


def _stands_out(photo: np.ndarray, darkness: np.ndarray) -> np.ndarray:
    """Return a mask of the places that are much busier than the calmest places around them."""
    busy = cv2.blur(halved(cv2.morphologyEx(darkness, cv2.MORPH_GRADIENT, _NEIGHBOURS)), (3, 3))
    ground = cv2.morphologyEx(busy, cv2.MORPH_OPEN, _PATTERN)
    mask = cv2.compare(busy, cv2.convertScaleAbs(ground, alpha=_ABOVE_PATTERN), cv2.CMP_GT)
    return cv2.resize(mask, photo.shape[::-1], interpolation=cv2.INTER_NEAREST)


def _runs(darkness: np.ndarray, paper: np.ndarray, faintest: int) -> Runs:
    """Blur letters into words, and keep the blots that are long and are crossed by strokes."""
    blurred = cv2.GaussianBlur(darkness, (7, 7), 1.6)
    least = cv2.convertScaleAbs(cv2.dilate(blurred, _NEARBY), alpha=_BLOT_EDGE).clip(faintest // 2, 255)
    blots = cv2.compare(blurred, least, cv2.CMP_GT)
    count, labels = cv2.connectedComponents(blots, connectivity=4)
    at = np.flatnonzero(blots.ravel() > 0)
    label, (y, x) = labels.ravel()[at].astype(np.intp) - 1, np.divmod(at, paper.shape[1])
    area = np.bincount(label, minlength=count - 1)

    def pick(picture: np.ndarray) -> np.ndarray:
        return picture.ravel()[at].astype(float)

    def mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(label, values, count - 1) / area

    # As complex numbers, the mean of the squares gives the main direction of a set of vectors, at twice its angle.
    centre_x, centre_y = mean(x), mean(y)
    spread_x, spread_y = mean(x * x) - centre_x**2, mean(y * y) - centre_y**2
    shape = spread_x - spread_y + 2j * (mean(x * y) - centre_x * centre_y)
    lengths, heights = (np.sqrt(6 * (spread_x + spread_y + sign * np.abs(shape)) + 1) for sign in (1, -1))
    angles, depth = np.angle(shape) / 2, mean(pick(darkness))
    slope_x, slope_y = map(pick, cv2.spatialGradient(darkness))
    along = slope_x * np.cos(angles)[label] + slope_y * np.sin(angles)[label]
    has_strokes = mean(np.abs(along)) > _LEAST_STROKES * depth
    has_strokes &= mean(along**2) > _LEAST_CROSSING * mean(slope_x**2 + slope_y**2)
    ground = np.log1p(pick(paper))
    is_on_paper = mean(ground**2) - mean(ground) ** 2 < (_MOST_UNEVEN * depth / 255) ** 2
    is_long = (lengths > _LEAST_ELONGATION * heights) & (heights > _THINNEST) & (heights < _THICKEST)
    is_solid = (area > 0.65 * lengths * heights) & (depth > faintest)
    runs = Runs(np.column_stack([centre_x, centre_y]) + 0.5, angles, lengths, heights, depth)
    return runs.where(has_strokes & is_on_paper & is_long & is_solid)
