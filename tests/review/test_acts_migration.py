"""Decisions and corrections from before there were acts become the acts that would be recorded today."""

from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from documents.models import Act
from extraction.findings import Finding
from extraction.records.corrections import correct
from review import decisions
from review.models import Decision
from tests.review.papers import invoice

BEFORE = ("review", "0002_decision_act")


def told():
    acts = Act.objects.order_by("created_at").values("kind", "actor", "is_undone", "facts", "content__note")
    changes = Act.objects.order_by("created_at").values_list("content__changes", flat=True)
    return [act | {"facts": act["facts"] | {"act": None}} for act in acts], list(changes)


def as_released(decision):
    act = decision.act
    columns = {"kind": act.kind, "user_id": act.user_id, "undone": act.is_undone, "created_at": act.created_at}
    columns |= {name: act.facts.get(name, 0) for name in ("seconds", "is_audit", "fields_checked", "fields_changed")}
    return columns | {name: getattr(decision, name) for name in ("filing_id", "token", "before", "version_after")}


def test_the_past_is_told_as_it_would_have_been_recorded(inbox, sit, clerk):
    filing = invoice(inbox, "iban", problems=["some trouble"])
    correct(filing, [Finding(field="order_number", value="PO-1")], user=clerk)
    cells = {"description": "Everything", "quantity": None, "unit_price": None, "amount": "1700.00"}
    row = [Finding(field="line_items", row=0, column=column, value=value) for column, value in cells.items()]
    decisions.save(saving := sit(filing), [Finding(field="order_number", value="PO-2"), *row], ["some trouble"])
    decisions.undo(filing, saving.token, user=saving.user)
    decisions.reject(sit(filing), "not_ours", "next door")
    decisions.reopen(sit(filing))
    correct(filing, [Finding(field="order_number")], user=clerk)
    decisions.reclassify(sit(filing), "receipt")
    expected, released = told(), [as_released(decision) for decision in Decision.objects.order_by("pk")]
    Act.objects.all().delete()

    try:
        former = MigrationExecutor(connection).migrate([BEFORE]).apps.get_model("review", "Decision")
        former.objects.bulk_create(former(**columns) for columns in released)
    finally:
        executor = MigrationExecutor(connection)
        executor.migrate(executor.loader.graph.leaf_nodes())
    assert told() == expected
    assert len(expected[0]) == 7
    assert not Decision.objects.filter(act=None).exists()
