"""Puts reasons and the names of fields into the reader's language."""

from collections.abc import Iterable
from string import Formatter

from babel.numbers import get_decimal_symbol, get_group_symbol
from django.utils.text import capfirst
from django.utils.translation import get_language, gettext, gettext_lazy, gettext_noop, pgettext_lazy

from runtime.reasons import SENTENCES, TEXT, Reason, as_reason

_ACRONYMS = {"iban": "IBAN", "vat": "VAT", "id": "ID", "eu": "EU"}
_CHANNELS = {
    "api": "API",
    "command": gettext_lazy("command line"),
    "folder": gettext_lazy("watch folder"),
    "mail": gettext_lazy("mailbox"),
    "sample": gettext_lazy("type editor"),
    "upload": gettext_lazy("upload page"),
}
_JOBS = {
    "unpack": pgettext_lazy("job", "unpack"),
    "render": pgettext_lazy("job", "render"),
    "transcribe": pgettext_lazy("job", "transcribe"),
    "extract": pgettext_lazy("job", "extract"),
}
# What `review.retyping` stores as a transcript's model.
gettext_noop("corrected by a person")
gettext_noop("typed by a person")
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
    """Return the name of a schema, a field or a choice as the reader sees it."""
    return gettext(english_label(name)) if name else ""


def channel_label(channel: str) -> str:
    return str(_CHANNELS.get(channel, channel))


def sentences(reasons: str | Iterable[str]) -> list[str]:
    """Return a sentence for each reason. Fields with the same reason share one, as in "IBAN, Due date: …"."""
    labels: dict[str, list[str]] = {}
    for reason in map(as_reason, filter(None, [reasons] if isinstance(reasons, str) else reasons)):
        labels.setdefault(_sentence(reason), []).extend([label(reason.field)] if reason.field else [])
    return [capfirst(f"{', '.join(names)}: {said}" if names else said) for said, names in labels.items()]


def explained(reasons: str | Iterable[str]) -> str:
    """Return one reason, or several, as a single line."""
    return "; ".join(sentences(reasons))


def _sentence(reason: Reason) -> str:
    if reason.code == TEXT.code:
        return gettext(reason.about(""))  # An operator may have a catalogue of their own.
    params = dict(reason.params)
    if "job" in params:
        params["job"] = str(_JOBS.get(str(params["job"]), params["job"]))
    try:
        return _ReadersFormatter().vformat(gettext(SENTENCES[reason.code]), (), params)
    except (KeyError, ValueError):  # An operator's appliance may send any code, with any parameters.
        return reason.about("")


class _ReadersFormatter(Formatter):
    """Writes numbers in the reader's notation, and a reason within a reason in their language."""

    def format_field(self, value: object, format_spec: str) -> str:
        if isinstance(value, Reason):
            return _sentence(value)
        if not isinstance(value, int | float):
            return format(value, format_spec)
        language = get_language()
        symbols = {ord(","): get_group_symbol(language), ord("."): get_decimal_symbol(language)}
        return format(value, format_spec).translate(symbols)
