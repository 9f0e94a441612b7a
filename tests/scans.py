"""Page images whose text and boxes are known, for tests of the readers behind a model server."""

import pymupdf

WIDTH, HEIGHT = 595, 842
INVOICE = [
    (50, 70, 20, "Invoice INV-0042"),
    (50, 115, 11, "Northwind Supplies Ltd"),
    (50, 140, 11, "Invoice date: 14 March 2026"),
    (50, 165, 11, "Bill to: Harbour Cafe"),
    *[
        (x, 230 + 24 * row, 11, text)
        for row, cells in enumerate(
            [("Description", "Qty", "Amount"), ("Widgets", "2", "25.00"), ("Steel brackets", "5", "14.50")]
        )
        for x, text in zip((50, 330, 470), cells, strict=True)
    ],
    (50, 340, 11, "Net total: 39.50"),
    (50, 365, 11, "VAT: 7.90"),
    (50, 390, 11, "Total due: 47.40 EUR"),
    (50, 800, 9, "IBAN DE89 3704 0044 0532 0130 00"),
]


def draw(document, lines=INVOICE):
    """Adds a page with these lines, each x, y, size and text in points."""
    page = document.new_page(width=WIDTH, height=HEIGHT)
    shape = page.new_shape()
    for x, y, size, text in lines:
        shape.insert_text((x, y), text, fontsize=size)
    shape.commit()
    return page


def scan(path, lines=INVOICE, dpi=150):
    """Writes that page as an image. Returns each word with its true box."""
    with pymupdf.open() as document:
        page = draw(document, lines)
        page.get_pixmap(dpi=dpi, colorspace="gray").save(path)
        return [(w[4], (w[0] / WIDTH, w[1] / HEIGHT, w[2] / WIDTH, w[3] / HEIGHT)) for w in page.get_text("words")]


def blocks(lines=INVOICE):
    """Each line with its box, as `standin.ocr` takes them."""
    return [
        (
            text,
            (
                x / WIDTH,
                (y - 0.85 * size) / HEIGHT,
                (x + pymupdf.get_text_length(text, fontsize=size)) / WIDTH,
                (y + 0.25 * size) / HEIGHT,
            ),
        )
        for x, y, size, text in lines
    ]
