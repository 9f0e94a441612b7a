"""Finds the line of an order that a billed or received line means."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal

from rapidfuzz import fuzz, process

from booking import keys
from booking.models import OrderLine
from booking.orders.bills import ZERO
from extraction.parsing import fold

ALIKE, SAME = 70, 95  # Of 100. From these on, two descriptions may mean the same thing, or surely do.
MOST_CANDIDATES = 50
SHORTEST_ARTICLE_IN_TEXT = 4  # A shorter number in a description is more likely a size.


@dataclass(eq=False)
class Ordered:
    """What an order asks for of one thing at one price, and what has become of that."""

    line: OrderLine
    quantity: Decimal = ZERO
    received: Decimal | None = None  # None: goods receipts play no part for this order.
    billed_before: Decimal = ZERO
    billed_now: Decimal = ZERO

    @property
    def billable(self) -> Decimal:
        return self.quantity if self.received is None else min(self.quantity, self.received)

    @property
    def open(self) -> Decimal:
        return self.billable - self.billed_before - self.billed_now


def description_key(text: str) -> str:
    """Return a description's words, in a form in which two spellings of them are equal."""
    words = re.findall(r"\d+(?:[.,]\d+)*|[^\W\d_]+", re.sub(r"(?<=[aou])e", "", fold(text.casefold())))
    return " ".join(words).replace(",", ".")[: keys.LONGEST]


def article_keys(article_number: str, description: str) -> set[str]:
    """Return the keys of a line's article number, and of the words of its description that could be one."""
    words = (keys.of_code(word) for word in description.split() if re.search(r"\d", word))
    return {keys.of_code(article_number), *(word for word in words if len(word) >= SHORTEST_ARTICLE_IN_TEXT)} - {""}


class OrderedGoods:
    """The lines of the orders that an invoice names. Lines for the same thing at the same price count as one."""

    def __init__(self, lines: Iterable[OrderLine]) -> None:
        pooled: dict[object, Ordered] = {}
        self._by_position: dict[tuple[str, str], Ordered] = {}
        for line in lines:
            same = line.order_key, line.article_key, line.description_key, line.unit_price
            ordered = pooled.setdefault(same, Ordered(line))
            ordered.quantity += line.quantity
            self._by_position[line.order_key, line.position] = ordered
        self.all = list(pooled.values())
        self._descriptions = [ordered.line.description_key for ordered in self.all]
        self._by_key: dict[str, list[Ordered]] = defaultdict(list)
        for ordered in self.all:
            for key in {ordered.line.article_key, ordered.line.description_key} - {""}:
                self._by_key[key].append(ordered)
        self._candidates: dict[tuple[str, str], dict[Ordered, float]] = {}

    def at(self, order_key: str, position: str) -> Ordered | None:
        return self._by_position.get((order_key, position)) if position else None

    def find(
        self, article_number: str, description: str, *, order_key: str, prefer: Callable[[Ordered], tuple[bool, ...]]
    ) -> Ordered | None:
        """Return the line that the wording fits best. Among those that it fits about as well, `prefer` decides."""
        wording = article_number, description
        if wording not in self._candidates:
            self._candidates[wording] = self._alike(*wording)
        scores = self._candidates[wording]
        possible = [ordered for ordered in scores if order_key in ("", ordered.line.order_key)]
        return max(possible, key=lambda each: (scores[each] >= SAME, prefer(each), scores[each]), default=None)

    def _alike(self, article_number: str, description: str) -> dict[Ordered, float]:
        words = description_key(description)
        for exact in (sorted(article_keys(article_number, description)), [words]):
            if found := [ordered for key in exact for ordered in self._by_key.get(key, ())]:
                return dict.fromkeys(found, 100.0)
        near = process.extract(words, self._descriptions, scorer=_similarity, score_cutoff=ALIKE, limit=MOST_CANDIDATES)
        return {self.all[place]: score for other, score, place in near if not _figures_differ(words, other)}


def _similarity(one: str, other: str, **_options: object) -> float:
    """Score shared words. Of two descriptions that are both contained, the fuller one is a little ahead."""
    spelt = fuzz.ratio(one.replace(" ", ""), other.replace(" ", ""))
    return max(fuzz.token_set_ratio(one, other), spelt) - (100 - spelt) / 100


def _figures_differ(one: str, other: str) -> bool:
    """Say whether each has a figure that the other lacks, as in "M8" and "M10"."""
    first, second = (set(re.findall(r"[\d.]+", words)) for words in (one, other))
    return bool(first - second and second - first)
