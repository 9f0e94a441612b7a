"""Uses what is known about the parties: the supplier list, and our own name, VAT id and accounts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import product

from extraction.builtin.candidates import Candidate
from extraction.builtin.document_text import DocumentText
from extraction.builtin.joint import Choices
from extraction.builtin.options import Option
from extraction.builtin.recall.roles import roles_of
from extraction.builtin.recall.spelling import find_text, may_say, overlap
from extraction.findings import KnownParty
from extraction.labels import same_value
from extraction.parsing import squash
from extraction.parsing.legal_forms import legal_forms
from prompts.fields import Kind

SURE = 0.8  # Master data does not argue with a reading that is this likely. The page may be meant for somebody else.
UNRANKED = 0.02  # The probability of a known name that the page has, and that the ranker passed over.


class MasterDataEvidence:
    """Puts the known parties' values first among a document's choices, and keeps our own out of the issuer's."""

    def __init__(self, document: DocumentText, parties: Sequence[KnownParty]) -> None:
        self.document, self.roles = document, roles_of(document.schema)
        self.suppliers = [party for party in parties if party.is_issuer]
        ours = [party for party in parties if not party.is_issuer]
        self.own = {
            Kind.NAME: [name for party in ours for name in party.names],
            Kind.VAT_ID: [code for party in ours for code in party.vat_ids],
            Kind.IBAN: [code for party in ours for code in party.ibans],
        }
        self._signals: dict[tuple[str, str | None], dict[str, float]] = defaultdict(dict)

    def signals(self, name: str, value: str | None) -> dict[str, float]:
        return self._signals.get((name, value), {})

    def revise(self, choices: Choices) -> None:
        if not self.roles.issuer:
            return
        issuer = choices[self.roles.issuer[Kind.NAME]][0]
        if self._is_ours(Kind.NAME, issuer.value) and issuer.probability >= SURE:  # It may be an invoice that we wrote.
            self._signals[self.roles.issuer[Kind.NAME], issuer.value]["is_our_own"] = 1
            return
        for kind, name in self.roles.issuer.items():
            self._pass_over_our_own(choices, kind, name)
        for kind, name in self.roles.recipient.items():
            self._confirm(choices, kind, name, self.own.get(kind, []))
        if supplier := self._issuer(choices):
            for kind, values in ((Kind.VAT_ID, supplier.vat_ids), (Kind.NAME, supplier.names)):
                if kind in self.roles.issuer:
                    self._confirm(choices, kind, self.roles.issuer[kind], values)
            for account in supplier.ibans if Kind.IBAN in self.roles.issuer else ():
                self._signals[self.roles.issuer[Kind.IBAN], account]["listed_account"] = 1

    def _is_ours(self, kind: Kind, value: str | None) -> bool:
        return any(same_value(kind, value, own) for own in self.own.get(kind, []))

    def _pass_over_our_own(self, choices: Choices, kind: Kind, name: str) -> None:
        """Share the probability of our own values among the others. What the ranker missed keeps its share."""
        others = [option for option in choices[name] if not self._is_ours(kind, option.value)]
        ours = sum(option.probability for option in choices[name] if option not in others)
        if ours and others and ours < SURE:
            choices[name] = [replace(one, probability=min(one.probability / (1 - ours), 1)) for one in others]
        elif choices[name][0] not in others:
            self._signals[name, choices[name][0].value]["is_our_own"] = 1

    def _issuer(self, choices: Choices) -> KnownParty | None:
        """Return the supplier whose VAT id was read, or the only one on the page if no other id is likely."""
        options = choices.get(self.roles.issuer.get(Kind.VAT_ID, ""), [Option(None, 1)])
        fitting = [supplier for supplier in self.suppliers if options[0].value in supplier.vat_ids]
        if not fitting and not (options[0].value and options[0].probability >= SURE):
            fitting = self.suppliers
        elif not fitting:
            fitting = [supplier for supplier in self.suppliers if not supplier.vat_ids]
        return fitting[0] if len(fitting) == 1 else None

    def _confirm(self, choices: Choices, kind: Kind, name: str, known: Sequence[str]) -> None:
        """Put first the option that is one of the known values, unless another is sure."""
        options = choices[name]
        readings = ((option, self._as_known(kind, option.candidate, known)) for option in options)
        option, candidate = next(((option, one) for option, one in readings if one), (None, None))
        if not candidate and kind is Kind.NAME:
            candidate = next(filter(None, (find_text(self.document, value) for value in known)), None)
        best = options[0]
        if not candidate or (best.candidate and best.probability >= SURE and not _is_alike(best.candidate, candidate)):
            return
        if option is not best and best.candidate and overlap(best.candidate, candidate) and best.probability >= SURE:
            return  # The name runs on, and may be a sister company's.
        confirmed = replace(option, candidate=candidate) if option else Option(candidate, UNRANKED)
        choices[name] = [confirmed, *(other for other in options if other is not option)]
        self._signals[name, candidate.value]["listed"] = 1

    def _as_known(self, kind: Kind, read: Candidate | None, known: Sequence[str]) -> Candidate | None:
        """Return the candidate if it is a known value, with or without a legal form, and repair what OCR bent."""
        if not read or any(squash(read.value) == squash(value) for value in known):
            return read
        if kind is not Kind.NAME:
            return None
        ends = [len(read.value), *(at for at, sign in enumerate(read.value) if sign == " ")]
        for end, value in product((end for end in ends if _is_a_legal_form(read.value[end:])), known):
            if may_say(self.document, read, value, printed=read.value[:end]):
                return replace(read, value=value + read.value[end:])
        return None


def _is_alike(one: Candidate, other: Candidate) -> bool:
    return overlap(one, other) or squash(one.value) in squash(other.value)


def _is_a_legal_form(text: str) -> bool:
    return not text or squash(text) in _squashed_legal_forms()


@cache
def _squashed_legal_forms() -> frozenset[str]:
    return frozenset(map(squash, legal_forms("on_letterheads")))
