import uuid

import pytest
from django.core.management import call_command

from documents.models import Collection, Job, Transcript
from documents.pipeline import steps
from extraction.evaluation import ground_truth
from extraction.findings import Finding
from extraction.labels import read_truth
from extraction.models import StoredLesson
from extraction.records import settlement
from review import decisions, figures, retyping
from review.models import Decision
from tests.review.papers import SAMPLE, corrections, invoice, query
from tests.support import deliver, work

IBAN = Finding(field="iban", value="DE89370400440532013000")


def test_a_rejection_survives_reprocessing_and_a_new_arrival_until_it_is_reopened(inbox, sit):
    filing = invoice(inbox, "iban", content=SAMPLE)
    decisions.reject(sit(filing), "not_ours", "ask Kim")
    for again in (lambda: steps.reprocess(filing, read=False), lambda: deliver(SAMPLE, inbox, schema="receipt")):
        again()
        work()
        filing.refresh_from_db()
        assert (filing.status, filing.reason) == ("refused", decisions.REJECTIONS["not_ours"])
    assert not Job.objects.open().exists()
    decisions.reopen(sit(filing))
    assert (filing.status, filing.jobs.for_people().open().count()) == ("review", 1)


def test_a_reopened_document_leaves_the_views_until_a_person_accepts_it(inbox, sit):
    filing = invoice(inbox)
    decisions.reopen(sit(filing))
    settlement.settle(filing)
    assert (filing.reason, query("TABLE invoice_rows")) == (decisions.REOPENED, [])
    decisions.save(sit(filing), [])
    assert len(query("TABLE invoice_rows")) == 1


def test_only_the_problems_named_are_waived_and_a_waiver_lasts(inbox, sit):
    filing = invoice(inbox, problems=["first trouble", "second trouble"])
    decisions.save(sit(filing), [], ["first trouble", "made up"])
    assert (filing.reason, filing.rulings.get().subject) == ("second trouble", "first trouble")
    decisions.save(sit(filing), [], ["second trouble"])
    settlement.settle(filing)
    assert filing.status == "accepted"


def test_undo_goes_back_one_save_and_never_over_a_later_change(inbox, sit):
    filing = invoice(inbox, "invoice_number", content=SAMPLE)
    first = sit(filing)
    decisions.save(first, [Finding(field="invoice_number", value="A-1")])
    second = sit(filing)
    decisions.save(second, [Finding(field="invoice_number", value="A-2"), IBAN])
    with pytest.raises(decisions.Stale):
        decisions.undo(filing, first.token, user=first.user)
    decisions.undo(filing, second.token, user=second.user)
    assert corrections(filing) == {"invoice_number": "A-1"}
    history = filing.corrections.get(field="invoice_number").history.order_by("history_id")
    assert list(history.values_list("previous", "value")) == [("INV-2026-0142", "A-1"), ("A-1", "A-2"), ("A-2", "A-1")]


def test_an_audit_counts_wrong_values_and_its_undo_returns_it_to_the_queue(inbox, sit, settings):
    settings.AUDIT_SHARE = 1
    filing = invoice(inbox)
    sitting = sit(filing)
    decisions.save(sitting, [IBAN, Finding(field="buyer_name", value="Other Ltd")])
    day = filing.outcome.day
    assert figures.desk_work(sitting.user, day) == {"reviews": 0, "median_seconds": None, "audited": 2, "wrong": 1}
    decisions.undo(filing, sitting.token, user=sitting.user)
    assert filing.jobs.for_people().open().get().payload == {"audit": True}
    assert (figures.desk_work(sitting.user, day)["audited"], StoredLesson.objects.count()) == (None, 0)


def test_a_form_that_is_sent_twice_decides_once(inbox, member, client):
    filing = invoice(inbox, "iban")
    client.force_login(member("reviewer"))
    form = {"action": "save", "version": decisions.version_of(filing), "values": [IBAN.model_dump()]}
    token, url = str(uuid.uuid4()), f"/review/{filing.pk}/decide/"
    answers = [client.post(url, form | {"token": t}, "application/json") for t in (token, token, str(uuid.uuid4()))]
    assert ([answer.status_code for answer in answers], Decision.objects.count()) == ([200, 200, 409], 1)


@pytest.mark.parametrize(
    "values",
    [
        [{"field": "gross_total", "value": "NaN"}],
        [{"field": "nothing", "value": "x"}],
        [{"field": "iban", "value": "x", "page": 2, "box": [0, 0, 1, 1]}],
        [{"field": "iban", "value": "x"}, {"field": "iban", "value": "y"}],
        "no list",
    ],
)
def test_values_that_do_not_fit_are_refused_whole(inbox, member, client, values):
    filing = invoice(inbox, "iban")
    client.force_login(member("reviewer"))
    form = {"action": "save", "version": decisions.version_of(filing), "token": str(uuid.uuid4()), "values": values}
    assert client.post(f"/review/{filing.pk}/decide/", form, "application/json").status_code == 400
    assert (corrections(filing), Decision.objects.count()) == ({}, 0)


def test_fixed_text_keeps_its_places_and_stays_in_its_collection(inbox, sit):
    filing = invoice(inbox, "iban", content=SAMPLE)
    elsewhere = deliver(SAMPLE, Collection.objects.create(name="elsewhere")).filing
    before = Transcript.objects.current(filing).get().reading()
    text = retyping.editable_text(before).replace("PO-58213", "PO-99999").replace("Payment\n", "Payment\nIn cash\n")
    decisions.retype(sit(filing), 1, text)
    boxes = {word.text: word.box for word in Transcript.objects.current(filing).get().reading().words}
    assert boxes["PO-99999"] == next(word.box for word in before.words if word.text == "PO-58213")
    assert boxes["Payment"][1] < boxes["cash"][1] < boxes["IBAN:"][1]
    assert (filing.status, Transcript.objects.current(elsewhere).get().reading()) == ("processing", before)


def test_what_people_settled_is_exported_as_evaluate_reads_it(inbox, sit, tmp_path):
    settled, untouched, rejected = invoice(inbox, "iban", content=SAMPLE), invoice(inbox), invoice(inbox, "iban")
    row = Finding(field="line_items", row=0, column="amount", value="5.00")
    decisions.save(sit(settled), [IBAN, Finding(field="due_date"), row, Finding(field="tax_lines")])
    decisions.save(sit(rejected), [IBAN])
    decisions.reject(sit(rejected), "duplicate")
    assert (ground_truth.labels_of(untouched), ground_truth.labels_of(rejected)) == (None, None)
    call_command("labels", tmp_path / "labelled")
    (labelled,) = read_truth(tmp_path / "labelled")
    assert (labelled.path.read_bytes(), labelled.schema_name) == (SAMPLE, "invoice")
    assert labelled.fields == {
        "due_date": None,
        "iban": IBAN.value,
        "line_items": [{"description": None, "quantity": None, "unit_price": None, "amount": "5.00"}],
        "tax_lines": [],
    }
