"""Links a reminder to its invoice. Links are found when a page asks, so they follow corrections and erasure."""

from django.db.models import QuerySet

from booking import keys
from booking.models import VoucherKeys
from documents.models import Filing
from extraction.covering.contradictions import text_of
from extraction.models import CurrentValue, Record

LETTER, REFERENCE, REMINDER = "letter", "invoice_reference", "reminder"
MOST_LETTERS = 500  # Of the newest, among which an invoice's reminders are looked for.


def invoices_reminded_by(record: Record, visible: QuerySet[Filing]) -> list[Filing]:
    """Return the invoices with the number that this reminder cites, from a seller whom it names."""
    values = dict(record.current_values.filter(field__in=("kind", REFERENCE)).values_list("field", "value"))
    number = keys.of_number(values.get(REFERENCE))
    if record.schema != LETTER or values.get("kind") != REMINDER or not number:
        return []
    same_number = VoucherKeys.objects.filter(collection=record.filing.collection_id, number=number, dropped_as="")
    found = same_number.filter(filing__in=visible).select_related("filing__document")
    return [voucher.filing for voucher in found if _names_its_seller(record, voucher)]


def reminders_of(filing: Filing, visible: QuerySet[Filing]) -> list[Filing]:
    """Return the reminders that link to this invoice."""
    if not (voucher := VoucherKeys.objects.filter(filing=filing).exclude(number="").first()):
        return []
    beside = visible.filter(collection=filing.collection_id).exclude(status=Filing.Status.REFUSED)
    letters = Record.objects.filter(filing__in=beside, is_current=True, schema=LETTER).order_by("-pk")
    newest = list(letters.values_list("pk", flat=True)[:MOST_LETTERS])
    cited = CurrentValue.objects.filter(record__in=newest, field=REFERENCE).values_list("record", "value")
    citing = letters.filter(pk__in=[pk for pk, number in cited if keys.of_number(number) == voucher.number])
    return [record.filing for record in citing if filing in invoices_reminded_by(record, visible)]


def _names_its_seller(record: Record, voucher: VoucherKeys) -> bool:
    """Say whether the seller's name, account or VAT id stands in the letter. Two sellers may use one number."""
    lines = text_of(record).splitlines()
    names, codes = (" ".join(map(key_of, lines)) for key_of in (keys.of_name, keys.of_code))
    is_named = bool(voucher.name) and voucher.name in names
    return is_named or any(code and code in codes for code in (voucher.iban, voucher.vat_id))
