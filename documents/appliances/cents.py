"""Cents that are printed small and raised, with or without a decimal mark."""

import re
from collections.abc import Iterable

from documents.appliances import layout
from documents.appliances.results import Word

SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
PLAIN = {raised: plain for plain, raised in SUPERSCRIPTS.items()}
UNITS = r"(?<![\d.,])\d+(?:[.,'’]\d{3})*[.,]?"
_ENDS_IN_UNITS = re.compile(rf"{UNITS}[$€£]?$")
_CENTS = re.compile(r"(\d\d|[⁰¹²³⁴-⁹]{2})[^\w.,]{0,2}")
_WRITTEN_RAISED = re.compile(rf"({UNITS})([$€£]?) ?([⁰¹²³⁴-⁹]{{2}})(?![⁰¹²³⁴-⁹])")
_COMMA_IS_DECIMAL = re.compile(r"\d,\d\d(?![\d.,])|\d\.\d{3}(?!\d)")
_POINT_IS_DECIMAL = re.compile(r"(?<![\d.])\d+\.\d\d(?![\d.])|\d,\d{3}(?!\d)")


def joined(words: list[Word], aspect: float) -> list[Word]:
    """Join raised cents to their units with a decimal mark. The words come in the order in which they are drawn."""
    words = _with_superscripts(words, aspect)
    if not _WRITTEN_RAISED.search(" ".join([word.text for word in words])):
        return words
    usual = _decimal_mark(word.text for word in words)
    return [word._replace(text=with_decimal_marks(word.text, usual)) for word in words]


def with_decimal_marks(text: str, usual: str = ".") -> str:
    """Writes superscript cents as plain ones, after the `usual` mark unless their units are grouped with it."""

    def amount(match: re.Match[str]) -> str:
        units, currency, raised = match.groups()
        mark = "" if units[-1] in ".," else _decimal_mark([units], usual)
        return units + mark + raised.translate(PLAIN) + currency

    return _WRITTEN_RAISED.sub(amount, text)


def _with_superscripts(words: list[Word], aspect: float) -> list[Word]:
    """Adds each word of two raised digits to the number before it, as superscript characters."""
    merged: list[Word] = []
    for word in words:
        if merged and _CENTS.fullmatch(word.text) and _are_cents_of(word, merged[-1], aspect):
            units = merged.pop()
            confidence = units.confidence and min(units.confidence, word.confidence or 0)
            word = Word(units.text + word.text.translate(SUPERSCRIPTS), layout.union([units.box, word.box]), confidence)
        merged.append(word)
    return merged


def _are_cents_of(cents: Word, units: Word, aspect: float) -> bool:
    (left, top, _, bottom), (_, upper, end, lower) = cents.box, units.box
    height = lower - upper
    follows = -0.4 * height < (left - end) * aspect < 0.6 * height and abs(lower - bottom) < 0.8 * height
    is_raised = bottom - top < 0.88 * height and lower - bottom > 0.17 * height
    return follows and (is_raised or not cents.text[0].isdecimal()) and bool(_ENDS_IN_UNITS.search(units.text))


def _decimal_mark(texts: Iterable[str], otherwise: str = ".") -> str:
    text = " ".join(texts)
    commas, points = len(_COMMA_IS_DECIMAL.findall(text)), len(_POINT_IS_DECIMAL.findall(text))
    return otherwise if commas == points else "," if commas > points else "."
