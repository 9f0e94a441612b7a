"""Notices that a document shows money or a deadline, whatever its type and language."""

import datetime
import re
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from documents.appliances.results import PageReading
from extraction.parsing import Conventions, Span, conventions_of, find_all, fold
from prompts.fields import Kind

NEAR = 80  # Characters between a word and the figure that it is about.
LONGEST_NOTICE = datetime.timedelta(days=366)
FIGURES_OF_A_SUM = 3  # With no word and no currency to go by, fewer figures may be anything.
_LIKE_MONEY = re.compile(r"[.,]\d\d$|[.,'’]\d{3}$|[.,][-–—]+$")
_IN_A_CODE = re.compile(r"\d[-/]$")
_UNIT = re.compile(r" ?(?:[kmc]?[gmlt][²³23]?|h|x|std|stk?|pcs|kwh?|°c?)\b", re.IGNORECASE)
_IN_A_SENTENCE = re.compile(r"(?:[^\W\d_]+,? ){4}$")


def shows_money_or_deadline(pages: Sequence[PageReading]) -> bool:
    """Whether a person should see these pages, although no schema reads them."""
    conventions = conventions_of(pages)
    texts = (" ".join(word.text for word in page.words) or page.markdown for page in pages)
    return any(_shows_money(text, conventions) or _shows_deadline(text, conventions) for text in texts)


def _shows_money(text: str, conventions: Conventions) -> bool:
    """A figure beside a currency, or figures written like money: several, or one with an IBAN or a word for paying."""
    numbers = find_all(Kind.AMOUNT, text, conventions)
    amounts = [number for number in numbers if not _IN_A_CODE.search(text[max(number.start - 2, 0) : number.start])]
    starts = {amount.start - space for amount in amounts for space in (0, 1)}
    ends = {amount.end + space for amount in amounts for space in (0, 1)}
    for start, end, _ in find_all(Kind.CURRENCY, text, conventions):
        if start in ends or (end in starts and not text[start - 1 : start].isdecimal()):
            return True
    figures = [one for one in amounts if _LIKE_MONEY.search(text[one.start : one.end].rstrip("-)"))]
    figures = [one for one in figures if not _UNIT.match(text, one.end)]
    if len(figures) >= FIGURES_OF_A_SUM or (figures and find_all(Kind.IBAN, text, conventions)):
        return True
    return any(_is_near("payment", text, figure) for figure in figures)


def _shows_deadline(text: str, conventions: Conventions) -> bool:
    """A word of deadline beside a date or a span of time, or a sentence with a day after the first date."""
    dates = find_all(Kind.DATE, text, conventions)
    if any(_is_near("deadline", text, span) for span in (*dates, *find_all(Kind.DURATION, text, conventions))):
        return True
    if dates and (_words("deadline_unspaced").search(text) or _counts_days(text)):
        return True
    days = [datetime.date.fromisoformat(date.values[0]) for date in dates]
    return any(
        datetime.timedelta() < day - days[0] <= LONGEST_NOTICE and _IN_A_SENTENCE.search(_before(text, date))
        for day, date in zip(days, dates, strict=True)
    )


def _counts_days(text: str) -> bool:
    """Say whether a number follows a word of deadline, as in "within 14 days", whatever the unit's language."""
    folded = fold(text)
    return any(re.match(r"\w* \d{1,3} \w", folded[hit.end() :][:20]) for hit in _words("deadline").finditer(folded))


def _before(text: str, span: Span) -> str:
    return text[max(span.start - NEAR, 0) : span.start]


def _is_near(words: str, text: str, span: Span) -> bool:
    return bool(_words(words).search(fold(_before(text, span) + text[span.start : span.end + NEAR // 2])))


@cache
def _words(name: str) -> re.Pattern[str]:
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))[name]
    words = [word.strip() for word in listed.split(",")]
    if name.endswith("_unspaced"):
        return re.compile("|".join(words))
    patterns = (re.escape(fold(word).rstrip(".")) + r"\b" * word.endswith(".") for word in words)
    return re.compile(rf"\b(?:{'|'.join(patterns)})")
