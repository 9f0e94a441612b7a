"""Decides which figure of a line belongs in which column: by its heading, its form, its place and the arithmetic."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product as combinations
from statistics import median

from documents.appliances.results import Box
from extraction.builtin.lexicon import HINT, LABEL, OTHER
from extraction.builtin.tables.figures import HALF_CENT, Figure, TextLine, overlap
from extraction.builtin.tables.headers import Header
from extraction.builtin.tables.rules import TableRules
from extraction.builtin.tables.weights import Fit, Proof
from prompts.fields import Kind

HEADING_FITS = {LABEL: Fit.UNDER_ITS_LABEL, HINT: Fit.UNDER_ITS_HINT}
CHOICES_PER_COLUMN = 5
SAMPLE_ROWS = 25  # These show where the columns lie.
LEAST_FILLED = 1 / 3  # Of the sample's rows, for a column to have a place.
BESIDE_PLACE, BESIDE_HEADING, FAR_FROM_HEADING = 0.008, 0.015, 0.06  # Gaps, in page widths.
ROUNDING_PER_UNIT, ROUNDING_OF_AMOUNT = 0.0051, 0.011  # A printed price and a printed amount are both rounded.
EXACT_SLACK, ADJUSTED_SLACK = 0.004, 0.001  # The most that rounding may explain, as a share of the amount.
FEWEST_SOLD_BY_THE_HUNDRED = 10
LARGEST_LONE_DIGIT = 9


@dataclass
class Row:
    line: TextLine
    cells: dict[str, Figure]
    score: float = 0
    proof: float = 0  # Proof.EXACT, Proof.ADJUSTED or nothing.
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
        witnesses = (proven or fullest or rows)[:SAMPLE_ROWS]
        self.places = {}
        for name in self.rules.numeric:
            boxes = [row.cells[name].box for row in witnesses if name in row.cells]
            if boxes and len(boxes) >= LEAST_FILLED * len(witnesses):
                commonest = max(boxes, key=lambda box: sum(overlap(box, other) > 0 for other in boxes))
                boxes = [box for box in boxes if overlap(box, commonest) >= 0]
                self.places[name] = (median(box[0] for box in boxes), 0, median(box[2] for box in boxes), 0)

    @property
    def count(self) -> int:
        return len(self.places or ())

    def holds_key(self, row: Row) -> bool:
        return self.holds(row.key_name, row.key)

    def holds(self, name: str, figure: Figure) -> bool:
        return bool(self.places and name in self.places and overlap(self.places[name], figure.box) > -BESIDE_PLACE)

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
                if (choices := self._choices(name, free)) and choices[0][0] > Fit.CONVINCING_ALONE:
                    row.cells[name] = choices[0][1]
        return row if row.score > 0 else None

    def _multiply(self, row: Row, keys: list[tuple[float, Figure]], figures: list[Figure]) -> None:
        assert self.rules.product
        (count_name, price_name), key_name = self.rules.product.of, self.rules.product.gives
        absent: list[tuple[float, Figure | None]] = [(Fit.EMPTY_CELL, None)]
        counts, prices = (absent + self._choices(name, figures) for name in (count_name, price_name))
        row.score = Fit.IMPOSSIBLE
        for (count_fit, count), (price_fit, price), (key_fit, key) in combinations(counts, prices, keys):
            score = count_fit + price_fit + key_fit - 2 * Fit.EMPTY_CELL
            if score + Proof.AT_MOST <= row.score or not _apart(count, price, key):
                continue
            proof = 0.0
            if count and price:
                proof, (count, price, key) = prove(count, price, key, figures)
                score += proof + Proof.FACTOR_OF_ONE * (proof and 1 in (count.value, price.value))
                score += Proof.COUNT_BEFORE_PRICE * (count.box[0] < price.box[0])
                score += Proof.COUNT_HAS_FEWER_DECIMALS * (count.decimals < price.decimals)
            elif price and abs(price.value) == abs(key.value):
                score += Proof.PRICE_IS_THE_AMOUNT
            score += Proof.PRICE_BEFORE_AMOUNT if not price or price.box[0] < key.box[0] else Proof.PRICE_AFTER_AMOUNT
            if score > row.score:
                cells = {count_name: count, price_name: price, key_name: key}
                row.cells, row.score, row.proof = {n: cell for n, cell in cells.items() if cell}, score, proof

    def _choices(self, name: str, figures: Iterable[Figure]) -> list[tuple[float, Figure]]:
        fits = [(self._fit(name, figure), figure) for figure in figures]
        return sorted((fit for fit in fits if fit[0] > Fit.WORTH_TRYING), key=lambda fit: -fit[0])[:CHOICES_PER_COLUMN]

    def _fit(self, name: str, figure: Figure) -> float:
        rules = self.rules
        if self.key_place and name == rules.key:
            is_there = overlap(self.key_place, figure.box) > 0 and not figure.is_fragment
            return Fit.IN_THE_COLUMN_THAT_ADDS_UP if is_there else Fit.IMPOSSIBLE
        counts = bool(rules.product and name == rules.product.of[0])
        if rules.spec.columns[name].kind is Kind.AMOUNT:
            fit = Fit.CENTS_IN_AN_AMOUNT if figure.has_cents else Fit.NO_CENTS_IN_AN_AMOUNT
            fit += Fit.CURRENCY_BY_AN_AMOUNT * figure.is_money + Fit.IMPOSSIBLE * figure.is_percent
        else:
            fit = Fit.WHOLE_NUMBER * figure.value.is_integer() + Fit.CURRENCY_BY_A_NUMBER * figure.is_money
            fit += Fit.IMPOSSIBLE * (figure.is_percent and counts)
        fit += Fit.KEY_AT_THE_RIGHT_EDGE * figure.box[2] * (name == rules.key)
        fit += Fit.FRAGMENT * figure.is_fragment + Fit.ROW_NUMBER * figure.is_ordinal
        in_place = self.holds(name, figure)
        if self.places is not None:
            fit += Fit.IN_PLACE if in_place else Fit.OUT_OF_PLACE
        return fit + self._heading_fit(name, figure) + Fit.IN_PROSE * (figure.in_prose and not in_place)

    def _heading_fit(self, name: str, figure: Figure) -> float:
        if not self.header:
            return 0
        heading = self.header.over(figure.box)
        if name in heading.levels:
            is_far = overlap(heading.box, figure.box) < -FAR_FROM_HEADING
            return HEADING_FITS[heading.levels[name]] * (Fit.FAR_FROM_ITS_HEADING if is_far else 1)
        own = self.header.of(name)
        if own and overlap(own.box, figure.box) > -BESIDE_HEADING:
            return 0
        if not heading.levels:
            return Fit.UNDER_AN_UNKNOWN_HEADING if own and own.levels[name] == LABEL else 0
        return Fit.UNDER_THE_WRONG_HEADING if OTHER in heading.levels or own else Fit.UNDER_A_RIVAL_HEADING


def rounding(units: float, amount: float, slack: float) -> float:
    """How far count times price may be from the printed amount."""
    return min(ROUNDING_PER_UNIT * (units + 1), ROUNDING_OF_AMOUNT + slack * amount)


def lost_count(price: float, amount: float) -> int | None:
    """The lone digit that OCR missed, if the amount is so many times the price."""
    count = round(amount / price) if price else 0
    return count if 1 <= count <= LARGEST_LONE_DIGIT and abs(count * price - amount) < HALF_CENT else None


def _apart(*figures: Figure | None) -> bool:
    """Whether no two of the figures share a word."""
    words = [word for figure in figures if figure for word in figure.words]
    return len(words) == len(set(words))


def prove(count: Figure, price: Figure, amount: Figure, figures: list[Figure]) -> tuple[float, Sequence[Figure]]:
    """How well count times price gives the amount, and the readings under which it does."""
    readings = list(combinations(*([f, f.swapped()] if len(f.readings) > 1 else [f] for f in (count, price, amount))))
    for cells in readings:
        units, each, whole = (abs(cell.value) for cell in cells)
        if whole and abs(units * each - whole) <= rounding(units, whole, EXACT_SLACK):
            return Proof.EXACT + Proof.SECOND_READING * (cells is not readings[0]), cells
    others = [other for other in figures if other.value and not other.is_fragment and _apart(other, *readings[0])]
    for cells in readings:
        if cells[1].decimals and _holds_adjusted(cells, others):
            return Proof.ADJUSTED, cells
    return 0, readings[0]


def _holds_adjusted(cells: Sequence[Figure], others: list[Figure]) -> bool:
    """Whether the product holds with a price per hundred or thousand, or a discount or tax that the line shows."""
    units, each, whole = (abs(cell.value) for cell in cells)
    if not whole:
        return any(other.is_percent and other.value == 100 for other in others)
    full = units * each
    results = [full / 100, full / 1000] if units >= FEWEST_SOLD_BY_THE_HUNDRED else []
    for other in others:
        by = abs(other.value)
        results += [full * (1 - by / 100), full * (1 + by / 100)] if by <= 100 else []
        results += [] if other.is_percent else [full - by, full + by, full - units * by]
    return any(abs(result - whole) <= rounding(units, whole, ADJUSTED_SLACK) for result in results)
