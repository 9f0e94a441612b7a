"""Compares an identifier with the issuer's earlier ones: their form, and how they run on."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import Prefix

from extraction.parsing import squash

LEADING_SHARE = 1 / 3  # Of a number's characters, which its successors have in common with it.


def form_of(number: str) -> str:
    """Return the letters and digits of a number with a 9 for each digit, as in `re99999999` for `RE 2026-0317`."""
    return re.sub(r"\d", "9", squash(number))


def follows_on(number: str, earlier: Sequence[str]) -> bool:
    """Say whether the number is new, and has the form and the beginning of an earlier one."""
    own, others = squash(number), [squash(one) for one in earlier]
    alike = (other for other in others if form_of(other) == form_of(own))
    return own not in others and any(Prefix.similarity(own, other) >= LEADING_SHARE * len(own) for other in alike)


def has_odd_form(number: str, earlier: Sequence[str]) -> bool:
    """Say whether several earlier numbers had one form, and this has another."""
    forms = {form_of(one) for one in earlier}
    has_outgrown_its_digits = form_of(number.replace("10", "9", 1)) in forms
    return len(earlier) > 1 and len(forms) == 1 and form_of(number) not in forms and not has_outgrown_its_digits
