"""Splits a document's text into parts that fit a context. Each line is in exactly one part."""

import re
import textwrap
from bisect import bisect_right
from dataclasses import dataclass, replace
from itertools import accumulate, groupby
from typing import NamedTuple

from documents.appliances.results import PageReading
from extraction.llm.prompt import inert

LONGEST_LINE = 1000  # Characters. A longer paragraph is wrapped, so that it can be split.
LEAD_IN = 120  # Tokens repeated from before a cut, so that a label or a sentence keeps its other half.
ITEM_LIMITS = (8, 16, 32, 64, 128)

_NUMBER = re.compile(r"\d[\d.,]*")
_TABLE_RULE = re.compile(r"\|[ |:-]+\|")
_TOKEN = re.compile(r"[A-Za-z]{1,4}|\S")


class TextLine(NamedTuple):
    page: int
    text: str
    tokens: int
    numbers: int
    header: str  # Of the table that it is a row of.


def estimate(text: str) -> int:
    """Estimate a text's tokens, on the high side. Each digit costs one."""
    return len(_TOKEN.findall(text)) + 1


@dataclass(frozen=True)
class Excerpt:
    """The lines of a document from `start` to `end`, which the model gets in one request."""

    document: list[TextLine]
    start: int
    end: int
    per_row: int = 0  # Tokens that the answer takes for a row, apart from its text. 0: no rows are asked for.

    @classmethod
    def whole(cls, pages: list[PageReading]) -> "Excerpt":
        lines = [line for number, page in enumerate(pages, 1) for line in _lines(number, page)]
        return cls(lines, 0, len(lines))

    @property
    def lines(self) -> list[TextLine]:
        return self.document[self.start : self.end]

    @property
    def cost(self) -> int:
        """The tokens of the text, plus those that its rows add to the answer."""
        return sum(map(self._cost, self.lines))

    @property
    def pages(self) -> range:
        """The pages of which the model sees any text, the lead-in included."""
        return range([*self._lead_in(), self.document[self.start]][0].page, self.document[self.end - 1].page + 1)

    @property
    def most_items(self) -> int | None:
        """A limit on a list's length, which ends a loop early. It has few steps, since servers cache grammars."""
        numbers = sum(line.numbers for line in self.lines)
        return next((limit for limit in ITEM_LIMITS if limit > max(len(self.lines), numbers / 2)), None)

    @property
    def text(self) -> str:
        pages = groupby(self.lines, lambda line: line.page)
        body = "\n".join(f"<page {number}>\n" + "\n".join(line.text for line in lines) for number, lines in pages)
        before = [line.text for line in self._lead_in()]
        header = self.document[self.start].header
        before = [header, *before] if header and header not in before and self.start else before
        return "\n".join([*(["<before>", *before, "</before>"] if before else []), "<document>", body, "</document>"])

    def split(self, most_cost: float) -> list["Excerpt"]:
        """Split into parts of at most this cost.

        A cut leaves a part at least half full. It falls at a page's end if it can, else outside a table, else between
        rows.
        """
        ends = list(accumulate(map(self._cost, self.lines), initial=0))
        parts, start = [], 0
        while start < len(ends) - 1:
            end = max(bisect_right(ends, ends[start] + most_cost) - 1, start + 1)
            if end < len(ends) - 1:
                end = max(range(end, (start + end) // 2, -1), key=lambda at: self._fitness_of_cut(self.start + at))
            parts.append(replace(self, start=self.start + start, end=self.start + end))
            start = end
        return parts

    def _cost(self, line: TextLine) -> int:
        may_be_row = self.per_row and line.numbers >= (1 if line.header else 2)
        return 3 * line.tokens + self.per_row if may_be_row else line.tokens  # It comes back as quote and as value.

    def _fitness_of_cut(self, at: int) -> tuple[bool, bool]:
        return self.document[at - 1].page != self.document[at].page, not self.document[at].header

    def _lead_in(self) -> list[TextLine]:
        first, tokens = self.start, 0
        while first and tokens < LEAD_IN:
            first -= 1
            tokens += self.document[first].tokens
        return self.document[first : self.start]


def _lines(number: int, page: PageReading) -> list[TextLine]:
    lines: list[TextLine] = []
    header = ""
    for raw in (page.markdown or " ".join(word.text for word in page.words)).splitlines():
        text = inert(raw.replace("<br>", " ").strip())
        header = header if text.startswith("|") else ""
        if _TABLE_RULE.fullmatch(text):
            header = header or (lines[-1].text if lines else "")
        elif text:
            pieces = textwrap.wrap(text, LONGEST_LINE, break_on_hyphens=False) if text[LONGEST_LINE:] else [text]
            lines += [TextLine(number, piece, estimate(piece), len(_NUMBER.findall(piece)), header) for piece in pieces]
    return lines
