"""The one definition of "upright": a page turned about its centre, on a canvas grown to fit."""

import math

import numpy as np

from documents.appliances.results import Box

Size = tuple[float, float]
WHOLE: Box = (0.0, 0.0, 1.0, 1.0)


def turn(size: Size, rotation: float) -> tuple[np.ndarray, Size]:
    """The 2 x 3 matrix that turns a page `rotation` degrees counter-clockwise, and the size of its canvas."""
    cos, sin = (round(f(math.radians(rotation)), 12) for f in (math.cos, math.sin))
    linear = np.array([[cos, sin], [-sin, cos]])
    canvas = np.abs(linear) @ size
    return np.column_stack([linear, (canvas - linear @ size) / 2]), (float(canvas[0]), float(canvas[1]))


def moved(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return points @ matrix[:, :2].T + matrix[:, 2]


def window(size: Size, rotation: float, box: Box, scale: float) -> tuple[np.ndarray, tuple[int, int]]:
    """The matrix from a page to a picture of one box of the upright page, and that picture's size in pixels."""
    matrix, canvas = turn(size, rotation)
    origin = np.multiply(box[:2], canvas)
    extent = np.multiply(box[2:], canvas) - origin
    pixels = np.maximum(1, np.rint(extent * scale))
    matrix[:, 2] -= origin
    return matrix * (pixels / extent)[:, None], (int(pixels[0]), int(pixels[1]))


def fractions(boxes: np.ndarray, canvas: Size) -> list[Box]:
    return [tuple(box) for box in np.clip(boxes / (*canvas, *canvas), 0, 1).astype(float).round(5).tolist()]
