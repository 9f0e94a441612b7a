"""Settles a document's language, country, decimal mark and order of day, month and year from its own text."""

import datetime
import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from documents.appliances.results import PageReading
from extraction.memo import loaded_once, once_per_document
from extraction.parsing.currencies import OUTWEIGHS, named_currencies
from extraction.parsing.dates import IN_FIGURES, find_dates
from extraction.parsing.spans import Conventions, fold, stretches_with_figures

WITH_MILLS = frozenset({"BHD", "KWD", "OMR", "JOD", "TND", "LYD"})
NOT_DAY_FIRST = ("US", "CA", "PH", "JP", "CN", "KR", "TW")
ISSUER_HINT = 3  # What a tax number or bank code that only an issuer prints is worth.
SAMPLE = 12_000  # Characters from each end of a long document.
_CENTS = re.compile(r"(?<![\d.,])\d{1,3}(?:[.,' ]?\d{3}){0,4}([.,])(?:\d\d|-)(?![.,/-]?\d)")
_MILLS = re.compile(r"(?<![\d.,])\d{1,3}(?:[.,' ]?\d{3}){0,4}([.,])\d{3}(?![.,/-]?\d)")
_WORD = re.compile(r"[^\W\d_]+")
_YEAR = re.compile(r"(?<![\d.,])20([0-4]\d)(?![.,]?\d)")
_TERMS = re.compile(r"(?i)\bnet ([1-9]\d?)\b|\b([1-9]\d?) days\b")


@once_per_document
def conventions_of(pages: Sequence[PageReading]) -> Conventions:
    ends = pages if len(pages) <= 8 else [*pages[:5], *pages[-3:]]
    text = "\n".join(" ".join(word.text for word in page.words) or page.markdown for page in ends)
    if len(text) > 2 * SAMPLE:
        text = f"{text[:SAMPLE]}\n{text[-SAMPLE:]}"
    words = set(_WORD.findall(fold(" ".join(set(text.split())))))
    figures = "\n".join(text[start:end] for start, end in stretches_with_figures(text))
    language = _language(words)
    countries = _countries(text, figures, words)
    country = max(countries, key=countries.__getitem__, default=None)
    spoken_in = _cues()["languages"][language]["countries"]
    if language != "en" and country not in spoken_in:
        country = max(spoken_in, key=lambda one: countries.get(one, 0))
    hints = _homes(text, language, countries)
    settled = Conventions(language, country=country, countries=tuple(hints.items()))
    currencies = named_currencies(text, settled)
    mark_of_mills = _mark_of_mills(figures, language, currencies)
    return replace(
        settled,
        decimal_mark=mark_of_mills or _decimal_mark(figures, language, country),
        day_first=_day_first(figures, language, countries, has_dollars="$" in text),
        year_first=_year_first(figures, hints),
        named_currencies=currencies,
        decimals=3 if mark_of_mills else 2,
    )


@loaded_once
def _cues() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("cues.toml").read_text("utf-8"))


@loaded_once
def _words_of(table: str) -> dict[str, frozenset[str]]:
    """Return the words of each language or country."""
    return {name: frozenset(fold(cues["words"]).split()) for name, cues in _cues()[table].items()}


@loaded_once
def _country_patterns(key: str) -> list[tuple[str, re.Pattern[str]]]:
    return [(name, _compiled(pattern)) for name, cues in _cues()["countries"].items() for pattern in cues.get(key, ())]


def _language(words: set[str]) -> str:
    votes = {name: len(words & own) for name, own in _words_of("languages").items()}
    best = max(votes, key=votes.__getitem__)
    return best if votes[best] >= 2 else "en"


def _countries(text: str, figures: str, words: set[str]) -> dict[str, int]:
    """How many different things point to each country. `figures` are the stretches of the text around digits."""
    votes = {country: len(words & own) for country, own in _words_of("countries").items()}
    for key, searched in (("patterns", text), ("in_lower_case", text.lower()), ("with_figures", figures)):
        for country, pattern in _country_patterns(key):
            if pattern.search(searched):
                votes[country] += 1
    return {country: count for country, count in votes.items() if count}


