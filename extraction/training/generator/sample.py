"""The invoice that the README and the tests use."""

from dataclasses import replace

from extraction.training.generator.blocks import (
    CENTRE,
    LEFT,
    RIGHT,
    Block,
    Style,
    decorated,
    spread,
    stack,
    table_rows,
    text,
    within,
)
from extraction.training.generator.paper import DrawnPage, draw

WIDTH = 483
BODY = Style(size=10, leading=1.4)
ACCENT = replace(BODY.bold(), colour=(0.1, 0.25, 0.55))
FACTS = [
    ("Invoice number", "INV-2026-0142"),
    ("Invoice date", "16 March 2026"),
    ("Due date", "15 April 2026"),
    ("Order number", "PO-58213"),
]
ITEMS = [
    ("Description", "Quantity", "Unit price", "Amount"),
    ("Oak desk, 160 x 80 cm", "2", "€420.00", "€840.00"),
    ("Ergonomic office chair", "4", "€185.00", "€740.00"),
    ("Delivery and assembly", "1", "€120.00", "€120.00"),
]
TOTALS = [("Net total", "€1,700.00"), ("VAT 19%", "€323.00"), ("Total due", "€2,023.00")]


def sample_invoice() -> bytes:
    """A one-page PDF from Lindenhof Office Supplies GmbH to Harbourlight Logistics GmbH, for 2,023.00 euros."""
    seller = "Werftstrasse 12\n20457 Hamburg, Germany\nVAT ID: DE298471531"
    buyer = "Harbourlight Logistics GmbH\nSpeicherweg 8\n28217 Bremen, Germany"
    payment = "Please pay by bank transfer to the account below.\nIBAN: DE89 3704 0044 0532 0130 00"
    letterhead = stack([text("Lindenhof Office Supplies GmbH", ACCENT.times(1.5)), text(seller, BODY)], 4)
    parts = [
        spread([letterhead, text("Invoice", ACCENT.times(2.6))], WIDTH),
        spread([stack([text("Bill to", ACCENT), text(buyer, BODY)], 2), _pairs(FACTS)], WIDTH),
        stack([_items(), within(_pairs(TOTALS, last_is_bold=True), WIDTH - 6, RIGHT)], 14),
        stack([text("Payment", ACCENT), text(payment, BODY)], 2),
    ]
    sheet = DrawnPage(595, 842)
    sheet.put(stack(parts, 44), 56, 64)
    sheet.put(within(text("Thank you for your business.", BODY), WIDTH, CENTRE), 56, 770)
    return draw([sheet])


def _pairs(pairs: list[tuple[str, str]], last_is_bold: bool = False) -> Block:
    cells = [[text(cell, BODY.bold(last_is_bold and pair == pairs[-1])) for cell in pair] for pair in pairs]
    return stack(table_rows(cells, [LEFT, RIGHT], 36), 3)


def _items() -> Block:
    cells = [[text(cell, BODY if row else ACCENT) for cell in item] for row, item in enumerate(ITEMS)]
    rows = table_rows(cells, [LEFT, RIGHT, RIGHT, RIGHT], 10, [221, 60, 80, 80])
    return stack([decorated(block, "under" if row else "shade", 6) for row, block in enumerate(rows)])
