"""The German catalogue is complete and compiled, and reasons are put into it by their codes."""

import gettext
import re
import shutil

import pytest
from babel.messages import pofile
from django.conf import settings
from django.core.management import call_command
from django.utils import translation

from documents.appliances.reasons import NEEDS_PASSWORD
from extraction import doubts
from extraction.reasons import PAGE_UNREADABLE_BECAUSE
from review.sentences import explained
from runtime.reasons import SENTENCES, Reason, as_reason
from tests.support import ROOT

GERMAN = "review/locale/de/LC_MESSAGES/django"


def messages_in(root):
    with (root / f"{GERMAN}.po").open("rb") as file:
        return [message for message in pofile.read_po(file) if message.id]


def compiled_in(root):
    with (root / f"{GERMAN}.mo").open("rb") as file:
        return {key: text for key, text in vars(gettext.GNUTranslations(file))["_catalog"].items() if key}


@pytest.mark.skipif(not shutil.which("xgettext"), reason="GNU gettext is not installed")
def test_every_string_is_translated_and_compiled(tmp_path, monkeypatch):
    for folder in (*settings.OWN_APPS, "prompts", "templates"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("*.pyc", "*.np?", "*.mo"))
    monkeypatch.chdir(tmp_path)
    call_command("makemessages", verbosity=0)
    call_command("compilemessages", verbosity=0)

    messages = messages_in(tmp_path)
    assert {"Start reviewing", "Gross total", "file name", *SENTENCES.values()} - {m.id for m in messages} == {"{text}"}
    untranslated = [m.id for m in messages if m.fuzzy or not all(m.string if m.pluralizable else [m.string])]
    assert untranslated == [], "run `docpipe makemessages`, and translate these"
    assert compiled_in(ROOT) == compiled_in(tmp_path), "run `docpipe makemessages` and `docpipe compilemessages`"


def test_translations_keep_their_placeholders():
    def placeholders(text):
        return sorted(re.findall(r"%\(\w+\)\w|%[sd]|\{[^}]*\}", str(text)))

    assert [m.id for m in messages_in(ROOT) if placeholders(m.id) != placeholders(m.string)] == []


@pytest.mark.parametrize(
    ("reasons", "german"),
    [
        (
            [
                doubts.CHECK_DIGITS.about("iban"),
                doubts.AMBIGUOUS_DATE.about("due_date"),
                doubts.CHECK_DIGITS.about("seller_vat_id"),
            ],
            "IBAN, USt-IdNr. Verkäufer: die Prüfziffern stimmen nicht; "
            "Fällig am: Tag und Monat könnten vertauscht sein",
        ),
        (
            PAGE_UNREADABLE_BECAUSE.format(page=12, cause=NEEDS_PASSWORD),
            "Seite 12 war nicht lesbar: Das PDF braucht ein Passwort. "
            "Es lässt sich auf der Seite des Dokuments eingeben.",
        ),
        (as_reason("an operator's {} 100% own doubt").about("own_field"), "Own field: an operator's {} 100% own doubt"),
        (Reason("not_defined", {"count": 3}), "Not_defined"),
    ],
)
def test_reasons_are_put_into_the_readers_language(reasons, german):
    with translation.override("de"):
        assert explained(reasons) == german
