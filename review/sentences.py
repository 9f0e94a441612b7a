"""Reasons, doubts and field names in the reader's language. They are stored in English, as fixed sentences."""

import re

from babel.numbers import get_decimal_symbol, get_group_symbol
from django.utils.text import capfirst
from django.utils.translation import get_language, gettext, gettext_lazy, gettext_noop

_NUMBER = re.compile(r"\b\d+(?:[.,]\d+)*\b")
_FIELD_NAME = re.compile(r"[a-z][a-z0-9_]*")
_ACRONYMS = {"iban": "IBAN", "vat": "VAT", "id": "ID", "eu": "EU"}
_CHANNELS = {
    "api": "API",
    "command": gettext_lazy("command line"),
    "folder": gettext_lazy("watch folder"),
    "mail": gettext_lazy("mailbox"),
    "upload": gettext_lazy("upload page"),
}
# Sentences that are put together elsewhere, named here so that the catalogue has them.
gettext_noop("page {} could not be read")
gettext_noop("{} more pages could not be read")
gettext_noop("it is larger than the limit of {} MB")
gettext_noop("unpack failed {} times, and an operator can retry it")
gettext_noop("render failed {} times, and an operator can retry it")
gettext_noop("transcribe failed {} times, and an operator can retry it")
gettext_noop("extract failed {} times, and an operator can retry it")
# Django's own German lacks these, from the admin's page for a new account.
gettext_noop("After you’ve created a user, you’ll be able to edit more user options.")
gettext_noop("Password-based authentication")
gettext_noop("Enabled")
gettext_noop("Disabled")
gettext_noop(
    "Whether the user will be able to authenticate using a password or not. "
    "If disabled, they may still be able to authenticate using other backends, such as Single Sign-On or LDAP."
)


def english_label(name: str) -> str:
    return capfirst(" ".join(_ACRONYMS.get(word, word) for word in name.split("_")))


def label(name: str) -> str:
    """Of a schema, a field or a choice."""
    return gettext(english_label(name)) if name else ""


def channel_label(channel: str) -> str:
    return str(_CHANNELS.get(channel, channel))


def sentences(reason: str) -> list[str]:
    """A filing's reason has several, with semicolons between."""
    if (whole := _translated(reason)) != reason:
        return [capfirst(whole)]
    fields: dict[str, list[str]] = {}  # Those with the same doubt share a sentence.
    for sentence in filter(None, reason.split("; ")):
        name, colon, doubt = sentence.partition(": ")
        if colon and _FIELD_NAME.fullmatch(name):
            fields.setdefault(doubt, []).append(label(name))
        else:
            fields.setdefault(sentence, [])
    return [capfirst(": ".join(filter(None, [", ".join(names), _sentence(said)]))) for said, names in fields.items()]


def explained(reason: str) -> str:
    return "; ".join(sentences(reason))


def _sentence(sentence: str) -> str:
    head, colon, tail = sentence.partition(": ")
    if (whole := _translated(sentence)) != sentence:
        return whole
    if colon:
        return f"{_translated(head)}: {_sentence(tail)}"
    return " ".join(map(_translated, re.split(r"(?<=\.) ", sentence)))


def _translated(sentence: str) -> str:
    """The catalogue has `{}` where a sentence has a number."""
    if not sentence or (literal := gettext(sentence)) != sentence:
        return sentence and literal
    pattern, numbers = _NUMBER.sub("{}", sentence), map(_in_readers_notation, _NUMBER.findall(sentence))
    translation = gettext(pattern)
    return sentence if translation == pattern else re.sub(r"\{\}", lambda _: next(numbers, ""), translation)


def _in_readers_notation(number: str) -> str:
    language = get_language()
    return number.translate({ord(","): get_group_symbol(language), ord("."): get_decimal_symbol(language)})
