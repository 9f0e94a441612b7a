"""The appliance that makes a searchable PDF: each page as it looks, with the words read from it laid on invisibly."""

import io
from pathlib import Path

import pymupdf
from PIL import Image

from documents.appliances import geometry, limits, media
from documents.appliances.originals import OriginalPage, opened
from documents.appliances.photos import flat
from documents.appliances.protocol import Hello, Request, serve
from documents.appliances.results import PageReading, Written

LONG_SIDE = 842  # Points, as on A4, for a picture.
MOST_PIXELS = 2600  # On a redrawn page's long side: A4 at about 220 dpi.
_FONT = pymupdf.Font("helv")  # Letters that it lacks come from MuPDF's other fonts.


class Searchable:
    hello = Hello(model="searchable-pdf")

    def __call__(self, request: Request) -> Written:
        """Write the searchable PDF. The request's paths are the document, and a file with one reading on each line."""
        path, readings = request.paths
        target = Path(request.options["folder"]) / "searchable.pdf"
        with opened(path) as original, _copy_of(path) as pdf, readings.open("rb") as lines:
            is_pdf = bool(pdf.page_count)
            for number, line in enumerate(lines, 1):
                reading = PageReading.model_validate_json(line)
                if is_pdf and reading.source == "text_layer" and all(m.kind != "overruled" for m in reading.marks):
                    if pictured := [word for word in reading.words if word.confidence is not None]:
                        _lay_on(pdf[number - 1], reading.model_copy(update={"words": pictured}), reading.rotation)
                    continue
                if is_pdf and not reading.outline and not pdf[number - 1].get_text().strip():
                    _lay_on(pdf[number - 1], reading, reading.rotation)
                    continue
                if is_pdf:  # It is a photo, or its own text was not trusted and must not be found either.
                    pdf.delete_page(number - 1)
                page, in_points = flat.within(original.page(number), reading.outline), is_pdf and not reading.outline
                _lay_on(_redraw(page, reading.rotation, pdf, number, in_points=in_points), reading, 0)
            pdf.subset_fonts()
            pdf.save(target, garbage=1, deflate=True, use_objstms=True)
        return Written(paths=[str(target)])


def _copy_of(path: Path) -> pymupdf.Document:
    """Copy a PDF's pages without its scripts, links and attachments. For a picture, return an empty PDF."""
    copy = pymupdf.open()
    if media.of_file(path) == media.PDF:
        with pymupdf.open(path, filetype="pdf") as source:
            source.bake()
            copy.insert_pdf(source, links=False, annots=False, widgets=False)
    return copy


def _redraw(
    page: OriginalPage, rotation: float, pdf: pymupdf.Document, number: int, *, in_points: bool
) -> pymupdf.Page:
    canvas = geometry.turn(page.size, rotation)[1]
    scale = limits.fitting_scale(*canvas, min(page.ocr_scale(), MOST_PIXELS / max(canvas)))
    picture = io.BytesIO()
    pixels = page.draw(*geometry.window(page.size, rotation, geometry.WHOLE, scale), colour=True)
    Image.fromarray(pixels).save(picture, "JPEG", quality=80)
    width, height = (side * (1 if in_points else LONG_SIDE / max(canvas)) for side in canvas)
    drawn = pdf.new_page(number - 1, width=width, height=height)
    drawn.insert_image(drawn.rect, stream=picture.getvalue())
    return drawn


def _lay_on(page: pymupdf.Page, reading: PageReading, rotation: float) -> None:
    """Write the words invisibly onto the page. Their boxes are on the upright canvas, which has the same centre."""
    stored = page.rotation
    page.set_rotation(0)
    rotation -= stored  # A PDF's own turns clockwise.
    width, height = geometry.turn((page.rect.width, page.rect.height), rotation)[1]
    centre = (page.rect.tl + page.rect.br) / 2
    writer = pymupdf.TextWriter(page.rect)
    for text, (left, top, right, bottom), _ in reading.words:
        size = min((right - left) * width / (_FONT.text_length(text, 1) or 1), 1.3 * (bottom - top) * height)
        baseline = ((top + bottom) / 2 - 0.5) * height + 0.3 * size
        writer.append((centre.x + (left - 0.5) * width, centre.y + baseline), f"{text} ", _FONT, max(size, 1))
    if reading.words:
        writer.write_text(page, render_mode=3, morph=(centre, pymupdf.Matrix(-rotation)))
    page.set_rotation(stored)


if __name__ == "__main__":
    serve(lambda settings: Searchable())
