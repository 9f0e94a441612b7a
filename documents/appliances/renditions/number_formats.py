"""A cell's value as its Excel number format shows it."""

import datetime
import operator
import re
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from typing import NamedTuple

_TOKEN = re.compile(
    r"""
    "(?P<quoted>[^"]*)" | \\(?P<escaped>.) | \[\$(?P<currency>[^]-]*)[^]]*]
    | \[(?P<condition>[<>=]{1,2}-?\d+(?:\.\d+)?)] | \[[^]]*] | [_*].
    | (?P<code>general | y+ | m+ | d+ | h+ | s+ | e[+-] | [0#?.,%@;]) | (?P<bare>.)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_PLACES = ("0", "#", "?")
_DATE_CODES = {"yyyy": "%Y", "yy": "%y", "mmmm": "%B", "mmm": "%b", "mm": "%m", "dd": "%d"}


class _Token(NamedTuple):
    code: str  # In lower case. Empty for text that is shown as it stands.
    text: str


class _Section(NamedTuple):
    tokens: list[_Token]
    condition: str

    def has(self, *codes: str) -> bool:
        return any(token.code in codes for token in self.tokens)

    def around(self, text: str) -> str:
        return "".join(text if token.code in ("@", "general") else token.text for token in self.tokens).strip()


def shown(value: object, number_format: str) -> str:
    """Write a cell's value as its number format shows it.

    Dates are written in ISO form and numbers with a point, whatever the locale, so that neither is ambiguous.
    """
    sections = _sections(number_format)
    if isinstance(value, datetime.datetime):
        return _date(value, sections[0])
    if isinstance(value, str):
        return sections[-1].around(value) if sections[-1].has("@") or len(sections) == 4 else value
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    number = Decimal(f"{value:.15g}")
    if not number.is_finite() or abs(number) >= 10**15:
        return f"{number:f}"
    section = _section_for(number, sections)
    text = _number(abs(number), section)
    if number >= 0 or not text.strip("0.") or (section is not sections[0] and re.search(r"-|\(.*\.\d", text)):
        return text
    # Red alone would be lost, and a whole number in brackets may be a note.
    return "-" + (re.sub(r"[()]", "", text) if section is not sections[0] else text)


@lru_cache(maxsize=256)
def _sections(number_format: str) -> list[_Section]:
    """Split a format into its sections for positive numbers, negative ones, zero and text, as far as it has them."""
    sections = [_Section([], "")]
    for match in _TOKEN.finditer(number_format or "General"):
        kind = match.lastgroup
        if match["code"] == ";":
            sections.append(_Section([], ""))
        elif kind == "condition":
            sections[-1] = sections[-1]._replace(condition=match[kind])
        elif kind:
            sections[-1].tokens.append(_Token(match[kind].lower() if kind == "code" else "", match[kind]))
    return sections


def _section_for(number: Decimal, sections: list[_Section]) -> _Section:
    numeric = [section for section in sections[:3] if not section.has("@")] or sections[:1]
    if numeric[0].condition:
        return next((section for section in numeric if _holds(section.condition, number)), numeric[-1])
    position = 1 if number < 0 else 2 if number == 0 else 0
    return numeric[position if position < len(numeric) else 0]


def _holds(condition: str, number: Decimal) -> bool:
    limit = condition.lstrip("<>=")
    return not condition or _COMPARISONS.get(condition.removesuffix(limit), operator.ne)(number, Decimal(limit))


def _number(number: Decimal, section: _Section) -> str:
    """Format a number. One that would be shown in thousands, with an exponent or as a fraction is written out."""
    if not section.has(*_PLACES) or section.has("general"):
        return section.around(f"{number:f}")
    codes = "".join(token.code or token.text[:1].replace(",", " ") for token in section.tokens)
    if section.has("e+", "e-") or re.search(r"[?#]/|[0#?],(?![0#?])", codes):
        return f"{number:f}"
    point = next((index for index, token in enumerate(section.tokens) if token.code == "."), len(section.tokens))
    before, after = section.tokens[:point], section.tokens[point + 1 :]
    decimals = [token.code for token in after if token.code in _PLACES]
    scaled = number * (100 if section.has("%") else 1)
    whole, _, fraction = f"{scaled.quantize(Decimal(1).scaleb(-min(len(decimals), 10)), ROUND_HALF_UP):f}".partition(
        "."
    )
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    # Only beside decimals is a comma clearly not a decimal mark itself.
    whole = f"{int(whole):,}" if section.has(",") and fraction else whole
    digits = iter(fraction)
    tail = "".join(next(digits, "") if token.code in _PLACES else token.text for token in after)
    return (_filled(before, whole) + "." * bool(fraction) + tail).strip()


def _filled(tokens: list[_Token], digits: str) -> str:
    """Put the digits into the format's places from the right. The first place takes all that are left."""
    first = next((index for index, token in enumerate(tokens) if token.code in _PLACES), None)
    text = digits if first is None else ""
    for index, token in reversed(list(enumerate(tokens))):
        if token.code in _PLACES:
            taken, digits = (digits, "") if index == first else (digits[-1:], digits[:-1])
            text = (taken or token.code.strip("#?")) + text
        elif token.code != ",":
            text = token.text + text
    return text


def _date(value: datetime.datetime, section: _Section) -> str:
    """Write a date in ISO form, unless the format makes a code or a month of it, as for an invoice number."""
    parts = [token.code for token in section.tokens if token.code[:1].isalpha()]
    literal = "".join(token.text for token in section.tokens if not token.code[:1].isalpha())
    is_code = len(parts) < 3 or not literal or bool(re.search(r"[A-Z]{2}|\d", literal))
    if is_code and set(parts) <= _DATE_CODES.keys() and {"yy", "yyyy"} & set(parts):
        return "".join(value.strftime(_DATE_CODES[code]) if code in parts else text for code, text in section.tokens)
    return value.isoformat(" ", "minutes") if value.hour or value.minute else value.date().isoformat()
