"""Compares an e-invoice's single values with its pages."""

import datetime
import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice

from extraction import doubts
from extraction.builtin.lexicon import HINT, LABEL, OTHER
from extraction.einvoice.parties import PARTIES, heading_of, named_under
from extraction.einvoice.printed import FOREIGN, MOST_OCCURRENCES, Printed, PrintedMatch
from extraction.einvoice.statement import TOTALS, Statement
from extraction.findings import Finding, Reading
from extraction.labels import same_value
from extraction.parsing import find_all, squash
from prompts.catalog import FieldSpec
from prompts.fields import Kind

ALTERNATIVES = 3
_CENTS = re.compile(r"[.,]\d\d(?!\d)")


def found_at(name: str, value: str, seen: PrintedMatch, *, derived: bool = False) -> Finding:
    return Finding(field=name, derived=derived, **dict(seen.reading(value)))


def disputed(finding: Finding, rivals: list[PrintedMatch]) -> Finding:
    """Doubt a finding, and offer the page's values as its alternatives.

    If the page does not show the finding's value, it points at the one that the page does show.
    """
    readings = list({seen.values[0]: seen.reading() for seen in reversed(rivals[:MOST_OCCURRENCES])}.values())[::-1]
    place = readings[0] if readings and finding.value is not None and not finding.box else Reading(**dict(finding))
    update = {"page": place.page, "box": place.box, "quote": place.quote, "alternatives": readings[:ALTERNATIVES]}
    return finding.model_copy(
        update=update | {"doubt": doubts.XML_DIFFERS if place.box or rivals else doubts.NOT_LOCATED}
    )


