"""Finds where a covering mail, or a sheet beside an invoice, says something else than the invoice."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from documents.models import Filing
from documents.pipeline import cover_notes
from extraction import schemas
from extraction.covering import claims, reasons
from extraction.models import Record
from extraction.parsing import squash
from prompts.booking import rules_of


@dataclass(frozen=True)
class CoveredInvoice:
    """An invoice or receipt, as far as a mail can speak about it."""

    text: str
    total: Decimal | None = None
    iban: str | None = None
    due_date: str | None = None


def reasons_of(filing: Filing, record: Record, only: Sequence[int] | None = None) -> list[str]:
    """Return the reasons for review that a filing's mails and their sheets give. `only` limits this to some notes."""
    if not cover_notes.came_with_a_note(filing):
        return []
    own = cover_notes.notes_of(filing).exclude(covered__in=filing.covered_by.filter(is_secondary=True))
    notes = list(own if only is None else own.filter(pk__in=only))
    if not notes or not is_voucher(record):
        return []
    siblings = Record.objects.filter(
        filing__in=cover_notes.siblings_of(filing).filter(cover_notes__in=notes), is_current=True
    )
    others = vouchers_beside(filing)
    sheets = [text_of(each) for each in siblings if each not in others]
    mails = [f"{note.subject}\n\n{note.text}" for note in notes]
    return contradictions(voucher_of(record), [voucher_of(each) for each in others], mails, sheets)


def contradictions(
    voucher: CoveredInvoice, others: Sequence[CoveredInvoice], mails: list[str], sheets: list[str]
) -> list[str]:
    """Compare a voucher with its mails and sheets. The other vouchers of the same mail explain their own values."""
    everyone, said = [voucher, *others], "\n\n".join(mails)
    due_dates = claims.due_dates_in(said) if voucher.due_date else []
    days = claims.dates_in(_printed(everyone)) | {each.due_date for each in everyone} if due_dates else set()
    found = {
        reasons.OTHER_ACCOUNT: any(_names_another_account(text, voucher, everyone) for text in [*mails, *sheets]),
        reasons.OTHER_AMOUNT: names_another_amount(said, everyone),
        reasons.OTHER_DUE_DATE: any(not meanings & days for meanings in due_dates),
        reasons.WITHDRAWN: claims.says("withdrawing", said) and not claims.says("withdrawing", voucher.text),
    }
    return [reason for reason, applies in found.items() if applies]


def names_another_amount(text: str, vouchers: Sequence[CoveredInvoice]) -> bool:
    """Return whether the text asks for an amount that is on none of the vouchers, and is not their sum."""
    if not (amounts := list(claims.amounts_in(text))):
        return False
    totals = [abs(each.total) for each in vouchers if each.total is not None]
    known = claims.numbers_in(_printed(vouchers)) | {*totals, sum(totals, Decimal(0)), Decimal(0)}
    return any(not meanings & known for meanings in amounts)


def _names_another_account(text: str, voucher: CoveredInvoice, everyone: Sequence[CoveredInvoice]) -> bool:
    ibans = claims.ibans_in(text)
    if ibans and voucher.iban and voucher.iban not in ibans:
        return True
    accounts = {squash(iban) for iban in ibans} | claims.account_numbers_in(text)
    printed = squash(" ".join(f"{each.text} {each.iban}" for each in everyone)) if accounts else ""
    return any(account not in printed for account in accounts)


def _printed(vouchers: Sequence[CoveredInvoice]) -> str:
    return "\n".join(each.text for each in vouchers)


def vouchers_beside(filing: Filing) -> list[Record]:
    """Return the records of the invoices and receipts that were attached to the same mail."""
    covered = {"covered_by__note__in": filing.cover_notes.all(), "covered_by__is_secondary": False}
    found = Record.objects.filter(filing__in=cover_notes.siblings_of(filing).filter(**covered), is_current=True)
    return [record for record in found if _has_a_total(record)]


def _has_a_total(record: Record) -> bool:
    """Say whether a record has a total. That tells an invoice from a letter where everything is read as an invoice."""
    rules = rules_of(schemas.named(record.schema))
    return bool(rules and record.current_values.filter(field=rules.parts.total, number__isnull=False).exists())


def is_voucher(record: Record) -> bool:
    return bool(rules_of(schemas.named(record.schema)))


def voucher_of(record: Record) -> CoveredInvoice:
    rules = rules_of(schemas.named(record.schema))
    assert rules
    values = {value.field: value for value in record.current_values.filter(row=None)}
    total, iban, due_date = (values.get(name) for name in (rules.parts.total, rules.parts.iban, "due_date"))
    return CoveredInvoice(
        text_of(record),
        total=total.number if total else None,
        iban=iban.value if iban else None,
        due_date=due_date.value if due_date else None,
    )


def text_of(record: Record) -> str:
    return "\n".join(record.transcripts.order_by("page__number").values_list("markdown", flat=True))
