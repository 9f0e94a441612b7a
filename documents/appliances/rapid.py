"""The OCR appliance for a CPU, on RapidOCR's PP-OCR models. See docs/operators/reading.md."""

from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from documents.appliances import (
    cents,
    geometry,
    ink,
    markdown,
    media,
    payment_codes,
    reasons,
    rendering,
    stamps,
    strokes,
)
from documents.appliances.ocr import accents, lines, overlays, pen, raised, reading, upright, words
from documents.appliances.ocr.alphabet import FOREIGN, STAND_INS
from documents.appliances.ocr.networks import Networks
from documents.appliances.ocr.readers import Readers
from documents.appliances.ocr.strips import Strip
from documents.appliances.pictures import Picture
from documents.appliances.protocol import Hello, Json, Request, serve
from documents.appliances.results import Mark, PageReading, Transcription, Word

_FONT_SIZE = 0.72  # Of a strip's height.
_LEGIBLE = 0.6  # A line read with less confidence is left out.
_SURE = 0.9
_READABLE = 0.6  # The share of a page's writing that must be read with confidence.
_COLLAGE_SCALE = 0.5  # At which lines are looked for in a collage.
_SLANTED = 7  # Degrees between a stamp and the lines of the page, at least.


class _Split(NamedTuple):
    line: lines.Read
    pieces: list[words.Piece]
    crossed: list[tuple[float, float]]  # Where strokes start and end.


class Rapid:
    def __init__(self, settings: Json) -> None:
        networks = Networks(settings)
        self._readers = Readers.of(networks)
        self.hello = Hello(model=networks.name)

    def __call__(self, request: Request) -> Transcription:
        is_collage = bool(request.options.get("collage"))
        pages = [self.read(_pixels(path, is_collage), is_collage=is_collage) for path in request.paths]
        return Transcription(model=self.hello.model, pages=pages)

    def read(self, page: np.ndarray, *, is_collage: bool = False) -> PageReading:
        """Read a grey picture of a page, or a collage of upright cuts from one at 200 to 300 dpi."""
        blank = PageReading(status="blank", aspect=round(page.shape[1] / page.shape[0], 5))
        if ink.is_blank(page):
            return blank
        if is_collage:
            found = upright.Upright(page, 0, 0, self._readers.detector.find_at(page, _COLLAGE_SCALE))
        else:
            found = upright.settle(self._readers, page)
        read = reading.read_all(self._readers, found.page, found.strips)
        split = [_split(found.page, line) for line in read]
        matrix, canvas = geometry.turn(found.page.shape[::-1], found.skew)
        placed, marks = _sorted_out(found, split, matrix, canvas)
        problem = _problem(split)
        if not any(character.isalnum() for word in placed for character in word.text):
            if problem != reasons.UNKNOWN_SCRIPT:
                problem = reasons.PAGE_WITHOUT_TEXT if ink.is_marked(page) else ""
            return blank.model_copy(update={"status": "unreadable", "reason": problem}) if problem else blank
        aspect = round(canvas[0] / canvas[1], 5)
        placed = cents.joined(raised.where_usual(words.without_specks(placed)), aspect)
        ordered, text = markdown.compose(placed, aspect)
        stamped = () if is_collage else overlays.on_scan(self._readers, found.page, read)
        for text_lines, strip in stamped:
            corners = geometry.moved(strip.corners(), matrix)
            (box,) = geometry.fractions(np.r_[corners.min(axis=0), corners.max(axis=0)][None], canvas)
            marks.append(Mark("picture", box, "\n".join(text_lines)))
        marks += [] if is_collage else payment_codes.in_picture(found.page, matrix, canvas)
        return PageReading(
            status="unreadable" if problem else "ok",
            reason=problem,
            markdown=text,
            words=ordered,
            marks=marks,
            aspect=aspect,
            needs_proofreading=self._readers.large.is_default,
            rotation=round(90 * found.quarters + found.skew, 2),
        )


def _pixels(path: Path, is_collage: bool) -> np.ndarray:
    if is_collage:
        return np.asarray(cv2.imread(path, cv2.IMREAD_GRAYSCALE))
    with closing(Picture(path, media.of_file(path) or "")) as picture:
        return rendering.for_ocr(picture.page(1))


def _split(page: np.ndarray, line: lines.Read) -> _Split:
    crossed = pen.strokes(page, line)
    line = line._replace(spelling=accents.with_tails_noted(line.spelling, line.strip, page))
    is_foreign = FOREIGN in line.spelling.text
    if line.spelling.confidence < _LEGIBLE and not is_foreign:
        return _Split(line, [], crossed)
    pieces = words.split(line, [end for stroke in crossed for end in stroke])
    if is_foreign:  # Whatever is unsure beside it may be a guess at the same script.
        pieces = [piece for piece in pieces if piece.confidence > _SURE]
    return _Split(line, [piece for piece in pieces if not set(piece.text) & set(STAND_INS)], crossed)


def _problem(split: list[_Split]) -> str:
    """Return why a page does not count as read, if so."""
    if any(FOREIGN in each.line.spelling.text for each in split):
        return reasons.UNKNOWN_SCRIPT
    is_readable = words.share_read([(each.line, each.pieces) for each in split]) >= _READABLE
    return "" if is_readable else reasons.PAGE_ILLEGIBLE


def _sorted_out(
    found: upright.Upright, split: list[_Split], matrix: np.ndarray, canvas: geometry.Size
) -> tuple[list[Word], list[Mark]]:
    """The words that are not struck through, and the marks for those that are struck, slanted or misspelt."""
    kept: list[Word] = []
    rare_chances: list[float] = []
    marks: list[Mark] = []
    for line, pieces, crossed in split:
        placed = _placed(pieces, line.strip, matrix, canvas) if pieces else []
        struck: set[int] = set()
        for left, right in crossed:
            under = [index for index, piece in enumerate(pieces) if _is_under(piece, left, right)]
            if any(character.isdecimal() for index in under for character in pieces[index].text):
                struck.update(under)
            if not pieces:  # The stroke has made it illegible.
                (stroke,) = _placed([words.Piece("", 0, left, right, 0)], line.strip, matrix, canvas)
                marks.append(Mark("struck", stroke.box))
        marks += strokes.marks([placed[index] for index in struck], canvas[0] / canvas[1])
        if placed and _SLANTED < abs(line.strip.angle - found.skew) % 90 < 90 - _SLANTED:
            marks.append(stamps.mark(placed))
        kept += [word for index, word in enumerate(placed) if index not in struck]
        rare_chances += [piece.rare_chance for index, piece in enumerate(pieces) if index not in struck]
    return kept, marks + [Mark("misspelt", word.box, word.text) for word in accents.misspelt(kept, rare_chances)]


def _is_under(piece: words.Piece, left: float, right: float) -> bool:
    return min(piece.right, right) - max(piece.left, left) > 0.4 * min(piece.right - piece.left, right - left)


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
