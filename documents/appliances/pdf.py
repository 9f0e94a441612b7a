"""PDF files and their pages."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pymupdf
from pymupdf import mupdf

from documents.appliances import (
    cents,
    collages,
    geometry,
    ink,
    layout,
    limits,
    mupdf_messages,
    payment_codes,
    pictured_writing,
    reasons,
    regions,
    stamps,
    strokes,
    text_layer,
)
from documents.appliances.containers import embedded
from documents.appliances.protocol import Failure
from documents.appliances.results import Collage, InspectedPage, Mark, PageReading, Word, storable

mupdf_messages.silence()
pymupdf.TOOLS.set_icc(False)  # Colour management takes longer than drawing a page.

_CHECK_PIXELS = 970_000  # A4 at 100 dpi.
_NOTES = (mupdf.PDF_ANNOT_STAMP, mupdf.PDF_ANNOT_FREE_TEXT, mupdf.PDF_ANNOT_TEXT)
_MOST_NOTES = 100  # On one page.
_MOST_PICTURED = 1.5  # Letters outside the text layer for each one in it. A page with more is a scan or outlined.


@contextmanager
def parsing() -> Iterator[None]:
    try:
        yield
    except mupdf.FzErrorSystem:
        raise  # Out of memory or a failing disk, not the file's fault.
    except (pymupdf.FileDataError, mupdf.FzErrorBase, RuntimeError):
        raise Failure("input", reasons.PDF_DAMAGED) from None


class Pdf:
    def __init__(self, path: Path) -> None:
        with parsing():
            self._document = pymupdf.open(path, filetype="pdf")
            if self._document.needs_pass:
                raise Failure("input", reasons.NEEDS_PASSWORD)
            has_catalog = 0 < self._document.pdf_catalog() < self._document.xref_length()
            if not has_catalog or (self._document.is_repaired and not _is_whole(path)):
                raise Failure("input", reasons.PDF_DAMAGED)
            embedded.refuse_dynamic_form(self._document)
            self.page_count = self._document.page_count

    @property
    def has_attachments(self) -> bool:
        with parsing():
            return embedded.has_files(self._document)

    @cached_property
    def _outline_pages(self) -> set[int]:
        pages, entry = set(), self._document.outline
        while entry and entry.this.m_internal:
            pages.add(entry.page + 1)
            entry = entry.next
        return pages

    def page(self, number: int) -> "PdfPage":
        with parsing():
            try:
                page = self._document[number - 1]
            except (IndexError, ValueError):  # The page tree promised more pages than it has.
                raise Failure("input", reasons.PDF_DAMAGED) from None
            return PdfPage(page, lambda: number in self._outline_pages)

    def close(self) -> None:
        self._document.close()
        pymupdf.TOOLS.reset_mupdf_warnings()
        pymupdf.TOOLS.store_shrink(100)  # Decoded images would pile up to 256 MB.


def _is_whole(path: Path) -> bool:
    """Return whether the file ends as a PDF should. MuPDF silently leaves out what a cut-off file lacks."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 65_536))
        _, marker, rest = file.read().rpartition(b"%%EOF")
    return bool(marker) and b" obj" not in rest


