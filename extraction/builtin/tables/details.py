"""Adds the columns that only describe a row, such as its article number or unit, once the rows themselves are known."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence

from documents.appliances.layout import union
from documents.appliances.results import Word
from extraction.builtin.lexicon import LABEL, NUMBER_WORDS, OTHER
from extraction.builtin.tables.cells import ADJUSTED_SLACK, rounding
from extraction.builtin.tables.figures import Figure, TextLine, overlap
from extraction.builtin.tables.headers import Header, find_headers
from extraction.builtin.tables.legibility import legibility
from extraction.builtin.tables.percentages import HIGHEST_RATE
from extraction.builtin.tables.rules import TableRules
from extraction.builtin.tables.weights import Chance
from extraction.findings import Finding
from extraction.parsing import Conventions, parse, squash
from prompts.fields import Kind

BESIDE = 0.03  # Of the page's width, between a cell and its heading, or a count and its unit.
LONGEST_UNIT, MOST_WORDS_IN_A_CODE = 12, 3
PRICE_UNITS = (1, 10, 100, 1000)
FAINT = 0.85  # A heading that OCR read less surely may be the column's own, misread.
WHOLE = 100  # Percent.
_CODE = re.compile(r"(?=.*\d)(?!\d\d?[./-]\d\d?\.?$)[A-Z\d][A-Z\d/-]{4,24}")


def with_details(rules: TableRules, lines: list[TextLine], cells: list[Finding]) -> list[Finding]:
    """The cells, and after each row's own those details that stand on its key line and that it does not have yet."""
    rows: dict[int | None, dict[str, Finding]] = defaultdict(dict)
    for cell in cells:
        rows[cell.row][cell.column] = cell
    headers = find_headers(lines, rules.all_headings) if cells else []
    ends, places = [header.last for header in headers], [(line.page, line.middle) for line in lines]
    for row in rows.values():
        if not (key := row.get(rules.key or "")) or not (key.box and key.page):
            continue
        near = bisect_right(places, (key.page, key.box[1]))
        level = (line for line in lines[max(near - 2, 0) : near + 3] if line.page == key.page)
        if line := next((one for one in level if any(figure.box == key.box for figure in one.figures)), None):
            above = bisect_right(ends, line.index)
            for cell in RowDetails(rules, line, headers[above - 1] if above else None, row).findings():
                row.setdefault(cell.column, cell)
    return [cell for row in rows.values() for cell in row.values()]


