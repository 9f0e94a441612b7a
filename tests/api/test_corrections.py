"""What a program may send as a correction."""

from extraction.assessment import UNSURE_OF_SCHEMA
from extraction.records.well_formed import advice_for
from prompts.fields import Kind
from tests.review.papers import corrections, invoice

MALFORMED = {
    "iban": ["not an iban", "DE89370400440532013001", "de89 3704 0044 0532 0130 01", " "],
    "currency": ["euro", "abc", "€", "ABC", "uſd", "E U R"],
    "gross_total": ["1_000", "1e3", " 5", "5\n", "+5", ".5", "5.", "١٢٣", "007"],
    "seller_vat_id": ["no idea", "DE123456789", "de 123 456 789"],
    "seller_name": ["  "],
    "line_items": [[{"quantity": "1_0"}]],
}


def test_a_malformed_value_is_refused_with_its_fields_name(caller, inbox):
    filing, api = invoice(inbox), caller("reviewer")
    for field, values in MALFORMED.items():
        for value in values:
            answer = api.correct(filing, **{field: value})
            assert (answer.status_code, field in answer.text) == (422, True), value
    assert corrections(filing) == {}


def test_well_formed_values_are_stored_and_a_misprint_can_be_confirmed(caller, inbox):
    filing = invoice(inbox, iban="DE89370400440532013001")
    values = {
        "iban": "DE89370400440532013001",
        "currency": "CHF",
        "amount_due": "-0.50",
        "seller_vat_id": "DE136695976",
    }
    assert caller("reviewer").correct(filing, **values).status_code == 200
    assert corrections(filing) == values


def test_spaces_and_lower_case_are_normalised(caller, inbox):
    filing = invoice(inbox)
    written = {"iban": "de02 1203 0000\u00a00000 2020 51", "seller_vat_id": "de 136 695 976", "currency": "chf"}
    assert caller("reviewer").correct(filing, **written).status_code == 200
    assert corrections(filing) == {"iban": "DE02120300000000202051", "seller_vat_id": "DE136695976", "currency": "CHF"}


def test_a_duration_is_a_count_and_a_unit():
    assert [bool(advice_for(Kind.DURATION, value)) for value in ("2 years", "1 month", "soon")] == [False, False, True]


def test_a_correction_settles_what_kind_of_document_it_is(caller, inbox):
    filing = invoice(inbox, problems=[UNSURE_OF_SCHEMA])
    assert caller("reviewer").correct(filing, currency="EUR").json()["status"] == "accepted"
