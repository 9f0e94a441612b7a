"""Photographs a scan synthetically: as a sheet on a table, through a pinhole camera, in uneven light."""

import math
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

TABLES = ("dark", "light", "white", "wood", "checked", "speckled")
MOST_TILT = 30
_LIGHT_SIDE = 500  # Pixels of the picture in which light and shadows are drawn.


@dataclass(frozen=True)
class Shot:
    """How one photo is taken."""

    table: str = "dark"
    pixels: tuple[int, int] = (1500, 2000)
    tilt: float = 25  # Degrees between the camera's axis and the upright on the table.
    tilt_towards: float = 0  # Degrees. At 0 the sheet's head is further away than its foot.
    turn: float = 0  # Degrees in the plane of the table.
    reach: float = 0.85  # How much of the frame the sheet spans.
    margin: float = 0  # Blank paper around the scan, over its width. It may run off the frame.
    focal_length: float = 0.8  # Over the frame's long side.
    falloff: float = 0.3  # The share of the light that is lost from one side of the frame to the other.
    shadow: float = 0  # The share of the light that a hand or phone takes.
    thumb: bool = False
    blur: float = 0.7  # Pixels.
    noise: float = 3  # Grey levels.
    seed: int = 0

    @classmethod
    def random(cls, seed: int) -> Self:
        """Choose a shot. Half are at the greatest tilt, and one in three is a 12-megapixel photo from afar."""
        rng = np.random.default_rng(seed)
        is_far, runs_off = seed % 3 == 0, seed % 3 == 1 and rng.random() < 0.5
        return cls(
            table=TABLES[seed // 3 % len(TABLES)],
            pixels=(3000, 4000) if is_far else (1920, 2560),
            tilt=min(MOST_TILT, rng.uniform(0, 2 * MOST_TILT)),
            tilt_towards=rng.uniform(0, 360),
            turn=rng.uniform(-180, 180) if rng.random() < 0.35 else rng.uniform(-12, 12),
            reach=rng.uniform(0.5, 0.7) if is_far else 0.99 if runs_off else rng.uniform(0.75, 0.95),
            margin=rng.uniform(0.05, 0.25) if runs_off else 0,
            focal_length=rng.uniform(0.68, 1.1),
            falloff=rng.uniform(0.1, 0.5),
            shadow=rng.uniform(0.3, 0.6) if rng.random() < 0.5 else 0,
            thumb=rng.random() < 0.25,
            blur=rng.uniform(0.5, 1.1),
            noise=rng.uniform(1.5, 5),
            seed=seed,
        )


def photograph(scan: np.ndarray, shot: Shot) -> tuple[np.ndarray, np.ndarray]:
    """Return a colour photo of a grey scan, and the 3 x 3 matrix from the scan's pixels to the photo's."""
    rng = np.random.default_rng(shot.seed)
    camera = _camera(scan.shape[::-1], shot)
    margin = round(shot.margin * scan.shape[1])
    sheet = cv2.copyMakeBorder(scan, *[margin] * 4, cv2.BORDER_CONSTANT, value=[float(np.percentile(scan, 70))])
    sheet_camera = camera @ _shift(-margin, -margin)
    table = _table(shot.table, rng)
    scale = 6 * max(scan.shape) / len(table)
    laid = np.vstack([cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 180), scale), (0, 0, 1)])
    table_camera = camera @ laid @ _shift(-len(table) / 2, -len(table) / 2)
    photo = cv2.warpPerspective(table, table_camera, shot.pixels, borderMode=cv2.BORDER_REFLECT)
    _lay(sheet, sheet_camera, photo)
    if shot.thumb:
        _hold(sheet.shape[::-1], sheet_camera, photo, rng)
    photo = cv2.GaussianBlur(cv2.multiply(photo, _light(shot, rng), scale=1 / 255), (0, 0), shot.blur)
    grain = rng.normal(128, shot.noise, (509, 509, 1)).astype(np.uint8).repeat(3, axis=2)
    grain = np.tile(grain, (len(photo) // 509 + 1, photo.shape[1] // 509 + 1, 1))[: len(photo), : photo.shape[1]]
    return cv2.addWeighted(photo, 1, grain, 1, -128), camera


def _camera(size: tuple[int, ...], shot: Shot) -> np.ndarray:
    """Place the camera so that the scan's corners span `shot.reach` of the frame, about its middle."""
    towards = math.radians(shot.tilt_towards)
    tilted = cv2.Rodrigues(-math.radians(shot.tilt) * np.array([math.cos(towards), math.sin(towards), 0]))[0]
    turned = tilted @ cv2.Rodrigues(np.array([0, 0, math.radians(shot.turn)]))[0]
    focal = shot.focal_length * max(shot.pixels)
    lens = np.array([[focal, 0, shot.pixels[0] / 2], [0, focal, shot.pixels[1] / 2], [0, 0, 1]])
    corners = np.array([[(0, 0), (size[0], 0), size, (0, size[1])]], float)
    place = np.array([0, 0, 2.0 * max(size)])
    for _ in range(30):
        camera = lens @ np.column_stack([turned[:, :2], place]) @ _shift(-size[0] / 2, -size[1] / 2)
        seen = cv2.perspectiveTransform(corners, camera)[0]
        place[:2] -= (seen.min(axis=0) + seen.max(axis=0) - shot.pixels) / 2 * place[2] / focal / 2
        place[2] *= math.sqrt((np.ptp(seen, axis=0) / shot.pixels).max() / shot.reach)
    return camera


def _shift(x: float, y: float) -> np.ndarray:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]])


