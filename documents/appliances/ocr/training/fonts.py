"""The machine's fonts, as pictures of single characters. Setting a line from these is quicker than drawing it."""

import random
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont

FONT_FOLDER = Path("/usr/share/fonts")
EM = 30  # Pixels.
HEIGHT, BASELINE = 56, 37  # Of a character's picture.
_BEARING = 8  # Columns to either side, for letters that lean over.
# These draw other shapes than their characters name, or shapes that no office prints.
_UNFIT = re.compile(
    "awesome|symbol|D050|Z003|math|music|initial|keyboard|LinBiolinum_K|LinLibertine_I|caps|SC|hairline|thin|"
    "OCRB[EFLX]|brush|pen\\b|Ultra.?Light|Extra.?Light|_(upper|jp|csur|sample)|cmunui",
    re.IGNORECASE,
)
# Most offices print with these fonts' twins, so they are drawn more often.
_USUAL = {"Liberation Sans": 14, "Liberation Serif": 7, "Carlito": 6, "Nimbus Sans": 5, "DejaVu Sans": 4}
_USUAL |= {"Liberation Sans Narrow": 3, "Liberation Mono": 3, "Nimbus Mono PS": 3, "DejaVu Sans Mono": 3}
_USUAL |= {"Open Sans": 3, "Roboto": 3, "Nimbus Roman": 3, "Terminus (TTF)": 3, "Unifont": 3}
_TILL_SIZES = (12, 14, 16, 20, 24)  # In dots.


class Glyph(NamedTuple):
    ink: np.ndarray
    advance: float


class Face:
    """One font. With `dots`, as a till prints it: in that many dots to the em, and with no grey."""

    def __init__(self, path: Path, characters: frozenset[str], dots: int | None = None) -> None:
        self.characters, self._dots = characters, dots
        self._font = ImageFont.truetype(path, dots or EM)
        self._glyphs: dict[str, Glyph] = {}

    def glyph(self, character: str) -> Glyph:
        """Draw a character, or some words of a script whose letters join."""
        if character in self._glyphs:
            return self._glyphs[character]
        scale = EM / (self._dots or EM)
        advance = self._font.getlength(character) * scale
        size = (round(advance) + 2 * _BEARING, HEIGHT)
        picture = Image.new("L", (round(size[0] / scale), round(size[1] / scale)))
        pen = ImageDraw.Draw(picture)
        pen.fontmode = "1" if self._dots else "L"
        pen.text((round(_BEARING / scale), round(BASELINE / scale)), character, 255, self._font, anchor="ls")
        glyph = Glyph(cv2.resize(np.asarray(picture), size, interpolation=cv2.INTER_AREA), advance)
        if len(character) == 1:
            self._glyphs[character] = glyph
        return glyph


class Fonts:
    def __init__(self, dice: random.Random) -> None:
        self._dice = dice
        self._all: list[Face] = []
        families: dict[str, list[Face]] = defaultdict(list)
        self._tills: list[Face] = []
        for path in sorted(FONT_FOLDER.rglob("*.[ot]t[fc]")):
            if _UNFIT.search(path.name):
                continue
            font = TTFont(path, fontNumber=0, lazy=True)
            characters = frozenset(map(chr, font.getBestCmap() or ()))
            self._all.append(face := Face(path, characters))
            if characters >= set("az09,"):
                is_slanted = font["post"].italicAngle != 0
                families[font["name"].getBestFamilyName()] += [face] * (1 if is_slanted else 5)
                if face.glyph("i").advance == face.glyph("M").advance and not is_slanted:
                    dots = (16,) * 20 if "unifont" in path.name or "Dot" in path.name else _TILL_SIZES
                    self._tills += [Face(path, characters, size) for size in dice.sample(dots, len(dots) // 2)]
                    self._tills += [Face(path, characters, size) for size in _TILL_SIZES if "Terminus" in path.name] * 5
        self._families = [faces for name, faces in families.items() for _ in range(_USUAL.get(name, 1))]

    def face_for(self, text: str) -> Face | None:
        """Pick a font that has all the text's characters."""
        needed = set(text)
        for _ in range(12):
            face = self._dice.choice(self._tills if self._dice.random() < 0.14 else self._dice.choice(self._families))
            if needed <= face.characters:
                return face
        return None

    def foreign_face(self, text: str) -> Face:
        """Pick one of the fonts that have most of the text."""
        needed = set(text) - {" "}
        counts = [len(needed & face.characters) for face in self._all]
        most = max(counts)
        return self._dice.choice([face for face, count in zip(self._all, counts, strict=True) if count == most])


def typeset(glyphs: list[Glyph], spacing: float) -> np.ndarray:
    """Set glyphs in a row, as ink on black, with the bearing of the first and the last as margins."""
    lefts = np.cumsum([0, *(max(2, glyph.advance + spacing) for glyph in glyphs[:-1])]).round().astype(int).tolist()
    width = max(left + glyph.ink.shape[1] for left, glyph in zip(lefts, glyphs, strict=True))
    row = np.zeros((HEIGHT, width), np.uint8)
    for left, glyph in zip(lefts, glyphs, strict=True):
        place = row[:, left : left + glyph.ink.shape[1]]
        np.maximum(place, glyph.ink, out=place)
    return row
