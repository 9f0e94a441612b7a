"""Settles a document's language, country, decimal mark and order of day and month from its own text."""

import datetime
import re
import tomllib
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from documents.appliances.results import PageReading
from extraction.parsing.dates import IN_FIGURES, find_dates
from extraction.parsing.spans import Conventions, fold

SAMPLE = 12_000  # Characters from each end of a long document.
_CENTS = re.compile(r"(?<![\d.,])\d{1,3}(?:[.,' ]?\d{3}){0,4}([.,])(?:\d\d|-)(?![.,/-]?\d)")
_TERMS = re.compile(r"(?i)\bnet ([1-9]\d?)\b|\b([1-9]\d?) days\b")


def conventions_of(pages: Sequence[PageReading]) -> Conventions:
    ends = pages if len(pages) <= 8 else [*pages[:5], *pages[-3:]]
    text = "\n".join(" ".join(word.text for word in page.words) or page.markdown for page in ends)
    if len(text) > 2 * SAMPLE:
        text = f"{text[:SAMPLE]}\n{text[-SAMPLE:]}"
    words = set(re.findall(r"[^\W\d_]+", fold(text)))
    language = _language(words)
    countries = _countries(text, words)
    country = max(countries, key=countries.__getitem__, default=None)
    if language != "en" and country not in _cues()["languages"][language]["countries"]:
        country = _cues()["languages"][language]["countries"][0]
    return Conventions(language, _decimal_mark(text, language), _day_first(text, language, countries), country)


@cache
def _cues() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("cues.toml").read_text("utf-8"))


def _language(words: set[str]) -> str:
    votes = {name: len(words.intersection(cues["words"].split())) for name, cues in _cues()["languages"].items()}
    best = max(votes, key=votes.__getitem__)
    return best if votes[best] >= 2 else "en"


def _countries(text: str, words: set[str]) -> dict[str, int]:
    """How many different things point to each country."""
    votes = {
        country: len(words.intersection(cues["words"].split()))
        + sum(bool(_compiled(pattern).search(text)) for pattern in cues["patterns"])
        for country, cues in _cues()["countries"].items()
    }
    return {country: count for country, count in votes.items() if count}


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """With its opening letters before the word boundary, a pattern is found by a quick search for them."""
    return re.compile(re.sub(r"^\\b([A-Z]+)(?![?*{A-Z])", r"\1(?<!\\w\1)", pattern))


def _decimal_mark(text: str, language: str) -> str | None:
    marks = Counter(_CENTS.findall(text))
    if marks["."] != marks[","]:
        return marks.most_common(1)[0][0]
    if marks or (language in ("en", "ms") and re.search(r"\d\.\d{3}\b", text)):
        return None
    return "." if language in ("en", "ms") else ","


def _day_first(text: str, language: str, countries: dict[str, int]) -> bool | None:
    dates = [match for match in IN_FIGURES.finditer(text) if " " not in match[0] and len(match["c"]) > 1]
    # Points say day first by themselves, and nothing about the dates that are written otherwise.
    dates = [match for match in dates if match["mark"] != "."] or dates
    pairs = [(int(match["a"]), int(match["b"])) for match in dates]
    orders = {first > 12 for first, second in pairs if 1 <= min(first, second) <= 12 < max(first, second) <= 31}
    orders = orders or _orders_by_other_dates(text, dates)
    if orders:
        return orders.pop() if len(orders) == 1 else None
    american = countries.get("US", 0)
    if language != "en":
        return None if american else True
    # An English document crosses borders, so one hint at a country is too little, and so are hints both ways.
    elsewhere = max((count for country, count in countries.items() if country not in ("US", "CA")), default=0)
    if american > 2 * max(elsewhere, countries.get("CA", 0)) and (american > 1 or "$" in text):
        return False
    return True if elsewhere > max(1, 2 * american) and (not american or "$" not in text) else None


def _orders_by_other_dates(text: str, dates: list[re.Match[str]]) -> set[bool]:
    """The orders in which a date in figures is one that is also spelled out, or two are the printed terms apart."""
    quotes = list(dict.fromkeys(match[0] for match in dates if len(match["a"]) < 4))[:10]
    unknown = Conventions()
    if not any(len(span.values) > 1 for quote in quotes for span in find_dates(quote, unknown)):
        return set()
    spelled = {span.values[0] for span in find_dates(text, unknown) if text[span.start : span.end] not in quotes}
    terms = {int(days) for found in _TERMS.findall(text) for days in found if days}
    orders = set()
    for order in (True, False):
        spans = (span for quote in quotes for span in find_dates(quote, Conventions(day_first=order)))
        days = {datetime.date.fromisoformat(span.values[0]) for span in spans}
        if any(day.isoformat() in spelled for day in days) or any((b - a).days in terms for a in days for b in days):
            orders.add(order)
    return orders if len(orders) == 1 else set()
