"""Turns a corrected table into knowledge of its layout, and tests that knowledge on the table itself."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from documents.appliances.results import PageReading
from extraction.builtin.tables.first_sight import read_on_first_sight
from extraction.builtin.tables.knowledge import TableKnowledge
from extraction.builtin.tables.rules import rules_of
from extraction.builtin.tables.taught.captions import FoundHeader, is_worded_like, wording_of
from extraction.builtin.tables.taught.locating import Locator, SettledRow
from extraction.builtin.tables.taught.reading import TableSource, TaughtTable, read_as_taught
from extraction.builtin.tables.taught.relations import relations_of
from extraction.builtin.tables.taught.rows import SELECTIONS
from extraction.builtin.tables.taught.splitting import NEAR
from extraction.builtin.tables.taught.surveying import Survey
from extraction.builtin.tables.texts import ATTACHED, MOST_LINES
from extraction.findings import Finding
from extraction.labels import LOOSE_KINDS, same_value
from extraction.parsing import Conventions, squash
from prompts.catalog import FieldSpec, Schema

MOST_ROWS = 120  # These are looked for on the pages. The rest only test what they teach.
MOST_WORDINGS, SHORTEST_WORDING = 20, 3
LINES_AFTER = 4  # These are remembered as the table's end.
LEGIBLE_SHARE = 0.7  # Of a scanned column's cells, for its reading to be right in spite of what OCR did to the others.
PARTLY = 0.9  # Points for a text that holds the corrected one and more.


def learn_table(
    spec: FieldSpec, schema: Schema, pages: Sequence[PageReading], conventions: Conventions, rows: Sequence[Finding]
) -> TableKnowledge | None:
    """`rows` are the cells of one list as a person settled them. None if they cannot be found on the pages."""
    rules, settled = rules_of(schema, spec.name), _by_row(rows)
    if rules.percentages or not settled:
        return None
    source = TableSource(rules, pages, conventions)
    locator = Locator(source)
    found = locator.key_lines(settled[:MOST_ROWS])
    key_lines = {number: source.lines[index] for number, index in enumerate(found) if index is not None}
    if len(key_lines) * 2 < len(found):
        return None
    survey = Survey(locator, settled, key_lines)
    strips = survey.strips(unsettled=spec.columns.keys() - {cell.column for cell in rows})
    sightings = [one for _, places in survey.placed for one in places.values()]
    known = TableKnowledge(
        captions=survey.header.captions if survey.header else [],
        strips=strips,
        decimal_mark=next(_decimal_marks(survey), None),
        widest_step=max(_steps_within_rows(survey), default=0),
        day_first=next((one.day_first for one in sightings if one.day_first is not None), None),
        dates_lie_ahead=any(one.lies_ahead for one in sightings),
    )
    source = source.written_as(known)
    rehearsal = Rehearsal(source, source.headers_of(known), settled, {line.index: n for n, line in key_lines.items()})
    known = rehearsal.best(_with_wordings(known, survey, is_whole=len(settled) <= MOST_ROWS))
    known.needs_no_lesson = _needs_no_lesson(source, settled)
    return known


@dataclass
class Rehearsal:
    """Reads the example again by what it taught, to choose among the ways of reading it."""

    source: TableSource
    headers: list[FoundHeader]
    settled: list[SettledRow]
    numbers: dict[int, int]  # Of the rows that were found, by their key lines.

    def best(self, known: TableKnowledge) -> TableKnowledge:
        known = self._best_of(known.model_copy(update={"selection": name}) for name in SELECTIONS)
        if not self._all_alike(ways := [known.model_copy(update={"lines_above": n}) for n in (0, MOST_LINES, 1, 2)]):
            known = self._best_of(ways)
        for at, strip in enumerate(known.strips):
            if strip.column and self.source.rules.spec.columns[strip.column].kind in LOOSE_KINDS:
                ways = [_with_extent(known, at, extent) for extent in ("all", "wrapped", "first")]
                known = known if self._all_alike(ways) else self._best_of(ways)
        if table := self._read(known):
            known.is_faithful, known.has_stray_lines = self._is_faithful(table), self._has_stray_lines(table)
            known.relations = self._relations(table)
        return known

    def _read(self, known: TableKnowledge) -> TaughtTable | None:
        return read_as_taught(known, self.source, self.headers)

    def _best_of(self, ways: Iterable[TableKnowledge]) -> TableKnowledge:
        return max(ways, key=self._points)

    def _all_alike(self, ways: list[TableKnowledge]) -> bool:
        return len({self._points(way) for way in ways}) == 1

    def _points(self, known: TableKnowledge) -> float:
        if not (table := self._read(known)):
            return -len(self.settled)
        points = sum(sum(likeness.values()) / len(likeness) for likeness in self._likenesses(table))
        return round(points - abs(len(table.rows) - len(self.settled)), 3)

    def _likenesses(self, table: TaughtTable) -> Iterator[dict[str, float]]:
        """For each row that was read, how like the corrected ones its cells are."""
        columns, is_level = self.source.rules.spec.columns, len(table.rows) == len(self.settled)
        for at, row in enumerate(table.rows):
            if (number := at if is_level else self.numbers.get(row.key_line.line.index)) is not None:
                read = {name: cell.value for name, cell in row.cells.items() if not cell.is_assumed}
                yield _likeness(columns, read, self.settled[number], ignores_sign=bool(self.source.rules.product))

    def _is_faithful(self, table: TaughtTable) -> bool:
        by_column = defaultdict(list)
        for likeness in self._likenesses(table):
            for name, points in likeness.items():
                by_column[name].append(points >= PARTLY)
        least = LEGIBLE_SHARE if self.source.is_scanned else 1
        are_right = (
            sum(hits) >= min(least * len(hits), max(len(hits) - self.source.is_scanned, 1))
            for hits in by_column.values()
        )
        return len(table.rows) == len(self.settled) and all(are_right)

    def _has_stray_lines(self, table: TaughtTable) -> bool:
        first = table.rows[0].lines[0].index
        is_under_title = bool(self.headers) and any(
            i not in table.finder.breaks for i in range(self.headers[0].last + 1, first)
        )
        return bool(table.stray_lines) or is_under_title

    def _relations(self, table: TaughtTable) -> list[str]:
        rules = self.source.rules
        numbers = [{name: float(value) for name, value in row.items() if name in rules.numeric} for row in self.settled]
        found = relations_of(rules, numbers, table.printed, table.under)
        failures = sum(row.multiplies is False for row in table.rows)
        multiplies = rules.product and failures <= (len(table.rows) // 2 if self.source.is_scanned else 0)
        return [*found, "product"] if multiplies else found


def _by_row(cells: Sequence[Finding]) -> list[SettledRow]:
    rows: dict[int, dict[str, str]] = defaultdict(dict)
    for cell in cells:
        if cell.row is not None and cell.value is not None:
            rows[cell.row][cell.column] = cell.value
    return [rows[number] for number in sorted(rows)]


def _decimal_marks(survey: Survey) -> Iterator[str]:
    """The mark that each settled number with a separator shows."""
    for strip, places in survey.placed:
        for number, one in places.items():
            if one.figure and len(one.figure.readings) == 1 and one.figure.has_cents:
                yield "," if re.search(r",[^.,]*\d[^\d]*$|,[-–—]", one.figure.quote) else "."
            elif one.figure and len(one.figure.readings) > 1:
                has_point, settled = "." in one.figure.quote, abs(float(survey.rows[number][strip.column]))
                is_fraction = settled == min(abs(float(reading)) for reading in one.figure.readings)
                yield "." if has_point == is_fraction else ","


def _steps_within_rows(survey: Survey) -> Iterator[float]:
    for number, key_line in survey.key_lines.items():
        used = [line.index for _, places in survey.placed if number in places for line, _ in places[number].parts]
        lines = survey.locator.lines[min([*used, key_line.index]) : max([*used, key_line.index]) + 1]
        yield from (min(below.steps_from(above), ATTACHED) for above, below in pairwise(lines))


def _with_wordings(known: TableKnowledge, survey: Survey, *, is_whole: bool) -> TableKnowledge:
    """Remember the lines around and between the rows that are none, such as an old balance or a carried sum."""
    lines, keys = survey.locator.lines, sorted(line.index for line in survey.key_lines.values())
    used = {line.index for _, places in survey.placed for one in places.values() for line, _ in one.parts} | {*keys}
    of_rows = [wording_of(lines[index]) for index in used]
    numeric = [strip for strip in known.strips if strip.column in survey.rules.numeric or strip.has_figures]

    def wordings(indexes: Iterable[int]) -> list[str]:
        others = (lines[index] for index in indexes if index not in used and index < len(lines))
        found = (wording_of(line) for line in others if not is_worded_like(line, of_rows))
        return list(dict.fromkeys(one for one in found if len(one) >= SHORTEST_WORDING))[:MOST_WORDINGS]

    def is_priced(index: int) -> bool:
        return any(
            f.box[0] < strip.right and strip.left < f.box[2]
            for f in lines[index].figures
            if not f.in_prose
            for strip in numeric
        )

    def is_lone(index: int) -> bool:
        """Whether it lacks the figures of a row. A row that OCR spoilt, or that a package includes, has them."""
        return sum(not figure.in_prose for figure in lines[index].figures) < 3 and len(survey.key_lines) == len(
            survey.rows
        )

    top = survey.header.last + 1 if survey.header else max(keys[0] - 1, 0)
    under_header = [index for index in range(top, min(used)) if len(lines[index].segments) > 1 or is_priced(index)]
    between = [index for index in range(keys[0], keys[-1]) if is_priced(index) and is_lone(index)]
    after = range(max(used) + 1, min(max(used) + 1 + LINES_AFTER, len(lines))) if is_whole else range(0)
    ends = [index for index in after if is_priced(index) and len(survey.key_lines) == len(survey.rows)]
    # A remark under the table is no part of its last row. One that is flush with the text is left to `extent`.
    edges = [strip.left for strip in known.strips if strip.column == survey.rules.prose]
    remarks = [i for i in after if not is_priced(i) and all(abs(lines[i].box[0] - edge) > NEAR for edge in edges)]
    return known.model_copy(update={"skipped": wordings(under_header + between + remarks), "endings": wordings(ends)})


def _with_extent(known: TableKnowledge, at: int, extent: str) -> TableKnowledge:
    strips = [*known.strips[:at], known.strips[at].model_copy(update={"extent": extent}), *known.strips[at + 1 :]]
    return known.model_copy(update={"strips": strips})


def _likeness(
    columns: dict[str, FieldSpec], read: dict[str, str | None], settled: SettledRow, *, ignores_sign: bool
) -> dict[str, float]:
    likeness = {}
    for name in read.keys() | settled.keys():
        kind, value, label = columns[name].kind, read.get(name), settled.get(name)
        if value and label and kind in LOOSE_KINDS:
            is_within = squash(label) in squash(value) or same_value(kind, value, label)
            likeness[name] = 1.0 if squash(value) == squash(label) else PARTLY * is_within
        elif value and label and ignores_sign:
            likeness[name] = same_value(kind, value.removeprefix("-"), label.removeprefix("-"))
        else:
            likeness[name] = same_value(kind, value, label)
    return likeness


def _needs_no_lesson(source: TableSource, settled: list[SettledRow]) -> bool:
    rules = source.rules
    total = sum(Decimal(row.get(rules.key or "", 0)) for row in settled)
    read = _by_row(read_on_first_sight(rules, source.pages, source.lines, source.conventions, [abs(float(total))]))
    likenesses = (
        _likeness(rules.spec.columns, {name: row.get(name) for name in right}, right, ignores_sign=False)
        for row, right in zip(read, settled, strict=False)
    )
    return len(read) == len(settled) and all(min(likeness.values()) >= PARTLY for likeness in likenesses)
