"""Amounts and other numbers, with any grouping, decimal mark and place for the minus."""

import re
from collections.abc import Iterator

from extraction.parsing.spans import Conventions, Span

_SIGN = r"(?:[$€£¥₹]|RM|Rs\.?|EUR|USD|GBP|CHF)"
_NUMBER = re.compile(
    rf"""
    (?P<minus>(?<![\w.,)%-])[-−–](?:\ ?{_SIGN}\ ?)?|(?<=[$€£¥₹M])[-−–]|^[-−–]\ )?
    (?P<bracket>\((?:{_SIGN}\ ?)?)?
    (?<!\d)(?<!\d[.,/:'’])
    (?P<digits>
        [1-9]\d{{0,2}}(?P<group>[.,'’\ \u00a0\u202f])\d{{3}}(?:(?P=group)\d{{3}}){{0,4}}(?:(?!(?P=group))[.,]\d{{1,6}})?
      | [1-9]\d?(?:,\d\d){{1,4}},\d{{3}}(?:\.\d{{1,2}})?
      | [1-9]\d{{0,2}}(?:[.,]\d{{3}}){{1,3}}[.,]\d\d
      | \d{{1,15}}(?:[.,]\d{{1,6}})?
      | (?<![\w.])\.\d\d
    )
    (?![.,/:'’]?\d)
    (?P<whole>[.,][-–—]{{1,2}}(?!\d))?
    (?P<after>[-−](?![\w-])|(?(bracket)(?:\ ?{_SIGN})?\)|(?!)))?
    """,
    re.VERBOSE,
)
_PERCENT = re.compile(r" ?%")


def find_numbers(text: str, conventions: Conventions) -> Iterator[Span]:
    for match in _NUMBER.finditer(text):
        digits, bracketed = match["digits"], (match["after"] or "").endswith(")")
        has_cents = digits[-3:-2] in (".", ",")
        negative = match["minus"] or (has_cents if bracketed else match["after"])
        values = _meanings(digits, conventions.decimal_mark)
        if match["whole"]:
            values = [re.sub(r"\D", "", digits) + ".00"]
        start, end = match.span() if negative else (match.start("digits"), max(match.end("digits"), match.end("whole")))
        yield Span(start, end, [f"-{value}" if negative and value.strip("0.") else value for value in values])


def find_amounts(text: str, conventions: Conventions) -> Iterator[Span]:
    return (span for span in find_numbers(text, conventions) if not _PERCENT.match(text, span.end))


def _meanings(digits: str, decimal_mark: str | None) -> list[str]:
    *groups, last = re.split(r"[.,]", re.sub(r"[^\d.,]", "", digits))
    if not groups:
        return [str(int(last))]
    mark = digits[-len(last) - 1]
    fraction, whole = f"{int(''.join(groups) or 0)}.{last}", str(int("".join(groups) + last))
    if len(last) != 3 or digits[0] == "0":
        return [fraction]
    if digits.count(mark) > 1:
        return [whole]
    if len(digits) > 7 or mark == decimal_mark:
        return [fraction]
    return [whole] if decimal_mark else [whole, fraction]
