"""What people do to docpipe, each step chosen by a seeded die. A step that does not apply returns False."""

import io
import json
import uuid
import zipfile
from collections import defaultdict
from contextlib import suppress
from functools import cache
from random import Random

from django.contrib.auth.models import User

from booking.handovers import making
from booking.handovers.package import Package
from booking.rules import actions
from booking.rules.vouchers import Voucher
from documents.models import Act, Collection, Filing, Transcript
from documents.pipeline import parts, steps
from extraction.findings import Finding
from extraction.records import settlement
from operations.backup import restoring, saving
from privacy import erasure, restrictions
from review import decisions, retyping
from tests.booking.vouchers import IBAN, OTHER_IBAN, printed
from tests.packing import joined, zip_of
from tests.support import deliver, text_pdf, work

MARKERS = [f"Quixot{letter}zebra" for letter in "abcdefghijkl"]  # Each is printed on one page only.


@cache
def papers():
    """Invoices, one with a new account and one a duplicate, a credit note, a letter, a stack and a ZIP."""

    def invoice(index, title="invoice", **options):
        options = {"number": f"2026-01{index:02}", "net": 100 * (index + 1)} | options
        return printed("de", title, buyer=f"{MARKERS[index]} Logistik GmbH", **options)

    singles = [*map(invoice, range(4)), invoice(4, iban=OTHER_IBAN), invoice(5, number="2026-0100", net=100)]
    singles += [invoice(6, "credit_note"), text_pdf(f"A letter to {MARKERS[7]} about the garden.")]
    stack = joined(invoice(8), invoice(9), invoice(10))
    return [*singles, stack, stack, zip_of({"a.pdf": singles[0], "b.pdf": invoice(11)})]


def state_of(filing):
    filing.refresh_from_db()
    record = filing.records.filter(is_current=True).first()
    return filing.status, list(record.current_values.values_list("field", "row", "column", "value")) if record else []


def items_of(handover):
    with zipfile.ZipFile(io.BytesIO(b"".join(Package(format="jsonl").chunks(handover)))) as package:
        return list(map(json.loads, package.read("items.jsonl").splitlines()))


