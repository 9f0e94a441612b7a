"""Sets blocks line by line on A4 pages, which grow wider for a table that needs it."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate, zip_longest
from pathlib import Path

import pymupdf

from documents.appliances import mupdf_messages, reasons
from documents.appliances.protocol import Failure
from documents.appliances.renditions.blocks import Block, Grid, GridCell, Paragraph, PictureBlock
from documents.appliances.renditions.effects import STROKE

MAX_CHARACTERS = 3_000_000  # About a thousand pages.
WIDTH, HEIGHT, MARGIN = 595, 842, 50
SIZE, HEADING_SIZE, LEADING = 10, 15, 1.4
GAP = 22  # Between columns.
NARROW_COLUMN = 130  # Only columns wider than this wrap to make a table fit.
WIDEST_PAGE = 5000
LEAST_PICTURE = 500  # Pixels on the shorter side. Smaller ones are logos.

mupdf_messages.silence()

_FONTS = {False: pymupdf.Font("helv"), True: pymupdf.Font("hebo")}  # MuPDF falls back to its own for other scripts.
_NUMBER = re.compile(r"\W{0,3}\d[\d.,' ]*(\W{0,3}|\s?[A-Z]{3})")
_STRUCK = re.compile(f".{STROKE}(?: ?.{STROKE})*")
_INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u200b-\u200f\u2060\ufeff\ud800-\udfff]")


def write_pdf(blocks: Iterable[Block], path: Path) -> None:
    taken, characters = [], 0
    for block in blocks:
        taken.append(block)
        characters += _characters(block)
        if characters > MAX_CHARACTERS:
            raise Failure("input", reasons.TOO_MANY_CHARACTERS.format(limit=MAX_CHARACTERS))
    with pymupdf.open() as pdf:
        pages = _Pages(pdf)
        for block in sorted(taken, key=lambda block: isinstance(block, PictureBlock)):  # A logo must not become page 1.
            pages.set(block)
        pages.finish()
        pdf.subset_fonts()
        pdf.save(path, garbage=2, deflate=True, no_new_id=True)


def _characters(block: Block) -> int:
    """Estimate the room that a block takes, in characters. A line break counts as a short line."""
    texts = (
        [cell.text for row in block.rows for cell in row] if isinstance(block, Grid) else [getattr(block, "text", "")]
    )
    return sum(len(text) + 20 * text.count("\n") + 1 for text in texts) + 40 * isinstance(block, Paragraph)


@cache
def _advance(character: str, bold: bool) -> float:
    return 0 if character == STROKE else _FONTS[bold].text_length(character, 1)


def _length(text: str, size: float = SIZE) -> float:
    return size * sum(_advance(character, size > SIZE) for character in text)


def _cleaned(text: str) -> list[str]:
    return _INVISIBLE.sub("", re.sub("[\xa0\u2007\u202f]", " ", text).replace("\t", " " * 10)).split("\n")


def _wrapped(text: str, width: float, size: float = SIZE) -> Iterator[str]:
    for paragraph in _cleaned(text):
        line, used = "", 0.0
        for word in re.findall(r"\s*\S+", paragraph.rstrip()):
            for piece in [word] if _length(word.lstrip(), size) <= width else word:
                if line and used + _length(piece, size) > width:
                    yield line
                    line, used, piece = "", 0.0, piece.lstrip()
                line, used = line + piece, used + _length(piece, size)
        yield line


def _placed(row: list[GridCell]) -> Iterator[tuple[int, GridCell]]:
    return zip(accumulate((cell.span for cell in row), initial=0), row, strict=False)


def _column_widths(table: Grid) -> list[float]:
    """Return the columns' widths, with their gaps. A column in which no cell starts has none."""
    widths = [0.0] * max(sum(cell.span for cell in row) for row in table.rows)
    for row in table.rows:
        for column, cell in _placed(row):
            if cell.text:
                needed = min(max(map(_length, _cleaned(cell.text))) + GAP + 1, WIDTH - 2 * MARGIN)
                widths[column] = max(widths[column], needed if cell.span == 1 else min(needed, NARROW_COLUMN))
    spare = [max(0.0, width - NARROW_COLUMN) for width in widths]
    if (excess := sum(widths) - GAP - (WIDTH - 2 * MARGIN)) > 0 and any(spare):
        widths = [width - share * min(1, excess / sum(spare)) for width, share in zip(widths, spare, strict=True)]
    if sum(widths) > WIDEST_PAGE:
        raise Failure("input", reasons.TABLE_TOO_WIDE)
    return widths