def _homes(text: str, language: str, countries: dict[str, int]) -> dict[str, int]:
    """The hints at each country, weighed by how well they tell where the issuer and its bank are."""
    homes, spoken_in = Counter(countries), _cues()["languages"][language]["countries"]
    if language != "en" and len(spoken_in) == 1:
        homes.update(spoken_in)
    lowered = text.lower()
    for country, cues in _cues()["countries"].items():
        if "issuer" in cues and _shows_an_issuer(cues, text, lowered):
            homes[country] += ISSUER_HINT
        if "shared" in cues and len(countries) > 1 and _compiled(cues["shared"]).search(text):
            homes[country] -= 1
    return dict(+homes)


def _shows_an_issuer(cues: dict[str, Any], text: str, lowered: str) -> bool:
    has_bank_code = "bank_code" in cues and re.search(cues["bank_code"], lowered)
    return bool(has_bank_code) or any(_compiled(pattern).search(text) for pattern in cues["issuer"])


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """Compile a pattern with its opening letters before the word boundary, which makes searching quick."""
    return re.compile(re.sub(r"^\\b([A-Za-z0-9]+)(?![?*+{])", r"\1(?<!\\w\1)", pattern))


def _mark_of_mills(text: str, language: str, currencies: frozenset[str]) -> str | None:
    """The decimal mark of a document in a currency with three decimals, such as the Kuwaiti dinar."""
    marks = Counter(_MILLS.findall(text) if currencies & WITH_MILLS else ())
    if not marks or marks.total() < len(_CENTS.findall(text)):
        return None
    mark = marks.most_common(1)[0][0]
    return mark if mark == "." or language != "en" or "TND" in currencies else None  # "KWD 1,250" is whole dinars.


def _decimal_mark(text: str, language: str, country: str | None) -> str | None:
    marks = Counter(_CENTS.findall(text))
    if marks["."] != marks[","]:
        return marks.most_common(1)[0][0]
    if marks or (language in ("en", "ms") and re.search(r"\d\.\d{3}\b", text)):
        return None
    return "." if language in ("en", "ms") or country in _cues()["decimal_point"] else ","


def _year_first(text: str, countries: dict[str, int]) -> bool | None:
    """Whether dates of three pairs of digits open with the year: by the years that the text spells out, by how close
    together its dates lie, and by the custom of its country."""
    short = [match for match in IN_FIGURES.finditer(text) if len(match["a"]) <= 2 and len(match["c"]) == 2]
    triples = {(int(match["a"]), int(match["b"]), int(match["c"])) for match in short if len(match["a"]) == 2}
    triples = {(a, b, c) for a, b, c in triples if a != c and a and 1 <= b <= 12 and 1 <= c <= 31}
    if not triples:
        return False
    firsts, _, lasts = zip(*triples, strict=True)
    years = {int(year) for year in _YEAR.findall(text)}
    custom = max((count for country, count in countries.items() if country in _cues()["year_first"]), default=0)
    fits = [_are_near(years, firsts), _are_near(years, lasts)]
    if fits[0] == fits[1]:
        fits = [max(firsts) - min(firsts) <= 1, max(lasts) - min(lasts) <= 1]
    if custom * OUTWEIGHS <= max(countries.values(), default=0):
        return None if fits == [True, False] and (len(triples) > 1 or years.issuperset(firsts)) else False
    if fits[0] != fits[1]:
        return fits[0]
    is_dashed = all(match["mark"] == "-" for match in short)
    return True if is_dashed and max(countries, key=countries.__getitem__) == "SE" else None


def _are_near(years: set[int], figures: Iterable[int]) -> bool:
    return all(years & {figure - 1, figure, figure + 1} for figure in figures)


def _day_first(text: str, language: str, countries: dict[str, int], *, has_dollars: bool) -> bool | None:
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
    elsewhere = max((count for country, count in countries.items() if country not in NOT_DAY_FIRST), default=0)
    if american > 2 * max(elsewhere, countries.get("CA", 0)) and (american > 1 or has_dollars):
        return False
    return True if elsewhere > max(1, 2 * american) and (not american or not has_dollars) else None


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
