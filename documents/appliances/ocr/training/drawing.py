"""Draws made-up lines, and wears them as printers, scanners and cameras do."""

import random
import re

import cv2
import numpy as np

from documents.appliances.ocr.alphabet import UNCLEAR, UPSIDE_DOWN, in_classes
from documents.appliances.ocr.training.fonts import BASELINE, EM, HEIGHT, Fonts, Glyph, typeset
from documents.appliances.ocr.training.paper import Line
from documents.appliances.ocr.training.texts import Texts

_CENTS = re.compile(r"\d([.,])\d\d$")
_LONGEST = 36  # Characters.


class Draughtsman:
    def __init__(self, dice: random.Random, sentences: list[str]) -> None:
        self._dice, self._texts, self._fonts = dice, Texts(dice, sentences), Fonts(dice)
        numbers = np.random.default_rng(dice.getrandbits(32))
        self._grain = numbers.normal(0, 1, (400, 4000)).astype(np.float32)
        self._clouds = [cv2.GaussianBlur(self._grain, (0, 0), size) * size * 3.5 for size in (1, 2, 5, 15)]
        self._neighbour = np.zeros((HEIGHT, 1), np.uint8)

    def line(self) -> Line:
        """Draw a line as `paper` cuts one from a scan, with its label."""
        dice = self._dice
        ink, text = self.clean_line() if dice.random() > 0.018 else (self._no_writing(), UNCLEAR)
        ink, self._neighbour = self._cluttered(ink), ink
        picture = self._worn(ink) if dice.random() < 0.8 else 255 - ink
        if dice.random() < 0.02 and sum(map(str.isalpha, text)) > 5:
            return Line(np.ascontiguousarray(picture[::-1, ::-1]), UPSIDE_DOWN)
        return Line(255 - picture if dice.random() < 0.02 else picture, text)

    def clean_line(self) -> tuple[np.ndarray, str]:
        """Set a line as ink on black."""
        dice, face = self._dice, None
        while not face:
            text = self._texts.line()[:_LONGEST].strip()
            face = self._fonts.face_for(text) if text else None
        glyphs = [face.glyph(character) for character in text]
        if _CENTS.search(text) and dice.random() < 0.06:
            text, glyphs = text[:-3] + text[-2:], [*glyphs[:-3], *map(_raised, glyphs[-2:])]
        if dice.random() < 0.06:
            text, glyphs = self._with_foreign_words(text, glyphs, face.glyph(" "))
        gap = dice.choice([0.75, 1, 1, 1, 1, 1.2, 1.6, 2.2])
        glyphs = [g._replace(advance=g.advance * gap) if c == " " else g for c, g in zip(text, glyphs, strict=True)]
        spacing = dice.choice([0, 0, 0, dice.uniform(-1.3, 0.3), dice.uniform(0, 2.5)])
        return typeset(glyphs, spacing), in_classes(text)

    def grainy(self, picture: np.ndarray) -> np.ndarray:
        """Add noise or stains to a picture, in step with its contrast."""
        field = self._dice.choice([self._grain, *self._clouds])
        if picture.shape[1] >= field.shape[1]:
            return picture
        strength = self._dice.uniform(0.05, 0.25) * float(picture.std())
        return np.clip(picture + strength * self._patch(field, picture.shape), 0, 255).astype(np.uint8)

    def _with_foreign_words(self, text: str, glyphs: list[Glyph], space: Glyph) -> tuple[str, list[Glyph]]:
        """Add words of another script, or put them in the text's place. Their first letter stands for them."""
        words = self._texts.foreign_words()
        face = self._fonts.foreign_face(words)
        foreign = face.glyph(words)
        kept = text.rfind(" ", 0, self._dice.choice([0, 0, 0, 12, 20]))
        if kept <= 0:
            return words[0], [foreign]
        if self._dice.random() < 0.5:
            return f"{words[0]} {text[:kept]}", [foreign, space, *glyphs[:kept]]
        return f"{text[:kept]} {words[0]}", [*glyphs[:kept], space, foreign]

    def _no_writing(self) -> np.ndarray:
        """Draw a scribble, the bars of a barcode, a torn edge, or blots."""
        dice, kind = self._dice, self._dice.random()
        width = dice.randint(40, 200)
        if kind < 0.65:
            return self._scribble(width)
        wave = self._patch(dice.choice(self._clouds[:3]), (1, width))
        if kind < 0.72:
            marked = np.repeat(wave > 0, HEIGHT, axis=0)
        elif kind < 0.85:
            marked = (np.arange(HEIGHT)[:, None] - HEIGHT / 2 + dice.uniform(1, 6) * wave) * dice.choice([1, -1]) > 0
        else:
            marked = self._patch(dice.choice(self._clouds), (HEIGHT, width)) > dice.uniform(0, 1)
        return marked.view(np.uint8) * 255

    def _scribble(self, width: int) -> np.ndarray:
        """Draw loops and hooks, as of a quick hand. Else handwriting would pass for an unknown script."""
        dice, ink = self._dice, np.zeros((3 * HEIGHT, 3 * width), np.uint8)
        size, slant, rise = dice.uniform(8, 24), dice.uniform(-0.1, 0.6), dice.gauss(0, 0.04)
        left, thickness = 24.0, dice.randint(2, 6)
        while left < 3 * width - 50:
            count = dice.randint(40, 200)
            across, down = (self._patch(self._clouds[2], (1, count))[0] for _ in range(2))
            down = size * (0.6 * down + 0.15 * down**3).clip(-2.5, 2.5)
            xs = left + np.arange(count) * size / dice.uniform(18, 45) + 0.4 * size * across - slant * down
            points = np.column_stack([xs, 1.6 * HEIGHT + down + rise * (xs - 1.5 * width)])
            cv2.polylines(ink, [points.astype(np.int32)], False, [255], thickness)
            left = float(xs[-1]) + size * dice.choice([0.4, 0.4, 1.5])
        return cv2.resize(ink, (width, HEIGHT), interpolation=cv2.INTER_AREA)

    def _cluttered(self, ink: np.ndarray) -> np.ndarray:
        """Add the lines above and below, rules, and a cell's border."""
        dice, width = self._dice, ink.shape[1]
        ink = cv2.copyMakeBorder(ink, 0, 0, 6, 6, cv2.BORDER_CONSTANT, value=[0])
        for direction in (1, -1):
            if dice.random() < 0.4:
                shift = np.array([[1, 0, dice.uniform(-60, 10)], [0, 1, direction * EM * dice.uniform(1.03, 1.35)]])
                ink = cv2.max(ink, cv2.warpAffine(self._neighbour, shift, ink.shape[::-1], flags=cv2.INTER_NEAREST))
        for chance, top, bottom in [(0.12, BASELINE + 1, BASELINE + 12), (0.05, 2, 10), (0.008, 22, 30)]:
            if dice.random() < chance:
                row = dice.randint(top, bottom)
                cv2.line(ink, (0, row), (width + 12, row + dice.randint(-1, 1)), [255], dice.randint(1, 2))
        if dice.random() < 0.05:
            column = dice.choice([dice.randint(4, 10), width + dice.randint(2, 8)])
            ink[:, column : column + dice.randint(1, 2)] = 255
        return ink

    def _worn(self, clean: np.ndarray) -> np.ndarray:
        dice, size = self._dice, clean.shape[::-1]
        ink: np.ndarray = clean * np.float32(1 / 255)
        if dice.random() < 0.4:  # Too much toner, or too little.
            level = dice.uniform(0.2, 0.5)
            ink = np.clip((cv2.GaussianBlur(ink, (5, 5), dice.uniform(0.5, 1)) - level) * 3 + 0.5, 0, 1)
        if dice.random() < 0.2:  # Faded in patches.
            ink *= np.clip(0.8 + dice.uniform(0.1, 0.35) * self._patch(dice.choice(self._clouds), ink.shape), 0.1, 1)
        if dice.random() < 0.07:  # A till's dead dots.
            ink *= self._patch(self._grain, (1, size[0])) < 1.5
        elif dice.random() < 0.04:  # A needle printer.
            ink = np.asarray(cv2.dilate(ink, np.ones((2, 2), np.uint8)))
            ink[dice.randrange(3) :: 3] *= 0.2
            ink[:, :: dice.randint(3, 4)] *= dice.random()
        scale = dice.choice([1, 1, dice.uniform(0.6, 1), dice.uniform(0.45, 0.8), dice.uniform(0.33, 0.6)])
        ink = cv2.resize(ink, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        if dice.random() < 0.4:
            ink = cv2.GaussianBlur(ink, (7, 7), dice.uniform(0.4, 1.4) * scale)
        ink += dice.choice([0, 0.01, 0.03, 0.07]) * self._patch(self._grain, ink.shape)
        if dice.random() < 0.12 and scale > 0.55:  # A fax, or a scan in black and white.
            speckles = dice.uniform(0, 0.13) * self._patch(self._grain, ink.shape)
            ink = (ink + speckles > dice.uniform(0.28, 0.45) * ink.max()).astype(np.float32)
        if dice.random() < 0.2:
            ink += dice.uniform(0.02, 0.1) * self._patch(self._clouds[-1], ink.shape)
        contrast = dice.uniform(70, 230)
        picture = np.clip(dice.uniform(contrast + 10, 265) - contrast * ink, 0, 255).astype(np.uint8)
        if dice.random() < 0.25:
            jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, dice.randint(25, 80)])[1]
            picture = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))
        return cv2.resize(picture, size, interpolation=cv2.INTER_LINEAR)

    def _patch(self, field: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        top, left = (self._dice.randrange(whole - part) for whole, part in zip(field.shape, shape, strict=True))
        return field[top : top + shape[0], left : left + shape[1]]


def _raised(glyph: Glyph) -> Glyph:
    small = cv2.resize(glyph.ink, None, fx=0.62, fy=0.62, interpolation=cv2.INTER_AREA)
    ink = cv2.copyMakeBorder(small, 5, HEIGHT - len(small) - 5, 3, 3, cv2.BORDER_CONSTANT, value=[0])
    return Glyph(ink, 0.62 * glyph.advance)
