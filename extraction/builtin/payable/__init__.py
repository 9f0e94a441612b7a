"""Rules for what an invoice makes payable: its type, the account and the totals. They overrule the ranker."""

from decimal import Decimal

from extraction.builtin.document_text import DocumentText
from extraction.builtin.joint import Choices
from extraction.builtin.payable.absences import confirm_absences
from extraction.builtin.payable.accounts import PAYABLE, AccountRole, printed_accounts, to_be_paid
from extraction.builtin.payable.amount_due import choose_amount_due
from extraction.builtin.payable.orders import choose_buyers_order
from extraction.builtin.payable.parties import complete_parties
from extraction.builtin.payable.postings import Posting, is_about, postings_of, size
from extraction.builtin.payable.preferring import GUESSED, NAMED, STATED, best_value, prefer
from extraction.builtin.payable.reckoning import Reckoning, net_and_tax, reckon
from extraction.builtin.payable.references import structured_reference
from extraction.builtin.payable.tax_summary import complete_totals
from extraction.builtin.payable.titles import INVOICE, SELF_BILLED, document_type
from extraction.builtin.surroundings import upwards
from extraction.parsing.payment_codes import payment_codes
from prompts.catalog import Schema
from prompts.fields import Kind

TOTALS = ("net_total", "tax_total", "gross_total")
FIELDS = {"document_type": Kind.CHOICE, "iban": Kind.IBAN} | dict.fromkeys(TOTALS, Kind.AMOUNT)
COLUMN_GAP = 2.5  # Text heights between the lines of a table.


def is_payable(schema: Schema) -> bool:
    """Whether the schema has the invoice's fields for type, account and totals."""
    specs = schema.fields
    has_fields = all(
        name in specs and specs[name].kind is kind and not specs[name].many for name, kind in FIELDS.items()
    )
    return has_fields and INVOICE in specs["document_type"].choices


def overrule(document: DocumentText, choices: Choices) -> None:
    """Put first, among each field's options, what the page's own words and sums establish."""
    _choose_type(document, choices)
    _choose_account(document, choices)
    complete_parties(choices)
    postings = postings_of(document)
    if reckoning := reckon(postings):
        _choose_totals(reckoning, postings, choices)
    _split_gross_total(postings, choices)
    complete_totals(postings, choices)
    choose_amount_due(postings, choices)
    choose_buyers_order(choices)
    confirm_absences(document, choices)
    if reference := structured_reference(document):
        prefer(choices, "payment_reference", reference, STATED)


def _choose_type(document: DocumentText, choices: Choices) -> None:
    named = document_type(document)
    if named and named.candidate.value in document.schema.fields["document_type"].choices:
        prefer(choices, "document_type", named.candidate, NAMED, by_rule=True)
    elif mentioned := next((option for option in choices["document_type"] if option.value == INVOICE), None):
        prefer(choices, "document_type", mentioned.candidate, GUESSED)


def _choose_account(document: DocumentText, choices: Choices) -> None:
    is_self_billed = best_value(choices, "document_type") == SELF_BILLED
    accounts = printed_accounts(document, best_value(choices, "currency"), is_self_billed=is_self_billed)
    best, ranked = to_be_paid(accounts), choices["iban"][0]
    if accounts and all(account.role is AccountRole.YOURS for account in accounts):
        prefer(choices, "iban", None, STATED)
    elif best and best[0].role in (AccountRole.ONLY, AccountRole.REQUESTED):
        prefer(choices, "iban", best[0].candidate, STATED)
    elif best and len(accounts) > 1 and ranked.value:  # Any bank will do: the payment code's, or else the first.
        ibans = {account.iban for account in accounts}
        pooled = sum(option.probability for option in choices["iban"] if option.value in ibans)
        is_clear = all(account.role is AccountRole.LISTED for account in accounts if account.role in PAYABLE)
        coded = {code.iban for code in payment_codes(document.pages)}
        first = min(best, key=lambda account: account.iban not in coded)
        prefer(choices, "iban", first.candidate, pooled if is_clear else GUESSED)


def _choose_totals(reckoning: Reckoning, postings: list[Posting], choices: Choices) -> None:
    net, tax, gross = (abs(Decimal(value)) if (value := best_value(choices, name)) else None for name in TOTALS)
    if (
        any((best_value(choices, name) or "").startswith("-") for name in ("net_total", "gross_total"))
        and not reckoning.due
    ):
        return  # The sums are followed by size, which would lose a credit's sign.
    adds_up = net is not None and tax is not None and gross is not None and is_about(net + tax, gross)
    on_the_way = reckoning.superseded | {
        size(one) for one in (reckoning.gross, reckoning.due, reckoning.prepaid) if one
    }
    if adds_up and gross not in on_the_way and not _is_for_another_time(postings, gross):
        return
    if reckoning.tax:
        for name, candidate in zip(TOTALS, (reckoning.net, reckoning.tax, reckoning.gross), strict=True):
            prefer(choices, name, candidate, STATED)
    else:
        for name, ranked in (("net_total", net), ("gross_total", gross)):
            if ranked in reckoning.superseded:
                prefer(choices, name, reckoning.gross, STATED)
    if reckoning.tax or gross == size(reckoning.gross) or gross in reckoning.superseded:
        due = best_value(choices, "amount_due")
        if reckoning.due or (due and abs(Decimal(due)) in reckoning.superseded):
            prefer(choices, "amount_due", reckoning.due or reckoning.gross, STATED)
        if reckoning.prepaid or reckoning.superseded:
            prefer(choices, "prepaid_amount", reckoning.prepaid, STATED)


def _is_for_another_time(postings: list[Posting], total: Decimal | None) -> bool:
    """Say whether an amount stands only under words such as "monthly" or "next", as a future instalment does."""
    lines = [posting for posting in postings if total and posting.amount_of(total)]
    return bool(lines) and all("alternative" in line.meanings | line.heading_meanings for line in lines)


def _split_gross_total(postings: list[Posting], choices: Choices) -> None:
    """Where no tax was found, take net and tax from a summary's line that ends in the gross total."""
    gross = Decimal(best_value(choices, "gross_total") or 0)
    if gross <= 0 or best_value(choices, "tax_total"):
        return
    for posting in (posting for posting in postings if posting.amount_of(gross)):
        split = net_and_tax([posting], gross)
        headings = upwards(split[1].cell, COLUMN_GAP) if split else ()
        if split and any("tax_total" in hit.levels for heading in headings for hit in heading.hits):
            prefer(choices, "net_total", split[0], STATED)
            prefer(choices, "tax_total", split[1], STATED)
            return
