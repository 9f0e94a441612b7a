"""The OCR appliance for a CPU, on RapidOCR's PP-OCR models. See docs/reading.md."""

from contextlib import closing
from pathlib import Path

import numpy as np

from documents.appliances import geometry, ink, markdown, media, rendering
from documents.appliances.ocr import lines, upright, words
from documents.appliances.ocr.detection import Detector
from documents.appliances.ocr.networks import Networks
from documents.appliances.ocr.recognition import Recogniser
from documents.appliances.ocr.strips import Strip
from documents.appliances.pictures import Picture
from documents.appliances.protocol import Hello, Json, Request, serve
from documents.appliances.results import PageReading, Transcription, Word

_FONT_SIZE = 0.76  # Of a strip's height.
_LEGIBLE = 0.6  # A line read with less confidence is left out.


class Rapid:
    def __init__(self, settings: Json) -> None:
        networks = Networks(settings)
        self._detector, self._recogniser = Detector(networks), Recogniser(networks)
        self.hello = Hello(model=networks.name)

    def __call__(self, request: Request) -> Transcription:
        return Transcription(model=self.hello.model, pages=[self.read(_pixels(path)) for path in request.paths])

    def read(self, page: np.ndarray) -> PageReading:
        """`page` is grey."""
        if ink.is_blank(page):
            return PageReading(status="blank", aspect=page.shape[1] / page.shape[0])
        found = upright.settle(self._detector, self._recogniser, page)
        strips = [part for strip in found.strips for part in _level(strip, found.page)]
        read = lines.read_surely(self._recogniser, found.page, strips, lines.fitted_style(found.sample))
        matrix, canvas = geometry.turn(found.page.shape[::-1], found.skew)
        aspect = round(canvas[0] / canvas[1], 5)
        legible = [line for line in read if line.spelling.confidence >= _LEGIBLE]
        ordered, text = markdown.compose([word for line in legible for word in _words(line, matrix, canvas)], aspect)
        return PageReading(
            status="ok" if ordered else "blank",
            markdown=text,
            words=ordered,
            aspect=aspect,
            rotation=90 * found.quarters + found.skew,
        )


def _pixels(path: Path) -> np.ndarray:
    with closing(Picture(path, media.of_file(path) or "")) as picture:
        return rendering.for_ocr(picture.page(1))


def _level(strip: Strip, page: np.ndarray) -> list[Strip]:
    """A tall strip is a column of single characters, or a line that runs up a margin."""
    if strip.height < 2 * strip.width:
        return [strip]
    marks = ink.marks(strip.cut(page))
    rows = ink.runs(marks.any(axis=1))
    heights = rows[:, 1] - rows[:, 0]
    if rows.size and heights.min() > 0.9 * marks.any(axis=0).sum() > 0:
        centres = geometry.moved(np.column_stack([np.full(len(rows), strip.width / 2), rows.mean(1)]), strip.matrix())
        return [
            Strip(x, y, 1.3 * h, 1.8 * h, strip.angle)
            for (x, y), h in zip(centres.tolist(), heights.tolist(), strict=True)
        ]
    return [Strip(strip.x, strip.y, strip.height, strip.width, strip.angle - 90)]


def _words(line: lines.Read, matrix: np.ndarray, canvas: geometry.Size) -> list[Word]:
    strip = line.strip
    found = words.split(line.spelling, line.picture, strip.height / strip.width)
    if not found:
        return []
    ends = np.array(
        [[(left * strip.width, strip.height / 2), (right * strip.width, strip.height / 2)] for *_, left, right in found]
    )
    ends = geometry.moved(geometry.moved(ends, strip.matrix()), matrix)
    half = np.abs(ends[:, 1] - ends[:, 0]) / 2
    half[:, int(abs(strip.angle) <= 45)] = _FONT_SIZE * strip.height / 2
    boxes = geometry.fractions(np.hstack([ends.mean(axis=1) - half, ends.mean(axis=1) + half]), canvas)
    return [Word(text, box, round(confidence, 4)) for (text, confidence, _, _), box in zip(found, boxes, strict=True)]


if __name__ == "__main__":
    serve(Rapid)
