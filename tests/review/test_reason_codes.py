"""Reasons are stored, waived and given to programs by code, and the first release's sentences get theirs."""

from importlib import import_module
from types import SimpleNamespace

from django.apps import apps
from django.db import connection

from documents.appliances.reasons import NEEDS_PASSWORD
from documents.migrations._released_sentences import reason_of, reasons_in
from documents.models import Act, Arrival
from documents.pipeline.reasons import ERASED
from extraction import doubts
from extraction.reasons import PAGE_UNREADABLE_BECAUSE, UNSURE_OF_SCHEMA
from extraction.records import results, settlement
from review import decisions
from runtime.reasons import SENTENCES
from tests.review.papers import invoice, query

MIGRATIONS = [
    "documents.migrations.0003_convert_reasons",
    "extraction.migrations.0003_carry_over",
    "review.migrations.0003_acts_from_decisions",
]


def test_a_result_has_codes_beside_the_english(inbox):
    result = results.of_filing(invoice(inbox, "iban", problems=["our own; odd"]))
    assert result["reason"] == "our own; odd; iban: this may not be the right value"
    assert result["reasons"] == [
        {"code": "text", "params": {"text": "our own; odd"}, "field": None, "text": "our own; odd"},
        {"code": "unsure", "params": {}, "field": "iban", "text": "iban: this may not be the right value"},
    ]
    assert query("SELECT doubt FROM current_values WHERE NOT accepted") == [("this may not be the right value",)]


def test_a_waiver_outlasts_a_new_wording_and_covers_only_its_own_page(inbox, sit, monkeypatch):
    second, third = (PAGE_UNREADABLE_BECAUSE.format(page=page, cause="smudged") for page in (2, 3))
    filing = invoice(inbox, problems=[second, third])
    decisions.save(sit(filing), [], [second])

    monkeypatch.setitem(SENTENCES, PAGE_UNREADABLE_BECAUSE.code, "page {page} is illegible")
    settlement.settle(filing)
    assert filing.reason == "page 3 is illegible"


def test_the_releases_sentences_get_their_codes(inbox, sit):
    unread = PAGE_UNREADABLE_BECAUSE.format(page=2, cause="smudged")
    filing = invoice(inbox, "iban", problems=[UNSURE_OF_SCHEMA, "our own", unread])
    decisions.save(sit(filing), [], [unread])
    stored = [reason.data() for reason in filing.reasons]
    with connection.cursor() as cursor:
        cursor.execute("""
            UPDATE filings SET reasons = '[]';
            UPDATE record_values SET doubt_reason = '';
            UPDATE records SET problems = ARRAY['it is not clear what kind of document this is', 'our own',
                                                'page 2 could not be read: smudged'];
            UPDATE rulings SET subject = 'page 2 could not be read: smudged';
            UPDATE acts SET facts = facts || '{"waived": ["page 2 could not be read: smudged"]}';
            UPDATE arrivals SET refusal = 'it was erased, and is not stored again unless a privacy officer allows it'
        """)

    for name in MIGRATIONS:
        import_module(name).give_codes(apps, SimpleNamespace(connection=connection))

    filing.refresh_from_db()
    assert [reason.code for reason in filing.reasons] == [UNSURE_OF_SCHEMA.code, "text", doubts.UNSURE.code]
    assert [reason.data() for reason in filing.reasons] == stored
    assert Act.objects.get().facts["waived"] == [unread.data()]
    assert Arrival.objects.filter(refusal=ERASED).exists()
    settlement.settle(filing)
    assert [reason.data() for reason in filing.reasons] == stored


def test_numbers_and_causes_in_the_releases_sentences_become_parameters():
    assert reason_of("it is larger than the limit of 1024 MB")["params"] == {"megabytes": 1024}
    [failure] = reasons_in("extract failed 4 times, and an operator can retry it: no route; timed out")
    assert failure["params"]["cause"] == {"code": "text", "params": {"text": "no route; timed out"}}
    password = "page 1 could not be read: The PDF needs a password. A clerk can enter it on the document's page."
    assert reason_of(password) == PAGE_UNREADABLE_BECAUSE.format(page=1, cause=NEEDS_PASSWORD).data()
