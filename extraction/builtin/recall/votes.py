"""What one precedent says about one field of the document at hand."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from rapidfuzz import fuzz

from extraction.builtin.candidates import Candidate, TextSlice
from extraction.builtin.document_text import UNSURE
from extraction.builtin.options import Option
from extraction.builtin.recall import formulas
from extraction.builtin.recall.knowledge import FieldKnowledge, Knowledge
from extraction.builtin.recall.landmarks import AS_GOOD, Landmarks, is_among
from extraction.builtin.recall.recognition import Precedent
from extraction.builtin.recall.roles import roles_of
from extraction.builtin.recall.spelling import find_text, overlap
from extraction.labels import LOOSE_KINDS, same_value
from extraction.parsing import check_digits_hold, parse, squash
from prompts.catalog import FieldSpec
from prompts.fields import Kind

WORTH_A_LOOK = 0.1  # The probability of an option that a remembered absence has to account for.
LIKELY = 0.7  # A first reading this likely is not overruled unseen, if no person has passed its caption over.
NAMED = 0.99  # A choice this likely is stated by the page.
GARBLED = 75  # Of 100: how near to a known name its misreading still is.
HEAD_LINES = 15


@dataclass(frozen=True, eq=False)
class Vote:
    """The values that one earlier document points at."""

    candidates: list[Candidate | None]  # Several where it cannot tell them apart. None: the document has no value.
    taught: FieldKnowledge
    is_firm: bool  # It is the same issuer's, and rests on the same layout or on no layout at all.

    def allows(self, kind: Kind, value: str | None) -> bool:
        return any(same_value(kind, one.value if one else None, value) for one in self.candidates)


@dataclass(frozen=True)
class Ballot:
    """One field as it was read at first sight, for the precedents to vote on."""

    landmarks: Landmarks
    spec: FieldSpec
    options: Sequence[Option]
    chosen: Mapping[str, Candidate | None]  # The other fields' values so far.
    own: Sequence[Knowledge]  # Of the issuer's precedents in this layout.
    lines: Sequence[str]  # Of all of those.

    def vote_of(self, precedent: Precedent) -> Vote | None:
        """Return the precedent's vote, or None if it has nothing to say."""
        taught, kind = precedent.knowledge.fields.get(self.spec.name), self.spec.kind
        if not taught or (kind is Kind.IBAN and self._has_new_account(precedent)):
            return None
        is_own_layout = precedent.is_firm
        if taught.absent:
            return Vote([None], taught, True) if is_own_layout and self._shows_nothing_new(precedent) else None
        if kind is Kind.CHOICE:
            found = self._choice(precedent, taught) if is_own_layout else []
            return Vote([*found], taught, True) if found else None
        placed = self._at_its_places(taught)
        if precedent.is_same_issuer and taught.value and (repeated := self._repeated(taught, placed)):
            return Vote([*repeated], taught, True)
        found = placed or (self._by_formula(taught) if is_own_layout else [])
        vote = Vote([*found], taught, is_own_layout)
        is_firm = is_own_layout and self._may_overrule(vote)
        is_a_guess = kind in LOOSE_KINDS and not is_firm and not vote.allows(kind, self.options[0].value)
        return replace(vote, is_firm=is_firm) if found and not is_a_guess else None

    def places_of(self, taught: FieldKnowledge) -> Vote:
        """Return the vote of a document that was accepted unseen, which knows only where the value stood."""
        return Vote([*self._at_its_places(taught)], taught, is_firm=False)

    def _may_overrule(self, vote: Vote) -> bool:
        """Say whether a remembered place can outweigh the first reading.

        It cannot tell where an address ends or who else the issuer is, nor argue with a caption that is new.
        """
        read = self.options[0]
        if vote.allows(self.spec.kind, read.value):
            return True
        is_news = read.candidate and self.lines and not self.landmarks.is_familiar(read.candidate, self.lines)
        is_likely_news = is_news and read.probability >= LIKELY and self.spec.kind not in LOOSE_KINDS
        is_of_issuer = self.spec.name in roles_of(self.landmarks.document.schema).issuer.values()
        return self.spec.kind is not Kind.ADDRESS and not is_of_issuer and not is_likely_news

    def _has_new_account(self, precedent: Precedent) -> bool:
        """Say whether the page prints an IBAN that the precedent did not. Then only the page can say which to pay."""
        account = precedent.knowledge.fields[self.spec.name].value
        return not set(self.landmarks.accounts) <= {*precedent.knowledge.accounts, account}

    def _shows_nothing_new(self, precedent: Precedent) -> bool:
        """Say whether all that might be the field's value stands by words that the precedents had too."""
        if not precedent.knowledge.lines:
            return self.options[0].candidate is None
        document = self.landmarks.document
        possible = [one.candidate for one in self.options if one.candidate and one.probability > WORTH_A_LOOK]
        if self.spec.kind in (Kind.DATE, Kind.VAT_ID) and self.spec.blocking:
            printed = (entry.candidate for entry in self.landmarks.examiner.entries(self.spec.kind))
            taken = {one.value for name, one in self.chosen.items() if one and name != self.spec.name}
            spare = (one for one in printed if one.value not in taken)
            possible += [one for one in spare if not any("cents" in c.traits for c in document.rows[one.cell.row])]
        return all(self.landmarks.is_familiar(one, self.lines) for one in possible)

    def _choice(self, precedent: Precedent, taught: FieldKnowledge) -> list[Candidate]:
        """Return the choice that was made before, unless words that are new may speak for another."""
        landmarks, lines, read = self.landmarks, precedent.knowledge.lines, self.options[0]
        is_stated = read.probability >= NAMED or not self.spec.blocking
        if read.candidate and read.value == taught.value and is_stated and not taught.despite:
            return [read.candidate]
        is_read_from_new_words = read.candidate and not is_among(landmarks.wording_of(read.candidate.cell), lines)
        if (
            not taught.value
            or is_read_from_new_words
            or not (landmarks.has_headings_of(lines) and self._has_the_head())
        ):
            return []
        mentioned = [one.candidate for one in self.options if one.candidate and one.value == taught.value]
        cell = (landmarks.headings or landmarks.document.cells)[0]
        return mentioned[:1] or [Candidate(taught.value, [TextSlice(cell, 0, len(cell.text))], derived=True)]

    def _has_the_head(self) -> bool:
        """Say whether the first lines that all precedents share are here too. A plain title is one of them."""
        heads = [known.lines[:HEAD_LINES] for known in self.own]
        shared = [line for line in heads[0] if all(line in head for head in heads[1:])] if heads[1:] else []
        return all(is_among(line, self.landmarks.lines) for line in shared)

    def _at_its_places(self, taught: FieldKnowledge) -> list[Candidate]:
        kind = self.spec.kind
        if taught.summands:
            return [total] if (total := formulas.sum_at(self.landmarks, taught.summands)) else []
        found = [match for spotting in taught.spottings for match in self.landmarks.at(kind, spotting)]
        found.sort(key=lambda match: -match[0])
        if kind in LOOSE_KINDS:
            found = [match for match in found if match[0] >= found[0][0] - AS_GOOD]
        placed = [entry.candidate for _, entry in found]
        is_summed = any(self.spec.name in check.fields for check in formulas.sum_checks(self.landmarks.document.schema))
        totals = (formulas.sum_at(self.landmarks, [one]) for one in taught.spottings if is_summed)
        return placed + [total for total in totals if total and total.derived]

    def _repeated(self, taught: FieldKnowledge, placed: list[Candidate]) -> list[Candidate]:
        """Return the remembered value where the page has it again. Another that stands in its place rivals it."""
        document, kind, value = self.landmarks.document, self.spec.kind, taught.value or ""
        if kind is Kind.CURRENCY:
            return self._currency(taught)
        if kind not in LOOSE_KINDS:
            entries = self.landmarks.examiner.entries(kind)
            found = next((one.candidate for one in entries if squash(one.candidate.value) == squash(value)), None)
            return [found] if found else []
        if not (found := find_text(document, value)):
            return self._by_vat_id(taught, placed)
        if self.spec.name in roles_of(document.schema).issuer.values():
            return [found]
        in_its_place = [one for one in placed if overlap(found, one) or same_value(kind, one.value, value)]
        read = self.options[0].candidate
        runs_on = read and overlap(read, found) and len(read.value) > len(value)
        is_news = read and runs_on and not is_among(self.landmarks.wording_of(read.cell), self.lines)
        return [found, *([] if in_its_place else placed), *([read] if read and is_news else [])]

    def _by_vat_id(self, taught: FieldKnowledge, placed: list[Candidate]) -> list[Candidate]:
        """Return the issuer's name by its VAT id, where the page shows that name only as a logo, or garbled."""
        issuer = roles_of(self.landmarks.document.schema).issuer
        vat_id, name = self.chosen.get(issuer.get(Kind.VAT_ID, "")), taught.value or ""
        if not (vat_id and vat_id.value == taught.vat_id and check_digits_hold(Kind.VAT_ID, vat_id.value)):
            return []
        faint = (one for one in placed if one.confidence < UNSURE)
        is_garbled = any(fuzz.ratio(squash(one.value), squash(name)) >= GARBLED for one in faint)
        return [Candidate(name, vat_id.parts, derived=True)] if is_garbled or not taught.spottings else []

    def _currency(self, taught: FieldKnowledge) -> list[Candidate]:
        """Return the issuer's currency if the page's signs may all mean it, or if it never prints any."""
        document, value = self.landmarks.document, taught.value or ""
        read = self.options[0].candidate
        printed = [read] if read else [one.candidate for one in self.landmarks.examiner.entries(Kind.CURRENCY)]
        if not printed and not taught.spottings:
            amounts = (name for name, spec in document.schema.fields.items() if spec.kind is Kind.AMOUNT)
            total = next(filter(None, map(self.chosen.get, amounts)), None)
            return [Candidate(value, total.parts, derived=True)] if total else []
        if printed and all(value in parse(Kind.CURRENCY, one.quote, document.conventions) for one in printed):
            return [Candidate(value, printed[0].parts, printed[0].derived)]
        return []

    def _by_formula(self, taught: FieldKnowledge) -> list[Candidate]:
        """Return what follows from other fields, for a value that the issuer does not print."""
        found, read = None, self.options[0].candidate
        if taught.difference:
            found = formulas.difference_here(taught.difference, self.chosen)
        elif taught.terms and not taught.spottings and (not read or self.landmarks.is_familiar(read, self.lines)):
            found = formulas.date_here(self.landmarks, taught.terms, self.chosen.get(taught.terms.start), self.lines)
        return [found] if found else []
