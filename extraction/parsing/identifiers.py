"""IBANs, tax numbers and other identifiers, and their check digits."""

import re
from collections.abc import Iterator
from functools import lru_cache

from stdnum import iban, numdb
from stdnum.util import get_cc_module

from extraction.parsing.spans import Conventions, Span, squash
from prompts.fields import Kind

_DIGIT = re.compile(r"\d")
_IBAN = re.compile(r"(?:(?<![A-Za-z0-9])|(?<=IBAN))[A-Z]{2} ?\d\d(?:[ .-]{0,2}[A-Z0-9]){10,32}")
_VAT_BODIES = {
    "AT": r"U\d{8}", "BE": r"[01]?\d{9}", "BG": r"\d{9,10}",
    "CHE": r"\d{9}(?:MWST|TVA|IVA|VAT)?", "CY": r"\d{8}[A-Z]", "CZ": r"\d{8,10}",
    "DE": r"\d{9,11}", "DK": r"\d{8}", "EE": r"\d{9}", "EL": r"\d{9}", "ES": r"[A-Z0-9]\d{7}[A-Z0-9]", "EU": r"\d{9}",
    "FI": r"\d{8}", "FR": r"[A-Z0-9]{2}\d{9}", "GB": r"\d{9}(?:\d{3})?", "HR": r"\d{11}", "HU": r"\d{8}",
    "IE": r"\d[A-Z0-9]\d{5}[A-Z]{1,2}", "IT": r"\d{11}", "LT": r"\d{9}(?:\d{3})?", "LU": r"\d{8}", "LV": r"\d{11}",
    "MT": r"\d{8}", "NL": r"\d{9}B\d\d", "NO": r"\d{9}(?:MVA)?", "PL": r"\d{10}", "PT": r"\d{9}", "RO": r"\d{6,10}",
    "SE": r"\d{12}", "SI": r"\d{8}", "SK": r"\d{10}", "XI": r"\d{9}",
}  # fmt: skip
_GSTIN = r"\d\d[A-Z]{5}\d{4}[A-Z][A-Z0-9]{3}"
_VAT_ID = re.compile("|".join([_GSTIN, *(prefix + body for prefix, body in _VAT_BODIES.items())]))
_VAT_RUN = re.compile(rf"(?<![A-Z0-9])(?:(?:{'|'.join(_VAT_BODIES)})(?:[ .-]{{0,2}}[A-Z0-9]){{6,14}}|{_GSTIN})")
# OCR reads a separating bar beside a VAT id as a letter.
_WITH_A_BAR = re.compile(rf"(?<![^\W_])[Il]?(?P<code>{_VAT_ID.pattern})(?:[Il](?![^\W_])|(?![^\W_]))")
_LIKE_A_VAT_ID = re.compile(rf"[IL1]?(?:{'|'.join(_VAT_BODIES)})[UO]?\d(?:[A-Z]?\d){{6}}")
_MAY_BE_A_VAT_ID = re.compile(r"[A-Z]{2}(?:[ .-]{0,2}[A-Z0-9]){6}")  # Quick to search for.
_IDENTIFIER = re.compile(r"[^\W_]+(?:[-_/.]+[^\W_]+)*")


def find_ibans(text: str, conventions: Conventions) -> Iterator[Span]:
    """Find IBANs by their country's length. One a little longer or shorter is found too, to be doubted."""
    position = 0
    while match := _IBAN.search(text, position):
        position = match.start() + 1
        if not (length := _iban_length(match[0][:2])):
            continue
        codes = {len(code): (end, code) for end, code in _prefixes(match)}
        near = [n for n in codes if abs(n - length) <= 4 and codes[n][1][-1].isdecimal()]
        is_a_vat_id = any(
            _VAT_ID.fullmatch(code) and " " not in text[match.start() + 3 : end] for end, code in codes.values()
        )
        near = [n for n in near if not _VAT_ID.fullmatch(codes[n][1])]
        if (length in codes or near) and not (is_a_vat_id and not iban.is_valid(codes.get(length, (0, ""))[1])):
            position, code = codes[length if length in codes else max(near)]
            yield Span(match.start(), position, [code])


def find_vat_ids(text: str, conventions: Conventions) -> Iterator[Span]:
    if not _MAY_BE_A_VAT_ID.search(text):
        return
    text, position = _WITH_A_BAR.sub(_without_bars, text), 0
    while match := _VAT_RUN.search(text, position):
        position = match.start() + 1
        fitting = [(end, code) for end, code in _prefixes(match) if _VAT_ID.fullmatch(code)]
        if fitting and not re.match(r" \d{4}\b", text[fitting[-1][0] :][:6]):  # Else it is the start of an IBAN.
            position, code = max(fitting, key=lambda found: (bool(check_digits_hold(Kind.VAT_ID, found[1])), found[0]))
            yield Span(match.start(), position, [re.sub(r"^(CHE\d{9})\D+$", r"\1", code)])  # MWST names the tax.


def _without_bars(match: re.Match[str]) -> str:
    """Spaces in place of the bars, where the check digits show that they are no part of the id."""
    if not check_digits_hold(Kind.VAT_ID, match["code"]):
        return match[0]
    return (" " * (match.start("code") - match.start()) + match["code"]).ljust(len(match[0]))


def find_identifiers(text: str, conventions: Conventions) -> Iterator[Span]:
    return (Span(*m.span(), [m[0]]) for m in _IDENTIFIER.finditer(text) if _DIGIT.search(m[0]))


def check_digits_hold(kind: Kind, value: str) -> bool | None:
    """Say whether the check digits hold, or return None if we know of none. A VAT id must fit its prefix."""
    code = squash(value).upper()
    if kind is Kind.IBAN:
        return bool(iban.is_valid(code, check_country=False))
    if kind is not Kind.VAT_ID:
        return None
    if not _VAT_ID.fullmatch(code):
        return False if _LIKE_A_VAT_ID.match(code) else None
    country = "in" if code[0].isdecimal() else {"EL": "gr", "XI": "gb"}.get(code[:2], code[:2]).lower()
    scheme, number = {"ch": ("uid", code[:12]), "no": ("orgnr", code[2:11])}.get(country, ("vat", code))
    validator = get_cc_module(country, scheme)
    return validator.is_valid(number) if validator else None


def _prefixes(match: re.Match[str]) -> Iterator[tuple[int, str]]:
    """Each place where the code may end, and the code up to there."""
    for group in re.finditer(r"[A-Z0-9]+", match[0]):
        end = match.start() + group.end()
        if not match.string[end : end + 1].isalnum():
            yield end, re.sub(r"[ .-]", "", match[0][: group.end()])


@lru_cache(maxsize=1024)
def _iban_length(country: str) -> int:
    layout = numdb.get("iban").info(country)[0][1].get("bban", "")
    return sum(map(int, re.findall(r"\d+", layout))) + 4 if layout else 0
