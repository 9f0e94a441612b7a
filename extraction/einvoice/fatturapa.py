"""Completes the terms of an Italian FatturaPA, so that they mean what those of EN 16931 mean."""

from extraction.einvoice.terms import EInvoice, Terms, by_code, days_after, negated, sum_of

# TipoDocumento as UNTDID 1001. The others are papers that a firm makes out to itself for the tax office.
TYPE_CODES = {"TD02": "386", "TD03": "386", "TD04": "381", "TD05": "383"}
TYPE_CODES |= dict.fromkeys(("TD01", "TD06", "TD24", "TD25", "TD26"), "380")
SELF_BILLED = "389"
# ModalitaPagamento as UNTDID 4461. RID, RIBA and SEPA debits are all collected from the buyer's account.
DIRECT_DEBIT = "49"
PAYMENT_CODES = {"MP05": "30", "MP08": "48"}
PAYMENT_CODES |= {f"MP{number:02}": DIRECT_DEBIT for number in (9, 10, 11, 12, 16, 17, 19, 20, 21)}
# Natura as UNTDID 5305, whole or by its first two characters.
TAX_CATEGORIES = by_code(O="N1 N2 N7", Z="N3", G="N3.1", K="N3.2", E="N4 N5", AE="N6")


def complete(invoice: EInvoice) -> None:
    terms, groups = invoice.terms, invoice.groups
    terms["type_code"] = TYPE_CODES.get(terms.get("national_type", ""), SELF_BILLED)
    if terms["type_code"] == SELF_BILLED:
        terms["is_only_for_tax"] = "true"
    for tax in groups["taxes"]:
        nature = tax.get("nature")
        tax["category_code"] = (TAX_CATEGORIES.get(nature) or TAX_CATEGORIES.get(nature[:2], "")) if nature else "S"
    for means in groups["means"]:
        means["code"] = PAYMENT_CODES.get(means.get("national_code", ""), "")
        if means["code"] == DIRECT_DEBIT:
            means.pop("account", None)  # It is usually the buyer's own.
    for entry in groups["payment_terms"]:
        _complete_instalment(entry, terms.get("issue_date"), is_one_of_several=len(groups["payment_terms"]) > 1)
    if groups["taxes"]:
        groups["totals"] = [_totals(invoice)]


def _complete_instalment(entry: Terms, issue_date: str | None, *, is_one_of_several: bool) -> None:
    if counted := days_after(entry.get("counted_from", issue_date), entry.get("days")):
        entry.setdefault("due_date", counted)
    if is_one_of_several:
        entry["text"] = f"{entry.get('amount', '')} due {entry.get('due_date', '')}"


def _totals(invoice: EInvoice) -> Terms:
    """Compute the totals, since FatturaPA's own is optional.

    What is due leaves out withheld tax, and VAT that is paid straight to the state.
    """
    taxes, totals = invoice.groups["taxes"], invoice.first("totals")
    net, tax = (sum_of(line.get(column) for line in taxes) for column in ("net", "tax"))
    gross = totals.get("gross_total") or sum_of([net, tax, totals.get("rounding")])
    kept_back = [entry.get("amount") for entry in invoice.groups["withholdings"]]
    kept_back += [line.get("tax") for line in taxes if "is_split_payment" in line]
    payments = [means["amount"] for means in invoice.groups["means"] if "amount" in means]
    due = sum_of(payments or [gross, negated(sum_of(kept_back))])
    return totals | {"net_total": net, "tax_total": tax, "gross_total": gross, "amount_due": due}
