"""A made-up type of document: the slip that a laundry sends back with the washing."""

import io

import pymupdf

from extraction.stored_types import editing, samples
from prompts.declared.definition import Definition

NAME = "laundry_slip"
FIELDS = [
    {"name": "ticket", "kind": "identifier"},
    {"name": "collected", "kind": "date"},
    {"name": "returned", "kind": "date"},
    {"name": "to_settle", "kind": "amount"},
]


def slip(number):
    rows = [("Table cloths", 3 + number, 12.5 * number), ("Napkins", 40, 18.0), ("Aprons", 6, 9.6)]
    with pymupdf.open() as pdf:
        page = pdf.new_page()
        page.insert_text((60, 80), "Laundry slip", fontsize=22)
        page.insert_text((60, 105), "Whitewater Linen Care", fontsize=11)
        captions = {"Ticket:": f"LS-{4100 + 7 * number}", "Collected:": f"{13 + number} March 2026"}
        captions["Returned:"] = f"{16 + number} March 2026"
        for line, (caption, value) in enumerate(captions.items()):
            page.insert_text((60, 150 + 20 * line), caption, fontsize=11)
            page.insert_text((170, 150 + 20 * line), value, fontsize=11)
        printed = [("Article", "Pieces", "Charge"), *((what, str(count), f"{cost:.2f}") for what, count, cost in rows)]
        for line, cells in enumerate(printed):
            for left, text in zip((60, 300, 440), cells, strict=True):
                page.insert_text((left, 250 + 20 * line), text, fontsize=11)
        page.insert_text((300, 350), "To settle:", fontsize=11)
        page.insert_text((440, 350), f"{sum(cost for *_, cost in rows):.2f}", fontsize=11)
        return pdf.tobytes()


def saved(fields=FIELDS, name=NAME, publish=True, **more):
    return editing.save(name, Definition(fields=fields, **more), publish=publish, user=None)


def sample(number, collection, user):
    content = io.BytesIO(slip(number))
    return samples.add(NAME, content, file_name=f"slip-{number}.pdf", collection=collection, user=user).filing
