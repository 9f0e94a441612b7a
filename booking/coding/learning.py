"""Proposes a voucher's coding from what clerks chose for the same supplier, and for similar lines.

Nothing is stored but those codings, so an erased, restricted or rejected voucher teaches nothing from then on.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import NamedTuple, Self

from django.db.models import F, Q, QuerySet, TextField, Window
from django.db.models.functions import Cast, Coalesce, RowNumber
from pydantic import TypeAdapter
from rapidfuzz import fuzz, process

from booking.coding import reasons
from booking.coding.charts import IMPORT_VAT, in_cents
from booking.coding.facts import VoucherFacts
from booking.coding.splits import CENT, Choice, Split, apportion
from booking.coding.tax_shares import ZERO, TaxShare
from booking.models import Coding, VoucherKeys
from documents.status import Status
from extraction.parsing import fold

# The confidence of each kind of evidence. They are ranks, and no measured shares.
KNOWN_LINES, STEADY_SUPPLIER, CONTRADICTED, OTHER_SUPPLIERS = 0.98, 0.95, 0.6, 0.5
EXAMPLES_PER_SELLER, EXAMPLES_OF_OTHERS = 30, 200
AGREEING_VOUCHERS, AGREEING_LINES = 3, 2  # How many of the latest must agree, where there are that many.
SIMILAR = 80  # Out of 100.
Target = tuple[str, str]  # An account and a cost centre.


_SPLITS = TypeAdapter(list[Split])
_SPLITS_AS_TEXT = Cast("splits", TextField())  # Which pydantic reads several times as quickly as Python's objects.


class Example:
    """A stored coding, in the form in which others are compared with it."""

    def __init__(self, creditor_number: str, splits: list[Split]) -> None:
        self.creditor_number = creditor_number
        self.splits = [split for split in splits if split.tax != IMPORT_VAT]

    @classmethod
    def of(cls, coding: Coding) -> Self:
        return cls(coding.creditor_number, _SPLITS.validate_python(coding.splits))

    @cached_property
    def targets(self) -> set[Target]:
        return {split.target for split in self.splits}

    @cached_property
    def _lines(self) -> dict[str, Target]:
        return {_words(description): split.target for split in self.splits for description in split.descriptions}

    def target_of(self, words: str) -> Target | None:
        found = words and process.extractOne(words, list(self._lines), scorer=fuzz.ratio, score_cutoff=SIMILAR)
        return self._lines[found[0]] if found else None


class Proposal(NamedTuple):
    choices: list[Choice]
    confidence: float


def examples_by_seller(collection: int, sellers: Collection[str]) -> dict[str, list[Example]]:
    """Return the latest codings of each of these sellers, the latest first."""
    its_seller, wanted = Coalesce("filing__voucher_keys__creditor_number", "seller"), set(sellers) - {""}
    # Spelt out, since no index serves a condition on `its_seller`.
    is_wanted = Q(creditor_number__in=wanted) | Q(creditor_number=None, collection=collection, name__in=wanted)
    codings = _teaching(collection).filter(filing__in=VoucherKeys.objects.filter(is_wanted).values("pk"))
    aged = codings.annotate(of=its_seller, age=Window(RowNumber(), partition_by=its_seller, order_by="-coded_at"))
    latest = aged.filter(age__lte=EXAMPLES_PER_SELLER).order_by("-coded_at")
    found = defaultdict(list)
    for seller, creditor_number, splits in latest.values_list("of", "creditor_number", _SPLITS_AS_TEXT):
        found[seller].append(Example(creditor_number, _SPLITS.validate_json(splits)))
    return found


def latest_examples(collection: int) -> list[Example]:
    return list(map(Example.of, _teaching(collection).order_by("-coded_at")[:EXAMPLES_OF_OTHERS]))


def with_learned_tax(share: TaxShare, examples: Sequence[Example]) -> TaxShare:
    """Return the share with the tax that was last chosen for one like it, unless its own amounts are in doubt."""
    if share.doubt not in (None, reasons.UNCLEAR_ORIGIN) or share.is_not_deductible:
        return share
    for example in examples:
        taxes = {each.tax for each in example.splits if (each.rate, each.derived_tax) == (share.rate, share.tax)}
        if len(taxes) == 1:
            return replace(share, tax=taxes.pop(), doubt=None)
        if taxes:
            return replace(share, doubt=reasons.UNCLEAR_TAX)
    return share


def from_own_examples(facts: VoucherFacts, shares: Sequence[TaxShare], examples: Sequence[Example]) -> Proposal | None:
    """Code like the supplier's earlier vouchers: line by line where every line is known, or else like the latest."""
    if not (examples := [example for example in examples if example.splits]):
        return None
    latest = examples[0]
    is_split_by_amount = len(latest.targets) > 1 and not any(each.lines for each in latest.splits)
    if not is_split_by_amount and (by_lines := _by_lines(facts, shares, examples)):
        return by_lines
    choices, carries_over = _like(latest, shares)
    is_steady = all(example.targets == latest.targets for example in examples[:AGREEING_VOUCHERS])
    return Proposal(choices, STEADY_SUPPLIER if carries_over and is_steady else CONTRADICTED)


