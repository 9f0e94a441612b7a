"""Reads the dates in a table's cells, where the year is often left out."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median_high

from extraction.builtin.tables.figures import TextLine
from extraction.parsing import Conventions, find_all, parse
from prompts.fields import Kind

WRONG_SIDE = 3  # A day on the unexpected side of the document's date counts as so many.
MOST_LINES = 200  # These are searched for full dates.
_IN_FIGURES = re.compile(r"(?:[^\W\d_]{2,3}[.,]? ?)?(\d\d?) ?([./-]) ?(\d\d?)\.?")
_WITH_NAME = re.compile(r"(?:[^\W\d_]{2,3}[.,]? )?(?:\d\d?[ ./-]{0,2}[^\W\d_]{3,12}|[^\W\d_]{3,12}[ ./-]{0,2}\d\d?)\.?")
_YEAR = re.compile(r"(?<![\d.,])20[0-4]\d(?![\d.,]?\d)")


@dataclass
class DateReader:
    lines: Sequence[TextLine]
    conventions: Conventions
    lie_ahead: bool = False  # The rows tell of days to come, and not of days gone by.

    def read(self, text: str) -> list[str]:
        """What the text can mean, likeliest first."""
        return parse(Kind.DATE, text, self.conventions) or self.without_year(text)

    def without_year(self, text: str) -> list[str]:
        if figures := _IN_FIGURES.fullmatch(text):
            stem = f"{figures[1]}{figures[2]}{figures[3]}{figures[2]}"
        elif _WITH_NAME.fullmatch(text):
            stem = f"{text} "
        else:
            return []
        in_a_leap_year = parse(Kind.DATE, f"{stem}2024", replace(self.conventions, year_first=False))
        days = (self._in_its_year(datetime.date.fromisoformat(value)) for value in in_a_leap_year)
        return [day.isoformat() for day in days if day]

    @cached_property
    def printed(self) -> list[datetime.date]:
        """The document's full dates in order, or else the ends of the first year that it names."""
        texts = [segment.text for line in self.lines[:MOST_LINES] for segment in line.segments]
        values = [span.values[0] for text in texts for span in find_all(Kind.DATE, text, self.conventions)]
        if not values and (year := _YEAR.search(" ".join(texts))):
            values = [f"{year[0]}-01-01", f"{year[0]}-12-31"]
        return sorted(map(datetime.date.fromisoformat, values))

    def _in_its_year(self, day: datetime.date) -> datetime.date | None:
        """The year that puts the day among the document's dates, or else nearest to them."""
        if not self.printed:
            return None
        middle = median_high(self.printed)
        years = range(middle.year - 1, middle.year + 2)
        days = [day.replace(year=year) for year in years if (day.month, day.day) != (2, 29) or not year % 4]
        is_a_period = (self.printed[-1] - self.printed[0]).days <= 366
        within = [one for one in days if is_a_period and self.printed[0] <= one <= self.printed[-1]]

        def distance(one: datetime.date) -> int:
            return abs((one - middle).days) * (1 if (one > middle) == self.lie_ahead else WRONG_SIDE)

        return min(within or days, key=distance, default=None)
