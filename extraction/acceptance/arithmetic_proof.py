"""Finds the totals that the tax rates and the rows bear out, whichever extractor read them."""

from collections.abc import Sequence
from decimal import Decimal

from extraction.acceptance.explanation.found_values import FoundValues
from extraction.builtin.payable import TOTALS, is_payable
from extraction.builtin.payable.postings import is_about
from extraction.builtin.payable.tax_summary import TAX_ROUNDING
from extraction.findings import Finding
from prompts.catalog import Schema

ZERO = Decimal(0)


def signals_of_totals(schema: Schema, findings: Sequence[Finding]) -> dict[str, dict[str, float]]:
    """Return for each total the signals `rates_agree` and `rows_agree`, as far as they hold."""
    if not is_payable(schema):
        return {}
    found = FoundValues(findings)
    net, tax, gross = (found.amount(name) for name in TOTALS)
    if not gross or not is_about((gross if net is None else net) + (tax or ZERO), gross):
        return {}
    rows = abs(sum(found.amounts("line_items", "amount"), ZERO))
    holds = {
        "rates_agree": bool(net and tax and _rates_give(found, net, tax)),
        "rows_agree": any(is_about(rows, abs(total)) for total in (net, gross) if total),
    }
    return {total: {name: 1.0 for name, does_hold in holds.items() if does_hold} for total in TOTALS}


def _rates_give(found: FoundValues, net: Decimal, tax: Decimal) -> bool:
    """Whether the printed rates, each on its base, come to the tax. A lone rate's base is the net total."""
    rates, bases = found.column("tax_lines", "rate"), found.column("tax_lines", "net")
    if not rates or found.is_derived("tax_lines", "rate"):
        return False
    lone_base = net if len(rates) == 1 else ZERO
    taxes = (abs(Decimal(bases.get(row, lone_base))) * Decimal(rate) / 100 for row, rate in rates.items())
    return abs(sum(taxes, ZERO) - abs(tax)) <= TAX_ROUNDING
