"""Values as a clerk reads and types them."""

import datetime
import re
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Self

from babel import Locale, UnknownLocaleError, dates, numbers
from django.http import HttpRequest
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.utils.translation.trans_real import parse_accept_lang_header

from extraction.parsing import Conventions, Span, find_all, parse
from prompts.catalog import FieldSpec
from prompts.fields import NUMERIC, Kind
from review.sentences import label

_EXAMPLES = {
    Kind.AMOUNT: "1234.56",
    Kind.NUMBER: "2.5",
    Kind.DATE: "2026-03-31",
    Kind.DURATION: "2 years",
    Kind.CURRENCY: "EUR",
    Kind.IBAN: "DE89370400440532013000",
    Kind.VAT_ID: "DE123456789",
}


@dataclass(frozen=True)
class Notation:
    locale: Locale  # Of the page.
    native: Locale | None = None  # The browser's first choice, where that is another language than the page's.

    @classmethod
    def of(cls, request: HttpRequest) -> Self:
        """Choose the notation for a request: the page's language, in the country that the browser names for it."""
        language = get_language()
        tags = [tag for tag, _weight in parse_accept_lang_header(request.headers.get("Accept-Language", ""))]
        locale = _locale(next((tag for tag in tags if tag.startswith(f"{language}-")), language), language)
        first = _locale(tags[0], language) if tags else locale
        return cls(locale, first if first.language != locale.language else None)

    @property
    def tag(self) -> str:
        return str(self.locale).replace("_", "-")

    def show(self, spec: FieldSpec, value: str | None) -> str:
        if value is None:
            return ""
        if spec.kind in NUMERIC:
            return self._number(value)
        if spec.kind is Kind.DATE:
            return dates.format_date(datetime.date.fromisoformat(value), "medium", self.locale)
        if spec.kind is Kind.IBAN:
            return " ".join(re.findall(".{1,4}", value))
        return label(value) if spec.kind is Kind.CHOICE else value

    def meanings(self, spec: FieldSpec, typed: str) -> list[str]:
        """Return the values that typed text can mean: none, one, or several. All of the text must be understood."""
        text = " ".join(typed.split())
        if spec.kind is Kind.CHOICE:
            return [text] if text in spec.choices else []
        if spec.kind in (Kind.IBAN, Kind.VAT_ID):
            code = re.sub(r"[ .-]", "", text).upper()
            return [code] if re.fullmatch(r"(?=.*\d)[A-Z0-9/]{5,34}", code) else []
        if spec.kind is Kind.CURRENCY:
            return parse(spec.kind, text.upper(), Conventions(country=self.locale.territory))
        if spec.kind not in _EXAMPLES:
            return [text]
        if spec.kind is Kind.AMOUNT and len(terms := text.lstrip("+").split("+")) > 1:
            amounts = [self.meanings(spec, term) for term in terms]
            return [str(sum(Decimal(one[0]) for one in amounts))] if all(len(one) == 1 for one in amounts) else []
        conventions = self._conventions(text)
        spans = find_all(spec.kind, text, conventions)
        return spans[0].values if len(spans) == 1 and _is_all(spans[0], text, conventions) else []

    def advice(self, spec: FieldSpec) -> str:
        """Say how to write a value, for typed text that could not be read."""
        if spec.kind not in _EXAMPLES:
            return _("This is not one of the choices.")
        return _("That cannot be read. Write it like this: %s") % self.show(spec, _EXAMPLES[spec.kind])

    def _number(self, value: str) -> str:
        """Format a number with its stored decimals.

        A whole number gets no thousands separator, which could be taken for a decimal mark.
        """
        places = len(value.partition(".")[2])
        pattern = f"#,##0.{'0' * places}" if places else "0"
        return numbers.format_decimal(Decimal(value), pattern, self.locale) if len(value) < 25 else value

    def _conventions(self, text: str) -> Conventions:
        """Leave open whatever the page's locale and the clerk's own write differently, so that the desk asks.

        English pages are also what everyone gets whose language is missing. They spell the month out, so there the
        clerk's own order of day and month holds.
        """
        native = self.native or self.locale
        mark, day_first = numbers.get_decimal_symbol(self.locale), _is_day_first(native)
        # A lone "1.234" may be a German's decimal on the keypad.
        is_mark_sure = mark in text and mark == numbers.get_decimal_symbol(native)
        is_order_sure = self.locale.language == "en" or day_first == _is_day_first(self.locale)
        return Conventions(
            language=self.locale.language,
            decimal_mark=mark if is_mark_sure else None,
            day_first=day_first if is_order_sure else None,
        )


def _is_day_first(locale: Locale) -> bool | None:
    """Return whether a locale writes the day first. None if the year is first, or for English of no country."""
    pattern = locale.date_formats["short"].pattern
    has_order = (locale.territory or locale.language != "en") and pattern[0] != "y"
    return pattern.find("d") < pattern.find("M") if has_order else None


def _is_all(span: Span, text: str, conventions: Conventions) -> bool:
    rest = (text[: span.start] + text[span.end :]).strip(" %+")
    return not rest or [(s.start, s.end) for s in find_all(Kind.CURRENCY, rest, conventions)] == [(0, len(rest))]


@lru_cache(maxsize=64)
def _locale(tag: str, language: str) -> Locale:
    try:
        return Locale.parse(tag, sep="-")
    except (ValueError, UnknownLocaleError):
        return Locale.parse(language)