class RowDetails:
    def __init__(self, rules: TableRules, line: TextLine, header: Header | None, row: dict[str, Finding]) -> None:
        assert rules.key
        self.rules, self.line, self.header, self.row, self.key = rules, line, header, row, row[rules.key]
        boxes = [cell.box for cell in row.values() if cell.box and not cell.derived and cell.column != rules.prose]
        text = set((row[rules.prose].quote or "").split()) if rules.prose in row else set()
        prose = row[rules.prose].box if rules.prose in row else None
        self.free = [
            word
            for word in line.words
            if not any(overlap(word.box, box) > 0 and box[1] < line.middle < box[3] for box in boxes)
            and not (prose and word.text in text and overlap(word.box, prose) > 0)
        ]

    def findings(self) -> Iterator[Finding]:
        for name, role in self.rules.details.items():
            finders = {"price_unit": self._price_unit, "discount": self._discount, "tax_rate": self._tax_rate}
            figure = finders[role](name) if role in finders else None
            headed = self._under(name) if role == "code" else []
            words = self._code(headed) if role == "code" else self._unit(name) if role == "unit" else []
            words = [word for word in self.free if id(word) in figure.words] if figure else words
            kind = self.rules.spec.columns[name].kind
            if not words:
                continue
            is_proven = role in ("price_unit", "discount")
            misread = self._faint_heading(words[0]) if role == "code" and not headed else []
            chance = Chance.PROVEN * (1 if is_proven else legibility(kind, [*words, *misread]))
            quote = figure.quote if figure else " ".join(word.text for word in words)
            yield Finding(
                field=self.key.field,
                row=self.key.row,
                column=name,
                value=figure.readings[0].removeprefix("-") if figure else quote,
                quote=quote,
                page=self.line.page,
                box=union(word.box for word in words),
                signals={"probability": min(self.key.signals["probability"], chance), "settled": 1},
            )

    def _under(self, name: str) -> list[Word]:
        if not self.header or not (heading := self.header.of(name)) or heading.levels[name] != LABEL:
            return []
        alone = [
            s
            for s in self.line.segments
            if sum(overlap(s.box, other.box) > BESIDE / 3 for other in self.header.headings) < 2
        ]
        boxes = {id(word): segment.box for segment in alone for word in segment.words}
        return [
            w
            for w in self.free
            if self.header.over(boxes.get(id(w), w.box)) == heading and overlap(w.box, heading.box) > -BESIDE
        ]

    def _figures(self, words: Sequence[Word]) -> list[Figure]:
        ids = set(map(id, words))
        return [figure for figure in self.line.figures if figure.words <= ids and not figure.is_money]

    def _unheaded_code(self) -> list[Word]:
        """The one word before the row's text that looks like a code, unless its heading names something else."""
        text = self.row.get(self.rules.prose or "")
        if not (text and text.box):
            return []
        before = [word for word in self.free if word.box[2] < text.box[0] and _CODE.fullmatch(word.text)]
        before = [word for word in before if not parse(Kind.DATE, word.text, Conventions())]
        if len(before) != 1 or not self.header or self.header.over(before[0].box).levels.get(OTHER) != LABEL:
            return before if len(before) == 1 else []
        over = [squash(word.text) or word.text for word in self.header.words if overlap(word.box, before[0].box) > 0]
        is_just_a_number = len(over) == 1 and over[0] in NUMBER_WORDS  # Over mere digits, it numbers the rows.
        is_code = (is_just_a_number and not before[0].text.isdecimal()) or self._faint_heading(before[0])
        return before if is_code else []

    def _faint_heading(self, cell: Word) -> list[Word]:
        over = (word for word in self.header.words if overlap(word.box, cell.box) > 0) if self.header else ()
        return [word for word in over if word.confidence is not None and word.confidence < FAINT]

    def _code(self, headed: list[Word]) -> list[Word]:
        words = headed or self._unheaded_code()
        is_numbered = (
            any(figure.is_ordinal and id(words[0]) in figure.words for figure in self.line.figures) if words else False
        )
        words = words[1:] if is_numbered and len(words) > 1 else words
        is_code = len(squash("".join(word.text for word in words))) > 2 and any(
            c.isdecimal() for w in words for c in w.text
        )
        return words if is_code and len(words) <= MOST_WORDS_IN_A_CODE else []

    def _unit(self, name: str) -> list[Word]:
        """The word under its heading, or a known unit right after the count."""
        words = [word for word in self._under(name) if word.text[:1].isalpha()]
        count = self.row.get(self.rules.product.of[0]) if self.rules.product else None
        if not words and count and count.box and count.quote:
            own = [word for word in self.line.words if word.box == count.box and word.text.startswith(count.quote)]
            if own and squash(glued := own[0].text.removeprefix(count.quote)) in self.rules.units:
                return [Word(glued, own[0].box, own[0].confidence)]
            following = [word for word in self.free if 0 <= word.box[0] - count.box[2] < BESIDE][:1]
            words = [word for word in following if squash(word.text) in self.rules.units]
        return words if len(words) == 1 and len(words[0].text) <= LONGEST_UNIT else []

    def _price_unit(self, name: str) -> Figure | None:
        """The number of units that the price is for, if the row's amount bears it out."""
        figures = self._figures(self._under(name)) or [one for one in self._figures(self.free) if one.value > 1]
        discount = self._discount(name)
        off = [0, abs(discount.value)] if discount else [0]
        return next(
            (f for f in figures if f.value in PRICE_UNITS and any(self._gives(f.value, one) for one in off)), None
        )

    def _discount(self, _name: str) -> Figure | None:
        """A percentage that the row's amount bears out."""
        figures = (
            figure for figure in self._figures(self.free) if 0 < abs(figure.value) <= WHOLE and not figure.is_ordinal
        )
        if self._gives(1, 0):
            return None
        return next((f for f in figures if any(self._gives(per, abs(f.value)) for per in PRICE_UNITS)), None)

    def _tax_rate(self, name: str) -> Figure | None:
        """A percentage under its heading. Without a percent sign it could be the tax itself, or a tax code."""
        rates = [figure for figure in self._figures(self._under(name)) if 0 <= figure.value <= HIGHEST_RATE]
        heading = self.header.of(name) if self.header else None
        if not heading and self._gives(1, 0):  # A percentage that takes nothing off the amount is no discount.
            rates = [figure for figure in self._figures(self.free) if 0 < figure.value <= HIGHEST_RATE]
        header_words = self.header.words if self.header and heading else []
        is_percent = any(
            "%" in word.text and heading and overlap(word.box, heading.box) > -BESIDE / 2 for word in header_words
        )
        return next((figure for figure in rates if figure.is_percent or is_percent), None)

    def _gives(self, per: float, discount: float) -> bool:
        product = self.rules.product
        values = [self.row[name].value for name in (*product.of, product.gives) if name in self.row] if product else []
        if len(values) < 3 or None in values:
            return False
        count, price, amount = (abs(float(value or 0)) for value in values)
        return abs(count * price / per * (1 - discount / WHOLE) - amount) <= rounding(
            count / per, amount, ADJUSTED_SLACK
        )
