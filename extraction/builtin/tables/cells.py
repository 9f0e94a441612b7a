"""Decides which figure of a line belongs in which column: by its heading, its form, its place and the arithmetic."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product as combinations
from statistics import median

from documents.appliances.results import Box
from extraction.builtin.lexicon import HINT, LABEL, OTHER
from extraction.builtin.tables.figures import Figure, TextLine, overlap
from extraction.builtin.tables.headers import Header
from extraction.builtin.tables.rules import TableRules
from prompts.fields import Kind

EXACT, ADJUSTED = 3.5, 2.6  # What a product is worth that holds as printed, or after a discount or tax on the line.
HEADING_FITS = {LABEL: 2.0, HINT: 0.8}
CHOICES_PER_COLUMN = 5


@dataclass
class Row:
    line: TextLine
    cells: dict[str, Figure]
    score: float = 0
    proof: float = 0  # EXACT, ADJUSTED or nothing.
    lines: list[TextLine] = field(default_factory=list)  # Those that its figures stand on.
    key_name: str = ""

    @property
    def key(self) -> Figure:
        return self.cells[self.key_name]


class Columns:
    """The numeric columns of one table. `settle` learns where they lie from the table's own rows."""

    def __init__(self, rules: TableRules, header: Header | None, key_place: Box | None = None) -> None:
        self.rules, self.header = rules, header
        self.key_place = key_place  # Where the key must lie, whatever the headings say.
        self.places: dict[str, Box] | None = None

    def settle(self, rows: Sequence[Row]) -> None:
        proven = [row for row in rows if row.proof]
        fullest = [row for row in rows if self.header and len(row.cells) == len(self.rules.numeric)]
        witnesses = proven or fullest or rows
        self.places = {}
        for name in self.rules.numeric:
            boxes = [row.cells[name].box for row in witnesses[:25] if name in row.cells]
            if len(boxes) * 3 >= len(witnesses[:25]) and boxes:
                commonest = max(boxes, key=lambda box: sum(overlap(box, other) > 0 for other in boxes))
                boxes = [box for box in boxes if overlap(box, commonest) >= 0]
                self.places[name] = (median(box[0] for box in boxes), 0, median(box[2] for box in boxes), 0)

    @property
    def count(self) -> int:
        return len(self.places or ())

    def holds_key(self, row: Row) -> bool:
        return self.holds(row.key_name, row.key)

    def holds(self, name: str, figure: Figure) -> bool:
        return bool(self.places and name in self.places and overlap(self.places[name], figure.box) > -0.008)

    def read(self, line: TextLine, *neighbours: TextLine) -> Row | None:
        """The best way to fill a row whose key stands on this line."""
        rules, figures = self.rules, [figure for source in (line, *neighbours) for figure in source.figures]
        assert rules.key
        if not (keys := self._choices(rules.key, line.figures)):
            return None
        row = Row(line, {rules.key: keys[0][1]}, keys[0][0], lines=[line, *neighbours], key_name=rules.key)
        if rules.product and rules.product.gives == rules.key:
            self._multiply(row, keys, figures)
        for name in rules.numeric:
            if name not in row.cells and not (rules.product and name in rules.product.of):
                free = [figure for figure in figures if _apart(figure, *row.cells.values())]
                if (choices := self._choices(name, free)) and choices[0][0] > 1:
                    row.cells[name] = choices[0][1]
        return row if row.score > 0 else None

    def _multiply(self, row: Row, keys: list[tuple[float, Figure]], figures: list[Figure]) -> None:
        assert self.rules.product
        (count_name, price_name), key_name = self.rules.product.of, self.rules.product.gives
        absent: list[tuple[float, Figure | None]] = [(0.9, None)]
        counts, prices = (absent + self._choices(name, figures) for name in (count_name, price_name))
        row.score = -9
        for (count_fit, count), (price_fit, price), (key_fit, key) in combinations(counts, prices, keys):
            score = count_fit + price_fit + key_fit - 1.8
            if score + EXACT + 0.9 <= row.score or not _apart(count, price, key):
                continue
            proof = 0.0
            if count and price:
                proof, (count, price, key) = _prove(count, price, key, figures)
                score += proof - 0.6 * (proof and 1 in (count.value, price.value))  # Any repeated amount passes.
                score += 0.15 * (count.box[0] < price.box[0]) + 0.45 * (count.decimals < price.decimals)
            elif price and abs(price.value) == abs(key.value):
                score += 1
            score += 0.3 if not price or price.box[0] < key.box[0] else -1
            if score > row.score:
                cells = {count_name: count, price_name: price, key_name: key}
                row.cells, row.score, row.proof = {n: cell for n, cell in cells.items() if cell}, score, proof

    def _choices(self, name: str, figures: Iterable[Figure]) -> list[tuple[float, Figure]]:
        fits = [(self._fit(name, figure), figure) for figure in figures]
        return sorted((fit for fit in fits if fit[0] > -2.4), key=lambda fit: -fit[0])[:CHOICES_PER_COLUMN]

    def _fit(self, name: str, figure: Figure) -> float:
        rules = self.rules
        if self.key_place and name == rules.key:
            return 3 if overlap(self.key_place, figure.box) > 0 and not figure.is_fragment else -9
        counts = bool(rules.product and name == rules.product.of[0])
        if rules.spec.columns[name].kind is Kind.AMOUNT:
            fit = 0.5 * figure.has_cents + 0.3 * figure.is_money - 0.7 * (not figure.has_cents) - 9 * figure.is_percent
        else:
            fit = 0.4 * figure.value.is_integer() - 0.8 * figure.is_money - 9 * (figure.is_percent and counts)
        fit += 0.4 * figure.box[2] * (name == rules.key) - 0.6 * figure.is_fragment - 1.2 * figure.is_ordinal
        in_place = self.holds(name, figure)
        if self.places is not None:
            fit += 1.5 if in_place else -1.2
        return fit + self._heading_fit(name, figure) - 1.3 * (figure.in_prose and not in_place)

    def _heading_fit(self, name: str, figure: Figure) -> float:
        if not self.header:
            return 0
        heading = self.header.over(figure.box)
        if name in heading.levels:
            is_far = overlap(heading.box, figure.box) < -0.06
            return HEADING_FITS[heading.levels[name]] * (0.5 if is_far else 1)
        own = self.header.of(name)
        if own and overlap(own.box, figure.box) > -0.015:
            return 0
        if not heading.levels:
            return -0.6 if own and own.levels[name] == LABEL else 0
        return -2.2 if OTHER in heading.levels or own else -1.4


