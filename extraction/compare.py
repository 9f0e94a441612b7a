"""The `compare` job, which holds back the status of a mail's documents until all of them have been read.

So it does not matter which is read first, and an invoice is never accepted before the sheet that changes its account.
"""

from documents import extension_points
from documents.appliances.containers.standard_terms import read_as_terms
from documents.jobs import queue
from documents.models import Filing, Job
from documents.pipeline import cover_notes, steps
from documents.status import Status
from extraction.covering import claims, contradictions
from extraction.models import Record, Ruling
from extraction.parsing import squash
from extraction.records import settlement

WAITING = "it waits for the other documents of its mail"
SECONDS_PER_UNREAD, LONGEST_PAUSE = 0.25, 20


def compare(job: Job) -> None:
    """Wait until the rest of a filing's mail has been read, and then judge the filing beside it."""
    filing = Filing.objects.select_related("collection", "document").get(jobs=job)
    if unread := cover_notes.count_unread_beside(filing):
        queue.hand_back(job, WAITING, seconds=min(unread * SECONDS_PER_UNREAD, LONGEST_PAUSE))
        return
    with queue.completing(job):
        filing.refresh_from_db()
        if filing.status != Status.PROCESSING:
            _reconsider(filing, job.payload.get("notes", []))
        elif not filing.awaits_record:
            steps.after_extracting(job, filing, only_accompanies=only_accompanies, settle=settlement.settle)


def _reconsider(filing: Filing, new_notes: list[int]) -> None:
    """Compare a document that was read before with the new mail that it came in. No earlier waiver covers that."""
    for listener in extension_points.new_text_listeners:
        listener(filing)
    record = filing.records.filter(is_current=True).first()
    if filing.status not in (Status.ACCEPTED, Status.REVIEW) or not record:
        return
    if problems := contradictions.reasons_of(filing, record, only=new_notes):
        filing.rulings.filter(kind=Ruling.Kind.WAIVED, subject__in=problems).update(in_force=False)
        settlement.settle(filing)


def only_accompanies(filing: Filing) -> bool:
    """Return whether it is a covering text, a copy or a sheet of terms that adds nothing to an invoice beside it."""
    if filing.is_enclosure or filing.records.count() > 1:  # A later record was asked for by a person.
        return False
    record = filing.records.get(is_current=True)
    text = contradictions.text_of(record)
    if not filing.covered_by.filter(is_secondary=True).exists():
        is_terms = not contradictions.is_voucher(record) and read_as_terms([text])
        return is_terms and bool(contradictions.vouchers_beside(filing))
    vouchers = [contradictions.voucher_of(each) for each in contradictions.vouchers_beside(filing)]
    return bool(vouchers) and not (
        claims.says("reminding", text)
        or contradictions.names_another_amount(text, vouchers)
        or _has_a_number_of_its_own(record, vouchers)
    )


def _has_a_number_of_its_own(record: Record, vouchers: list[contradictions.CoveredInvoice]) -> bool:
    number = record.current_values.filter(field="invoice_number").values_list("value", flat=True).first()
    return bool(number) and not any(squash(number or "") in squash(each.text) for each in vouchers)
