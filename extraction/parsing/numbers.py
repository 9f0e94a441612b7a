"""Amounts and other numbers, with any grouping, decimal mark and place for the minus."""

import re
from collections.abc import Iterator

from extraction.parsing.spans import Conventions, Span

MINUS = "-−–‐‑‒－"  # The hyphen stands first, so that this can open a class of characters.
_CODES = "EUR|USD|GBP|CHF|CAD|AUD|NZD|SGD|HKD|JPY|CNY|INR|SEK|NOK|DKK|PLN|CZK|HUF|RON|BGN|AED|SAR|BHD|KWD|OMR|ZAR|MXN"
CURRENCY_SIGN = rf"(?:(?:[A-Z]{{1,2}})?\$|[€£¥₹₩₺₪₽]|RM|Rs\.?|kr\.?|zł|Kč|{_CODES})"
# As a mark of credit. "CR No." is a commercial register's number, and a till slip's "CR CARD" a way to pay.
CREDIT = r"(?:\((?i:cr)\)|(?i:cr)\b\.?(?!\ ?(?i:no|card|:|\#))|(?:(?:in\ )?credit|Haben|Guthaben)$)"
_NUMBER = re.compile(
    rf"""
    (?=[{MINUS}▲△(.\d])  # Spares trying all that follows at every letter.
    (?P<minus>
        (?<![\w.,)%-])[{MINUS}](?:\ ?{CURRENCY_SIGN}\ ?)?
      | (?:(?<=[$€£¥₹M])|(?<=kr)|(?<={_CODES}))[{MINUS}]
      | (?:^|(?<=:\ )|(?<=^[$€£¥₹]\ )|(?<=^(?:{_CODES})\ ))[{MINUS}]\ (?=[\d.,'’ ]+(?:{CURRENCY_SIGN})?$)
      | ^[{MINUS}]\x20
      | −\x20
      | [▲△]\ ?(?:{CURRENCY_SIGN}\ ?)?
    )?
    (?P<bracket>\(\ ?(?:{CURRENCY_SIGN}\ ?)?)?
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
    (?P<after>[-−](?![\w-])|(?(bracket)(?:\ ?{CURRENCY_SIGN})?\ ?\)|(?!)))?
    (?P<credit>(?:\ ?{CURRENCY_SIGN})?\ ?(?:{CREDIT}|[{MINUS}]$))?
    """,
    re.VERBOSE,
)
_ONLY_A_SIGN = re.compile(rf" ?{CURRENCY_SIGN}? ?")
_ENDS_IN_A_SIGN = re.compile(rf"{CURRENCY_SIGN} ?$")
_SPACING = re.compile(r"[^\d.,]")
_PERCENT = re.compile(r" ?%")


def find_numbers(text: str, conventions: Conventions) -> Iterator[Span]:
    for match in _NUMBER.finditer(text):
        digits = match["digits"]
        values = _meanings(digits, conventions.decimal_mark)
        if match[0] == digits:
            yield Span(*match.span(), values)
            continue
        if match["whole"]:
            values = [re.sub(r"\D", "", digits) + ".00"]
        start, end = match.start("digits"), max(match.end("digits"), match.end("whole"))
        is_credit = bool(match["credit"]) and _is_like_money(match)
        if is_credit or _has_a_minus(match):
            start, end = match.start(), match.end() if is_credit else max(end, match.end("after"))
            values = [f"-{value}" if value.strip("0.") else value for value in values]
        yield Span(start, end, values)


def _has_a_minus(match: re.Match[str]) -> bool:
    """Brackets count around cents, and around a grouped number that is all of its text but for the currency."""
    if match["minus"] or not (match["after"] or "").endswith(")"):
        return bool(match["minus"] or match["after"])
    beside = match.string[: match.start()][-6:] + match.string[match.end() :][:6]
    return match["digits"][-3:-2] in (".", ",") or bool(match["group"] and _ONLY_A_SIGN.fullmatch(beside))


def _is_like_money(match: re.Match[str]) -> bool:
    before = match.string[max(match.start("digits") - 5, 0) : match.start("digits")]
    return not match["digits"].isdecimal() or bool(match["whole"] or _ENDS_IN_A_SIGN.search(before))


def find_amounts(text: str, conventions: Conventions) -> Iterator[Span]:
    return (span for span in find_numbers(text, conventions) if not _PERCENT.match(text, span.end))


def _meanings(digits: str, decimal_mark: str | None) -> list[str]:
    if digits.isdecimal():
        return [str(int(digits))]
    *groups, last = _SPACING.sub("", digits).replace(",", ".").split(".")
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
