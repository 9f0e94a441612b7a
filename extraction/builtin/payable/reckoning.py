"""Follows the sums under an invoice's first total: earlier invoices, outlays, payments and retentions.

What was invoiced earlier is deducted with its tax, and outlays are added. Payments and retentions lower only the
amount due.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import chain, combinations, takewhile

from extraction.builtin.candidates import Candidate
from extraction.builtin.payable.postings import Posting, is_about, size

ZERO, CENT = Decimal(0), Decimal("0.01")
HIGHEST_RATE = Decimal("0.28")
PRO_RATA_ERROR = Decimal("0.05")
REACH = 5  # Lines between a net total and its gross total.
MOST_STEPS = 30  # Lines between one total and the next.
MOST_AMOUNTS = 6  # Of one line, from the right.
MOST_STARTS = 40
SETTLING = frozenset({"payment", "advance", "withheld"})


@dataclass
class Reckoning:
    """The invoice's own totals. Net and tax are None where the page does not show them beside the gross total."""

    gross: Candidate
    net: Candidate | None = None
    tax: Candidate | None = None
    due: Candidate | None = None
    prepaid: Candidate | None = None
    superseded: set[Decimal] = field(default_factory=set)  # Totals on the way, such as the cumulative ones.
    used: list[Posting] = field(default_factory=list)
    is_proven: bool = True  # False where a figure had to be assumed.
    has_taxed_payments: bool = False  # They may have been invoiced, though no invoice is named.


def reckon(postings: list[Posting]) -> Reckoning | None:
    """Follow the sums under the first total. Return None when nothing is added to it or taken from it."""
    starts = [at for at, posting in enumerate(postings) if at and _step_of(posting)]
    found = [reckoning for at in starts[-MOST_STARTS:] if (reckoning := _reckon_from(postings, at))]
    return max(found, key=lambda reckoning: (bool(reckoning.tax), len(reckoning.used)), default=None)


def _step_of(posting: Posting) -> str | None:
    meanings = posting.meanings
    if not posting.largest:
        return None
    if "earlier" in meanings or ("earlier" in posting.heading_meanings and not meanings & SETTLING):
        return "earlier"
    if "outlay" in meanings | posting.heading_meanings and "deduction" not in meanings:
        return "outlay"
    return "settling" if meanings & SETTLING else None


def _reckon_from(postings: list[Posting], at: int) -> Reckoning | None:
    reckoning = _totals_at_end(postings[max(at - REACH - 1, 0) : at])
    rest = postings[at : at + MOST_STEPS]
    while rest and size(reckoning.gross) and not reckoning.due and (step := _step_of(rest[0])):
        following = {"earlier": _deduct_earlier, "outlay": _add_outlays, "settling": _settle}[step](reckoning, rest)
        if not following:
            break
        reckoning = following
        rest = rest[rest.index(reckoning.used[-1]) + 1 :]
    return reckoning if reckoning.used else None


def _derived(value: Decimal, source: Candidate) -> Candidate:
    return Candidate(str(value), source.parts, derived=True)


def _totals_at_end(postings: list[Posting]) -> Reckoning:
    """The total that these lines end in, which may be left unprinted under a net total and its tax."""
    last = postings[-1]
    gross = max(last.amounts, key=size)
    if split := net_and_tax(postings, size(gross)):
        return Reckoning(gross, *split)
    if len(postings) > 1 and last.is_tax:
        above, tax = postings[-2].amounts[-1], last.amounts[-1]
        if size(tax) <= HIGHEST_RATE * size(above):
            if split := net_and_tax([*postings[:-2], last], size(above)):  # The tax that the total includes.
                return Reckoning(above, *split)
            if not postings[-2].is_tax and not postings[-2].has_label_of("gross_total"):
                return Reckoning(_derived(size(above) + size(tax), above), above, tax)
    return Reckoning(last.amounts[-1])


def net_and_tax(postings: list[Posting], gross: Decimal) -> tuple[Candidate, Candidate] | None:
    """Two amounts that make up `gross`: on one line with it, or with the tax on lines that say so."""
    for posting in reversed(postings):
        for net, tax in combinations(posting.amounts[-MOST_AMOUNTS:], 2) if posting.amount_of(gross) else ():
            if _make_up(size(net), size(tax), gross):
                return net, tax
    for at in reversed(range(len(postings))):
        net = postings[at].amounts[-1]
        taxes = [posting.amounts[-1] for posting in takewhile(lambda later: later.is_tax, postings[at + 1 :])]
        for count in range(1, len(taxes) + 1):
            total = sum(map(size, taxes[:count]), ZERO)
            if _make_up(size(net), total, gross):
                return net, taxes[0] if count == 1 else _derived(total, taxes[0])
    return None


def _make_up(net: Decimal, tax: Decimal, gross: Decimal) -> bool:
    return 0 < tax <= HIGHEST_RATE * net and is_about(net + tax, gross)


def _groups(postings: list[Posting], step: str) -> list[list[Decimal]]:
    """The amounts of each deduction, with those on the lines of its tax."""
    groups: list[list[Decimal]] = []
    for posting in postings:
        if not (groups and posting.is_tax and len(posting.amounts) == 1) and (not groups or _opens(posting, step)):
            groups.append([])
        groups[-1] += map(size, posting.amounts)
    return groups


