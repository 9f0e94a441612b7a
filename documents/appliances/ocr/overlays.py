"""Reads stamps and watermarks: large letters at any angle, which may be pale and lie under other text."""

from collections.abc import Iterator

import cv2
import numpy as np

from documents.appliances import ink, stamps
from documents.appliances.ocr import scripts
from documents.appliances.ocr.alphabet import HAN, STAND_INS
from documents.appliances.ocr.lines import Read
from documents.appliances.ocr.readers import Readers
from documents.appliances.ocr.recognition import Style
from documents.appliances.ocr.small_recognition import picture_of
from documents.appliances.ocr.strips import Strip

SIDE = 256  # A stamp is looked at in a square of this many pixels, since each new shape costs the network time.
_STYLE = Style(32, 1, 1)
_CONTRAST = 10  # Of 255.
_LEGIBLE, _PLAIN = 0.6, 0.95
_LETTERS = 1.5  # The small recogniser must make out this many, or it is a drawing.
_MOST_LINES = 5
_MOST_ON_SCAN = 2
_LEVEL = 3  # In degrees.
_UNREAD = 0.25  # The least share of a stamp's ink that lies outside the level lines which were read.
_PRINT_HEIGHT = 16  # A scan is shrunk until its lines are this many pixels high, and their strokes one or two thick.
_THICKEST = 25  # In those pixels. What is wider than this is shade and no letter.


def read(readers: Readers, picture: np.ndarray) -> list[tuple[str, float]]:
    """The text and confidence of each line in a picture that shows little else. One plain line needs no detector."""
    paper = float(np.median(picture))
    darkness = np.abs(picture - np.float32(paper))
    inked = darkness > _CONTRAST
    if np.count_nonzero(inked) < SIDE:
        return []
    clear = (255 - 255 * np.minimum(1, darkness / np.percentile(darkness[inked], 60))).astype(np.uint8)
    whole = _around(clear)
    texts = _texts(readers, clear, [whole])
    if texts and texts[0][1] > _PLAIN:
        return texts
    square = _in_square(whole.cut(clear))
    strips = sorted(readers.detector.find_at(square, 1), key=lambda strip: -strip.width * strip.height)[:_MOST_LINES]
    return texts + _texts(readers, square, [_lengthwise(strip) for strip in strips])


def on_scan(readers: Readers, page: np.ndarray, lines: list[Read]) -> Iterator[tuple[list[str], Strip]]:
    """Yield the text and place of each stamp that has thicker strokes than the print and is not among `lines`."""
    scale = min(1, _PRINT_HEIGHT / float(np.median([line.strip.height for line in lines])))
    if min(page.shape) * scale < _PRINT_HEIGHT:
        return
    small = cv2.resize(page, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    thick = cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    # Less the shading of the paper.
    paper = cv2.morphologyEx(thick, cv2.MORPH_CLOSE, np.ones((_THICKEST, _THICKEST), np.uint8))
    thick = 255 - cv2.subtract(paper, thick)
    thick[thick > 255 - 2 * _CONTRAST] = 255
    unread, skew = thick.copy(), np.median([line.strip.angle for line in lines])
    for line in lines:
        if line.spelling.confidence > _PLAIN and abs(line.strip.angle - skew) < _LEVEL:
            cv2.fillConvexPoly(unread, np.rint(line.strip.corners() * scale).astype(np.int32), [255])
    boxes = stamps.find(thick)
    boxes = boxes[ink.amounts(unread < 255, boxes) > _UNREAD * ink.amounts(thick < 255, boxes)]
    for left, top, right, bottom in boxes[:_MOST_ON_SCAN].astype(int).tolist():
        if texts := read(readers, thick[top:bottom, left:right]):
            place = np.array([(left + right) / 2, (top + bottom) / 2, right - left, bottom - top]) / scale
            yield [text for text, _ in texts], Strip(*place.tolist())


def _around(picture: np.ndarray) -> Strip:
    """The strip that holds the picture's ink, but for stray specks."""
    points = cv2.findNonZero((picture < 128).view(np.uint8)).reshape(-1, 2).astype(np.float32)
    centre = points.mean(axis=0)
    along = np.linalg.eigh(np.cov(points.T))[1][:, 1]
    axes = np.array([along, (-along[1], along[0])]) * (1 if along[0] >= 0 else -1)
    low, high = np.percentile((points - centre) @ axes.T, (0.5, 99.5), axis=0)
    (x, y), (width, height) = centre + (low + high) / 2 @ axes, high - low + 1
    angle = np.degrees(np.arctan2(axes[0, 1], axes[0, 0]))
    return Strip(float(x), float(y), float(width + 0.5 * height), float(1.4 * height), float(angle))


def _in_square(picture: np.ndarray) -> np.ndarray:
    scale = SIDE / max(picture.shape)
    width, height = (max(1, round(side * scale)) for side in picture.shape[::-1])
    square, top, left = np.full((SIDE, SIDE), 255, np.uint8), (SIDE - height) // 2, (SIDE - width) // 2
    square[top : top + height, left : left + width] = cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)
    return square


def _lengthwise(strip: Strip) -> Strip:
    is_tall = strip.height > strip.width
    return Strip(strip.x, strip.y, strip.height, strip.width, strip.angle - 90) if is_tall else strip


def _texts(readers: Readers, picture: np.ndarray, strips: list[Strip]) -> list[tuple[str, float]]:
    """The text and confidence of each legible strip, whichever way up it is."""
    found = []
    for strip in strips:
        ways = [strip, strip._replace(angle=strip.angle + 180)]
        lines = [picture_of(picture, way) for way in ways]
        if ink.is_blank(lines[0]):
            continue
        spellings = scripts.spell(readers.small.chances(lines))
        best, way = max(zip(spellings, ways, strict=True), key=lambda each: each[0].legibility)
        is_plain = best.confidence > _PLAIN and not set(best.text) & set(STAND_INS)
        if not is_plain and (best.legibility >= _LETTERS or HAN in best.text):
            if scripts.is_greek_or_cyrillic(best.text) and best.confidence >= _LEGIBLE:
                found.append((best.text, best.confidence))
            line = readers.large.picture(picture, way, _STYLE)
            (best,) = readers.large.read([line], only_latin=HAN not in best.text)
        elif not is_plain:
            continue
        if best.confidence >= _LEGIBLE and len(best.text) > 2:
            found.append((best.text, best.confidence))
    return found
