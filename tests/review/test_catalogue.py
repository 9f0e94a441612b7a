import re

import pytest
from django.utils import translation

from documents.appliances.media import NEEDS_PASSWORD
from extraction import doubts
from review import catalogue
from review.sentences import explained


def test_every_string_is_translated_and_compiled():
    wanted, german = catalogue.wanted(), catalogue.read()
    assert {"Start reviewing", doubts.UNSURE, "Gross total", "file name", NEEDS_PASSWORD} <= wanted
    assert catalogue.untranslated(german, wanted) == [], "run: python -m review.catalogue"
    assert catalogue.compiled(german) == catalogue.COMPILED.read_bytes(), "run: python -m review.catalogue"


def test_translations_keep_their_placeholders():
    def placeholders(text):
        return sorted(re.findall(r"%\(\w+\)\w|%[sd]|\{\w*\}", str(text)))

    assert [m.id for m in catalogue.read() if m.id and placeholders(m.id) != placeholders(m.string)] == []


@pytest.mark.parametrize(
    ("reason", "german"),
    [
        (
            f"iban: {doubts.CHECK_DIGITS}; due_date: {doubts.AMBIGUOUS_DATE}; seller_vat_id: {doubts.CHECK_DIGITS}",
            "IBAN, USt-IdNr. Verkäufer: die Prüfziffern stimmen nicht; "
            "Fällig am: Tag und Monat könnten vertauscht sein",
        ),
        (f"page 12 could not be read: {NEEDS_PASSWORD}", "Seite 12 war nicht lesbar: Das PDF braucht ein Passwort."),
        ("own_field: an operator's {} 100% own doubt", "Own field: an operator's {} 100% own doubt"),
    ],
)
def test_reasons_are_put_into_the_readers_language(reason, german):
    with translation.override("de"):
        assert explained(reason) == german
