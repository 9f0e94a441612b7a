"""The keys by which the lessons about a document's issuer are found among all others."""

import hashlib
import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from documents.appliances.results import PageReading
from extraction.builtin.lexicon import common_words
from extraction.parsing import Conventions, find_all, squash
from extraction.parsing.signs import lines_of
from prompts.fields import Kind

TOP_LINES, FOOT_LINES = 5, 2
MAX_KEYS = 30
FEWEST_DIGITS = 6  # Of a VAT id or an IBAN.
_DOMAIN = re.compile(r"(?:@|www\.)([\w.-]{4,60})", re.IGNORECASE)
_LONG_NUMBER = re.compile(r"(?<![\d.,/-])\d[\d -]{6,16}\d(?![\d.,/])")


@dataclass
class Stationery:
    """What an issuer prints on each of its documents, as the first page with text has it."""

    pages: Sequence[PageReading]

    @cached_property
    def lines(self) -> list[str]:
        page = next((page for page in self.pages if page.words), None)
        return [segment.text for line in lines_of(page.words, page.aspect) for segment in line.segments] if page else []

    @cached_property
    def vat_ids(self) -> list[str]:
        return self._codes(Kind.VAT_ID)

    @cached_property
    def ibans(self) -> list[str]:
        return self._codes(Kind.IBAN)

    def keys(self, without: Container[str] = ()) -> list[str]:
        """Return the hashes of its marks, but for those in `without`."""
        kept = [mark for mark in self._marks if mark not in without][:MAX_KEYS]
        return [hashlib.sha256(mark.encode()).hexdigest()[:16] for mark in kept]

    @cached_property
    def _marks(self) -> list[str]:
        """Its letterhead, foot, accounts, domains and long numbers, each squashed."""
        titles = common_words()[0].phrases
        wordy = [mark for mark in map(squash, self.lines) if sum(map(str.isalpha, mark)) > 3 and mark not in titles]
        codes = map(squash, [*self.vat_ids, *self.ibans, *self._numbers()])
        return list(dict.fromkeys([*wordy[:TOP_LINES], *wordy[-FOOT_LINES:], *codes]))

    def _codes(self, kind: Kind) -> list[str]:
        with_digits = (text for text in self.lines if sum(map(str.isdecimal, text)) >= FEWEST_DIGITS)
        return [span.values[0] for text in with_digits for span in find_all(kind, text, Conventions())]

    def _numbers(self) -> Iterator[str]:
        for text in self.lines:
            yield from _DOMAIN.findall(text)
            yield from _LONG_NUMBER.findall(text)
