"""Rules for what an invoice makes payable: its type, the account and the totals. They overrule the ranker."""

from decimal import Decimal

from extraction.builtin.candidates import Candidate
from extraction.builtin.document_text import DocumentText
from extraction.builtin.joint import Choices
from extraction.builtin.options import Option
from extraction.builtin.payable.accounts import PAYABLE, AccountRole, printed_accounts, to_be_paid
from extraction.builtin.payable.postings import Posting, is_about, postings_of, size
from extraction.builtin.payable.reckoning import Reckoning, net_and_tax, reckon
from extraction.builtin.payable.references import structured_reference
from extraction.builtin.payable.titles import INVOICE, SELF_BILLED, document_type
from extraction.builtin.surroundings import upwards
from extraction.parsing import squash
from prompts.catalog import Schema
from prompts.fields import Kind

TOTALS = ("net_total", "tax_total", "gross_total")
FIELDS = {"document_type": Kind.CHOICE, "iban": Kind.IBAN} | dict.fromkeys(TOTALS, Kind.AMOUNT)
NAMED, STATED, GUESSED = 0.999, 0.995, 0.5
COLUMN_GAP = 2.5  # Text heights between the lines of a table.


def is_payable(schema: Schema) -> bool:
    """Whether the schema has the invoice's fields for type, account and totals."""
    specs = schema.fields
    has_fields = all(
        name in specs and specs[name].kind is kind and not specs[name].many for name, kind in FIELDS.items()
    )
    return has_fields and INVOICE in specs["document_type"].choices


def overrule(document: DocumentText, choices: Choices) -> None:
    """Puts first, among each field's options, what the page's own words and sums establish."""
    _choose_type(document, choices)
    _choose_account(document, choices)
    _complete_seller(choices)
    postings = postings_of(document)
    if reckoning := reckon(postings):
        _choose_totals(reckoning, choices)
    _split_gross_total(postings, choices)
    if reference := structured_reference(document):
        _prefer(choices, "payment_reference", reference, STATED)


def _prefer(choices: Choices, name: str, candidate: Candidate | None, probability: float) -> None:
    if name not in choices:
        return
    best = Option(candidate, probability, label=float(bool(candidate)))
    others = [option for option in choices[name] if option.value != best.value]
    choices[name] = [best, *others]


def _choose_type(document: DocumentText, choices: Choices) -> None:
    named = document_type(document)
    if named and named.candidate.value in document.schema.fields["document_type"].choices:
        _prefer(choices, "document_type", named.candidate, NAMED)
        choices["document_type"][0].by_rule = True
    elif mentioned := next((option for option in choices["document_type"] if option.value == INVOICE), None):
        _prefer(choices, "document_type", mentioned.candidate, GUESSED)


def _value(choices: Choices, name: str) -> str | None:
    return choices[name][0].value if name in choices else None


def _choose_account(document: DocumentText, choices: Choices) -> None:
    is_self_billed = _value(choices, "document_type") == SELF_BILLED
    accounts = printed_accounts(document, _value(choices, "currency"), is_self_billed=is_self_billed)
    best, ranked = to_be_paid(accounts), choices["iban"][0]
    if accounts and all(account.role is AccountRole.YOURS for account in accounts):
        _prefer(choices, "iban", None, STATED)
    elif best and best[0].role in (AccountRole.ONLY, AccountRole.REQUESTED):
        _prefer(choices, "iban", best[0].candidate, STATED)
    elif best and len(accounts) > 1 and ranked.value:  # Each of the seller's banks will do, so the first is taken.
        ibans = {account.iban for account in accounts}
        pooled = sum(option.probability for option in choices["iban"] if option.value in ibans)
        is_clear = all(account.role is AccountRole.LISTED for account in accounts if account.role in PAYABLE)
        _prefer(choices, "iban", best[0].candidate, pooled if is_clear else GUESSED)


def _complete_seller(choices: Choices) -> None:
    """A short name gives way to the full one with its legal form, where the ranker has that among its options."""
    best, *others = choices.get("seller_name") or [Option(None, 0)]
    if not best.candidate or _ends_in_a_legal_form(best.candidate):
        return
    for option in others:
        if (
            option.candidate
            and _ends_in_a_legal_form(option.candidate)
            and squash(best.value or "") in squash(option.value or "")
        ):
            _prefer(choices, "seller_name", option.candidate, best.probability + option.probability)
            return


def _ends_in_a_legal_form(name: Candidate) -> bool:
    cell, _, end = name.parts[-1]
    is_a_domain = "web" in cell.traits_between(name.parts[-1].start, end)
    return not is_a_domain and any("legal_form" in hit.levels and 0 <= end - hit.end <= 1 for hit in cell.classes)


def _choose_totals(reckoning: Reckoning, choices: Choices) -> None:
    net, tax, gross = (abs(Decimal(value)) if (value := _value(choices, name)) else None for name in TOTALS)
    if (
        any((_value(choices, name) or "").startswith("-") for name in ("net_total", "gross_total"))
        and not reckoning.due
    ):
        return  # The sums are followed by size, which would lose a credit's sign.
    adds_up = net is not None and tax is not None and gross is not None and is_about(net + tax, gross)
    on_the_way = reckoning.superseded | {
        size(one) for one in (reckoning.gross, reckoning.due, reckoning.prepaid) if one
    }
    if adds_up and gross not in on_the_way:
        return
    if reckoning.tax:
        for name, candidate in zip(TOTALS, (reckoning.net, reckoning.tax, reckoning.gross), strict=True):
            _prefer(choices, name, candidate, STATED)
    else:
        for name, ranked in (("net_total", net), ("gross_total", gross)):
            if ranked in reckoning.superseded:
                _prefer(choices, name, reckoning.gross, STATED)
    if reckoning.tax or gross == size(reckoning.gross) or gross in reckoning.superseded:
        due = _value(choices, "amount_due")
        if reckoning.due or (due and abs(Decimal(due)) in reckoning.superseded):
            _prefer(choices, "amount_due", reckoning.due or reckoning.gross, STATED)
        if reckoning.prepaid or reckoning.superseded:
            _prefer(choices, "prepaid_amount", reckoning.prepaid, STATED)


def _split_gross_total(postings: list[Posting], choices: Choices) -> None:
    """Where no tax was found, a tax summary's line of net, tax and the gross total gives both."""
    gross = Decimal(_value(choices, "gross_total") or 0)
    if gross <= 0 or _value(choices, "tax_total"):
        return
    for posting in (posting for posting in postings if posting.amount_of(gross)):
        split = net_and_tax([posting], gross)
        headings = upwards(split[1].cell, COLUMN_GAP) if split else ()
        if split and any("tax_total" in hit.levels for heading in headings for hit in heading.hits):
            _prefer(choices, "net_total", split[0], STATED)
            _prefer(choices, "tax_total", split[1], STATED)
            return