def from_other_suppliers(facts: VoucherFacts, shares: Sequence[TaxShare], examples: list[Example]) -> Proposal | None:
    found = _by_lines(facts, shares, examples)
    return found._replace(confidence=OTHER_SUPPLIERS) if found else None


def _teaching(collection: int) -> QuerySet[Coding]:
    return Coding.objects.filter(
        is_example=True,
        filing__collection=collection,
        filing__is_restricted=False,
        filing__status__in=[Status.ACCEPTED, Status.REVIEW],
        seller=F("filing__voucher_keys__name"),
    )


def _by_lines(facts: VoucherFacts, shares: Sequence[TaxShare], examples: Sequence[Example]) -> Proposal | None:
    positions: dict[Target, list[int]] = defaultdict(list)
    is_contradicted = False
    for line in facts.lines:
        words = _words(line.description)
        known = filter(None, (example.target_of(words) for example in examples))
        targets = list(islice(known, AGREEING_LINES))
        if not targets:
            return None
        positions[targets[0]].append(line.position)
        is_contradicted |= len(set(targets)) > 1
    are_rates_known = len(shares) == 1 or all(line.rate is not None for line in facts.lines)
    if not positions or (len(positions) > 1 and not are_rates_known):
        return None
    choices = [
        Choice(account=account, cost_centre=centre, lines=tuple(lines) if len(positions) > 1 else ())
        for (account, centre), lines in positions.items()
    ]
    return Proposal(choices, CONTRADICTED if is_contradicted else KNOWN_LINES)


def _like(example: Example, shares: Sequence[TaxShare]) -> tuple[list[Choice], bool]:
    """Return choices in the example's proportions at each rate, and whether those can be trusted to carry over."""
    by_rate = {share.rate: [each for each in example.splits if each.rate == share.rate] for share in shares}
    if len(example.targets) == 1 or not all(by_rate.values()) or any(each.lines for each in example.splits):
        account, centre = max(example.splits, key=lambda each: each.amount).target
        return [Choice(account=account, cost_centre=centre)], len(example.targets) == 1
    choices, carries_over = [], True
    for rate, own in by_rate.items():
        whole = sum((share.amount for share in shares if share.rate == rate and share.tax != IMPORT_VAT), ZERO)
        weights = [each.amount for each in own]
        carries_over &= whole == sum(weights) or _are_whole_percentages(weights)
        amounts = [*apportion(whole, weights)[:-1], None]
        for each, amount in zip(own, amounts, strict=True):
            choices.append(Choice(account=each.account, cost_centre=each.cost_centre, rate=rate, amount=amount))
    return choices, carries_over


def _are_whole_percentages(amounts: list[Decimal]) -> bool:
    whole = sum(amounts, ZERO)
    return bool(whole) and all(
        abs(in_cents(whole * round(amount * 100 / whole) / 100) - amount) <= CENT for amount in amounts
    )


def _words(description: str) -> str:
    """Return a line's words in alphabetical order, without its numbers, which change from month to month."""
    return " ".join(sorted(re.findall(r"[^\W\d_]{2,}", fold(description)[:300])))
