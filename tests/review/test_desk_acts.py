"""Each decision at the desk, and each correction by a program, is recorded once."""

from documents.models import Act
from extraction.assessment import UNSURE_OF_SCHEMA
from extraction.findings import Finding
from extraction.records.corrections import correct
from review import decisions
from runtime.reasons import as_reason
from tests.review.papers import ROWS, invoice

DESK = {"via": "desk", "seconds": 12, "is_audit": False}


def lines(rows):
    return [{"description": text, "quantity": None, "unit_price": None, "amount": amount} for text, amount in rows]


def test_a_save_records_whole_fields_and_its_undo_records_the_way_back(inbox, sit):
    filing = invoice(inbox, buyer_name="Speicherweg", problems=["some trouble"])
    rows = [("Everything", "1700.00")]
    cells = [Finding(field="line_items", row=0, column=column, value=value) for column, value in lines(rows)[0].items()]
    sitting = sit(filing)
    decisions.save(sitting, [*cells, Finding(field="buyer_name", value="Speicherweg")], ["some trouble"])
    decisions.undo(filing, sitting.token, user=sitting.user)

    saved, undone = Act.objects.order_by("pk")
    counts = {"fields_checked": 2, "fields_changed": 1}
    waived = [{"code": "text", "params": {"text": "some trouble"}}]
    assert saved.facts == DESK | counts | {"status": "accepted", "schema": "invoice", "waived": waived}
    assert saved.content.changes == [
        {"field": "buyer_name", "old": "Speicherweg", "new": "Speicherweg"},
        {"field": "line_items", "old": lines(ROWS), "new": lines(rows)},
    ]
    assert (saved.is_undone, undone.kind, undone.user) == (True, "undone", sitting.user)
    assert undone.facts == {"via": "desk", "act": saved.pk, "undone": "saved", "status": "review"}
    assert undone.content.changes[1] == {"field": "line_items", "old": lines(rows), "new": lines(ROWS)}


def test_a_rejection_a_reopening_and_a_new_type_are_recorded_with_their_particulars(inbox, sit):
    filing = invoice(inbox, "iban")
    decisions.reject(sit(filing), "forgery", "the seller never sent it")
    assert filing.reason == "rejected in review: it is forged"
    decisions.reopen(sit(filing))
    decisions.reclassify(sit(filing), "receipt")
    assert list(Act.objects.order_by("pk").values_list("kind", "facts", "content__note")) == [
        ("rejected", DESK | {"status": "refused", "reason": "forgery"}, "the seller never sent it"),
        ("reopened", DESK | {"status": "review"}, None),
        ("reclassified", DESK | {"status": "processing", "old_schema": "invoice", "new_schema": "receipt"}, None),
    ]


def test_a_blocked_accept_is_recorded_only_when_it_changes_something(inbox, sit):
    filing = invoice(inbox, "buyer_name", problems=["some trouble"])
    for values in ([], [Finding(field="buyer_name", value="Harbour")], [Finding(field="buyer_name", value="Harbour")]):
        decisions.save(sit(filing), values)
    assert list(Act.objects.values_list("facts__status", "facts__fields_changed")) == [("review", 1)]


def test_a_programs_correction_is_recorded_and_settles_the_type(inbox, member):
    filing = invoice(inbox, problems=[UNSURE_OF_SCHEMA])
    correct(filing, [Finding(field="due_date")], user=member("reviewer"))
    act = Act.objects.get()
    assert (filing.status, act.facts["via"], act.facts["waived"]) == (
        "accepted",
        "api",
        [as_reason(UNSURE_OF_SCHEMA).data()],
    )
    assert act.content.changes == [{"field": "due_date", "old": "2026-04-15", "new": None}]
