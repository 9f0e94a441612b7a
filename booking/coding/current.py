"""Works out how vouchers are coded now: as a person chose, as learned, or as the supplier list says."""

import datetime
import hashlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Any

from booking import keys
from booking.coding import facts as voucher_facts
from booking.coding import learning, reasons, splits, tax_shares
from booking.coding.charts import BASE_CURRENCY, Chart, in_cents
from booking.coding.facts import VoucherFacts
from booking.coding.learning import Example, Proposal
from booking.coding.splits import Choice, Split, Unsplittable
from booking.coding.tax_shares import TaxShare
from booking.models import Coding, ExchangeRate, Policy
from booking.snapshots import Snapshot, plain
from runtime.reasons import Reason

SURE, LISTED = 0.9, 1.0  # The confidence from which a coding needs no clerk, and that of the supplier list.
RATE_DAYS = 31  # For how long an exchange rate holds if no later one is loaded.
LARGEST_TOTAL = 10**10  # DATEV's amounts have ten digits before the comma.
BATCH = 250


@dataclass
class VoucherCoding:
    """A voucher's coding. With a `reason` it is at most a proposal, and the voucher is not handed over."""

    facts: VoucherFacts
    chart: Chart
    shares: list[TaxShare] = field(default_factory=list)
    splits: list[Split] = field(default_factory=list)
    source: str = ""
    confidence: float = 0
    chosen_creditor: str = ""
    exchange_rate: Decimal | None = None
    is_stored: bool = False  # It is exactly as a person chose it, or as it was handed over.
    reason: Reason | None = None

    @property
    def creditor_number(self) -> str:
        return self.chosen_creditor or self.facts.keys.creditor_number or ""

    @property
    def basis(self) -> str:
        """A hash of the amounts that are coded. A stored coding holds as it is only while this stays the same."""
        amounts = [(float(share.amount), share.rate is not None and float(share.rate)) for share in self.shares]
        return _hashed([self.facts.sign, self.facts.currency, amounts])

    @property
    def digest(self) -> str:
        """A hash that changes whenever the amounts, the creditor or a split does."""
        booked = [(float(each.amount), each.tax, *each.target) for each in self.splits]
        return _hashed([self.basis, self.creditor_number, booked])

    def stored(self) -> Coding:
        """Return the unsaved row that keeps this coding."""
        return Coding(
            filing_id=self.facts.keys.pk,
            source=self.source,
            confidence=self.confidence,
            creditor_number=self.chosen_creditor,
            splits=[each.model_dump(mode="json") for each in self.splits],
            seller=self.facts.keys.name,
            basis=self.basis,
            is_example=False,
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "accepted": not self.reason,
            "reason": self.reason.data() | {"text": str(self.reason)} if self.reason else None,
            "source": self.source or None,
            "confidence": self.confidence,
            "exchange_rate": plain(self.exchange_rate),
            "splits": [
                plain(each.model_dump(include={"amount", "rate", "tax", "account", "cost_centre"}))
                | {"tax_key": None if self.reason else self.chart.tax_key(each.account, each.tax)}
                for each in self.splits
            ],
        }


def policy_if_on(collection: int) -> Policy | None:
    return Policy.objects.filter(collection=collection).exclude(chart="").first()


def codings_of(collection: int, filings: Sequence[int]) -> dict[int, VoucherCoding]:
    """Return the coding of each of these vouchers by its current values. It is empty while coding is off."""
    policy = policy_if_on(collection)
    return Coder(policy).code(filings) if policy else {}