def _lay(sheet: np.ndarray, camera: np.ndarray, photo: np.ndarray) -> None:
    """Draw the sheet onto the photo. Its ink is not as black, nor its paper as white, as a scanner makes them."""
    width, height = sheet.shape[::-1]
    seen = cv2.perspectiveTransform(np.array([[(0, 0), (width, 0), (width, height), (0, height)]], np.float32), camera)
    if (shrink := math.sqrt(sheet.size / cv2.contourArea(seen))) > 1.2:  # A sensor's pixel averages what it sees.
        sheet = cv2.GaussianBlur(sheet, (0, 0), 0.3 * shrink)
    printed = cv2.cvtColor(cv2.convertScaleAbs(sheet, alpha=0.82, beta=30), cv2.COLOR_GRAY2RGB)
    cv2.warpPerspective(printed, camera, photo.shape[1::-1], photo, borderMode=cv2.BORDER_TRANSPARENT)


def _hold(size: tuple[int, ...], camera: np.ndarray, photo: np.ndarray, rng: np.random.Generator) -> None:
    """Draw a thumb that reaches a little way over one side of the sheet."""
    width, height = size
    length = round(0.3 * width)
    x = rng.choice([0.03 * width - length, 0.97 * width + length])
    tip = cv2.ellipse2Poly((round(x), round(rng.uniform(0.2, 0.9) * height)), (length, length // 2), 0, 0, 360, 5)
    seen = cv2.perspectiveTransform(np.array([tip], float), camera)
    cv2.fillPoly(photo, [seen[0].astype(np.int32)], (205, 150, 125))


def _table(kind: str, rng: np.random.Generator, side: int = 1200) -> np.ndarray:
    def mottle(across: int, down: int) -> np.ndarray:
        return cv2.resize(rng.standard_normal((down, across), np.float32), (side, side), interpolation=cv2.INTER_CUBIC)

    if kind == "wood":
        colour, pattern = np.array([175, 125, 80]) * rng.uniform(0.6, 1.3), mottle(12, 700) / 10 + mottle(5, 60) / 12
        pattern[:: rng.integers(90, 200)] = -0.6  # The joints between planks.
    elif kind == "checked":
        stripes = (np.arange(side, dtype=np.float32) // rng.integers(8, 50)) % 2
        colour, pattern = np.array([235, 225, 220]), -rng.uniform(0.2, 0.4) * (stripes + stripes[:, None])
    elif kind == "speckled":
        colour, pattern = (
            np.array([160, 155, 150]) * rng.uniform(0.7, 1.2),
            mottle(side, side) / 6 + mottle(90, 90) / 15,
        )
    else:
        level = rng.uniform(*{"dark": (20, 90), "light": (150, 215), "white": (232, 244)}[kind])
        colour, pattern = np.full(3, level), mottle(30, 30) * (0.003 if kind == "white" else 0.02)
    return cv2.merge([cv2.convertScaleAbs(np.maximum(0, 1 + pattern), alpha=float(channel)) for channel in colour])


def _light(shot: Shot, rng: np.random.Generator) -> np.ndarray:
    """Draw the light that falls on each pixel, with 255 for all of it."""
    y, x = np.mgrid[-1 : 1 : _LIGHT_SIDE * 1j, -1 : 1 : _LIGHT_SIDE * 1j]
    angle = rng.uniform(0, 2 * math.pi)
    ramp = x * math.cos(angle) + y * math.sin(angle)
    light = (1 - shot.falloff * (ramp - ramp.min()) / np.ptp(ramp)) * (1 - shot.falloff / 5 * (x**2 + y**2))
    shade = np.zeros(light.shape, np.float32)
    phone = (rng.uniform(0.3, 0.7) * _LIGHT_SIDE, rng.uniform(0.7, 1) * _LIGHT_SIDE), (170, 380), rng.uniform(-50, 50)
    cv2.fillPoly(shade, [cv2.boxPoints(phone).astype(np.int32)], [shot.shadow])
    light *= 1 - cv2.GaussianBlur(shade, (0, 0), rng.uniform(1, 8))
    warm = (light[..., None] * (255, rng.uniform(240, 255), rng.uniform(215, 255))).astype(np.uint8)
    return cv2.resize(warm, shot.pixels)
