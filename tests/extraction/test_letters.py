"""Post of no other type is a letter, and reaches a person if it names money or a deadline."""

import pytest

from extraction import letters
from extraction.reasons import LETTER_NEEDS_ACTION, UNSURE_OF_SCHEMA
from prompts.catalog import find_schemas
from tests.extraction.concluding import concluded
from tests.extraction.test_detection import ENGLISH, with_schema

REMINDER = """Harbour Supplies Ltd
4 Quay Road, Bristol BS1 4DJ
Date: 2 June 2026
# Payment reminder
Dear Ms Hart,
Our invoice no. 2026-118 remains unpaid.
Amount due: £96.00
Please pay by 16 June 2026."""
MOVING = """Weber Bürobedarf GmbH
Ringstraße 4
50667 Köln
Datum: 04.05.2026
Wir sind umgezogen
Sehr geehrte Damen und Herren,
Sie finden uns jetzt am Rheinufer.
Mit freundlichen Grüßen"""


def test_a_reminder_is_read_and_reaches_a_person():
    result = concluded(REMINDER)
    assert (result.schema, result.reasons) == ("letter", [LETTER_NEEDS_ACTION])
    assert result.fields == {
        "sender": "Harbour Supplies Ltd",
        "date": "2026-06-02",
        "subject": "Payment reminder",
        "kind": "reminder",
        "amount": "96.00",
        "currency": "GBP",
        "deadline": "2026-06-16",
        "invoice_reference": "2026-118",
    }


def test_a_letter_without_money_or_a_deadline_needs_nobody():
    result = concluded(MOVING)
    assert (result.schema, result.reasons) == ("letter", [])
    assert [result.fields[name] for name in ("sender", "subject", "kind")] == [
        "Weber Bürobedarf GmbH",
        "Wir sind umgezogen",
        "other",
    ]


def test_a_bill_written_as_a_letter_never_passes_as_one():
    result = concluded(MOVING.replace("Sie finden uns jetzt am Rheinufer.", "für den Vortrag erlaube ich mir 400 €."))
    assert result.reasons


@pytest.mark.parametrize("title", ["Delivery Note", "Purchase Order", "Bank Statement"])
def test_a_paper_that_asks_to_be_paid_does_not_pass_under_another_title(title):
    assert UNSURE_OF_SCHEMA in concluded(ENGLISH.format(title=title) + "Amount due: 96.00").reasons


def test_a_users_own_letter_takes_no_other_post(tmp_path):
    assert letters.letter_schema(find_schemas()) == "letter"
    assert letters.letter_schema(with_schema(tmp_path, "letter", "A letter of credit.", ["bank"])) is None
