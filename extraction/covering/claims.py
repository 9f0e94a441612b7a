"""Finds what a covering text says about payment: accounts, amounts, due dates, or that nothing is to be paid."""

import re
import tomllib
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from itertools import pairwise
from pathlib import Path

from extraction.parsing import Conventions, Span, find_all, fold, squash
from prompts.fields import Kind

REACH = 30  # Characters between a label and its value.
_PASSAGE_END = re.compile(r"\n\s*\n|[.!?]\s*\n")
_CENTS = re.compile(r"[.,](\d\d|-+)$")
_ACCOUNT_NUMBER = re.compile(r"\d(?:[ -]?\d){5,}")
_LOWER_CASE_IBAN = re.compile(r"\b[a-z]{2}\d\d(?: ?[a-z0-9]){11,30}")
_NO_CONVENTIONS = Conventions()  # A mail is too short to settle them, so each meaning of a value counts.


def says(what: str, text: str) -> bool:
    """Return whether the text has one of the phrases that words.toml lists under this name."""
    return bool(_phrases(what).search(fold(text)))


def ibans_in(text: str) -> set[str]:
    plain = re.sub(r"[^\S\n]", " ", text)
    lines = [plain, *(found.upper() for found in _LOWER_CASE_IBAN.findall(plain))]
    return {span.values[0] for span in find_all(Kind.IBAN, "\n".join(lines), _NO_CONVENTIONS)}


def account_numbers_in(text: str) -> set[str]:
    """Return the digits of each number that is labelled as a bank account."""
    found = (_ACCOUNT_NUMBER.search(after) for after in _after("account", text, REACH + 50))
    return {squash(number[0]) for number in found if number and number.start() <= REACH}


def due_dates_in(text: str) -> list[set[str]]:
    """Return each labelled due date, as the days that it can mean."""
    found = (find_all(Kind.DATE, after, _NO_CONVENTIONS) for after in _after("falling_due", text, REACH + 20))
    return [set(dates[0].values) for dates in found if dates and dates[0].start <= REACH // 3]


def amounts_in(text: str) -> Iterator[set[Decimal]]:
    """Yield each sum of money that may be asked for, as the values that it can mean."""
    for passage in _PASSAGE_END.split(text):
        for line_before, line in pairwise(["", *passage.splitlines()]):
            asks_to_pay = says("paying", f"{line_before} {line}")
            if says("not_owed", line):
                continue
            currencies = find_all(Kind.CURRENCY, line, _NO_CONVENTIONS)
            edges = {edge for currency in currencies for edge in (currency.start, currency.end)}
            for span in find_all(Kind.AMOUNT, line, _NO_CONVENTIONS):
                has_currency = bool(edges & {span.start - 1, span.start, span.end, span.end + 1})
                has_cents = bool(_CENTS.search(line[span.start : span.end]))
                if asks_to_pay + has_currency + has_cents >= 2:
                    yield _sizes(span)


def numbers_in(text: str) -> set[Decimal]:
    return {size for span in find_all(Kind.NUMBER, text, _NO_CONVENTIONS) for size in _sizes(span)}


def dates_in(text: str) -> set[str]:
    return {day for span in find_all(Kind.DATE, text, _NO_CONVENTIONS) for day in span.values}


def _sizes(span: Span) -> set[Decimal]:
    return {abs(Decimal(value)) for value in span.values}


def _after(label: str, text: str, length: int) -> list[str]:
    folded = fold(text)
    return [folded[match.end() : match.end() + length] for match in _phrases(label).finditer(folded)]


@cache
def _phrases(name: str) -> re.Pattern[str]:
    phrases = tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))[name]
    return re.compile(rf"\b(?:{'|'.join(phrases)})")
