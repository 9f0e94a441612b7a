"""The text of a table's rows: wrapped descriptions, and the columns that hold codes, dates or words."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile
from statistics import median_low

from documents.appliances.layout import union
from documents.appliances.results import Word
from extraction.builtin.lexicon import LABEL, OTHER
from extraction.builtin.tables.cells import SAMPLE_ROWS, Row
from extraction.builtin.tables.figures import CURRENCY, TextLine, overlap
from extraction.builtin.tables.headers import Header, Heading
from extraction.builtin.tables.table import PrintedTable
from extraction.builtin.tables.weights import Likeness

LONGEST = 200  # Letters and digits. The lines of a cell that follow these are terms and notes, not the name of a thing.
MOST_LINES = 12
LINES_OVER_A_BARE_TABLE = 4
MOST_LINES_BETWEEN_ROWS = 5
# In page widths:
SLACK, HAIR, FLUSH, NARROWEST = 0.012, 0.002, 0.004, 0.03
# In text heights, from one line to the next:
IN_ONE_CELL, PAST_OTHER_CELLS, ATTACHED, BETWEEN_ROWS = 1.62, 1.7, 2.7, 4
CLEARLY_NARROWER, CLEARLY_WIDER = 0.85, 1.08  # One such step against another.
_LETTER = re.compile(r"[^\W\d_]")
_WORD = re.compile(r"[^\W\d_]{3}")
_ALPHANUMERIC = re.compile(r"[^\W_]")


class Prose:
    """The column whose cells may be several lines high, above or below the row's figures."""

    def __init__(self, table: PrintedTable, lines: list[TextLine], heading: Heading | None) -> None:
        self.table, self.lines, self.heading = table, lines, heading
        self.taken = {word for row in table.rows for figure in row.cells.values() for word in figure.words}
        self.row_lines = {line.index for row in table.rows for line in row.lines}
        self.top = table.start if table.columns.header else max(0, table.start - LINES_OVER_A_BARE_TABLE)
        self.left = self._left_edge()
        header, places = table.columns.header, table.columns.places or {}
        edges = [box[0] for box in places.values()]
        edges += (
            [other.box[0] for other in header.headings if other.levels != heading.levels] if header and heading else []
        )
        self.right = min(
            (edge for edge in edges if edge > max(self.left, heading.box[0] if heading else 0) + NARROWEST), default=1
        )

    def _left_edge(self) -> float:
        starts = []
        for row in self.table.rows[:SAMPLE_ROWS]:
            nearby = list(self.lines[max(self.top, row.line.index - 1) : row.line.index + 2])
            nearby = [line for line in nearby if line.index not in self.table.breaks and line not in row.lines]
            pieces = [piece for line in row.lines for piece in self._pieces(line)]
            if max(map(self._likeness, pieces), default=0) < Likeness.LEAST:
                pieces += [piece for line in nearby for piece in self._pieces(line)]
            if pieces:
                starts.append(self._start_of(max(pieces, key=self._likeness)))
        return median_low(starts) if starts else self.heading.box[0] if self.heading else 0

    def _start_of(self, piece: list[Word]) -> float:
        """Where the text begins. If a code or a unit touches it, the heading shows the place."""
        header, heading = self.table.columns.header, self.heading
        if header and heading and any(overlap(o.box, piece[0].box) > 0 for o in header.headings if o != heading):
            piece = [word for word in piece if abs(word.box[0] - heading.box[0]) < FLUSH] or piece
        return piece[0].box[0]

    def _likeness(self, piece: list[Word]) -> float:
        letters = min(Likeness.MOST_LETTERS, len(_LETTER.findall("".join(word.text for word in piece))))
        header, box = self.table.columns.header, union(word.box for word in piece)
        if not (header and self.heading):
            return letters
        if overlap(self.heading.box, box) > 0 or header.over(box).levels == self.heading.levels:
            is_label = LABEL in self.heading.levels.values() and OTHER not in self.heading.levels
            return letters + (Likeness.UNDER_ITS_LABEL if letters and is_label else Likeness.UNDER_ITS_HINT)
        return letters * (Likeness.UNDER_ANOTHER_HEADING if overlap(header.over(box).box, box) > 0 else 1)

    def _pieces(self, line: TextLine) -> list[list[Word]]:
        pieces: list[list[Word]] = []
        for segment in line.segments:
            pieces.append([])
            for word in segment.words:
                if id(word) in self.taken:
                    pieces.append([])
                else:
                    pieces[-1].append(word)
        return [piece for piece in pieces if piece]

    def _words(self, line: TextLine) -> list[Word]:
        words: list[Word] = []
        for piece in self._pieces(line):
            box = union(word.box for word in piece)
            is_centred = self.heading and abs(box[0] + box[2] - self.heading.box[0] - self.heading.box[2]) < SLACK
            inside = piece if is_centred else [word for word in piece if word.box[2] > self.left + HAIR]
            if line.index in self.row_lines:  # The figures and signs of a crowded column touch the text.
                inside = [word for word in inside if word.box[0] < self.right - SLACK or _LETTER.search(word.text)]
                inside = inside[:-1] if inside and CURRENCY.fullmatch(inside[-1].text.rstrip(".")) else inside
            starts_inside = inside and inside[0].box[0] < self.right - SLACK
            if starts_inside and (not words or inside[-1].box[2] < self.right + SLACK):
                words += inside
        return words

    def cells(self) -> list[list[tuple[int, Word]]]:
        """For each row, its words with their pages."""
        rows = self.table.rows
        spans = [sorted(line.index for line in row.lines) for row in rows]
        is_bare = [not any(map(self._words, row.lines)) for row in rows]
        over_first = self._attached(spans[0][0], self.top - 1, -1)
        before = list(takewhile(self._words if is_bare[0] else self._is_within, over_first))
        if is_bare[0]:
            hangs = bool(before)
        else:
            hangs = any(bare and row.proof for bare, row in zip(is_bare, rows, strict=True))
            hangs = hangs or self._starts_above(before, spans)
        owned = [self.lines[span[0] : span[-1] + 1] for span in spans]
        owned[0][:0] = before[::-1] if hangs else []
        is_centred = any(map(self._words, self._attached(spans[-1][-1], len(self.lines), 1)))
        for number, span in enumerate(spans):
            is_last = number + 1 == len(spans)
            below = self._attached(span[-1], len(self.lines) if is_last else spans[number + 1][0], 1)
            above = [] if is_last else self._attached(spans[number + 1][0], span[-1], -1)[::-1]
            if hangs and above and below and above[0] is below[0]:
                lines_above = span[0] - owned[number][0].index if is_centred else 0
                cut = self._cut([owned[number][-1], *below, owned[number + 1][0]], lines_above)
                below, above = below[:cut], above[cut:]
            owned[number] += below
            if hangs and not is_last:
                owned[number + 1][:0] = [line for line in above if line not in below]
        return [self._text(lines) or self._label(row) for lines, row in zip(owned, rows, strict=True)]

    def _is_within(self, line: TextLine) -> bool:
        """Whether the line keeps within the column, as a sentence that introduces the table does not."""
        words = self._words(line)
        return bool(words) and len(words) == len(line.words) and line.box[2] < self.right + SLACK

    def _label(self, row: Row) -> list[tuple[int, Word]]:
        """The words next to a row's only amount, which name a discount or a surcharge."""
        pieces = [piece for piece in self._pieces(row.line) if any(_LETTER.search(word.text) for word in piece)]
        words = [word for piece in pieces for word in piece if word.box[0] > self.left]
        return [(row.line.page, word) for word in words] if len(row.cells) == 1 else []

    def _starts_above(self, before: list[TextLine], spans: list[list[int]]) -> bool:
        """Whether descriptions begin above their figures. Text further up than a wrapped line is a section's title."""
        if before and self.lines[spans[0][0]].steps_from(before[0]) < IN_ONE_CELL:
            return True
        for span, following in pairwise(spans):
            steps = [b.steps_from(a) for a, b in pairwise(self.lines[span[-1] : following[0] + 1])]
            if (
                1 < len(steps) <= MOST_LINES_BETWEEN_ROWS
                and steps[-1] < IN_ONE_CELL
                and steps[-1] < CLEARLY_NARROWER * max(steps) < BETWEEN_ROWS
            ):
                upper = self.lines[following[0] - 1]
                return bool(self._words(upper)) and not (len(steps) == 2 and upper.carries_on)
        return False

    def _cut(self, lines: list[TextLine], lines_above: int) -> int:
        """How many of the lines between two rows go with the upper one."""
        steps = [below.steps_from(above) for above, below in pairwise(lines)]
        if max(steps) > CLEARLY_WIDER * sorted(steps)[-2]:
            return steps.index(max(steps))
        return min(lines_above, len(steps) - 1)

    def _attached(self, index: int, limit: int, direction: int) -> list[TextLine]:
        """The lines that carry on from a row in one direction."""
        attached, previous = [], self.lines[index]
        for position in range(index + direction, limit, direction)[: MOST_LINES * 2]:
            line = self.lines[position]
            if position in self.table.breaks or line.page != previous.page or abs(line.steps_from(previous)) > ATTACHED:
                break
            words = self._words(line)
            if words and words[0].box[0] < self.left - 3 * SLACK and not self.heading:
                break
            if words or abs(line.steps_from(previous)) < PAST_OTHER_CELLS:
                attached.append(line)
                previous = line
        return attached

    def _opens_with_code(self, lines: Sequence[TextLine]) -> bool:
        """Whether the cell's first line is an article number, which has a column of its own in the schema."""
        if (
            len(lines) < 2
            or lines[0].index not in self.row_lines
            or "code" not in self.table.columns.rules.details.values()
        ):
            return False
        first, header = self._words(lines[0]), self.table.columns.header
        is_shared = first and header and header.over(first[0].box).levels.get(OTHER) == LABEL
        return bool(is_shared and self._words(lines[1])) and not any(_WORD.search(word.text) for word in first)

    def _text(self, lines: Sequence[TextLine]) -> list[tuple[int, Word]]:
        words: list[tuple[int, Word]] = []
        length = 0
        for line in lines[self._opens_with_code(lines) : MOST_LINES]:
            more = self._words(line)
            length += sum(len(_ALPHANUMERIC.findall(word.text)) for word in more)
            if words and length > LONGEST:
                break
            words += [(line.page, word) for word in more]
        return words


def words_under(header: Header | None, column: str, row: Row) -> list[tuple[int, Word]]:
    if not header or not (heading := header.of(column)):
        return []
    taken = {word for figure in row.cells.values() for word in figure.words}
    words = []
    for segment in (segment for line in row.lines for segment in line.segments):
        spans_columns = sum(overlap(other.box, segment.box) > 0 for other in header.headings) > 1
        words += [
            (row.line.page, word)
            for word in segment.words
            if id(word) not in taken and header.over(word.box if spans_columns else segment.box) == heading
        ]
    return words
