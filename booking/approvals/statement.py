"""States a voucher's approval as plain data, for the pages and the API."""

from typing import Any

from booking import keys
from booking.approvals.progress import Progress


def of_progress(progress: Progress) -> dict[str, Any]:
    subject, filing = progress.subject, progress.filing
    snapshot = subject.snapshot
    return {
        "sha256": filing.document_id,
        "voucher_id": keys.voucher_id(filing.document_id),
        "state": progress.state,
        "seen": subject.digest,
        "is_voided": progress.is_voided,
        "waits_for": sorted(person.username for person in progress.waits_for),
        "answers": [
            {
                "by": answer.act.actor,
                "at": answer.act.created_at,
                "agrees": answer.agrees,
                "note": content.note if (content := getattr(answer.act, "content", None)) else "",
            }
            for answer in progress.answers
        ],
        **{part: snapshot.part(part) for part in ("seller_name", "number", "date", "iban")},
        "total": snapshot.signed_total,
        "currency": subject.facts.currency,
        "cost_centres": sorted(subject.cost_centres),
        "due_date": subject.facts.due_date,
        "is_overdue": subject.is_overdue,
        "discount": subject.discount,
        "discount_until": subject.discount_until,
        "is_discount_ending": subject.is_discount_ending,
        "lines": [line._asdict() for line in subject.facts.lines],
        "splits": [
            split.model_dump(include={"amount", "account", "cost_centre"})
            for split in (subject.coding.splits if subject.coding else [])
        ],
    }