def _opens(posting: Posting, step: str) -> bool:
    return _step_of(posting) == step or not (posting.has_label_of("net_total") or posting.has_label_of("gross_total"))


def _sums(groups: list[list[Decimal]]) -> list[Decimal]:
    """What the deductions may come to: each shows its gross amount, or only its parts, or a last line sums them."""
    return [sum(map(max, groups), ZERO), sum(chain(*groups), ZERO), max(map(max, groups))]


def _belonging(postings: list[Posting], step: str) -> list[Posting]:
    """The lines that may be part of a step: its own, their tax, their sum, and a list under its heading."""
    is_a_list = step in postings[0].heading_meanings

    def belongs(posting: Posting) -> bool:
        if own := _step_of(posting):
            return own == step
        if step == "settling" and not posting.largest and not posting.is_tax:
            return False  # A balance of zero ends the payments.
        is_a_sum = posting.is_tax or posting.has_label_of("net_total") or posting.has_label_of("gross_total")
        return "alternative" not in posting.meanings and (is_a_list or (is_a_sum and step != "outlay"))

    return list(takewhile(belongs, postings))


def _results(total: Decimal, postings: list[Posting], step: str) -> Iterator[tuple[int, Decimal, Posting]]:
    """Each way that the step ends in a printed total, longest first: its lines, their sum, and that total's line."""
    for count in reversed(range(1, len(_belonging(postings, step)) + 1)):
        for change in _sums(_groups(postings[:count], step)):
            result = total + change if step == "outlay" else total - change
            for posting in postings[count : count + 3] if change else ():
                is_a_deduction = "deduction" in posting.meanings and _step_of(posting) == step and result > 0
                if posting.amount_of(result) and not is_a_deduction and not posting.is_only_tax:
                    yield count, change, posting


def _printed(value: Decimal, posting: Posting) -> Candidate:
    """The amount on the line. A balance in the buyer's favour is negative, however it is printed."""
    amount = posting.amount_of(value)
    assert amount
    return _derived(value, amount) if value < 0 < Decimal(amount.value) else amount


def _deduct_earlier(before: Reckoning, postings: list[Posting]) -> Reckoning | None:
    total = size(before.gross)
    superseded = before.superseded | {size(one) for one in (before.gross, before.net, before.tax) if one}
    if result := next(_results(total, postings, "earlier"), None):
        count, deducted, line = result
        used, gross = postings[: postings.index(line) + 1], _printed(total - deducted, line)
    else:
        used = list(takewhile(lambda one: _step_of(one) == "earlier" and "deduction" in one.meanings, postings))
        count, deducted = len(used), sum((posting.largest for posting in used), ZERO)
        if not (before.tax and 0 < deducted < total):
            return None
        gross = _derived(total - deducted, before.gross)
    after = Reckoning(
        gross, superseded=superseded, used=before.used + used, is_proven=before.is_proven and bool(result)
    )
    if not before.tax:
        return after
    if split := net_and_tax(postings[count : len(used) + 2], size(gross)):
        return replace(after, net=split[0], tax=split[1])
    pro_rata = (deducted * size(before.tax) / total).quantize(CENT)
    printed = sum((min(group) for group in _groups(postings[:count], "earlier") if len(group) > 1), ZERO)
    is_printed = abs(printed - pro_rata) <= PRO_RATA_ERROR
    tax = size(before.tax) - (printed if is_printed else pro_rata)
    net = Decimal(gross.value) - tax
    return replace(after, net=_derived(net, gross), tax=_derived(tax, gross), is_proven=after.is_proven and is_printed)


def _add_outlays(before: Reckoning, postings: list[Posting]) -> Reckoning | None:
    total = size(before.gross)
    if not (before.net and (result := next(_results(total, postings, "outlay"), None))):
        return None
    _, added, line = result
    return replace(
        before,
        gross=_printed(total + added, line),
        net=_derived(size(before.net) + added, before.net),
        superseded=before.superseded | {total, size(before.net)},
        used=before.used + postings[: postings.index(line) + 1],
    )


def _settle(before: Reckoning, postings: list[Posting]) -> Reckoning | None:
    total = size(before.gross)
    if before.gross.derived and not before.used:
        return None  # A withholding under the tax, with no gross total printed.
    if not (result := next(_results(total, postings, "settling"), None)):
        return None
    count, settled, line = result
    lines = postings[:count]
    paid = [one.amount_of(settled) for one in lines if "withheld" not in one.meanings]
    is_taxed = "withheld" not in lines[0].meanings and any(map(_is_taxed, _groups(lines, "settling")))
    return replace(
        before,
        due=_printed(total - settled, line),
        prepaid=next(filter(None, paid), None),
        used=before.used + postings[: postings.index(line) + 1],
        has_taxed_payments=is_taxed,
    )


def _is_taxed(amounts: list[Decimal]) -> bool:
    return 0 < min(amounts) <= HIGHEST_RATE * max(amounts)