class Office:
    def __init__(self, seed, backup):
        self.dice, self.backup = Random(seed), backup
        self.undoable = None  # The filing, token, clerk and earlier state of the latest save or rejection.
        self.erased = set()
        self.received = defaultdict(dict)  # What each destination got in each of its hand-overs, by number.

    @property
    def inbox(self):
        return Collection.objects.get(name="inbox")

    def someone(self, *names):
        return User.objects.get(username=self.dice.choice(names or ["anna", "ben"]))

    def some_filing(self, *statuses, **conditions):
        filings = Filing.objects.filter(status__in=statuses or Filing.Status.values, **conditions)
        return self.dice.choice(list(filings.order_by("pk")) or [None])

    def sit_at(self, *statuses):
        filing = self.some_filing(*statuses or ["review", "accepted"], is_restricted=False)
        return filing and decisions.Sitting(filing, self.someone(), decisions.version_of(filing), uuid.uuid4())

    def upload(self):
        content, user = self.dice.choice(papers()), self.someone("anna", "uploader")
        known = {filing.document_id: state_of(filing) for filing in Filing.objects.exclude(status="split")}
        schema = self.dice.choice(["", "", "", "receipt"])
        arrival = deliver(content, self.inbox, "paper", user=user, schema=schema)
        if arrival.sha256 in self.erased:
            assert "erased" in arrival.refusal
        elif arrival.sha256 in known and (not schema or user.username == "uploader"):
            assert state_of(arrival.filing) == known[arrival.sha256], "sending known bytes changed them"

    def work(self):
        work()
        assert not Filing.objects.filter(status__in=["processing", "failed"]).exists()

    def correct(self):
        if not (sitting := self.sit_at()):
            return False
        filing, before = sitting.filing, state_of(sitting.filing)
        record = filing.records.get(is_current=True)
        values = {value.field: value.value for value in record.current_values.filter(row=None, accepted=False)}
        if record.schema == "invoice":
            changes = [{}, {"order_number": f"PO-{self.dice.randrange(3)}"}, {"iban": None}, {"iban": IBAN}]
            values |= self.dice.choice([*changes, {"net_total": "50.00", "tax_total": "9.50", "gross_total": "59.50"}])
        findings = [Finding(field=name, value=value) for name, value in values.items()]
        decisions.save(sitting, findings, settlement.waivable_reasons(filing, record))
        assert {(name, None, "", value) for name, value in values.items()} <= set(state_of(filing)[1])
        self.undoable = filing.pk, sitting.token, sitting.user, before
        return True

    def reject(self):
        if not (sitting := self.sit_at()):
            return False
        self.undoable = sitting.filing.pk, sitting.token, sitting.user, state_of(sitting.filing)
        decisions.reject(sitting, self.dice.choice(list(decisions.REJECTIONS)), "No.")
        assert (state_of(sitting.filing)[0], sitting.filing.acts.latest("pk").kind) == ("refused", Act.Kind.REJECTED)
        return True

    def undo(self):
        if not self.undoable or not (filing := Filing.objects.in_use().filter(pk=self.undoable[0]).first()):
            return False
        (_, token, clerk, before), self.undoable = self.undoable, None
        with suppress(decisions.Stale, decisions.Impossible):
            decisions.undo(filing, token, user=clerk)
            assert state_of(filing)[1] == before[1], "undo did not bring the values back"
            assert filing.status in ("accepted", "review")
            return True
        return False

    def reopen(self):
        if not (sitting := self.sit_at("accepted", "refused")) or not decisions.can_reopen(sitting.filing):
            return False
        decisions.reopen(sitting)
        return True

    def retype(self):
        if not (sitting := self.sit_at()):
            return False
        if self.dice.random() < 0.5:
            decisions.reclassify(sitting, self.dice.choice(["invoice", "invoice", "receipt", ""]))
        else:
            text = retyping.editable_text(Transcript.objects.current(sitting.filing)[0].reading())
            decisions.retype(sitting, 1, text.replace("Wartung", "Reparatur"))
        return True

    def reprocess(self):
        if filing := self.some_filing(is_restricted=False):
            steps.reprocess(filing, read=self.dice.random() < 0.3)
        return bool(filing)

    def lift_a_hold(self):
        if not (filing := self.some_filing("review", is_restricted=False)):
            return False
        voucher, clerk = Voucher(filing, filing.records.get(is_current=True)), self.someone()
        with suppress(actions.Refused):
            if twin := Filing.objects.in_use().filter(pk__in=voucher.twins).order_by("pk").first():
                if self.dice.random() < 0.5:
                    actions.keep_both(filing, twin, user=clerk)
                else:
                    actions.keep(filing, twin, keep_twin=self.dice.random() < 0.5, user=clerk)
            elif voucher.doubts_iban:
                actions.confirm_iban(filing, voucher.payee.iban, "Phoned.", user=clerk)
            else:
                actions.amend(filing, "Misread.", user=clerk)
            return True
        return False

    def split(self):
        if not (filing := self.some_filing(document__page_count__gt=1, is_restricted=False)):
            return False
        with suppress(parts.NotPossible):
            if filing.cuts:
                parts.unsplit(filing, user=self.someone())
            else:
                parts.split(filing, self.dice.choice([[2], [2, 3]]), user=self.someone())
            return True
        return False

    def hand_over(self):
        destination = self.dice.choice(["accounting", "accounting", "Accounting", "auditors"])
        if handover := making.hand_over(self.inbox, destination, user=self.someone()):
            received = self.received[destination.lower()]
            assert handover.number == len(received) + 1, "a hand-over's number was used before"
            received[handover.number] = items_of(handover)
        return destination.lower()

    def restrict(self):
        if filing := self.some_filing(is_restricted=self.dice.random() < 0.7):
            restrictions.set_restricted(filing, not filing.is_restricted, user=self.someone("officer"))
        return bool(filing)

    def erase(self):
        if not (filing := self.some_filing()):
            return False
        planned = erasure.preview(filing.document_id)
        before = set(Filing.objects.values_list("document", flat=True))
        with suppress(erasure.Blocked):
            erasure.erase(filing.document_id, "On request", user=self.someone("officer"))
            self.erased.add(filing.document_id)
        gone = before - set(Filing.objects.values_list("document", flat=True))
        assert gone == (set() if planned.blocker else {loss.sha256 for loss in planned.losses}), "the preview was wrong"
        return True

    def back_up(self):
        saving.save(self.backup)

    def restore(self):
        if not self.backup.exists():
            return False
        with restoring.opened(self.backup) as (backup, manifest):
            restoring.restore(backup, manifest)
        self.undoable = None
        return True
