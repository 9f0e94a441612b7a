"""Sets plain text as the words of pages, without a PDF in between."""

import textwrap

from documents.appliances.results import PageReading, Word

LETTER, LINE, MARGIN = 0.008, 0.012, 0.08


def typeset(text, width=104):
    """Each line is a paragraph. `#` makes it a large title, and ` | ` parts columns of equal width."""
    pages, top = [[]], MARGIN
    for paragraph in text.strip().split("\n"):
        size = 1.7 if paragraph.startswith("# ") else 1
        columns = paragraph.removeprefix("# ").split(" | ")
        rows = [columns] if len(columns) > 1 else [[line] for line in textwrap.wrap(columns[0], int(width / size))]
        for row in rows:
            if top > 1 - MARGIN:
                pages.append([])
                top = MARGIN
            for index, cell in enumerate(row):
                pages[-1] += _words(cell, MARGIN + index * width * LETTER / len(row), top, size)
            top += 1.25 * LINE * size
        top += LINE * (1 if len(rows) != 1 else 0.1)
    return [PageReading(status="ok", words=words) for words in pages]


def _words(text, left, top, size):
    for word in text.split():
        right = left + len(word) * LETTER * size
        yield Word(word, (left, top, right, top + LINE * size), 1.0)
        left = right + 0.6 * LETTER * size
