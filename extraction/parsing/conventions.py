"""Settles a document's language, country, decimal mark and order of day and month from its own text."""

import re
import tomllib
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from documents.appliances.results import PageReading
from extraction.parsing.dates import IN_FIGURES
from extraction.parsing.spans import Conventions, fold

SAMPLE = 12_000  # Characters from each end of a long document.
_CENTS = re.compile(r"(?<![\d.,])\d{1,3}(?:[.,' ]?\d{3}){0,4}([.,])\d\d(?![.,/-]?\d)")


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
        + sum(bool(re.search(p, text)) for p in cues["patterns"])
        for country, cues in _cues()["countries"].items()
    }
    return {country: count for country, count in votes.items() if count}


def _decimal_mark(text: str, language: str) -> str | None:
    marks = Counter(_CENTS.findall(text))
    if marks["."] != marks[","]:
        return marks.most_common(1)[0][0]
    return None if marks or language in ("en", "ms") else ","


def _day_first(text: str, language: str, countries: dict[str, int]) -> bool | None:
    orders = set()
    for match in IN_FIGURES.finditer(text):
        first, second = int(match["a"]), int(match["b"])
        if len(match["c"]) > 1 and 1 <= min(first, second) <= 12 < max(first, second) <= 31:
            orders.add(first > 12)
    if orders:
        return orders.pop() if len(orders) == 1 else None
    american = countries.get("US", 0)
    if language != "en":
        return None if american else True
    # An English document crosses borders, so one hint at a country is too little, and so are hints both ways.
    elsewhere = max((count for country, count in countries.items() if country not in ("US", "CA")), default=0)
    if american and not elsewhere and "CA" not in countries and (american > 1 or "$" in text):
        return False
    return True if elsewhere > max(1, 2 * american) and (not american or "$" not in text) else None