class Comparison:
    """Looks for the XML's single values on the pages, and doubts those that the pages contradict."""

    def __init__(self, statement: Statement, printed: Printed) -> None:
        self.statement, self.printed = statement, printed
        self._taxes = statement.rows("tax_lines")
        self._title_lines = {seen.cell.line for seen in printed.text(statement.get("invoice_number") or "")}

    def finding(self, spec: FieldSpec) -> Finding:
        value = self.statement.get(spec.name)
        if value is None:
            return self._absent(spec)
        if spec.kind is Kind.NAME:
            return self._name(spec.name, value)
        if spec.kind is Kind.IBAN:
            value = next((iban for iban in self.statement.ibans if self.printed.text(iban)), value)
        match = self.best_match(spec.name, spec.kind, value)
        rivals = self._contradictions(spec, value, match)
        if not match:
            if not any(self._level(spec.name, seen) == LABEL for seen in rivals) and (
                basis := self._basis(spec.name, value)
            ):
                return found_at(spec.name, value, basis, derived=True)
            return disputed(Finding(field=spec.name, value=value), rivals)
        finding = found_at(spec.name, value, match)
        return disputed(finding, rivals) if rivals or self._belongs_elsewhere(spec, value, match) else finding

    def is_contradicted_by(self, spec: FieldSpec, value: str, other: str) -> bool:
        """Return whether another reading of the page can stand against the XML's value."""
        if spec.kind is Kind.NAME:  # Readers differ on where a name ends, so only a change of sides counts.
            others = (self.statement.get(party) or "" for party in PARTIES if party != spec.name)
            return any(name != value and same_value(Kind.NAME, other, name) for name in others)
        if spec.kind is not Kind.VAT_ID and other in self._told_otherwise(spec.name):
            return False
        if spec.kind is Kind.IBAN:
            return True
        match = self.best_match(spec.name, spec.kind, value)
        if match and self._level(spec.name, match) == LABEL:
            return False
        if spec.kind is Kind.AMOUNT:
            return abs(Decimal(other)) not in {abs(Decimal(value)), *self._explained(spec.name)}
        return spec.kind is not Kind.IDENTIFIER or not (
            squash(other) in squash(value) or squash(value) in squash(other)
        )

    def _contradictions(self, spec: FieldSpec, value: str, match: PrintedMatch | None) -> list[PrintedMatch]:
        """The values that are labelled more like this field than the XML's value is."""
        level = self._level(spec.name, match) if match else FOREIGN
        if match and level > 0 and spec.name in ("gross_total", "amount_due"):
            rivals = self._rivals(spec, value, match, LABEL)
            return [seen for seen in rivals if level < LABEL or seen.cell.line > match.cell.line]  # The last counts.
        return self._rivals(spec, value, match, max(level + 1, HINT))

    def _belongs_elsewhere(self, spec: FieldSpec, value: str, match: PrintedMatch) -> bool:
        """Return whether the page gives the value only as that of another field, or of the other party."""
        if spec.kind is Kind.VAT_ID:
            return _under_other_party(self.printed, spec.name.replace("vat_id", "name"), self.printed.text(value))
        if spec.kind is Kind.NUMBER:
            return False  # A percentage stands before its label as often as after it.
        owners = [name for name, level in match.label.items() if level == LABEL and name != OTHER]
        sizes = {(self.statement.get(name) or value).lstrip("-") for name in owners}
        return self._level(spec.name, match) == FOREIGN and bool(sizes) and value.lstrip("-") not in sizes

    def best_match(self, name: str, kind: Kind, value: str) -> PrintedMatch | None:
        """Find the occurrence labelled most like the field. In a tie, totals take the last and others the first."""
        matches = self._matches(name, kind, value)
        ordered = matches[::-1] if name in TOTALS else matches
        return max(ordered, key=lambda seen: self._level(name, seen), default=None)

    def _level(self, name: str, seen: PrintedMatch) -> int:
        """Return how surely a match is labelled as this field. After the invoice's number, "of" labels its date."""
        level = seen.level(name)
        return LABEL if name == "issue_date" and level == HINT and seen.cell.line in self._title_lines else level

    def _matches(self, name: str, kind: Kind, value: str) -> list[PrintedMatch]:
        if kind in (Kind.AMOUNT, Kind.NUMBER):
            numbers = self.printed.numbers(value)
            is_rate = kind is Kind.NUMBER
            numbers = [seen for seen in numbers if self._same_sign(name, seen, value) and seen.is_percentage == is_rate]
            return [
                seen
                for seen in numbers
                if is_rate or _CENTS.search(seen.quote) or self._level(name, seen) > 0 or _is_alone(seen)
            ]
        if kind is Kind.DATE:
            return [seen for seen in self.printed.of_kind(kind) if value in seen.values]
        matches = self.printed.text(value) or self.printed.wrapped(value)
        return [seen for seen in matches if kind is not Kind.IDENTIFIER or _is_whole(seen)]

    def _same_sign(self, name: str, seen: PrintedMatch, value: str) -> bool:
        """Return whether the printed sign fits. Only a credit or a negative value may have its total printed so."""
        credits = self.statement.get("document_type") in ("credit_note", "corrective") or value.startswith("-")
        return credits or name not in ("gross_total", "net_total", "amount_due") or not seen.values[0].startswith("-")

    def _rivals(self, spec: FieldSpec, value: str | None, match: PrintedMatch | None, least: int) -> list[PrintedMatch]:
        """Other values that the page labels as this field."""
        explained = self._explained(spec.name)
        rivals = [
            seen
            for seen in self.printed.of_kind(spec.kind)
            if self._level(spec.name, seen) >= least
            and not (match and seen.cell is match.cell and seen.start < match.end and match.start < seen.end)
            and not (spec.kind is Kind.AMOUNT and seen.is_in_column)
            and self._could_be(spec, seen, value, explained)
        ]
        surest = [seen for seen in rivals if self._level(spec.name, seen) == LABEL] or rivals
        return surest[::-1] if spec.name in TOTALS else surest

    def _could_be(self, spec: FieldSpec, seen: PrintedMatch, value: str | None, explained: set[Decimal]) -> bool:
        if spec.kind is Kind.AMOUNT:
            same = (
                value
                and abs(Decimal(value)) == abs(Decimal(seen.values[0]))
                and self._same_sign(spec.name, seen, value)
            )
            return bool(_CENTS.search(seen.quote)) and not same and abs(Decimal(seen.values[0])) not in explained
        if spec.kind is Kind.NUMBER:
            return seen.is_percentage and not (value and Decimal(value) == Decimal(seen.values[0]))
        if spec.kind is Kind.IDENTIFIER and find_all(Kind.DATE, seen.quote, self.printed.conventions):
            return seen.quote.isdecimal() and seen.quote != value
        own = [value or "", *self._told_otherwise(spec.name)]
        return not {squash(text) for text in seen.values} & set(map(squash, own))

    def _told_otherwise(self, name: str) -> Iterator[str]:
        """Values that a label of this field may stand over without contradicting the XML."""
        others = {"seller_vat_id": "buyer_vat_id", "buyer_vat_id": "seller_vat_id", "due_date": "discount_date"}
        yield self.statement.get(others.get(name, "")) or ""
        if name == "iban":
            yield from self.statement.ibans

    def _explained(self, name: str) -> set[Decimal]:
        """Return the other amounts that may bear this total's label, such as subtotals and the tax summary's cells."""
        gross, due, prepaid = (
            Decimal(self.statement.get(n) or 0) for n in ("gross_total", "amount_due", "prepaid_amount")
        )
        if name == "gross_total":
            return {abs(due)} if abs(gross - prepaid - due) < 1 else set()
        if name not in ("net_total", "tax_total") or sum(self._parts(name)) != Decimal(self.statement.get(name) or 0):
            return {Decimal(0)} if name == "prepaid_amount" else set()
        cells = [tax.get(column) for tax in self._taxes for column in ("net", "tax", "rate")]
        return {abs(Decimal(cell)) for cell in [*cells, self.statement.line_total] if cell}

    def _parts(self, name: str) -> list[Decimal]:
        """Return a total's share for each tax rate."""
        return [Decimal(tax.get(name.removesuffix("_total"), 0)) for tax in self._taxes]

    def _basis(self, name: str, value: str) -> PrintedMatch | None:
        """Find the printed value that an unprinted one follows from, such as a term of payment for a due date."""
        if name in ("due_date", "discount_date"):
            return self._term_of_payment(value)
        if name not in TOTALS:
            return None
        gross = self.statement.get("gross_total")
        if name != "gross_total" and gross and not Decimal(value):
            return self.best_match("gross_total", Kind.AMOUNT, gross)
        seen = [self.best_match(name, Kind.AMOUNT, str(part)) for part in self._parts(name) if part]
        return seen[0] if seen and all(seen) and sum(self._parts(name)) == Decimal(value) else None

    def _term_of_payment(self, value: str) -> PrintedMatch | None:
        if not (issued := self.statement.get("issue_date")):
            return None
        days = (datetime.date.fromisoformat(value) - datetime.date.fromisoformat(issued)).days
        return next((seen for seen in self.printed.of_kind(Kind.DURATION) if f"{days} days" in seen.values), None)

    def _absent(self, spec: FieldSpec) -> Finding:
        """Return the finding for a field that the XML lacks, doubted if the page has a labelled value for it.

        The smaller profiles leave such values out. A date that the XML's payment terms spell out raises no doubt.
        """
        finding = Finding(field=spec.name)
        rivals = self._rivals(spec, None, None, LABEL)
        if not rivals:
            return finding
        worded = (
            find_all(spec.kind, self.statement.payment_terms, self.printed.conventions)
            if spec.kind is Kind.DATE
            else []
        )
        agreed = all(any(span.values == seen.values for span in worded) for seen in rivals)
        return disputed(finding, rivals).model_copy(update={"doubt": ""} if agreed else {})

    def _name(self, name: str, value: str) -> Finding:
        matches = self.printed.text(value) or self.printed.wrapped(value)
        if match := next((seen for seen in matches if heading_of(self.printed, seen) == name), None):
            return found_at(name, value, match)
        finding = found_at(name, value, matches[0]) if matches else Finding(field=name, value=value)
        named = islice(named_under(self.printed, name), ALTERNATIVES)
        rivals = [seen for seen in named if squash(value) not in squash(seen.quote)]
        agrees = matches and not rivals and not _under_other_party(self.printed, name, matches)
        return finding if agrees else disputed(finding, rivals)


def _under_other_party(printed: Printed, name: str, matches: list[PrintedMatch]) -> bool:
    headings = {heading_of(printed, seen) for seen in matches}
    return name not in headings and bool(headings - {None})


def _is_alone(seen: PrintedMatch) -> bool:
    """Return whether the match is all that its cell holds, apart from a currency."""
    return len(seen.cell.text) <= len(seen.quote) + 4


def _is_whole(seen: PrintedMatch) -> bool:
    """Return whether it is not just a piece of a longer number, as 17 is of 2026-17 and of 17.50."""
    before, after = seen.cell.text[: seen.start], seen.cell.text[seen.end :]
    return not (re.search(r"\d[-./,]$", before[-2:]) or re.match(r"[-./,]\d", after))
