"""Reads a table by the columns that a clerk has marked on its page, and proposes such columns."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated

from pydantic import BaseModel, Field

from documents.appliances.results import Box
from extraction.builtin.lexicon import LABEL
from extraction.builtin.tables.figures import TextLine, overlap
from extraction.builtin.tables.headers import find_headers
from extraction.builtin.tables.knowledge import Strip, TableKnowledge
from extraction.builtin.tables.short_dates import DateReader
from extraction.builtin.tables.taught.captions import FoundHeader
from extraction.builtin.tables.taught.choosing import finding_of
from extraction.builtin.tables.taught.reading import TableSource
from extraction.builtin.tables.taught.rows import END_OF_TABLE, RowFinder
from extraction.builtin.tables.taught.splitting import Splitter
from extraction.builtin.tables.taught.values import ValueReader
from extraction.findings import Finding
from extraction.labels import LOOSE_KINDS
from prompts.fields import Kind

MOST_BANDS = 24
MARGIN = 0.004  # Of the page, around the print in a proposed band.
NEARLY_ALL = 0.75  # Of the rows, for a band to be one that rows fill.

Share = Annotated[float, Field(ge=0, le=1)]


class Band(BaseModel):
    left: Share
    right: Share
    column: str = ""  # Empty: its print is left out.
    is_negative: bool = False  # As a debit column is.

    @property
    def box(self) -> Box:
        return self.left, 0, self.right, 0


class MarkedTable(BaseModel):
    """Where the rows are on the table's first page. Those of later pages are found by the same bands."""

    page: Annotated[int, Field(ge=1)]
    top: Share
    bottom: Share
    bands: Annotated[list[Band], Field(max_length=MOST_BANDS)] = []


def find_table(source: TableSource, page: int, cells: Sequence[Finding]) -> MarkedTable:
    """The place of the rows that were read, or else of the longest run of lines with several cells on this page."""
    placed = [(cell.page, cell.box) for cell in cells if cell.page and cell.box]
    page = min((number for number, _ in placed), default=page)
    boxes = [box for number, box in placed if number == page] or [line.box for line in _longest_run(source, page)]
    top, bottom = min((box[1] for box in boxes), default=0.3), max((box[3] for box in boxes), default=0.6)
    return MarkedTable(page=page, top=max(top - MARGIN, 0), bottom=min(bottom + MARGIN, 1))


def propose_bands(source: TableSource, table: MarkedTable, cells: Sequence[Finding]) -> list[Band]:
    """A band for each printed column, named after the cells that were read in it, or else after its heading."""
    lines = _lines_of(source, table)
    most = max((len(line.segments) for line in lines), default=0)
    headers = [
        one for one in find_headers(source.lines, source.rules.all_headings) if lines and one.last < lines[-1].index
    ]
    header = headers[-1] if headers else None
    own = [cell for cell in cells if cell.page == table.page and cell.box and not cell.derived]
    bands = bands_between_gutters([line for line in lines if len(line.segments) * 2 > most], own)
    for name in source.rules.spec.columns if bands else ():
        places = [cell.box for cell in own if cell.column == name and cell.box]
        if not places and header and (heading := header.of(name)) and heading.levels[name] == LABEL:
            places = [heading.box]
        votes = Counter(_nearest(bands, box) for box in places)
        for at, _ in votes.most_common(1):
            bands[at].column = bands[at].column or name
    return bands[:MOST_BANDS]


def bands_between_gutters(lines: Sequence[TextLine], cells: Sequence[Finding]) -> list[Band]:
    """A nameless band for each stretch in which these lines have print."""
    boxes = [box for line in lines for box in _cell_boxes(line, cells)]
    bands: list[Band] = []
    for left, _, right, _ in sorted(boxes):
        if bands and left < bands[-1].right - MARGIN:
            bands[-1].right = max(bands[-1].right, min(right + MARGIN, 1))
        else:
            bands.append(Band(left=max(left - MARGIN, 0), right=min(right + MARGIN, 1)))
    return bands


