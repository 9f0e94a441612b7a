"""Draws a table's strips from the places where its corrected cells were found."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from statistics import median_low
from typing import TypeVar

from documents.appliances.layout import union
from documents.appliances.results import Box, Word
from extraction.builtin.lexicon import LABEL
from extraction.builtin.tables.figures import CURRENCY, TextLine, overlap
from extraction.builtin.tables.headers import Heading, headings_in
from extraction.builtin.tables.knowledge import Strip
from extraction.builtin.tables.taught.captions import FoundHeader, header_at
from extraction.builtin.tables.taught.locating import Locator, SettledRow, Sighting
from extraction.builtin.tables.taught.splitting import ALIGNED, NEAR, mark_after
from extraction.labels import LOOSE_KINDS
from extraction.parsing import squash
from prompts.fields import NUMERIC, Kind

LINES_TO_HEADER = 8
MOST_STRIPS_OF_A_COLUMN = 4
MOST_MEANINGS = 12
CONTRADICTED = -0.5
UNDER_ITS_HEADING, ROW_NUMBER, IN_PROSE, PER_LINE_AWAY = 0.2, -0.1, -0.05, -0.02  # Points, beside one for each row.

T = TypeVar("T")
Places = dict[int, Sighting]  # By row.


@dataclass
class Survey:
    """The strips of one example. `key_lines` has the rows that were found, by their number."""

    locator: Locator
    rows: Sequence[SettledRow]
    key_lines: dict[int, TextLine]

    def __post_init__(self) -> None:
        self.rules = self.locator.source.rules
        self.taken: set[int] = set()
        self.placed: list[tuple[Strip, Places]] = []
        self.header = self._header()
        self.headings = self._headings()

    def strips(self, unsettled: Iterable[str]) -> list[Strip]:
        """`unsettled` are the columns that the correction said nothing about. Their headings may name them."""
        columns = self.rules.spec.columns

        def turn(name: str) -> tuple[bool, bool]:
            return columns[name].kind not in LOOSE_KINDS or name != self.rules.prose, name != self.rules.key

        for name in sorted(columns, key=turn):
            self._place(name)
        others = self._other_strips()
        self._note_twins(others)
        self._note_meanings(others)
        self._note_signs(others)
        strips = [strip for strip, _ in self.placed + others]
        strips += self._unseen_strips(strips)
        for name in unsettled:
            self._assume(name, strips)
        return sorted(strips, key=lambda strip: strip.left)

    def _header(self) -> FoundHeader | None:
        """Of the lines over the first row, the one whose cells best match the rows' own."""
        lines, first = self.locator.lines, self.key_lines[min(self.key_lines)]
        cells = [segment.box for line in list(self.key_lines.values())[:5] for segment in line.segments]
        best, most = None, 1.5
        for line in lines[max(first.index - LINES_TO_HEADER, 0) : first.index][::-1]:
            figures = sum(not (figure.is_percent or figure.in_prose) for figure in line.figures)
            if line.has_amount or figures > 1 or line.page != first.page or len(line.words) < 2:
                continue
            over = sum(any(overlap(cell, segment.box) > -ALIGNED for cell in cells) for segment in line.segments)
            known = len(self.rules.headings.find(line.tokens))
            digits = sum(any(map(str.isdecimal, word.text)) or word.text.endswith(":") for word in line.words)
            points = over + known / 2 - digits - (first.index - line.index) / 4
            if points > most:
                best, most = line.index, points
        if best and header_at(lines, best - 1).last == best and not lines[best - 1].has_amount:
            best -= 1
        return None if best is None else header_at(lines, best)

    def _headings(self) -> list[Heading]:
        lines = self.locator.lines[self.header.first : self.header.last + 1] if self.header else []
        cells = [segment.words for line in lines for segment in line.segments]
        return [heading for words in cells for heading in headings_in(words, self.rules.all_headings)]

    def _is_headed(self, name: str, box: Box) -> bool:
        over = max(self.headings, key=lambda heading: overlap(heading.box, box), default=None)
        return bool(over and over.levels.get(name) == LABEL and overlap(over.box, box) > -NEAR)

    def _sightings(self, name: str) -> dict[int, list[Sighting]]:
        """For each row, the places of its value that lie between its neighbours."""
        found, keys = {}, {line.index for line in self.key_lines.values()}
        for number, line in self.key_lines.items():
            places = self.locator.around(name, self.rows[number][name], line.index) if name in self.rows[number] else []
            is_key = name == self.locator.key_of(self.rows[number])
            found[number] = [
                one
                for one in places
                if keys.intersection(range(min(one.line.index, line.index), max(one.line.index, line.index) + 1))
                == {line.index}
                and (one.line is line or not is_key)
                and self.taken.isdisjoint(map(id, one.words))
            ]
        return {number: places for number, places in found.items() if places}

    def _place(self, name: str) -> None:
        """Find the strip that holds most of a column's values, then further ones for numbers that it does not hold."""
        kind, left = self.rules.spec.columns[name].kind, self._sightings(name)
        for turn in range(MOST_STRIPS_OF_A_COLUMN if kind in NUMERIC else 1):
            seeds = [(number, one) for number, places in list(left.items())[:10] for one in places]
            seeds = [(number, one) for number, one in seeds if not turn or one.line is self.key_lines[number]]
            groups = [self._like(seed, self.key_lines[number], left, kind) for number, seed in seeds]
            if not (places := max(groups, key=lambda group: self._points(name, group), default=None)):
                return
            self.placed.append((self._strip(name, places), places))
            self.taken.update(id(word) for one in places.values() for word in one.words)
            left = {number: found for number, found in left.items() if number not in places}

    def _like(self, seed: Sighting, key_line: TextLine, left: dict[int, list[Sighting]], kind: Kind) -> Places:
        """Each row's place in the same strip as the seed."""
        step, group = seed.line.index - key_line.index, {}
        for number, places in left.items():
            own = self.key_lines[number].index
            fitting = [
                one
                for one in places
                if overlap(one.box, seed.box) > 0 and (kind in LOOSE_KINDS or (one.line.index == own) == (step == 0))
            ]
            if fitting:
                group[number] = max(
                    fitting, key=lambda one: (round(one.likeness, 1), -abs(one.line.index - own - step))
                )
        return group

    def _points(self, name: str, places: Places) -> tuple[float, float]:
        points = UNDER_ITS_HEADING * self._is_headed(name, union(one.box for one in places.values()))
        for number, one in places.items():
            points += one.likeness + PER_LINE_AWAY * abs(one.line.index - self.key_lines[number].index)
            points += ROW_NUMBER * one.figure.is_ordinal + IN_PROSE * one.figure.in_prose if one.figure else 0
        box = union(one.box for one in places.values())
        if all(one.line is self.key_lines[number] for number, one in places.items()):
            unfound = (number for number in self.key_lines if number not in places)
            points += sum(self._points_without(name, number, box) for number in unfound)
        edge = box[2]
        return round(points, 2), edge if self.rules.spec.columns[name].kind in NUMERIC else -edge

    def _points_without(self, name: str, number: int, box: Box) -> float:
        """For a row whose value is not in the strip: a loss if something else is, a gain if it repeats the last."""
        if self._has_words(number, box):
            return CONTRADICTED
        return float(self.rules.spec.columns[name].kind is Kind.DATE and self._is_repeat(name, number))

    def _is_repeat(self, name: str, number: int) -> bool:
        return number > 0 and self.rows[number].get(name) == self.rows[number - 1].get(name)

    def _strip(self, name: str, places: Places) -> Strip:
        kind, found = self.rules.spec.columns[name].kind, list(places.values())
        left, _, right, _ = union(one.box for one in found)
        steps = [one.line.index - self.key_lines[number].index for number, one in places.items()]
        on_key = [any(line is self.key_lines[number] for line, _ in one.parts) for number, one in places.items()]
        is_overlaid = any(
            overlap(s.box, (left, 0, right, 0)) > ALIGNED for line in self.key_lines.values() for s in line.segments
        )
        strip = Strip(
            column=name,
            left=median_low(one.box[0] for one in found) if kind in LOOSE_KINDS else left,
            right=right,
            line=median_low(steps),
            on_key_line=any(on_key) or (kind in LOOSE_KINDS and min(steps) < 0 and not is_overlaid),
            is_required=all(on_key) and len(places) == len(self.key_lines),
            is_always_given=all(name in row for row in self.rows),
            has_cents=all(one.figure and one.figure.has_cents for one in found),
            has_digits=kind is Kind.IDENTIFIER and all(map(_has_digit, found)),
            is_one_word=kind not in (*LOOSE_KINDS, *NUMERIC) and all(len(one.words) == 1 for one in found),
        )
        before = {_word_before(one) for one in found}
        if not strip.on_key_line and kind not in NUMERIC and name != self.rules.prose and len(before) == 1:
            strip.prefix = before.pop()
        blank = [n for n in self.key_lines if name in self.rows[n] and not self._has_words(n, strip.box)]
        repeated = sum(self._is_repeat(name, number) for number in blank if number not in places)
        strip.repeats = kind not in NUMERIC and (repeated * 2 > len(blank) or self._is_diary(name, strip))
        return strip

    def _is_diary(self, name: str, strip: Strip) -> bool:
        """Whether the rows open with their dates, in order. Such tables often print each day only once."""
        if self.rules.spec.columns[name].kind is not Kind.DATE or not strip.is_always_given or len(self.rows) < 2:
            return False
        days = [row[name] for row in self.rows]
        opens = all(line.box[0] > strip.left - ALIGNED for line in self.key_lines.values())
        return opens and days in (sorted(days), sorted(days, reverse=True))

    def _has_words(self, number: int, box: Box) -> bool:
        return any(overlap(word.box, box) > 0 for word in self.key_lines[number].words)

    def _other_strips(self) -> list[tuple[Strip, Places]]:
        """The strips of what else the key lines hold."""
        named = [strip for strip, _ in self.placed if strip.on_key_line]
        groups: list[dict[int, list[Word]]] = []
        for number, line in self.key_lines.items():
            for words in self._spare_runs(line):
                box = union(word.box for word in words)
                if any(overlap(strip.box, box) > 0 for strip in named):
                    continue
                group = next((one for one in groups if overlap(_box_of(one), box) > 0), None)
                if group is None:
                    group = defaultdict(list)
                    groups.append(group)
                group[number] += words
        return [self._other_strip(group) for group in groups]

    def _spare_runs(self, line: TextLine) -> list[list[Word]]:
        """The runs of words that no cell took. What trails a text is part of it, unless a heading stands over it."""
        texts = {
            id(w)
            for strip, places in self.placed
            if strip.column == self.rules.prose
            for one in places.values()
            for w in one.words
        }
        captions = self.header.captions if self.header else []
        runs: list[list[Word]] = []
        for segment in line.segments:
            is_new, is_trailing = True, False
            for word in segment.words:
                is_headed = any(
                    min(abs(c.left - word.box[0]), abs(c.right - word.box[2])) < ALIGNED / 3 for c in captions
                )
                is_trailing = id(word) in texts or (is_trailing and id(word) not in self.taken and not is_headed)
                if id(word) in self.taken or is_trailing or CURRENCY.fullmatch(word.text):
                    is_new = True
                    continue
                is_figure = any(figure.words == {id(word)} and figure.has_cents for figure in line.figures)
                if is_new or is_figure or (is_headed and len(captions) > 1):
                    runs.append([])
                runs[-1].append(word)
                is_new = False
        return runs

    def _other_strip(self, group: dict[int, list[Word]]) -> tuple[Strip, Places]:
        places = {}
        for number, words in group.items():
            line, ids = self.key_lines[number], set(map(id, words))
            figure = next((one for one in line.figures if ids.issuperset(one.words)), None)
            has_words = any(sum(map(str.isalpha, word.text)) > 1 for word in words)
            places[number] = Sighting(((line, tuple(words)),), figure=None if has_words else figure)
        left, _, right, _ = _box_of(group)
        has_figures = all(one.figure and len(one.figure.words) == len(one.words) for one in places.values())
        strip = Strip(left=left, right=right, is_required=len(group) == len(self.key_lines), has_figures=has_figures)
        strip.has_digits = len(places) > 1 and all(map(_has_digit, places.values()))
        return strip, places

    def _note_twins(self, others: list[tuple[Strip, Places]]) -> None:
        for strip, places in self.placed:
            for other, theirs in others:
                if places.keys() <= theirs.keys() and all(_text(one) == _text(theirs[n]) for n, one in places.items()):
                    other.twin_of = other.twin_of or strip.column

    def _note_meanings(self, others: list[tuple[Strip, Places]]) -> None:
        """A choice is seldom printed by its name. Find the strip whose texts each stand for one choice."""
        found = {strip.column for strip, places in self.placed if len(places) == len(self.key_lines)}
        for name in (name for name, column in self.rules.spec.columns.items() if column.choices and name not in found):
            choices = {number: self.rows[number][name] for number in self.key_lines if name in self.rows[number]}
            if choices and (best := _predictor([one for one in others if not one[0].column], choices)):
                self.placed = [pair for pair in self.placed if pair[0].column != name]
                best[0].column, best[0].meanings, best[0].has_figures = name, best[1], False

    def _note_signs(self, others: list[tuple[Strip, Places]]) -> None:
        """Learn which marks turn the sign of a figure, and where they stand."""
        for strip, places in self.placed:
            figures = {number: one.figure for number, one in places.items() if one.figure and one.figure.value}
            signs = {
                n: 1 if figure.value * float(self.rows[n][strip.column]) > 0 else -1 for n, figure in figures.items()
            }
            if not signs or self.rules.spec.columns[strip.column].kind is not Kind.AMOUNT:
                continue
            if self.rules.product and len({*signs.values()}) == 1:
                continue  # A credit note's sign is the document's, and not the layout's.
            pairs = {(mark_after(self.key_lines[number], figures[number]), sign) for number, sign in signs.items()}
            if len(pairs) == len(dict(pairs)):
                strip.signs = dict(pairs) if pairs != {("", 1)} else {}
            elif best := _predictor(others, signs):
                best[0].gives_sign, strip.signs = True, best[1]

    def _unseen_strips(self, strips: list[Strip]) -> list[Strip]:
        """One for each heading that has nothing under it."""
        filled = [strip for strip in strips if strip.on_key_line or strip.column == self.rules.prose]
        used = [
            max(self.headings, key=lambda heading: overlap(heading.box, strip.box), default=None) for strip in filled
        ]
        empty = (
            one.box for one in self.headings if one not in used and all(overlap(one.box, s.box) <= 0 for s in filled)
        )
        return [Strip(left=box[0], right=box[2], is_unseen=True) for box in empty]

    def _assume(self, name: str, strips: list[Strip]) -> None:
        headed = [strip for strip in strips if not strip.column and self._is_headed(name, strip.box)]
        if len(headed) == 1 and name not in self.rules.details:
            headed[0].column, headed[0].is_assumed, headed[0].twin_of = name, True, ""


def _predictor(others: Sequence[tuple[Strip, Places]], wanted: dict[int, T]) -> tuple[Strip, dict[str, T]] | None:
    """The strip with the fewest different texts that each go with one wanted value, and those pairs."""
    fitting = []
    for strip, places in others:
        pairs = {(_text(places[number]) if number in places else "", value) for number, value in wanted.items()}
        if len(pairs) == len(dict(pairs)) <= MOST_MEANINGS and not any(
            c.isdecimal() for text, _ in pairs for c in text
        ):
            fitting.append((strip, dict(pairs)))
    return min(fitting, key=lambda pair: len(pair[1]), default=None)


def _text(one: Sighting) -> str:
    text = " ".join(word.text for word in one.words)
    return squash(text) or text


def _has_digit(one: Sighting) -> bool:
    return any(map(str.isdecimal, _text(one)))


def _box_of(group: dict[int, list[Word]]) -> Box:
    return union(word.box for words in group.values() for word in words)


def _word_before(one: Sighting) -> str:
    segment = next(segment for segment in one.line.segments if any(word is one.words[0] for word in segment.words))
    before = list(takewhile(lambda word: word is not one.words[0], segment.words))
    return squash(before[-1].text) if before else ""
