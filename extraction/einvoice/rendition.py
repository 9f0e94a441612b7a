"""Sets an e-invoice that has no pages of its own as a PDF."""

import io
from functools import cache
from itertools import islice
from pathlib import Path

import pymupdf

from documents.appliances.protocol import Failure
from extraction.einvoice import reasons, rendition_html
from extraction.einvoice.terms import EInvoice

MAX_BLOCKS = 50_000
SYNTAX_NAMES = {"cii": "CII", "ubl": "UBL", "fatturapa": "FatturaPA", "ksef": "KSeF"}
PAGE = pymupdf.paper_rect("a4")
BODY = PAGE + (50, 50, -50, -62)  # noqa: RUF005


def write_rendition(invoice: EInvoice, path: Path) -> None:
    blocks = list(islice(rendition_html.blocks(invoice), MAX_BLOCKS + 1))
    if len(blocks) > MAX_BLOCKS:
        raise Failure("input", reasons.EINVOICE_TOO_LONG_TO_SHOW.format(limit=MAX_BLOCKS))
    buffer = io.BytesIO()
    setter = _Setter(pymupdf.DocumentWriter(buffer))
    for block in blocks:
        setter.set(block)
    setter.close()
    with pymupdf.open(stream=buffer.getvalue()) as document:
        for page in document.pages():
            footer = f"Set by docpipe from an e-invoice in {SYNTAX_NAMES[invoice.syntax]}. The XML is the original."
            for text, x in ((footer, BODY.x0), (f"Page {page.number + 1} of {document.page_count}", BODY.x1 - 48)):
                page.insert_text((x, BODY.y1 + 30), text, fontsize=7.5, color=(0.34, 0.38, 0.44))
        document.subset_fonts()
        document.save(path, garbage=2, deflate=True, no_new_id=True)


@cache
def _style() -> str:
    return Path(__file__).with_name("rendition.css").read_text("utf-8")


class _Setter:
    """Sets blocks one under the other, each whole. MuPDF can lose text when it carries a story over to a new page."""

    def __init__(self, writer: pymupdf.DocumentWriter) -> None:
        self._writer = writer
        self._device = writer.begin_page(PAGE)
        self._top = BODY.y0

    def set(self, block: rendition_html.Block) -> None:
        story, fits, bottom = self._place(block.html)
        if not fits:
            self._writer.end_page()
            self._device, self._top = self._writer.begin_page(PAGE), BODY.y0
            story, _, bottom = self._place(block.head + block.html)
        story.draw(self._device)
        self._top = max(self._top, bottom)

    def close(self) -> None:
        self._writer.end_page()
        self._writer.close()

    def _place(self, html: str) -> tuple[pymupdf.Story, bool, float]:
        story = pymupdf.Story(html, _style())
        more, filled = story.place(pymupdf.Rect(BODY.x0, self._top, BODY.x1, PAGE.y1))
        return story, not more and filled[3] <= BODY.y1, filled[3]
