"""What a clerk does about coding: code a voucher, and add its seller to the supplier list."""

from collections.abc import Sequence
from dataclasses import replace

from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.translation import gettext as _

from booking import keys
from booking.coding import current, reasons, splits
from booking.coding.charts import IMPORT_VAT, Chart
from booking.coding.current import VoucherCoding
from booking.coding.splits import Choice, Unsplittable
from booking.master_data import policies
from booking.models import Clearance, Coding
from booking.rules import amendments
from booking.rules.actions import Refused, deciding, require, required_note
from booking.rules.vouchers import Voucher
from booking.snapshots import Snapshot
from documents import acts
from documents.models import Filing
from documents.status import Status
from extraction.records import settlement
from review.sentences import explained
from runtime.reasons import Reason


def code(
    filing: Filing, choices: Sequence[Choice], *, user: User, creditor: str = "", note: str = "", seen: str = ""
) -> None:
    """Store a person's coding. After a hand-over it needs a `note`, and leaves as an amendment.

    `seen` is the digest of the coding that was shown. Raises `Unsplittable` for wrong choices, and `Refused`.
    """
    with deciding(filing) as voucher:
        before = current.codings_of(filing.collection_id, [filing.pk]).get(filing.pk)
        if not before:
            raise Refused(_("Only a voucher can be coded, in a collection that has a chart of accounts."))
        if not before.shares:
            raise Refused(_("There is no amount to code. Confirm the total, date and currency at the desk first."))
        require(seen in ("", before.digest))
        after = _as_chosen(before, choices, creditor.strip())
        has_changed = after.digest != before.digest or not before.is_stored
        if has_changed and voucher.latest and filing.journal_lines.exists():
            _amend(voucher, note, user)
        row = after.stored()
        row.is_example, row.coded_at = not current.reason_for_a_person(after.facts), timezone.now()
        row.save()
        change = acts.FieldChange(field="coding", old=_in_words(before), new=_in_words(after))
        acts.record(filing, acts.Kind.CODED, user=user, changes=[change], note=note.strip(), source=before.source)


def can_add_supplier(voucher: Voucher) -> bool:
    return bool(voucher.policy.supplier_count and voucher.rules and voucher.keys.name and not voucher.suppliers)


def needs_account_check(voucher: Voucher) -> bool:
    iban = voucher.keys.iban
    return bool(iban) and not voucher.filing.clearances.filter(kind=Clearance.Kind.IBAN, subject=iban).exists()


def add_supplier(filing: Filing, number: str, *, user: User, iban: str = "", how: str = "") -> None:
    """Add the voucher's seller to the supplier list.

    Unless its account has been confirmed, `iban` must repeat it, and `how` say how the person made sure of it.
    """
    with deciding(filing) as voucher:
        if not can_add_supplier(voucher):
            raise Refused(_("A seller can be added only to a loaded supplier list that does not have it yet."))
        seller, number = voucher.keys, number.strip().lstrip("0")
        if not seller.is_seller_sure or (seller.iban and not seller.is_iban_sure):
            raise Refused(_("Confirm the seller and the IBAN at the desk first."))
        if objection := Chart(voucher.policy).objection_to_creditor(number, is_chosen=False):
            raise Unsplittable(_sentence(objection))
        if filing.collection.suppliers.filter(creditor_number__regex=f"^0*{number}$").exists():
            raise Refused(_("Another supplier has this creditor number."))
        if needs_account_check(voucher):
            if keys.of_code(iban) != seller.iban:
                raise Refused(_("Check the seller’s account first, and give the IBAN that you checked."))
            account = acts.FieldChange(field="iban", old=seller.iban, new=seller.iban)
            act = acts.record(filing, acts.Kind.CONFIRMED_IBAN, user=user, changes=[account], note=required_note(how))
            filing.clearances.create(kind=Clearance.Kind.IBAN, subject=seller.iban, act=act)
        filing.collection.suppliers.create(
            creditor_number=number,
            names=[seller.name],
            printed_names=[(voucher.text("seller_name") or "")[: keys.LONGEST]],
            vat_ids=[seller.vat_id] if seller.vat_id else [],
            ibans=[seller.iban] if seller.iban else [],
            is_added=True,
            added_from=filing,
        )
        change = acts.FieldChange(field="creditor_number", old=None, new=number)
        acts.record(filing, acts.Kind.LISTED_SUPPLIER, user=user, changes=[change])
        policies.after_list_change(filing.collection, list(filing.collection.suppliers.all()))
        if filing.status == Status.REVIEW:
            settlement.settle(filing, user=user)


def _as_chosen(before: VoucherCoding, choices: Sequence[Choice], creditor: str) -> VoucherCoding:
    facts = before.facts
    chosen = splits.split(facts, before.shares, choices, before.chart)
    splits.check_tax(facts, chosen)
    for share in before.shares:
        is_named = all(choice.tax for choice in choices if choice.rate in (None, share.rate))
        names_import_vat = share.doubt == reasons.IMPORT_VAT and any(choice.tax == IMPORT_VAT for choice in choices)
        if share.doubt and not (is_named or names_import_vat):
            raise Unsplittable(_("Choose the tax. %s.") % explained(share.doubt))
    if creditor == facts.keys.creditor_number:
        creditor = ""
    elif not creditor:
        creditor = before.chosen_creditor
    after = replace(before, splits=chosen, chosen_creditor=creditor, source=Coding.Source.PERSON, confidence=1)
    if objection := current.objection_to(after):
        raise Unsplittable(_sentence(objection))
    return after


def _amend(voucher: Voucher, note: str, user: User) -> None:
    """Write an amendment with the same values, so that the next hand-over reverses the bookings and makes new ones."""
    latest = voucher.latest
    if not latest or not latest.content or voucher.changes:
        raise Refused(_("Its values have changed since its hand-over. Give the reason for that first."))
    amendments.amend(latest, voucher.filing, Snapshot.loads(latest.content), required_note(note), user)


def _sentence(objection: Reason) -> str:
    return _("This cannot be booked. %s.") % explained(objection)


def _in_words(coding: VoucherCoding) -> str | None:
    booked = [
        " ".join(filter(None, [f"{each.amount:.2f}", "→", each.account, each.cost_centre, each.tax]))
        for each in coding.splits
        if each.account
    ]
    return " · ".join(filter(None, [coding.creditor_number, *booked])) if booked else None