def _apart(*figures: Figure | None) -> bool:
    words = [word for figure in figures if figure for word in figure.words]
    return len(words) == len(set(words))


def _prove(count: Figure, price: Figure, amount: Figure, figures: list[Figure]) -> tuple[float, Sequence[Figure]]:
    """How well count times price gives the amount, and the readings under which it does."""
    readings = list(combinations(*([f, f.swapped()] if len(f.readings) > 1 else [f] for f in (count, price, amount))))
    for cells in readings:
        units, each, whole = (abs(cell.value) for cell in cells)
        if whole and abs(units * each - whole) <= min(0.0051 * (units + 1), 0.011 + 0.004 * whole):
            return EXACT - 0.1 * (cells is not readings[0]), cells
    others = [other for other in figures if other.value and not other.is_fragment and _apart(other, *readings[0])]
    for cells in readings:
        if cells[1].decimals and _holds_adjusted(cells, others):
            return ADJUSTED, cells
    return 0, readings[0]


def _holds_adjusted(cells: Sequence[Figure], others: list[Figure]) -> bool:
    """With a price per hundred or thousand, or with a discount or a tax that the line shows."""
    units, each, whole = (abs(cell.value) for cell in cells)
    if not whole:
        return any(other.is_percent and other.value == 100 for other in others)
    full = units * each
    results = [full / 100, full / 1000] if units >= 10 else []
    for other in others:
        by = abs(other.value)
        results += [full * (1 - by / 100), full * (1 + by / 100)] if by <= 100 else []
        results += [] if other.is_percent else [full - by, full + by, full - units * by]
    return any(abs(result - whole) <= min(0.0051 * (units + 1), 0.011 + 0.001 * whole) for result in results)
