"""Revises a first reading by what people settled on the issuer's earlier documents, and by master data.

Each such document votes on each field. The votes choose the value, and become signals that `memory_evidence` weighs.
One document alone can choose a value against the first reading, but then a person sees it.
"""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import islice, product
from typing import Any

from extraction.builtin.document_text import DocumentText
from extraction.builtin.joint import Choices
from extraction.builtin.options import Option
from extraction.builtin.recall import formulas, reasons
from extraction.builtin.recall.knowledge import FieldKnowledge
from extraction.builtin.recall.landmarks import Landmarks
from extraction.builtin.recall.master_data import MasterDataEvidence
from extraction.builtin.recall.recognition import precedents, unseen_in_this_layout
from extraction.builtin.recall.tally import Tally
from extraction.builtin.recall.votes import Ballot
from extraction.builtin.tables.knowledge import TableKnowledge
from extraction.checks import holds, typed
from extraction.findings import Finding, KnownParty, Lesson
from extraction.labels import same_value
from extraction.parsing import parse
from prompts.fields import Check, Kind

MOST_BORROWED_TABLES = 5
OFFERED = 0.5  # The probability of a name that only the logo shows.
# Doubts that an issuer's stationery raises each time, and that say nothing about the single document.
HABITUAL_DOUBTS = ("no_title", "titles_differ", "further_account", "further_total")
SUM_MERITS = {True: 0.1, None: 0.0, False: -10.0}  # In votes, by whether the amounts add up. None: one is absent.


