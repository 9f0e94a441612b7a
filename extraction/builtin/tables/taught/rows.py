"""Decides which lines of a document are the key lines of a taught table's rows, and which other lines go with each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from extraction.builtin.tables.endings import Endings
from extraction.builtin.tables.figures import CENT, Figure, TextLine
from extraction.builtin.tables.headers import TOUCHING, WRAPPED
from extraction.builtin.tables.knowledge import TableKnowledge
from extraction.builtin.tables.rules import TableRules
from extraction.builtin.tables.short_dates import DateReader
from extraction.builtin.tables.taught.captions import FoundHeader, is_worded_like, moved
from extraction.builtin.tables.taught.splitting import NEAR, SplitLine, Splitter
from extraction.builtin.tables.texts import ATTACHED, MOST_LINES
from prompts.fields import NUMERIC, Kind

MOSTLY = 0.6  # Of the strips that every row of the example filled.
END_OF_TABLE = 5  # A gap, in text heights.
CLEARLY_WIDER, PARTING = 1.15, 1.5  # One gap between lines against another.
SENTENCE = 4  # So many words with no wide gap between any of them are no row.
INDENT = 0.006  # Of the page's width.


@dataclass(eq=False)
class KeyLine:
    """A line that looks like a row."""

    splitter: Splitter
    split: SplitLine
    figure: Figure | None  # Its main amount or count.
    is_full: bool  # It fills the strips that rows fill.
    is_late: bool = False  # The table had ended before it.

    @property
    def line(self) -> TextLine:
        return self.split.line

    @property
    def carries_on(self) -> bool:
        """Whether its text begins in the middle of a sentence."""
        return any(self.split.text(at)[:1].islower() for at in self.splitter.texts)

    @property
    def indent(self) -> float:
        strips, words = self.splitter.strips, self.split.words
        return min((words[at][0].box[0] - strips[at].left for at in self.splitter.texts if at in words), default=0)


def _flush(lines: list[KeyLine]) -> list[KeyLine]:
    least = min((one.indent for one in lines), default=0)
    return [one for one in lines if one.indent < least + INDENT]


def _parts(lines: list[KeyLine]) -> list[KeyLine]:
    """Leave out each line that the indented lines under it break down."""
    flush = set(_flush(lines))
    return [
        one for one, below in pairwise([*lines, None]) if one and not (one in flush and below and below not in flush)
    ]


def _without_sums(lines: list[KeyLine]) -> list[KeyLine]:
    """Leave out each line whose figure is the sum of all rows so far, or of those since the last such line."""
    kept: list[KeyLine] = []
    running = section = 0.0
    count = 0
    for one in lines:
        value = one.figure.value if one.figure else 0
        may_be_a_sum = count != 1 or not one.is_full
        if kept and may_be_a_sum and min(abs(value - running), abs(value - section)) < CENT:
            section, count = 0, 0
        else:
            kept.append(one)
            running, section, count = running + value, section + value, count + 1
    return kept


SELECTIONS: dict[str, Callable[[list[KeyLine]], list[KeyLine]]] = {
    "all": lambda lines: lines,
    "full": lambda lines: [one for one in lines if one.is_full],
    "priced": lambda lines: [one for one in lines if one.figure],
    "without_sums": lambda lines: _without_sums([one for one in lines if one.figure]),
    "charges": lambda lines: [one for one in lines if one.figure and one.figure.value >= 0],
    "flush": lambda lines: _flush([one for one in lines if one.figure]),
    "parts": lambda lines: _parts([one for one in lines if one.figure]),
}


class RowFinder:
    """Walks through a document once, from the first of its headers."""

    def __init__(
        self,
        rules: TableRules,
        known: TableKnowledge,
        headers: Sequence[FoundHeader],
        dates: DateReader,
        endings: Endings,
    ) -> None:
        self.rules, self.known, self.dates, self.endings = rules, known, dates, endings
        self.lines, self.headers = dates.lines, {header.first: header for header in headers}
        self.breaks = {index for header in headers for index in range(header.first, header.last + 1)}
        self.key_lines = list(self._walk())

    def blocks(self, rows: Sequence[KeyLine]) -> list[list[TextLine]]:
        """For each row, its lines from top to bottom."""
        taken = self.breaks | {one.line.index for one in self.key_lines}
        below = [self._attached(row, 1, taken) for row in rows]
        above = [self._attached(row, -1, taken) for row in rows]
        most_above = self.known.lines_above
        if most_above is None:
            most_above = MOST_LINES if self._seems_to_hang(rows, above) else 0
        for number, (upper, lower) in enumerate(pairwise(rows)):
            between = below[number]
            if between and between[-1].index + 1 == lower.line.index and len(above[number + 1]) == len(between):
                own_above = min(len(above[number]), most_above)
                cut = self._cut([upper.line, *between, lower.line], most_above, own_above, bool(below[-1]))
                if most_above and cut == len(between) and lower.carries_on:
                    cut -= 1
                below[number], above[number + 1] = between[:cut], between[cut:][::-1]
        blocks: list[list[TextLine]] = []
        for row, over, under in zip(rows, above, below, strict=True):
            free = [line for line in over[:most_above] if not blocks or line.index > blocks[-1][-1].index]
            blocks.append([*free[::-1], row.line, *under])
        return blocks

    def _walk(self) -> Iterator[KeyLine]:
        splitter = Splitter(self.rules.spec, self.known.strips)
        pages_with_header = {self.lines[index].page for index in self.headers}
        is_open = has_ended = has_rows = awaits_header = False
        for line in self.lines[min(self.headers, default=0) :]:
            previous = self.lines[max(line.index - 1, 0)]
            if line.page > previous.page:
                is_open, has_ended, awaits_header = False, False, line.page in pages_with_header
            if header := self.headers.get(line.index):
                splitter = Splitter(self.rules.spec, moved(self.known.strips, self.known.captions, header.captions))
                is_open, has_ended, awaits_header = True, False, False
            if line.index in self.breaks:
                continue
            is_open = is_open and (previous.index in self.breaks or line.steps_from(previous) < END_OF_TABLE)
            found = self._key_line(splitter, line)
            is_plain_row = bool(found and found.is_full and len(found.split.words) > 2)
            is_a_sum = (
                (line.has_amount or bool(found and found.figure)) and not is_plain_row and self.endings[line].is_all
            )
            if is_worded_like(line, self.known.skipped) or (is_a_sum and self.endings[line].is_carry):
                self.breaks.add(line.index)
            elif is_a_sum or is_worded_like(line, self.known.endings):
                self.breaks.add(line.index)
                is_open, has_ended = is_open and not has_rows, has_rows
            elif found and (found.is_full or is_open):
                found.is_late = has_ended or awaits_header
                is_open, has_rows = not found.is_late, True
                yield found

    def _key_line(self, splitter: Splitter, line: TextLine) -> KeyLine | None:
        if len(line.segments) == 1 and len(line.words) >= SENTENCE and not line.has_amount:
            return None
        split, strips = splitter.split(line), splitter.strips
        counted = [at for at in splitter.on_key_line if splitter.kinds[at] in NUMERIC and not strips[at].is_assumed]
        keys = [at for at in counted if strips[at].column == self.rules.key and self._is_filled(splitter, split, at)]
        keys = keys or [at for at in counted if self._is_filled(splitter, split, at)]
        required = [at for at in splitter.on_key_line if strips[at].is_required and at not in keys[:1]]
        filled = sum(self._is_filled(splitter, split, at) for at in required)
        is_mostly_filled = filled >= MOSTLY * len(required)
        # Sums have texts and figures too, and wrapped lines have texts. Only a row has its number, code or date.
        marks = [at for at in required if at not in splitter.texts and at not in counted]
        marked = sum(self._is_filled(splitter, split, at) for at in marks)
        if keys and filled * 2 < len(required) and not split.figures[keys[0]].has_cents:
            return None  # A number in a remark.
        if keys:
            is_full = is_mostly_filled and marked * 2 >= len(marks) and len(split.words) > 1
            return KeyLine(splitter, split, split.figures[keys[0]], is_full)
        has_marks = marked * 2 >= len(marks) and (bool(marks) or filled == len(required))
        return KeyLine(splitter, split, None, not counted) if filled > 1 and is_mostly_filled and has_marks else None

    def _is_filled(self, splitter: Splitter, split: SplitLine, at: int) -> bool:
        if at in splitter.numeric:
            return at in split.figures and (split.figures[at].has_cents or not splitter.strips[at].has_cents)
        if splitter.kinds[at] is Kind.DATE:
            return at in split.words and bool(self.dates.read(split.text(at)))
        if splitter.strips[at].has_digits and not any(map(str.isdecimal, split.text(at))):
            return False
        is_overrun = at in split.words and split.words[at][-1].box[2] > splitter.reach[at][2] + 3 * NEAR
        return at in split.words and not is_overrun

    def _attached(self, row: KeyLine, direction: int, taken: set[int]) -> list[TextLine]:
        """The lines that carry on from a key line in one direction, up to a gap or a line of something else."""
        attached: list[TextLine] = []
        previous, widest = row.line, max(WRAPPED, CLEARLY_WIDER * self.known.widest_step)
        while len(attached) < MOST_LINES and 0 <= (index := previous.index + direction) < len(self.lines):
            line = self.lines[index]
            step = abs(line.steps_from(previous))
            if index in taken or step > widest or self._runs_across(row, line):
                break
            if step > TOUCHING and self._has_own_amount(row, line):
                break
            attached.append(line)
            previous = line
        return attached

    def _has_own_amount(self, row: KeyLine, line: TextLine) -> bool:
        """Whether the line has an amount in a column of figures, where a row's further lines have none."""
        splitter = row.splitter
        if splitter.numeric.difference(splitter.on_key_line):
            return False
        return any(figure.has_cents and not figure.in_prose for figure in splitter.split(line).figures.values())

    def _runs_across(self, row: KeyLine, line: TextLine) -> bool:
        """Whether the line is a sentence that begins in a strip before the table's text and runs on into it."""
        splitter = row.splitter
        edge = min((splitter.strips[at].left for at in splitter.texts), default=0)
        first = line.segments[0].box
        return first[0] < edge - NEAR and first[2] > edge + NEAR and line.steps_from(row.line) > ATTACHED / 2

    def _seems_to_hang(self, rows: Sequence[KeyLine], above: list[list[TextLine]]) -> bool:
        """Whether texts begin over their key lines, as they do where figures stand in the middle or at the foot."""
        for row, over in zip(rows, above, strict=True):
            texts = [at for at in row.splitter.texts if row.splitter.strips[at].is_required]
            if over and any(at not in row.split.words for at in texts):
                return True
        for upper, (row, over) in zip([None, *rows], zip(rows, above, strict=True), strict=False):
            if over and upper and over[-1].index - 1 == upper.line.index:
                steps = [b.steps_from(a) for a, b in pairwise([upper.line, *over[::-1], row.line])]
                is_apart = steps[0] > CLEARLY_WIDER * max(steps[1:]) and not over[-1].carries_on
                if is_apart and not self.known.has_stray_lines:
                    return True
        return bool(rows and above[0] and not self.known.has_stray_lines and self._is_text(rows[0], above[0][0]))

    def _is_text(self, row: KeyLine, line: TextLine) -> bool:
        split = row.splitter.split(line, is_key_line=False)
        return bool(split.words) and split.words.keys() <= row.splitter.texts and not split.strays

    def _cut(self, lines: list[TextLine], most_above: int, own_above: int, ends_below: bool) -> int:
        """How many of the lines between two key lines go with the upper one."""
        steps = [below.middle - above.middle for above, below in pairwise(lines)]
        count = len(steps) - 1
        widest = steps.index(max(steps))
        is_clear = max(steps) > (CLEARLY_WIDER if most_above else PARTING) * sorted(steps)[-2]
        if is_clear and (widest == count or not lines[widest + 1].carries_on):
            return widest
        if most_above < MOST_LINES:
            return max(count - most_above, 0)
        return min(own_above, count) if ends_below else 0
