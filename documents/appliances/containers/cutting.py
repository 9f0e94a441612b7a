"""Some pages of a PDF or TIFF as a file of their own: the same bytes every time, and nothing of the other pages."""

from pathlib import Path

import pymupdf
from PIL import Image, ImageOps, TiffImagePlugin

from documents.appliances import media, reasons, tiff
from documents.appliances.containers import sheets
from documents.appliances.containers.pieces import Piece
from documents.appliances.originals import opened, page_of
from documents.appliances.pdf import parsing
from documents.appliances.protocol import Failure

MOST_DPI = 100_000  # Beyond it the tag is damaged, and libtiff may refuse to write it.


def cut(path: Path, cuts: list[list[int]], folder: Path, *, drop_blanks: bool) -> list[Piece]:
    if drop_blanks:
        with opened(path) as original:
            cuts = [[number for number in pages if not sheets.is_blank(page_of(original, number))] for pages in cuts]
    targets = {folder / f"piece-{index}": pages for index, pages in enumerate(cuts) if pages}
    if not targets:
        raise Failure("input", reasons.EMPTY_BATCH)
    is_pdf = media.of_file(path) == media.PDF
    (_cut_pdf if is_pdf else _cut_tiff)(path, targets)
    suffix = ".pdf" if is_pdf else ".tiff"
    return [Piece(name=_span(pages) + suffix, path=target) for target, pages in targets.items()]


def unlock(path: Path, password: str, target: Path) -> None:
    with parsing(), pymupdf.open(path, filetype="pdf") as pdf:
        if not pdf.authenticate(password):
            raise Failure("input", reasons.WRONG_PASSWORD)
        pdf.save(target, encryption=pymupdf.PDF_ENCRYPT_NONE, no_new_id=True)


def _span(pages: list[int]) -> str:
    return f"page {pages[0]}" if len(pages) == 1 else f"pages {pages[0]}-{pages[-1]}"


def _cut_pdf(path: Path, targets: dict[Path, list[int]]) -> None:
    with parsing(), pymupdf.open(path, filetype="pdf") as source:
        source.bake()  # Fields and notes become part of their page, since they can refer to other pages.
        for target, pages in targets.items():
            for number in pages:
                source[number - 1].clean_contents(sanitize=True)  # Pages often share one list of all images.
            with pymupdf.open() as part:
                for number in pages:
                    options = {"links": False, "annots": False, "widgets": False, "final": number == pages[-1]}
                    part.insert_pdf(source, from_page=number - 1, to_page=number - 1, **options)
                part.save(target, garbage=2, deflate=True, no_new_id=True)


def _cut_tiff(path: Path, targets: dict[Path, list[int]]) -> None:
    offsets = tiff.page_offsets(path)
    for target, pages in targets.items():
        with TiffImagePlugin.AppendingTiffWriter(str(target), new=True) as part:
            for number in pages:
                with tiff.StartingAt(path, offsets[number - 1]) as file:
                    _write_frame(Image.open(file), part)


def _write_frame(frame: Image.Image, part: TiffImagePlugin.AppendingTiffWriter) -> None:
    upright = ImageOps.exif_transpose(frame)
    upright.info = {}  # Tags may describe the whole batch.
    dpi = frame.info.get("dpi", (0, 0))
    options = {"dpi": dpi} if all(1 <= each <= MOST_DPI for each in dpi) else {}
    upright.save(part, "TIFF", compression="group4" if frame.mode == "1" else "tiff_adobe_deflate", **options)
    part.newFrame()
