"""Takes the net total and the tax from the lines whose rates, bases and taxes make up the gross total."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations, permutations

from extraction.builtin.candidates import Candidate
from extraction.builtin.joint import Choices
from extraction.builtin.payable.postings import Posting, is_about, size
from extraction.builtin.payable.preferring import STATED, best_amount, prefer

MOST_RATES = 5
MOST_AMOUNTS = 6  # Of one line, from the right.
LAST_POSTINGS = 200  # A summary is looked for among these.
TAX_ROUNDING = Decimal("0.03")
_PERCENT = re.compile(r"(?<![\d.,])(\d\d?(?:[.,]\d{1,3})?) ?%")


def complete_totals(postings: list[Posting], choices: Choices) -> None:
    """Set the net total and the tax where arithmetic gives them. They are then as sure as the gross total."""
    if not (gross := best_amount(choices, "gross_total")):
        return
    postings = postings[-LAST_POSTINGS:]
    sureness = min(choices["gross_total"][0].probability, STATED)
    found = _from_summary(postings, gross) or _from_two_net_columns(postings, gross, choices)
    for name, candidate in zip(("net_total", "tax_total"), found or (), strict=False):
        ranked = best_amount(choices, name)
        if ranked is not None and is_about(ranked, Decimal(candidate.value)):
            choices[name][0].probability = max(choices[name][0].probability, sureness)
        else:
            prefer(choices, name, candidate, sureness)
    if not found:
        _settle_zero_tax(postings, gross, choices)


def _rates(posting: Posting) -> list[Decimal]:
    return [Decimal(rate.replace(",", ".")) for cell in posting.cells for rate in _PERCENT.findall(cell.text)]


def _money(posting: Posting) -> list[Candidate]:
    """Return the line's amounts without its percentages."""
    ends = ((amount, amount.cell.text[amount.parts[0].end :]) for amount in posting.amounts[-MOST_AMOUNTS:])
    return [amount for amount, rest in ends if not rest.lstrip().startswith("%")]


def _is_tax_on(base: Candidate, tax: Decimal, rates: list[Decimal]) -> bool:
    return any(abs(Decimal(base.value) * rate / 100 - tax) <= TAX_ROUNDING for rate in rates)


def _base_and_tax(posting: Posting) -> tuple[Candidate, Candidate] | None:
    rates = _rates(posting)
    pairs = permutations(_money(posting), 2) if rates else ()
    fitting = [(base, tax) for base, tax in pairs if size(base) and _is_tax_on(base, Decimal(tax.value), rates)]
    return max(fitting, key=lambda pair: size(pair[1]), default=None)


def _runs(postings: list[Posting]) -> Iterator[list[tuple[Candidate, Candidate]]]:
    """Yield each short run of consecutive lines that have a rate, a base and its tax. The last come first."""
    lines = [_base_and_tax(posting) for posting in postings]
    for start in reversed(range(len(lines))):
        run = []
        for line in lines[start : start + MOST_RATES]:
            if not line:
                break
            run.append(line)
            yield run


def _from_summary(postings: list[Posting], gross: Decimal) -> tuple[Candidate, Candidate] | None:
    for run in _runs(postings):
        bases, taxes = zip(*run, strict=True)
        if _added(taxes) and is_about(_added(bases) + _added(taxes), gross):
            return _sum_of(bases, postings), _sum_of(taxes, postings)
    return None


def _from_two_net_columns(
    postings: list[Posting], gross: Decimal, choices: Choices
) -> tuple[Candidate, Candidate] | None:
    """Add up a taxed and an untaxed sum that stand side by side, as on a forwarder's invoice."""
    tax, printed = best_amount(choices, "tax_total"), choices["tax_total"][0].candidate
    if not (tax and printed):
        return None
    rates = [rate for posting in postings if posting.amount_of(tax) for rate in _rates(posting)]
    for pair in (pair for posting in postings for pair in combinations(_money(posting), 2)):
        is_taxed = any(_is_tax_on(base, tax, rates) for base in pair)
        if is_taxed and all(map(size, pair)) and is_about(_added(pair) + tax, gross):
            return _sum_of(pair, postings), printed
    return None


def _settle_zero_tax(postings: list[Posting], gross: Decimal, choices: Choices) -> None:
    """Where net and gross are equal, choose a printed tax of zero and add the odds of "no tax" to it."""
    if best_amount(choices, "tax_total") or best_amount(choices, "net_total") != gross:
        return
    zeros = (amount for one in reversed(postings) if _rates(one) == [0] for amount in _money(one) if not size(amount))
    if zero := choices["tax_total"][0].candidate or next(zeros, None):
        pooled = sum(option.probability for option in choices["tax_total"] if not Decimal(option.value or 0))
        prefer(choices, "tax_total", zero, min(pooled, STATED))


def _added(amounts: tuple[Candidate, ...]) -> Decimal:
    return sum((Decimal(amount.value) for amount in amounts), Decimal(0))


def _sum_of(parts: tuple[Candidate, ...], postings: list[Posting]) -> Candidate:
    """Return the sum at a place where it is printed, or else as derived from its first part."""
    if len(parts) == 1:
        return parts[0]
    total = _added(parts)
    printed = (amount for one in reversed(postings) for amount in one.amounts if Decimal(amount.value) == total)
    return next(printed, None) or Candidate(str(total), parts[0].parts, derived=True)
