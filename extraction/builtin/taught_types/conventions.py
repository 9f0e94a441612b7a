"""Settles how a document writes dates and numbers by its type's examples, where the page leaves that open."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from documents.appliances.results import PageReading
from extraction.builtin.taught_types.examples import Example
from extraction.builtin.taught_types.wording import LIKE_LAYOUT, closeness, wording_of
from extraction.parsing import Conventions, conventions_of
from extraction.parsing.dates import IN_FIGURES

Custom = TypeVar("Custom")
FROM_LAYOUT, FROM_TYPE = 2, 5  # So many examples have to agree, and none may differ.


def taught_conventions(pages: Sequence[PageReading], examples: Sequence[Example]) -> Conventions:
    """Return the page's conventions. Its own layout's examples outweigh a guess from its language or country."""
    printed = conventions_of(pages)
    if not examples:
        return printed
    wording = wording_of(pages)
    alike = [one for one in examples if closeness(wording, one.wording) >= LIKE_LAYOUT]
    day_first = _agreed([one.day_first for one in alike], FROM_LAYOUT)
    if day_first is None or _shows_the_order(pages):
        day_first = printed.day_first
    if day_first is None:
        day_first = _agreed([one.day_first for one in examples], FROM_TYPE)
    mark = printed.decimal_mark or _agreed([one.decimal_mark for one in examples], FROM_TYPE)
    mark = _agreed([one.decimal_mark for one in alike if one.is_mark_corrected], 1) or mark
    mark = mark or _agreed([one.decimal_mark for one in alike], FROM_LAYOUT)
    return replace(printed, day_first=day_first, decimal_mark=mark)


def _agreed(customs: Sequence[Custom | None], fewest: int) -> Custom | None:
    known = [custom for custom in customs if custom is not None]
    return known[0] if len(known) >= fewest and len(set(known)) == 1 else None


def _shows_the_order(pages: Sequence[PageReading]) -> bool:
    """Say whether a date in figures has a day that cannot be a month."""
    dates = (date for page in pages for word in page.words for date in IN_FIGURES.finditer(word.text))
    return any(12 < max(int(date["a"]), int(date["b"])) <= 31 for date in dates)
