"""Paragraphs, tables and pictures from the markup of Word, OpenDocument and HTML, which differ mainly in names."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from lxml import etree, html

from documents.appliances import reasons
from documents.appliances.protocol import Failure
from documents.appliances.renditions import effects
from documents.appliances.renditions.blocks import Block, Grid, GridCell, Paragraph, PictureBlock
from documents.appliances.renditions.elements import Element, attribute, name_of

MOST_REPEATS = 1000
MOST_TAGS = 2_000_000
MOST_CELLS = 500_000
TOO_MANY_CELLS = reasons.TOO_MANY_CELLS.format(limit=MOST_CELLS)
HEADING_HALF_POINTS = 28

_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)


def _count(text: str) -> int:
    return min(int(text), MOST_REPEATS) or 1 if text.isdecimal() and len(text) < 10 else 1


@dataclass(frozen=True)
class Dialect:
    """What one markup language calls its paragraphs, tables, pictures and hidden text."""

    paragraphs: set[str]
    table: str
    row: str
    cells: set[str]
    characters: dict[str, str]
    unseen: set[str]
    is_hidden: Callable[[Element], bool]
    is_heading: Callable[[Element], bool]
    span: Callable[[Element], str]
    text_only_in: set[str] = field(default_factory=set)  # Empty: text counts wherever it stands.
    pictures: dict[str, str] = field(default_factory=dict)  # The attribute that names the picture, by element.


def _is_word_heading(paragraph: Element) -> bool:
    style = attribute(paragraph.find("{*}pPr/{*}pStyle"), "val").lower()
    sizes = [_count(attribute(size, "val")) for size in paragraph.iterfind("{*}r/{*}rPr/{*}sz")]
    return bool(re.match("heading|tit|berschrift|kop\\d", style)) or min(sizes, default=0) >= HEADING_HALF_POINTS


def _is_hidden_in_word(element: Element) -> bool:
    mark = element.find("{*}rPr/{*}vanish") if name_of(element) == "r" else None
    return mark is not None and attribute(mark, "val") not in ("0", "false")


WORD = Dialect(
    paragraphs={"p"},
    table="tbl",
    row="tr",
    cells={"tc"},
    characters={"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"},
    unseen={"pPr", "del", "moveFrom", "Fallback"},  # A fallback repeats a text box.
    is_hidden=_is_hidden_in_word,
    is_heading=_is_word_heading,
    span=lambda cell: attribute(cell.find("{*}tcPr/{*}gridSpan"), "val"),
    text_only_in={"t"},
    pictures={"blip": "embed", "imagedata": "id"},
)
OPEN_DOCUMENT = Dialect(
    paragraphs={"p", "h"},
    table="table",
    row="table-row",
    cells={"table-cell"},
    characters={"tab": "\t", "line-break": "\n", "s": " "},
    unseen={"annotation", "tracked-changes", "forms", "desc", "binary-data", "content-validations"},
    is_hidden=lambda element: (
        attribute(element, "visibility") == "collapse" or attribute(element, "display") in ("none", "false")
    ),
    is_heading=lambda element: name_of(element) == "h" or attribute(element, "style-name") == "Title",
    span=lambda cell: attribute(cell, "number-columns-spanned"),
    pictures={"image": "href"},
)
HTML = Dialect(
    paragraphs={"p", "div", "li", "dt", "dd", "pre", "blockquote", "section", "address", "center", "hr", "td", "th"}
    | {f"h{level}" for level in range(1, 7)},
    table="table",
    row="tr",
    cells={"td", "th"},
    characters={"br": "\n"},
    unseen={"title", "script", "style", "template", "svg"},
    is_hidden=lambda element: element.get("hidden") is not None or bool(_HIDDEN_STYLE.search(element.get("style", ""))),
    is_heading=lambda element: element.tag in ("h1", "h2", "h3"),
    span=lambda cell: cell.get("colspan", ""),
)


def of_html(source: str) -> list[Block]:
    parser = html.HTMLParser(encoding="utf-8", no_network=True, huge_tree=True)
    root = parse(source.encode("utf-8", "replace") or b" ", parser)
    if root is None:
        return []
    effects.apply_html(root)
    return Walk(HTML).blocks(root)


def parse(source: bytes, parser: Any) -> Element:
    if source.count(b"<") > MOST_TAGS:
        raise Failure("input", reasons.TOO_MANY_TAGS.format(limit=MOST_TAGS))
    return etree.fromstring(source, parser)


class Walk:
    """Walks through a document's markup and collects its visible blocks."""

    def __init__(self, dialect: Dialect, load_picture: Callable[[str], bytes | None] = lambda _: None) -> None:
        self._dialect, self._load_picture = dialect, load_picture
        self._cells = 0

    def blocks(self, element: Element) -> list[Block]:
        blocks: list[Block] = []
        text: list[str] = []
        try:
            items = [*self._items(element), None]
        except RecursionError:
            raise Failure("input", reasons.NESTED_TOO_DEEP) from None
        for item in items:
            if isinstance(item, str):
                text.append(item)
                continue
            if joined := "\n".join(line.strip(" ") for line in "".join(text).split("\n")).strip():
                blocks.append(Paragraph(joined, self._dialect.is_heading(element)))
            text = []
            blocks += [item] if item else []
        return blocks

    def _items(self, element: Element) -> Iterator[str | Block]:
        dialect = self._dialect
        holds_text = not dialect.text_only_in or name_of(element) in dialect.text_only_in
        yield self._text(element, element.text) if holds_text else ""
        for child in element:
            if self._is_seen(child):
                yield from self._item(child, name_of(child))
            yield self._text(element, child.tail) if holds_text else ""

    def _item(self, element: Element, name: str) -> Iterator[str | Block]:
        dialect = self._dialect
        if name in dialect.characters:
            yield dialect.characters[name]
        elif name in dialect.pictures:
            if content := self._load_picture(attribute(element, dialect.pictures[name])):
                yield PictureBlock(content)
        elif name == dialect.table:
            yield from self._table(element)
        elif name in dialect.paragraphs:
            yield from self.blocks(element) or ([] if dialect is HTML else [Paragraph("")])
        else:
            yield from self._items(element)

    def _text(self, element: Element, text: str | None) -> str:
        keeps_spacing = self._dialect is WORD or element.tag == "pre"
        return (text or "") if keeps_spacing else re.sub(r"[ \t\r\n]+", " ", text or "")

    def _is_seen(self, element: Element) -> bool:
        name = name_of(element)
        return bool(name) and name not in self._dialect.unseen and not self._dialect.is_hidden(element)

    def _table(self, table: Element) -> Iterator[Block]:
        """Yield a table's blocks. A row that holds another table is only layout, so its cells follow one another."""
        rows: list[list[GridCell]] = []
        for row in self._within(table, {self._dialect.row}):
            is_row = name_of(row) == self._dialect.row
            cells = [
                (cell, self.blocks(cell)) for cell in (self._within(row, self._dialect.cells) if is_row else [row])
            ]
            blocks = [block for _, blocks in cells for block in blocks]
            if len(cells) == 1 or any(isinstance(block, Grid) for block in blocks):
                yield from [Grid(rows), *blocks] if rows else blocks
                rows = []
                continue
            yield from (block for block in blocks if isinstance(block, PictureBlock))
            if line := self._row(cells):
                repeats = _count(attribute(row, "number-rows-repeated"))
                rows += [line] * repeats
                self._count_cells(len(line) * (repeats - 1))
        yield from [Grid(rows)] if rows else []

    def _row(self, cells: list[tuple[Element, list[Block]]]) -> list[GridCell]:
        texts = ["\n".join(b.text for b in blocks if isinstance(b, Paragraph)).strip() for _, blocks in cells]
        while texts and not texts[-1]:
            texts.pop()
        row: list[GridCell] = []
        for (cell, _), text in zip(cells, texts, strict=False):
            repeats, span = _count(attribute(cell, "number-columns-repeated")), _count(self._dialect.span(cell))
            self._count_cells(repeats * span)
            row += [GridCell(text, span)] * repeats
        return row

    def _count_cells(self, more: int) -> None:
        self._cells += more
        if self._cells > MOST_CELLS:
            raise Failure("input", TOO_MANY_CELLS)

    def _within(self, element: Element, names: set[str]) -> Iterator[Element]:
        """The nearest descendants with these names, and whatever text careless HTML puts between them."""
        for child in filter(self._is_seen, element):
            name = name_of(child)
            if name in names or name in self._dialect.paragraphs or name == "caption":
                yield child
            elif name != "covered-table-cell":
                yield from self._within(child, names)