class Memory:
    """What is known about one document's issuer. Call `revise`, then `revise_derived`, then `with_evidence`."""

    def __init__(self, document: DocumentText, lessons: Sequence[Lesson], parties: Sequence[KnownParty]) -> None:
        self._lessons = [lesson for lesson in lessons if lesson.schema_name == document.schema.name]
        self.landmarks = Landmarks(document)
        self.precedents = precedents(self.landmarks, lessons)
        day_first, self._is_order_unsure = self._date_order()
        if day_first != document.conventions.day_first:
            conventions = replace(document.conventions, day_first=day_first)
            self.landmarks = Landmarks(DocumentText(document.schema, document.pages, conventions))
        self.document = self.landmarks.document
        self.own = [one.knowledge for one in self.precedents if one.is_same_issuer and one.is_same_layout]
        self.unseen = unseen_in_this_layout(self.landmarks, lessons) if len(self.own) < 2 else []
        self.master_data = MasterDataEvidence(self.document, parties)
        self._lines = list({line: None for one in self.precedents if one.is_firm for line in one.knowledge.lines})
        self._tallies: dict[str, Tally] = {}
        self._chosen: dict[str, Option] = {}

    def tables(self, name: str) -> list[TableKnowledge]:
        """Return what was learned about this list, the precedents' first. The table's reader tests what fits."""
        own = [one.knowledge.tables[name] for one in self.precedents if name in one.knowledge.tables]
        stored = (lesson.knowledge.get("tables", {}).get(name) for lesson in self._lessons)
        others = (TableKnowledge.model_validate(table) for table in stored if table)
        return own + list(islice((table for table in others if table not in own), MOST_BORROWED_TABLES))

    def revise(self, choices: Choices) -> None:
        """Put first what master data and the precedents point at, for the fields that are read off the page."""
        self.master_data.revise(choices)
        fields = self.document.schema.fields
        printed = [name for name in choices if not fields[name].many and not self._is_derived(name)]
        # An issuer's name may follow from its VAT id, and a currency stands by an amount.
        for name in sorted(printed, key=lambda name: fields[name].kind in (Kind.NAME, Kind.CURRENCY)):
            self._vote(name, choices)
        for check in formulas.sum_checks(self.document.schema):
            if self._tallies.keys() >= set(check.fields):
                self._add_up(check, choices)

    def revise_derived(self, choices: Choices) -> None:
        """Do the same for the fields that follow from those."""
        for name in choices:
            if not self.document.schema.fields[name].many and self._is_derived(name):
                self._vote(name, choices)

    def with_evidence(self, finding: Finding) -> Finding:
        """Return the finding with memory's signals, and with a doubt where a person has to bear memory out."""
        signals, doubt = dict(self.master_data.signals(finding.field, finding.value)), ""
        if tally := self._tallies.get(finding.field):
            chosen = self._chosen[finding.field]
            signals |= tally.signals(chosen)
            signals |= self._further_signals(finding, tally, signals)
            doubt = tally.doubt(chosen)
            doubt = "" if doubt == reasons.TAUGHT_ONCE and signals.get("listed") else doubt
        if self._is_order_unsure and self._is_ambiguous_date(finding):
            doubt = doubt or reasons.TAUGHT_ONCE
        update = {"signals": finding.signals | signals, "doubt": finding.doubt or doubt}
        return self._with_logo(finding.model_copy(update=update))

    def _date_order(self) -> tuple[bool | None, bool]:
        """Return whether the day comes first, and whether only one person's word says so."""
        printed = self.landmarks.document.conventions.day_first
        known = [one.knowledge for one in self.precedents if one.is_same_issuer and one.knowledge.day_first is not None]
        if printed is not None or not known:
            return printed, False
        witnesses = [one for one in known if one.is_order_printed] or known
        agreeing = [one for one in witnesses if one.day_first == witnesses[0].day_first]
        return witnesses[0].day_first, not witnesses[0].is_order_printed and len(agreeing) < 2

    def _taught(self, name: str) -> list[FieldKnowledge]:
        return [known.fields[name] for known in self.own if name in known.fields]

    def _is_derived(self, name: str) -> bool:
        labels, is_choice = self.document.labels.fields[name], self.document.schema.fields[name].kind is Kind.CHOICE
        has_formula = any(one.difference or (one.terms and not one.spottings) for one in self._taught(name))
        return bool(is_choice or labels.counted_from or has_formula)

    def _vote(self, name: str, choices: Choices) -> None:
        if not (self.precedents or self.unseen):
            return
        spec = self.document.schema.fields[name]
        chosen = {other: options[0].candidate for other, options in choices.items()}
        ballot = Ballot(self.landmarks, spec, choices[name], chosen, self.own, self._lines)
        votes = [vote for vote in map(ballot.vote_of, self.precedents) if vote]
        unseen = [ballot.places_of(known.fields[name]) for known in self.unseen if name in known.fields]
        tally = self._tallies[name] = Tally(spec.kind, choices[name], votes, self._taught(name), unseen)
        self._choose(name, tally.contenders[0], choices)

    def _choose(self, name: str, option: Option, choices: Choices) -> None:
        choices[name] = [option, *self._tallies[name].alternatives_to(option)]
        self._chosen[name] = option

    def _add_up(self, check: Check, choices: Choices) -> None:
        """Choose, among the contenders of a sum's fields, those with the most votes that add up."""
        schema, tallies = self.document.schema, [self._tallies[name] for name in check.fields]
        values: dict[str, Any] = {name: [] if spec.many else None for name, spec in schema.fields.items()}
        values |= {name: typed(schema.fields[name], choices[name][0].value) for name in self._tallies}

        def adds_up(options: Sequence[Option]) -> bool | None:
            if any(option.value is None for option in options):
                return None
            tried: dict[str, Any] = {
                name: Decimal(one.value or 0) for name, one in zip(check.fields, options, strict=True)
            }
            return holds(check, schema.model.model_construct(**values | tried))

        def merit(options: Sequence[Option]) -> float:
            votes = sum(tally.weight(one.value) for tally, one in zip(tallies, options, strict=True))
            return votes + SUM_MERITS[adds_up(options)]

        best: Sequence[Option] = [choices[name][0] for name in check.fields]
        if not adds_up(best):
            best = max(product(*(tally.summands() for tally in tallies)), key=merit)
        is_the_only_sum = adds_up(best) and not adds_up([tally.first_sight[0] for tally in tallies])
        for name, tally, option in zip(check.fields, tallies, best, strict=True):
            self._choose(name, option, choices)
            tally.adds_up, tally.is_the_only_sum = bool(adds_up(best)), bool(is_the_only_sum)

    def _further_signals(self, finding: Finding, tally: Tally, signals: dict[str, float]) -> dict[str, float]:
        further = {}
        if not self.own and any(one.is_same_issuer for one in self.precedents) and not signals.get("taught_once"):
            further["changed_layout"] = 1.0
        if tally.kind is Kind.CURRENCY and signals.get("taught_twice") and signals.get("same_as_before"):
            further["settled"] = 1.0
        if tally.kind is Kind.DATE and self._has_usual_gap(finding.field):
            further["usual_gap"] = 1.0
        code = tally.overruled_doubt(self._chosen[finding.field])
        if code in HABITUAL_DOUBTS and (tally.kind is not Kind.AMOUNT or self._ends_as_before(finding.field)):
            further[f"despite.{code}"] = 1.0
        if code == "no_title" and not signals.get("taught_otherwise"):
            further["untitled_as_before"] = 1.0
        return further

    def _ends_as_before(self, name: str) -> bool:
        """Say whether each amount from this one's line on has a caption that the precedents had too."""
        total = self._chosen[name].candidate
        amounts = (entry.candidate for entry in self.landmarks.examiner.entries(Kind.AMOUNT))
        later = (one for one in amounts if total and one.cell.row >= total.cell.row and "." in one.value)
        return all(self.landmarks.is_familiar(one, self._lines) for one in later)

    def _has_usual_gap(self, name: str) -> bool:
        """Say whether the date and another printed one lie as many days apart as on two precedents."""
        for end_field, end in self._chosen.items():
            terms = [one.terms for one in self._taught(end_field) if one.terms]
            start = self._chosen.get(terms[0].start) if terms else None
            if start and start.value and end.candidate and name in (end_field, terms[0].start):
                days = formulas.days_between(start.value, end.candidate.value)
                is_printed = not end.candidate.derived and end.candidate is not start.candidate
                if is_printed and sum(one.days == days for one in terms) >= 2:
                    return True
        return False

    def _is_ambiguous_date(self, finding: Finding) -> bool:
        if self.document.schema.fields[finding.field].kind is not Kind.DATE or not finding.quote:
            return False
        unsettled = replace(self.document.conventions, day_first=None)
        return finding.derived or len(parse(Kind.DATE, finding.quote, unsettled)) > 1

    def _with_logo(self, finding: Finding) -> Finding:
        """Offer an issuer's name that only its logo shows. It is not located, so a person confirms it."""
        taught = self._taught(finding.field)
        if finding.field != self.document.labels.issuer or not taught or not taught[0].value or taught[0].spottings:
            return finding
        if same_value(Kind.NAME, finding.value, taught[0].value) or finding.signals.get("taught_twice"):
            return finding
        offered = [finding, *finding.alternatives] if finding.value else finding.alternatives
        return Finding(field=finding.field, value=taught[0].value, signals={"ranker": OFFERED}, alternatives=offered)
