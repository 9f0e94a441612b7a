"""Dates in figures or with a month's name, in the document's language or one of `LANGUAGES`."""

import datetime
import re
from collections.abc import Iterator
from typing import Final

from babel.dates import get_month_names

from extraction.memo import loaded_once
from extraction.parsing.spans import Conventions, Span, fold, stretches_with_figures

LANGUAGES = ("en", "de", "fr", "nl", "es", "it")
_WIDTHS: Final = ("abbreviated", "wide")
_CONTEXTS: Final = ("format", "stand-alone")
_OTHER_MONTHS = {"sept": 9, "janner": 1, "jaen": 1, "mrz": 3, "maerz": 3, "marz": 3, "set": 9, "0ct": 10, "n0v": 11}

_ORDINAL = r"(?:st|nd|rd|th|er|º|°|ª)?"
_MONTH = r"(?P<month>(?:[^\W\d_]|0(?=ct))[^\W\d_]{2,12})"
_YEAR = r"(?P<year>(?:19|20)\d\d(?!\d)|\d\d(?![.,:]?\d))"
_TIME_FOLLOWS = r"(?=\d\d?:\d\d)"  # OCR often drops the space between a date and its time.
IN_FIGURES = re.compile(
    rf"""(?=\d)(?<!\d)(?<!\d\.)(?:(?<!\d[/-])|(?=\d\d?\.)|(?<=-)(?=\d\d?/))
    (?P<a>(?:19|20)\d\d|\d\d?)\ ?(?P<mark>[./-])\ ?(?P<b>\d\d?)\ ?(?P=mark)\ ?
    (?P<c>(?:19|20)\d\d|\d\d?)(?:(?!\d|(?P=mark)\d{{3}}|\.\d\d?(?![\d.]))|{_TIME_FOLLOWS})""",
    re.VERBOSE,
)
_WITH_NAME = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?<![\d.,])(?P<day>\d\d?) ?{_ORDINAL}[ ./-]{{0,2}}(?:day of |of |de )?"
        rf"{_MONTH}[ .,/'’-]{{0,3}}(?:del? )?{_YEAR}",
        rf"(?<![^\W\d_]){_MONTH}[ ./-]{{0,2}}(?P<day>\d\d?) ?{_ORDINAL}(?: ?[,.] ?|[ /'’-]{{1,2}}){_YEAR}",
    )
]
_DAY_THEN_YEAR = re.compile(r"\d\D{1,40}+\d\d")  # Only a text with this and a word can match one of those.
_WORD = re.compile(r"[^\W\d_]{2}")
_FROM_THE_YEAR = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?<!\d)(?P<year>20\d\d)(?:[ ./-]|\. | m\. ){_MONTH}(?:[ ./-]|\. )(?P<day>\d\d?)(?!\d)",
        rf"(?<!\d)(?P<year>20\d\d)\. ?gada (?P<day>\d\d?)\. ?{_MONTH}",
        r"(?P<year>20\d\d) ?[年년] ?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?[日일]",
        r"(?<![\w/-])(?P<year>20[0-4]\d)(?P<month>[01]\d)(?P<day>[0-3]\d)(?:(?![\w/-])|(?=/\d{6}\b))",
    )
]
_SHORT_TEXT = 200  # Characters.
_OF_REIWA = re.compile(
    r"(?:令和 ?|\bR)(?P<year>\d\d?)(?: ?年 ?|\.)(?P<month>\d\d?)(?: ?月 ?|\.)(?P<day>\d\d?)(?!\d)(?: ?日)?"
)
_BEFORE_REIWA = 2018  # Japan counts the years of that era from 2019.


def find_dates(text: str, conventions: Conventions) -> Iterator[Span]:
    if len(text) <= _SHORT_TEXT:
        yield from _find_dates(text, conventions)
        return
    for start, end in stretches_with_figures(text):
        for span in _find_dates(text[start:end], conventions):
            yield Span(start + span.start, start + span.end, span.values)


def _find_dates(text: str, conventions: Conventions) -> Iterator[Span]:
    spans = [Span(*match.span(), _in_figures(match, conventions)) for match in IN_FIGURES.finditer(text)]
    for era in _OF_REIWA.finditer(text) if conventions.country == "JP" else ():
        spans.append(Span(*era.span(), _dates((str(_BEFORE_REIWA + int(era["year"])), era["month"], era["day"]))))
    patterns = _WITH_NAME if _DAY_THEN_YEAR.search(text) and _WORD.search(text) else []
    for pattern in patterns + _FROM_THE_YEAR if "20" in text else patterns:
        position = 0
        while match := pattern.search(text, position):
            values = _dates((match["year"], _month(match["month"], conventions.language), match["day"]))
            spans.append(Span(*match.span(), values))
            position = match.end() if values else match.start() + 1
    end = 0
    for span in sorted(spans):
        if span.values and span.start >= end:
            end = span.end
            yield span


def _in_figures(match: re.Match[str], conventions: Conventions) -> list[str]:
    a, b, c = match["a"], match["b"], match["c"]
    if len(a) == 4:
        return (_dates((a, b, c)) or _dates((a, c, b))) if len(c) <= 2 else []
    if len(c) == 1:
        return []
    year_first = _dates((a, b, c)) if len(a) == len(c) == 2 and conventions.year_first is not False else []
    if year_first and conventions.year_first:
        return year_first
    day_first = conventions.day_first
    if day_first is None and match["mark"] == ".":
        day_first = True
    orders = [(c, b, a), (c, a, b)]
    values = _dates(*(reversed(orders) if day_first is False else orders))
    return list(dict.fromkeys(year_first + (values if day_first is None else values[:1])))


def _dates(*triples: tuple[str, str | int, str]) -> list[str]:
    values = []
    for year, month, day in triples:
        century = 0 if len(year) == 4 else 2000 if int(year) < 60 else 1900
        try:
            values.append(datetime.date(century + int(year), int(month), int(day)).isoformat())
        except ValueError:
            continue
    return list(dict.fromkeys(values))


def _month(name: str, language: str) -> int:
    """0 when the word names no month. An issuer's software may write months in another language than its labels."""
    if name.isdecimal():
        return int(name)
    key = fold(name)
    others = (_months(other).get(key) for other in (language, *LANGUAGES))
    return _OTHER_MONTHS.get(key) or next(filter(None, others), 0)


@loaded_once
def _months(language: str) -> dict[str, int]:
    tables = (get_month_names(width, context, language) for width in _WIDTHS for context in _CONTEXTS)
    return {fold(name).rstrip("."): number for table in tables for number, name in table.items()}
