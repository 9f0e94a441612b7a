"""Sets an e-invoice that has no pages of its own as a PDF."""

import io
from functools import cache
from pathlib import Path

import pymupdf

from extraction.einvoice import sheet
from extraction.einvoice.reader import EInvoice

PAGE = pymupdf.paper_rect("a4")
BODY = PAGE + (50, 50, -50, -62)  # noqa: RUF005
_GAP = 16
_LEAST_ROOM = 70  # A block does not begin in less than this at the foot of a page.


def write_rendition(invoice: EInvoice, path: Path) -> None:
    buffer = io.BytesIO()
    setter = _Setter(pymupdf.DocumentWriter(buffer))
    setter.set(sheet.opening(invoice))
    for head, blocks in sheet.tables(invoice):
        setter.set_table(head, blocks)
    setter.set(sheet.ending(invoice))
    setter.close()
    with pymupdf.open(stream=buffer.getvalue()) as document:
        for page in document.pages():
            footer = f"Set by docpipe from an e-invoice in {invoice.syntax.upper()}. The XML is the original."
            for text, x in ((footer, BODY.x0), (f"Page {page.number + 1} of {document.page_count}", BODY.x1 - 48)):
                page.insert_text((x, BODY.y1 + 30), text, fontsize=7.5, color=(0.34, 0.38, 0.44))
        document.subset_fonts()
        document.save(path, garbage=2, deflate=True, no_new_id=True)


@cache
def _style() -> str:
    return Path(__file__).with_name("rendition.css").read_text("utf-8")


class _Setter:
    """Sets blocks of HTML one under the other. MuPDF lays a story out anew for each page, so blocks are kept short."""

    def __init__(self, writer: pymupdf.DocumentWriter) -> None:
        self._writer = writer
        self._device = writer.begin_page(PAGE)
        self._top = BODY.y0

    def set_table(self, head: str, blocks: list[str]) -> None:
        self._top += _GAP
        self.set(head)
        for block in blocks:
            self.set(block, head)

    def set(self, html: str, head: str = "") -> None:
        """`head` is repeated on each page that the block runs on to."""
        story = pymupdf.Story(html, _style())
        more = self._top > BODY.y1 - (_GAP if head else _LEAST_ROOM)
        while True:
            if more:
                self._turn_page(head)
            more, filled = story.place(pymupdf.Rect(BODY.x0, self._top, BODY.x1, BODY.y1))
            story.draw(self._device)
            self._top = max(self._top, filled[3])
            if not more:
                return

    def close(self) -> None:
        self._writer.end_page()
        self._writer.close()

    def _turn_page(self, head: str) -> None:
        self._writer.end_page()
        self._device, self._top = self._writer.begin_page(PAGE), BODY.y0
        if head:
            self.set(head)
