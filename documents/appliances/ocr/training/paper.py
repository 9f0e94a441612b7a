"""Real pages to learn from, and their lines as PP-OCR reads them."""

import hashlib
import json
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from documents.appliances import rendering
from documents.appliances.ocr.alphabet import FOREIGN, UNCLEAR, in_classes
from documents.appliances.ocr.detection import Detector
from documents.appliances.ocr.networks import Networks
from documents.appliances.ocr.recognition import Recogniser, Style
from documents.appliances.ocr.spelling import Spelling
from documents.appliances.originals import opened

ROWS = 40  # For the height of a strip.
MARGIN = 8  # Rows and columns around the strip, so that training can shift it.
_STYLE = Style(32, 0.95, 1.15)
_PAGES_OF_A_FILE = 2
_PAGE_PIXELS = 1_600_000


class Line(NamedTuple):
    picture: np.ndarray
    text: str


class Paper(NamedTuple):
    pages: list[np.ndarray]
    lines: list[Line]  # From scans.
    sentences: list[str]  # From text layers, to be drawn in other fonts.


def is_set_aside(issuer: str) -> bool:
    """Return whether an issuer is among the third that no training sees."""
    return int(hashlib.sha256(issuer.encode()).hexdigest(), 16) % 3 == 0


def files_to_learn_from(folders: Iterable[Path]) -> Iterator[Path]:
    for folder in folders:
        for truth in map(json.loads, (folder / "truth.jsonl").read_text("utf-8").splitlines()):
            if not is_set_aside(truth["group"]):
                yield folder / truth["file"]


def read_paper(paths: Iterable[Path]) -> Paper:
    networks, paper = Networks({}), Paper([], [], [])
    detector, recogniser = Detector(networks), Recogniser(networks)
    for path in paths:
        with opened(path) as original:
            for number in range(1, min(original.page_count, _PAGES_OF_A_FILE) + 1):
                page = original.page(number)
                reading, pixels = page.inspect().reading, rendering.for_ocr(page)
                if reading:
                    paper.sentences.extend(_sentences([word.text for word in reading.words]))
                else:
                    paper.lines.extend(_lines(detector, recogniser, pixels))
                if number == 1 or not reading:
                    scale = min(1, (_PAGE_PIXELS / pixels.size) ** 0.5)
                    paper.pages.append(cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
    return paper


def _sentences(words: list[str]) -> list[str]:
    return [" ".join(words[start : start + 8]) for start in range(0, len(words), 8)]


def _label(spelling: Spelling) -> str | None:
    """Return a line's label, or None where the reading is neither good enough to learn nor plainly hopeless."""
    text = in_classes(unicodedata.normalize("NFKC", spelling.text))
    if spelling.confidence < 0.72:
        return UNCLEAR
    return text if spelling.confidence > 0.85 and spelling.weakest > 0.4 and FOREIGN not in text else None


def _lines(detector: Detector, recogniser: Recogniser, page: np.ndarray) -> Iterator[Line]:
    strips = [strip for strip in detector.find(page) if strip.height < 2 * strip.width]
    strips = [strip if strip.width > 3 * strip.height else strip._replace(angle=0) for strip in strips]
    for strip, spelling in zip(strips, recogniser.read([_STYLE.picture(page, s) for s in strips]), strict=True):
        if text := _label(spelling):
            scale, margin = ROWS / strip.height, 2 * MARGIN * strip.height / ROWS
            cut = strip._replace(width=strip.width + margin, height=strip.height + margin).cut(page)
            size = (round(cut.shape[1] * scale), ROWS + 2 * MARGIN)
            yield Line(cv2.resize(cut, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC), text)