def read_marked(source: TableSource, table: MarkedTable) -> list[Finding]:
    """The cells of the rows that the bands give."""
    lines, rules = _lines_of(source, table), source.rules
    if not lines or not any(band.column for band in table.bands):
        return []
    known = TableKnowledge(strips=strips_of(source, table.bands, lines))
    start = [FoundHeader(lines[0].index - 1, lines[0].index - 1, [])] if lines[0].index else []
    dates = DateReader(source.lines, source.conventions)
    finder = RowFinder(rules, known, start, dates, source.endings)
    inside = {line.index for line in lines}
    finder.breaks.update(line.index for line in source.lines if line.page == table.page and line.index not in inside)
    is_continued = not any(one.is_late for one in finder.key_lines if one.line.page == table.page)
    key_lines = [
        one
        for one in finder.key_lines
        if one.line.index in inside or (one.line.page > table.page and is_continued and one.is_full and not one.is_late)
    ]
    rows = ValueReader(rules, dates, source.is_scanned).rows(key_lines, finder.blocks(key_lines))
    return [
        finding_of(rules.spec.name, number, name, cell)
        for number, row in enumerate(rows)
        for name, cell in row.cells.items()
        if cell.value
    ]


def _nearest(bands: Sequence[Band], box: Box) -> int:
    return max(range(len(bands)), key=lambda at: overlap(bands[at].box, box))


def _lines_of(source: TableSource, table: MarkedTable) -> list[TextLine]:
    return [line for line in source.lines if line.page == table.page and table.top <= line.middle <= table.bottom]


def _longest_run(source: TableSource, page: int) -> list[TextLine]:
    runs: list[list[TextLine]] = []
    for line in (line for line in source.lines if line.page == page and len(line.segments) > 2 and line.figures):
        if not runs or line.steps_from(runs[-1][-1]) > END_OF_TABLE:
            runs.append([])
        runs[-1].append(line)
    return max(runs, key=len, default=[])


def _cell_boxes(line: TextLine, cells: Sequence[Finding]) -> list[Box]:
    """The line's runs of words, cut where a number that was read as a cell begins or ends."""
    read = {cell.box for cell in cells}
    numbers = {word: at for at, figure in enumerate(line.figures) if figure.box in read for word in figure.words}
    boxes: list[Box] = []
    for segment in line.segments:
        for at, word in enumerate(segment.words):
            if at and numbers.get(id(word)) == numbers.get(id(segment.words[at - 1])):
                boxes[-1] = (boxes[-1][0], 0, word.box[2], 0)
            else:
                boxes.append(word.box)
    return boxes


def strips_of(source: TableSource, bands: Sequence[Band], lines: Sequence[TextLine]) -> list[Strip]:
    """The bands as strips. The marked lines show which of them every row fills, and which only its further lines."""
    columns = source.rules.spec.columns
    strips = [Strip(left=band.left, right=band.right, column=band.column) for band in bands]
    splitter = Splitter(source.rules.spec, strips)
    splits = [splitter.split(line) for line in lines]
    keyed = [split for split in splits if split.figures] or [split for split in splits if len(split.words) > 1]
    for at, (band, strip) in enumerate(zip(bands, strips, strict=True)):
        kind = columns[band.column].kind if band.column else None
        filled = sum(at in split.words for split in keyed)
        strip.is_required = bool(keyed) and filled >= NEARLY_ALL * len(keyed)
        if kind is Kind.AMOUNT:
            marks = dict.fromkeys(source.rules.debit_marks, -1) | dict.fromkeys(source.rules.credit_marks, 1)
            marks = {} if source.rules.product else marks
            strip.signs = marks | {"": -1 if band.is_negative else 1}
        if kind in LOOSE_KINDS:
            _move_under_rival(strip, strips)
        strip.has_digits = kind is Kind.IDENTIFIER and all(any(map(str.isdecimal, one.text(at))) for one in keyed)
        strip.repeats = kind is Kind.DATE
    return strips


def _move_under_rival(text: Strip, strips: Sequence[Strip]) -> None:
    """Where a text's band lies over another named one, the other has the key line and the text the lines below."""
    for other in strips:
        if other is not text and other.column and overlap(other.box, text.box) > (other.right - other.left) / 2:
            text.line, text.on_key_line, text.is_required = 1, False, False
