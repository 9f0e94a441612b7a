"""Opens an original, whatever its format."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Protocol

import numpy as np

from documents.appliances import limits, media, reasons
from documents.appliances.geometry import Size
from documents.appliances.protocol import Failure
from documents.appliances.results import InspectedPage


class OriginalPage(Protocol):
    @property
    def size(self) -> Size:
        """The width and height in the page's own units: points or pixels."""

    def inspect(self) -> InspectedPage: ...

    def ocr_scale(self) -> float:
        """Return the pixels per unit at which OCR reads the page best."""

    def draw(
        self, matrix: np.ndarray, pixels: tuple[int, int], *, colour: bool = False, text: bool = True
    ) -> np.ndarray:
        """Draw the page where `matrix` places it on a white picture. Without `text`, a text layer is left out."""


class Original(Protocol):
    page_count: int

    @property
    def has_attachments(self) -> bool: ...

    def page(self, number: int) -> OriginalPage: ...

    def close(self) -> None: ...


@contextmanager
def opened(path: Path) -> Iterator[Original]:
    try:
        original = _open(path)
    except Failure:
        path.stat()  # PyMuPDF's error for a file that has gone looks like that for a damaged one.
        raise
    with closing(original):
        if not original.page_count:
            raise Failure("input", reasons.NO_PAGES)
        if original.page_count > limits.MAX_PAGES:
            raise Failure("input", reasons.TOO_MANY_PAGES.format(limit=limits.MAX_PAGES))
        yield original


def page_of(original: Original, number: int) -> OriginalPage:
    if not 1 <= number <= original.page_count:
        raise Failure("input", reasons.NO_SUCH_PAGE.format(page=number, page_count=original.page_count))
    return original.page(number)


def _open(path: Path) -> Original:
    kind = media.of_file(path)
    # Each library is imported when its format first comes, which shortens a cold start.
    # Format 1 stored some wrappers as the PDF within them, and such a document keeps its pages.
    if kind == media.PDF or (kind in (None, media.SIGNED, media.TNEF, media.OLE) and media.has_pdf_header(path)):
        from documents.appliances.pdf import Pdf

        return Pdf(path)
    if kind and kind.startswith("image/"):
        from documents.appliances.pictures import Picture

        return Picture(path, kind)
    raise Failure("input", reasons.NOT_PDF_OR_IMAGE)
