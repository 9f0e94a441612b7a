"""Reasons, doubts and field names in the reader's language. They are stored in English, as fixed sentences."""

import re

from django.utils.text import capfirst
from django.utils.translation import gettext

_NUMBER = re.compile(r"\b\d+(?:[.,]\d+)*\b")
_FIELD_NAME = re.compile(r"[a-z][a-z0-9_]*")
_ACRONYMS = {"iban": "IBAN", "vat": "VAT", "id": "ID", "eu": "EU"}


def english_label(name: str) -> str:
    return capfirst(" ".join(_ACRONYMS.get(word, word) for word in name.split("_")))


def label(name: str) -> str:
    """Of a schema, a field or a choice."""
    return gettext(english_label(name)) if name else ""


def sentences(reason: str) -> list[str]:
    """A filing's reason has several, with semicolons between."""
    if (whole := _translated(reason)) != reason:
        return [capfirst(whole)]
    return [capfirst(_sentence(sentence)) for sentence in reason.split("; ") if sentence]


def explained(reason: str) -> str:
    return "; ".join(sentences(reason))


def _sentence(sentence: str) -> str:
    head, colon, tail = sentence.partition(": ")
    if (whole := _translated(sentence)) != sentence or not colon:
        return whole
    return f"{label(head) if _FIELD_NAME.fullmatch(head) else _translated(head)}: {_sentence(tail)}"


def _translated(sentence: str) -> str:
    """The catalogue has `{}` where a sentence has a number."""
    if not sentence or (literal := gettext(sentence)) != sentence:
        return sentence and literal
    pattern, numbers = _NUMBER.sub("{}", sentence), iter(_NUMBER.findall(sentence))
    translation = gettext(pattern)
    return sentence if translation == pattern else re.sub(r"\{\}", lambda _: next(numbers, ""), translation)
