"""Fills a home with one of everything. The released code runs this, so it imports that code's modules, not today's."""

import json
import uuid

from django.conf import settings
from django.contrib.auth.models import User
from documents.privacy import keeping
from extraction.booking import actions, handovers, policies

from docpipe import tokens
from documents import children, erasure
from documents.models import Collection
from documents.roles import Role
from extraction import records
from extraction.findings import Finding
from review import decisions
from tests.extraction.booking.vouchers import OTHER_IBAN, printed
from tests.support import processed, text_pdf

assert decisions.__file__.startswith(str(settings.HOME.parent / "source"))
inbox, clerk = Collection.objects.get(), User.objects.create_superuser("kim", password="a long secret")
hashes = {}


def arrive(name, content, **options):
    (settings.HOME.parent / f"{name}.pdf").write_bytes(content)
    filing = processed(content, inbox, f"{name}.pdf", **options)
    hashes[name] = filing.document_id
    return filing


def sitting(filing):
    filing.refresh_from_db()
    return decisions.Sitting(filing, clerk, decisions.version_of(filing), uuid.uuid4(), seconds=12)


def settle(filing, **corrections):
    """Confirm what is doubted, enter the corrections and waive every problem."""
    record = filing.records.get(is_current=True)
    values = {value.field: value.value for value in record.current_values.filter(row=None, accepted=False)}
    findings = [Finding(field=name, value=value) for name, value in (values | corrections).items()]
    decisions.save(sitting(filing), findings, records.open_problems(filing, record))


with children.running():
    corrected = arrive("corrected", printed("de", number="2026-0142", terms="Lagerplatz: LP-5521"))
    settle(corrected, payment_reference="LP-5521", order_number="PO-77")

    policy = policies.policy_of(inbox)
    policy.review_above = 5000
    policy.save()
    settle(arrive("waived", printed("de", number="2026-0143", net=9000)))

    new_account = arrive("new_account", printed("de", number="2026-0144", net=300, iban=OTHER_IBAN))
    settle(new_account)
    actions.confirm_iban(new_account, OTHER_IBAN, "Phoned the seller's office", user=clerk)

    handovers.hand_over(inbox, user=clerk)
    settle(corrected, order_number="PO-78")
    actions.amend(corrected, "Digits swapped", user=clerk)

    rejected = arrive("rejected", printed("en", number="2026-0145", net=400))
    decisions.reject(sitting(rejected), "not_ours", "Meant for next door")
    arrive("waiting", printed("de", number="2026-0146", net=8000, terms="Lagerplatz: LP-6034"))

    keeping.set_hold(arrive("held", text_pdf("Minutes of the garden committee.")), "Lawsuit", user=clerk)
    keeping.set_restricted(arrive("restricted", text_pdf("A letter about the weather.")), True, user=clerk)
    erasure.erase(arrive("erased", text_pdf("A letter about Wilhelmina Quastenflosser.")).document_id, "Request")
    settle(arrive("ticket", text_pdf("Ticket\nSeat: 14C\nFare: 19.90 EUR"), schema="ticket"), seat="14C", fare="19.90")

token = tokens.issue("erp", Role.ADMIN)[1]
(settings.HOME.parent / "made.json").write_text(json.dumps({"token": token, "hashes": hashes}))