class PdfPage:
    def __init__(self, page: pymupdf.Page, in_outline: Callable[[], bool]) -> None:
        self._page, self._in_outline = page, in_outline
        self.size = (page.rect.width, page.rect.height)

    @cached_property
    def _display_list(self) -> pymupdf.DisplayList:
        return self._page.get_displaylist()

    @cached_property
    def _large_images(self) -> list[tuple[float, int]]:
        """The area in square points, and the pixels, of each image that is larger than a logo."""
        found = mupdf.FzStextPage(mupdf.FzRect(0, 0, *self.size))
        device = mupdf.fz_new_stext_device(found, mupdf.FzStextOptions(pymupdf.TEXT_PRESERVE_IMAGES))
        for call in ("fill_text", "stroke_text", "clip_text", "clip_stroke_text", "ignore_text"):
            setattr(device.m_internal, call, None)  # Laying the text out would take most of the time.
        self._play(device, mupdf.FzMatrix(), self.size)
        infos = pymupdf.TextPage(found).extractIMGINFO()
        images = [(abs(pymupdf.Rect(info["bbox"])), info["width"] * info["height"]) for info in infos]
        if any(pixels > limits.MAX_PDF_IMAGE_PIXELS for _, pixels in images):
            raise Failure("input", reasons.PDF_IMAGE_TOO_LARGE)
        return [(area, pixels) for area, pixels in images if area > 0.03 * self.size[0] * self.size[1]]

    @property
    def _scan_scale(self) -> float | None:
        """Pixels per point of the finest large image, if images fill the page."""
        if sum(area for area, _ in self._large_images) < 0.7 * self.size[0] * self.size[1]:
            return None
        return max(math.sqrt(pixels / area) for area, pixels in self._large_images)

    def inspect(self) -> InspectedPage:
        with parsing():
            scale = self._scan_scale
            found, in_outline = self._read_layer(), self._in_outline()
        return InspectedPage(
            number=self._page.number + 1,
            reading=found if isinstance(found, PageReading) else None,
            collage=found if isinstance(found, Collage) else None,
            dpi=round(72 * scale) if scale and found is None else None,
            starts_section=in_outline,
        )

    def _read_layer(self) -> PageReading | Collage | None:
        """Return the page's reading, or what OCR needs to complete it, or None if OCR must read all of the page."""
        spans = text_layer.painted(self._page.get_texttrace())
        if not spans and self._large_images:
            return None
        scale = limits.fitting_scale(*self.size, math.sqrt(_CHECK_PIXELS / (self.size[0] * self.size[1])))
        # The text's coordinates leave out the page's /Rotate.
        unrotated = self.size[::-1] if self._page.rotation % 180 else self.size
        rotation = text_layer.direction(spans, self._page.rotation, unrotated)
        matrix, pixels = geometry.window(self.size, rotation, (0, 0, 1, 1), scale)
        placed = matrix @ np.vstack([geometry.turn(unrotated, -self._page.rotation)[0], (0, 0, 1)])
        width, height = geometry.turn(self.size, rotation)[1]
        upright: dict[str, Any] = {"source": "text_layer", "rotation": rotation, "aspect": round(width / height, 5)}

        shown, background = self.draw(matrix, pixels), self.draw(matrix, pixels, text=False)
        bands = ink.detailed_bands(background)
        codes = payment_codes.on_drawn_page(self, rotation, background, bands)
        shown, background = (payment_codes.erased(picture, codes) for picture in (shown, background))
        layer = text_layer.read(spans, placed, shown, background)
        if layer is None:
            return None
        words = [*layer.words, *layer.garbled]
        notes = list(self._notes(words, placed, pixels))
        if not words:
            return PageReading(status="blank", marks=codes + notes, **upright) if ink.is_blank(shown) else None
        pictured = pictured_writing.find(
            strokes.erased(background, layer.marks),
            bands,
            with_logos=self._page.number == 0,
            sideways=bool(self._large_images),
        )
        lacking = pictured.letters + sum(len(word.text) for word in layer.overruled)
        if lacking > _MOST_PICTURED * sum(len(word.text) for word in words):
            return None
        pictures = [Mark("picture", box) for box in geometry.fractions(stamps.in_bands(background, bands), pixels)]
        overruled = [Mark("overruled", word.box) for word in layer.overruled]
        # Validating every word would take as long as drawing the page, and the layer holds no unstorable text.
        reading = PageReading.model_construct(
            status="ok",
            words=cents.joined(layer.words, width / height),
            marks=[*layer.marks, *pictures, *codes, *notes, *overruled],
            **upright,
        )
        if not (pictured.boxes or layer.overruled or layer.garbled):
            return regions.composed(reading)
        view = collages.View(self, matrix, pixels, has_large_images=bool(self._large_images))
        return collages.make(view, reading, layer, pictured)

    def _notes(self, words: list[Word], placed: np.ndarray, pixels: tuple[int, int]) -> Iterator[Mark]:
        """Yield a mark with the text of each stamp, typed note and sticky note."""
        for note in islice(self._page.annots(_NOTES), _MOST_NOTES) if self._page.first_annot else ():
            corners = geometry.moved(np.reshape(tuple(note.rect), (2, 2)), placed)
            (box,) = geometry.fractions(np.sort(corners, axis=0).reshape(1, 4), pixels)
            if note.type[0] == mupdf.PDF_ANNOT_TEXT:
                yield Mark("stamp", box, storable(note.info["content"]))
            elif inside := [word for word in words if layout.overlap(word.box, box)]:
                yield stamps.mark(inside)

    def ocr_scale(self) -> float:
        with parsing():
            scale = limits.OCR_DPI / 72
            if self._scan_scale and not text_layer.painted(self._page.get_texttrace()):
                scale = min(scale, self._scan_scale)
        return limits.fitting_scale(*self.size, max(scale, limits.MIN_RENDERED_SIDE / max(self.size)))

    def draw(
        self, matrix: np.ndarray, pixels: tuple[int, int], *, colour: bool = False, text: bool = True
    ) -> np.ndarray:
        # With no separations. PyMuPDF's constructor gives it some, and then a yellow highlight comes out black in grey.
        space, area = (pymupdf.csRGB if colour else pymupdf.csGRAY).this, mupdf.FzIrect(0, 0, *pixels)
        picture = np.full(pixels[::-1] + ((3,) if colour else ()), 255, np.uint8)
        samples = mupdf.python_mutable_buffer_data(picture.data)
        pixmap = mupdf.fz_new_pixmap_with_bbox_and_data(space, area, mupdf.FzSeparations(), 0, samples)
        with parsing():
            device = mupdf.fz_new_draw_device(mupdf.FzMatrix(), pixmap)
            if not text:
                device.m_internal.fill_text = device.m_internal.stroke_text = None
            self._play(device, mupdf.FzMatrix(*matrix.T.ravel().tolist()), pixels)
        return picture

    def _play(self, device: mupdf.FzDevice, transform: mupdf.FzMatrix, size: geometry.Size) -> None:
        area = mupdf.FzRect(0, 0, *size)
        mupdf.fz_run_display_list(self._display_list.this, device, transform, area, mupdf.FzCookie())
        mupdf.fz_close_device(device)