class Coder:
    """Codes a collection's vouchers with a few queries for each batch. It writes nothing."""

    def __init__(self, policy: Policy) -> None:
        self.collection, self.chart = policy.collection_id, Chart(policy)

    def code(self, filings: Sequence[int], frozen: Mapping[int, Snapshot] = {}) -> dict[int, VoucherCoding]:
        """Code these vouchers by their current values, or by those in `frozen` where that has them."""
        codings = {}
        for start in range(0, len(filings), BATCH):
            batch = filings[start : start + BATCH]
            rows = voucher_facts.current_snapshots([pk for pk in batch if pk not in frozen])
            gathered = voucher_facts.gather(self.collection, rows | {pk: frozen[pk] for pk in batch if pk in frozen})
            stored = Coding.objects.in_bulk(batch)
            examples = learning.examples_by_seller(self.collection, [facts.seller for facts in gathered.values()])
            rates = _Rates(self.collection, list(gathered.values()))
            for pk, facts in gathered.items():
                coding = codings[pk] = VoucherCoding(facts, self.chart, exchange_rate=rates.of(facts))
                coding.reason = self._complete(coding, stored.get(pk), examples[facts.seller])
        return codings

    def _complete(self, coding: VoucherCoding, stored: Coding | None, examples: list[Example]) -> Reason | None:
        """Fill in the coding as far as that can be done, and return the first thing that keeps it from being booked."""
        facts, total = coding.facts, coding.facts.total
        if total is None or total >= LARGEST_TOTAL or total != in_cents(total) or not (facts.date and facts.currency):
            return reasons.NO_TOTAL
        coding.shares = tax_shares.shares_of(facts)
        if not coding.shares:
            return None  # A total of zero makes no booking.
        own = stored if stored and _is_same_seller(stored.seller, facts.keys.name) else None
        if own:
            coding.chosen_creditor = own.creditor_number
        elif examples and not facts.keys.creditor_number:
            coding.chosen_creditor = examples[0].creditor_number
        if own and own.basis == coding.basis:
            coding.splits, coding.is_stored = list(map(Split.model_validate, own.splits)), True
            coding.source, coding.confidence, doubt = own.source, own.confidence, None
        else:
            doubt = self._propose(coding, [Example.of(own)] if own else examples)
            if stored and not own:  # What was chosen for it under another name is not overruled unseen.
                doubt = doubt or reasons.UNSURE_ACCOUNT
        lacks_rate = facts.currency != BASE_CURRENCY and not coding.exchange_rate
        no_rate = reasons.NO_RATE.format(currency=facts.currency, days=RATE_DAYS) if lacks_rate else None
        return doubt or objection_to(coding) or no_rate

    def _propose(self, coding: VoucherCoding, examples: list[Example]) -> Reason | None:
        facts, supplier = coding.facts, coding.facts.supplier
        shares = [learning.with_learned_tax(share, examples) for share in coding.shares]
        coding.source, proposal = Coding.Source.LEARNED, learning.from_own_examples(facts, shares, examples)
        if not proposal and supplier and supplier.account:
            listed = Choice.model_construct(account=supplier.account, cost_centre=supplier.cost_centre)
            coding.source, proposal = Coding.Source.SUPPLIER_LIST, Proposal([listed], LISTED)
        proposal = proposal or learning.from_other_suppliers(facts, shares, self._examples_of_others)
        if not proposal:
            blank = Choice.model_construct(cost_centre=supplier.cost_centre if supplier else "")
            coding.source, proposal = "", Proposal([blank], 0)
        try:
            coding.splits = splits.split(facts, shares, proposal.choices, self.chart)
            splits.check_tax(facts, coding.splits)
        except Unsplittable:
            coding.splits = splits.split(facts, coding.shares, [Choice()], self.chart)
            return reasons.UNSURE_ACCOUNT
        coding.confidence = proposal.confidence
        doubts = [reason_for_a_person(facts), *(share.doubt for share in shares)]
        if proposal.confidence < SURE:
            doubts.append(reasons.UNSURE_ACCOUNT if proposal.confidence else reasons.NO_ACCOUNT)
        if doubt := next(filter(None, doubts), None):
            coding.confidence = min(coding.confidence, learning.CONTRADICTED)
        return doubt

    @cached_property
    def _examples_of_others(self) -> list[Example]:
        return learning.latest_examples(self.collection)


def reason_for_a_person(facts: VoucherFacts) -> Reason | None:
    """Return why this voucher is never coded unseen, and is no example for others."""
    if facts.involves_prepayment:
        return reasons.PREPAYMENT
    return reasons.UNUSUAL_KIND if facts.snapshot.part("kind") in facts.rules.coding.by_person else None


def objection_to(coding: VoucherCoding) -> Reason | None:
    """Return the first account, cost centre or creditor of a coding that the chart does not allow."""
    chart, is_chosen = coding.chart, coding.source == Coding.Source.PERSON
    found = [chart.objection(each.account, each.cost_centre, each.tax, is_chosen=is_chosen) for each in coding.splits]
    found.append(chart.objection_to_creditor(coding.creditor_number, is_chosen=bool(coding.chosen_creditor)))
    return next(filter(None, found), None)


class _Rates:
    """The exchange rates that a batch of vouchers may need."""

    def __init__(self, collection: int, vouchers: list[VoucherFacts]) -> None:
        self._by_currency: dict[str, list[ExchangeRate]] = defaultdict(list)
        if foreign := [(each.currency, each.date) for each in vouchers if each.date and each.currency != BASE_CURRENCY]:
            currencies, dates = zip(*foreign, strict=True)
            earliest = datetime.date.fromordinal(max(1, min(dates).toordinal() - RATE_DAYS))
            rates = ExchangeRate.objects.filter(collection=collection, currency__in=currencies)
            for rate in rates.filter(valid_from__range=(earliest, max(dates))).order_by("valid_from"):
                self._by_currency[rate.currency].append(rate)

    def of(self, facts: VoucherFacts) -> Decimal | None:
        if not facts.date or facts.currency == BASE_CURRENCY:
            return None
        rates = self._by_currency[facts.currency]
        place = bisect_right(rates, facts.date, key=lambda rate: rate.valid_from)
        return rates[place - 1].rate if place and (facts.date - rates[place - 1].valid_from).days <= RATE_DAYS else None


def _is_same_seller(one: str, other: str) -> bool:
    return one == other or keys.are_alike(one, other)


def _hashed(facts: list[Any]) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()
