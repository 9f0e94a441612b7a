"""Makes from a voucher's values the keys by which other documents are compared with it."""

from collections.abc import Mapping
from decimal import Decimal

from booking import keys
from booking.models import Policy, VoucherKeys
from documents.models import Filing
from extraction.models import StoredJudgedValue
from prompts.booking import BookingRules


def of_values(
    filing: Filing, rules: BookingRules | None, policy: Policy, values: Mapping[str, StoredJudgedValue]
) -> VoucherKeys:
    """Return unsaved keys. `values` has the value of each part that the document states."""

    def text(part: str) -> str | None:
        return values[part].value if part in values else None

    def is_sure(part: str) -> bool:
        return part in values and values[part].accepted

    def size(part: str) -> Decimal | None:
        number = values[part].number if part in values else None
        return None if number is None else abs(number)

    vat_id, kind = keys.of_code(text("seller_vat_id")), _kind_of(text("kind"), rules)
    return VoucherKeys(
        filing_id=filing.pk,
        collection_id=filing.collection_id,
        kind=kind,
        number=keys.of_number(text("number")),
        preceding=keys.of_number(text("preceding")),
        date=values["date"].date if "date" in values else None,
        amount=size("total"),
        currency=keys.of_code(text("currency")) if is_sure("currency") else "",
        name=keys.of_name(text("seller_name")),
        vat_id="" if vat_id in policy.own_vat_ids else vat_id,  # Else all sellers who print ours were one.
        iban=keys.of_code(text("iban")),
        is_prepaid=_is_prepaid(kind, size("total") or Decimal(0), size("prepaid"), size("due")),
        is_number_sure=is_sure("number"),
        is_seller_sure=is_sure("seller_name") or is_sure("seller_vat_id"),
        is_iban_sure=is_sure("iban"),
    )


def _is_prepaid(kind: str, total: Decimal, prepaid: Decimal | None, due: Decimal | None) -> bool:
    """Say whether a part of the total was paid before. A prepayment invoice that is marked as paid means itself."""
    if kind == VoucherKeys.Kind.PREPAYMENT:
        return 0 < (prepaid or 0) < total
    return bool(prepaid) or (due is not None and due < total)


def _kind_of(choice: str | None, rules: BookingRules | None) -> str:
    if not rules:
        return ""
    kinds = {
        VoucherKeys.Kind.CREDIT: rules.credits,
        VoucherKeys.Kind.CORRECTIVE: rules.correctives,
        VoucherKeys.Kind.PREPAYMENT: rules.prepayments,
    }
    return next((kind for kind, choices in kinds.items() if choice in choices), "")