class _Pages:
    def __init__(self, pdf: pymupdf.Document) -> None:
        self._pdf = pdf
        self._texts: list[tuple[float, float, str, float]] = []
        self._top = float(MARGIN)
        self._width = float(WIDTH)

    def set(self, block: Block) -> None:
        if isinstance(block, PictureBlock):
            self._set_picture(block)
        elif isinstance(block, Grid):
            self._set_table(block)
        else:
            size = HEADING_SIZE if block.is_heading else SIZE
            for line in _wrapped(block.text, WIDTH - 2 * MARGIN, size):
                self._set_line([(MARGIN, line)], size)

    def finish(self) -> None:
        self._turn()
        if not self._pdf.page_count:
            self._pdf.new_page()

    def _set_table(self, table: Grid) -> None:
        edges = list(accumulate(_column_widths(table), initial=float(MARGIN)))
        for row in table.rows:
            columns = []
            for column, cell in _placed(row):
                left, right = edges[column], edges[column + cell.span] - GAP
                lines = _wrapped(cell.text, right - left) if cell.text else ()
                flush_right = column and _NUMBER.fullmatch(cell.text.replace(STROKE, ""))
                columns.append([(right - _length(line) if flush_right else left, line) for line in lines])
            for line in zip_longest(*columns, fillvalue=(0.0, "")):
                self._set_line(line, SIZE)
                self._width = max(self._width, edges[-1] - GAP + MARGIN)
            self._top += 3

    def _set_line(self, texts: Iterable[tuple[float, str]], size: float) -> None:
        if self._top + size * LEADING > HEIGHT - MARGIN:
            self._turn()
        self._top += size * LEADING
        self._texts += [(left, self._top, text, size) for left, text in texts if text.strip()]

    def _set_picture(self, picture: PictureBlock) -> None:
        """Put a large picture on a page of its own, which is then read like a scan."""
        pixels = _pixels(picture.content)
        if pixels and min(pixels) >= LEAST_PICTURE:
            self._turn()
            page = self._pdf.new_page(width=WIDTH, height=WIDTH * pixels[1] / pixels[0])
            try:
                page.insert_image(page.rect, stream=picture.content)
            except pymupdf.mupdf.FzErrorSystem:
                raise
            except pymupdf.mupdf.FzErrorBase:  # It may be the scan that matters, so it cannot be left out.
                raise Failure("input", reasons.FILE_DAMAGED) from None

    def _turn(self) -> None:
        if self._texts:
            page = self._pdf.new_page(width=self._width, height=HEIGHT)
            writer = pymupdf.TextWriter(page.rect)
            for left, baseline, text, size in self._texts:
                writer.append((left, baseline), text.replace(STROKE, ""), _FONTS[size > SIZE], size)
            writer.write_text(page)
            _draw_strokes(page, [text for text in self._texts if STROKE in text[2]])
        self._texts, self._top, self._width = [], MARGIN, WIDTH


def _draw_strokes(page: pymupdf.Page, texts: list[tuple[float, float, str, float]]) -> None:
    shape = page.new_shape()
    for left, baseline, text, size in texts:
        for run in _STRUCK.finditer(text):
            start, end = (left + _length(text[:index], size) for index in run.span())
            shape.draw_line((start, baseline - 0.3 * size), (end, baseline - 0.3 * size))
    if texts:
        shape.finish(width=0.7, closePath=False)
        shape.commit()


def _pixels(content: bytes) -> tuple[int, int] | None:
    """A picture's size in pixels, if MuPDF knows its format."""
    try:
        image = pymupdf.mupdf.fz_new_image_from_buffer(pymupdf.mupdf.fz_new_buffer_from_copied_data(content))
    except pymupdf.mupdf.FzErrorBase:
        return None
    return image.w(), image.h()
