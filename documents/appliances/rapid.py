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

_FONT_SIZE = 0.72  # Of a strip's height.
_LEGIBLE = 0.6  # A line read with less confidence is left out.
_READABLE = 0.6  # The share of a page's writing that must be read with confidence.
_NO_TEXT = "The page is not empty, but no text could be read on it. It may be a photo, or too blurred."
_ILLEGIBLE = "Much of the page could not be read. It may be blurred, handwritten or in a script that the model lacks."


class Rapid:
    def __init__(self, settings: Json) -> None:
        networks = Networks(settings)
        self._detector, self._recogniser = Detector(networks), Recogniser(networks)
        self.hello = Hello(model=networks.name)

    def __call__(self, request: Request) -> Transcription:
        return Transcription(model=self.hello.model, pages=[self.read(_pixels(path)) for path in request.paths])

    def read(self, page: np.ndarray) -> PageReading:
        """`page` is grey."""
        blank = PageReading(status="blank", aspect=round(page.shape[1] / page.shape[0], 5))
        if ink.is_blank(page):
            return blank
        found = upright.settle(self._detector, self._recogniser, page)
        read = lines.read_all(self._recogniser, found.page, found.strips, lines.fitted_style(found.sample))
        split = [(line, words.split(line) if line.spelling.confidence >= _LEGIBLE else []) for line in read]
        matrix, canvas = geometry.turn(found.page.shape[::-1], found.skew)
        placed = [word for line, pieces in split if pieces for word in _placed(pieces, line.strip, matrix, canvas)]
        if not any(character.isalnum() for word in placed for character in word.text):
            return (
                blank.model_copy(update={"status": "unreadable", "reason": _NO_TEXT}) if ink.is_marked(page) else blank
            )
        aspect = round(canvas[0] / canvas[1], 5)
        ordered, text = markdown.compose(words.without_specks(placed), aspect)
        readable = words.share_read(split) >= _READABLE
        return PageReading(
            status="ok" if readable else "unreadable",
            reason="" if readable else _ILLEGIBLE,
            markdown=text,
            words=ordered,
            aspect=aspect,
            rotation=round(90 * found.quarters + found.skew, 2),
        )


def _pixels(path: Path) -> np.ndarray:
    with closing(Picture(path, media.of_file(path) or "")) as picture:
        return rendering.for_ocr(picture.page(1))


def _placed(pieces: list[words.Piece], strip: Strip, matrix: np.ndarray, canvas: geometry.Size) -> list[Word]:
    middle = strip.height / 2
    ends = np.array([[(piece.left * strip.width, middle), (piece.right * strip.width, middle)] for piece in pieces])
    ends = geometry.moved(geometry.moved(ends, strip.matrix()), matrix)
    centres, half = ends.mean(axis=1), np.abs(ends[:, 1] - ends[:, 0]) / 2
    half[:, 1 if abs(strip.angle) <= 45 else 0] = _FONT_SIZE * middle
    boxes = geometry.fractions(np.hstack([centres - half, centres + half]), canvas)
    return [Word(piece.text, box, round(piece.confidence, 4)) for piece, box in zip(pieces, boxes, strict=True)]


if __name__ == "__main__":
    serve(Rapid)
