"""Counts the precedents' votes on one field: which value they choose, and what they say for and against it."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from extraction.builtin.candidates import Candidate
from extraction.builtin.options import Option
from extraction.builtin.recall import numbering, reasons
from extraction.builtin.recall.knowledge import FieldKnowledge
from extraction.builtin.recall.votes import Vote
from extraction.labels import LOOSE_KINDS, same_value
from extraction.parsing import squash
from prompts.fields import Kind

FADING = 0.7  # Each vote counts this share of the next newer one: two outweigh one, and the newer of two wins.
UNRANKED = 0.001  # The probability of a value that first sight did not consider.
SURE = 0.9  # A first reading this likely gives way only to firm votes.
LOOSE_DISSENT = 0.3  # What a vote counts against a value if it is not firm.
CLEARLY_LIKELIER = 4
MOST_CONTENDERS = 6


@dataclass
class Tally:
    """All votes on one field."""

    kind: Kind
    first_sight: list[Option]
    all_votes: list[Vote]  # Newest first.
    taught: list[FieldKnowledge]  # By the issuer's precedents in this layout, whether they vote or not.
    unseen: list[Vote]  # Of documents that were accepted unseen. They choose a value only by a sum.
    adds_up: bool = False  # The chosen amount passes a check of its sum, which rules its rivals out.
    is_the_only_sum: bool = False  # And the first reading did not.

    @cached_property
    def votes(self) -> list[Vote]:
        """The firm votes, or the others if there are none."""
        return [vote for vote in self.all_votes if vote.is_firm] or self.all_votes

    @cached_property
    def contenders(self) -> list[Option]:
        """The values that were voted for and the first reading's, best first."""
        read = self.first_sight[0]
        if read.probability >= SURE and not any(vote.is_firm for vote in self.votes):
            return [read]
        found: list[Option] = []
        for candidate in (*(one for vote in self.votes for one in vote.candidates), read.candidate):
            value = candidate.value if candidate else None
            if not any(same_value(self.kind, option.value, value) for option in found):
                found.append(self._option_for(candidate))
        found.sort(key=lambda option: (-self.weight(option.value), -self._runs_on(option), -option.probability))
        return [one for at, one in enumerate(found) if at < MOST_CONTENDERS or self._is_as_read(one)]

    def summands(self) -> list[Option]:
        """Return the contenders, and the amounts that stand where two documents accepted unseen had this one."""
        placed = {one.value: one for vote in self.unseen for one in vote.candidates if one}
        further = (self._option_for(one) for value, one in placed.items() if len(self._unseen_backing(value)) >= 2)
        return [*self.contenders, *islice(further, MOST_CONTENDERS)]

    def alternatives_to(self, chosen: Option) -> list[Option]:
        """Return the first reading's options without the one that `chosen` is, or is a respelling of."""
        alike = (one for one in self.first_sight if same_value(self.kind, one.value, chosen.value))
        origin = chosen if chosen in self.first_sight else next(alike, None)
        return [one for one in self.first_sight if one is not origin]

    def weight(self, value: str | None) -> float:
        return sum(FADING**age for age, vote in enumerate(self.votes) if vote.allows(self.kind, value))

    def signals(self, chosen: Option) -> dict[str, float]:
        """Return the evidence for the chosen value."""
        backing, value = self._backing(chosen), chosen.value
        firm = sum(vote.is_firm for vote in backing)
        firm = firm if self.adds_up or not self._is_tied(chosen) else 0
        numbers = self._numbers if value else []
        is_absent_again = value is None and all(taught.absent for taught in self.taught)
        may_differ = is_absent_again or (value is not None and self.kind in LOOSE_KINDS)
        signals = {
            "taught_once": firm >= 1,
            "taught_twice": firm >= 2,
            "taught_often": firm >= 3,
            "proven_by_sum": firm < 2 and self._is_proven(chosen),
            "taught_elsewhere": bool(backing) and not any(vote.is_firm for vote in backing),
            "taught_otherwise": self._dissent(backing),
            "unfamiliar": len(self.taught) >= 2 and not self.all_votes and not may_differ,
            "same_as_before": any(self._is_remembered(vote, value) for vote in backing),
            "in_run": numbering.follows_on(value or "", numbers),
            "odd_form": bool(value)
            and numbering.has_odd_form(value or "", numbers if self.votes else self._unseen_numbers),
            "placed_before": self._sureness_before(chosen) if not self.votes else 0,
        }
        return {name: round(float(strength), 4) for name, strength in signals.items() if strength}

    def overruled_doubt(self, chosen: Option) -> str:
        """Return the code of a doubt despite which people have twice confirmed the value in this place."""
        codes = Counter(vote.taught.despite for vote in self._backing(chosen) if vote.is_firm and vote.taught.despite)
        return next((code for code, count in codes.items() if count >= 2), "")

    def doubt(self, chosen: Option) -> str:
        """Return why a person must see the value: it rests on one document alone, or the newest correction differs."""
        backing = self._backing(chosen)
        newest = self.votes[0] if self.votes else None
        if newest and newest.is_firm and newest.taught.was_corrected and newest not in backing:
            return reasons.TAUGHT_OTHERWISE
        if not self._is_as_read(chosen) and sum(vote.is_firm for vote in backing) < 2 and not self._is_proven(chosen):
            return reasons.TAUGHT_ONCE
        spelled_so = [vote.taught for vote in backing if self._is_remembered(vote, chosen.value)]
        candidate = chosen.candidate
        is_respelled = self.kind in LOOSE_KINDS and candidate and squash(candidate.quote) != squash(candidate.value)
        is_borne_out = len(spelled_so) != 1 or spelled_so[0].is_spelled_so
        return reasons.TAUGHT_ONCE if is_respelled and not is_borne_out else ""

    def _dissent(self, backing: list[Vote]) -> float:
        """Return the share of the votes that are for another value. A sum that adds up answers all but corrections."""
        others = (vote for vote in self.votes if vote not in backing)
        standing = (vote for vote in others if vote.taught.was_corrected or not self.adds_up)
        return sum(1 if vote.is_firm else LOOSE_DISSENT for vote in standing) / max(len(self.all_votes), 1)

    @property
    def _numbers(self) -> list[str]:
        return [taught.number for taught in self.taught if taught.number]

    @property
    def _unseen_numbers(self) -> list[str]:
        return [vote.taught.number for vote in self.unseen if vote.taught.number]

    def _sureness_before(self, chosen: Option) -> float:
        """Return the least confidence with which this place was accepted unseen, if that happened twice or more."""
        agreeing = [vote.taught.sureness or 0 for vote in self._unseen_backing(chosen.value)]
        return min(agreeing) if len(agreeing) >= 2 and len(agreeing) == len(self.unseen) else 0

    def _unseen_backing(self, value: str | None) -> list[Vote]:
        return [vote for vote in self.unseen if vote.allows(self.kind, value)]

    def _is_proven(self, chosen: Option) -> bool:
        """Say whether only memory's amounts add up, and this one's place does not rest on a lone correction."""
        confirmed = any(vote.is_firm and not vote.taught.was_corrected for vote in self._backing(chosen))
        return self.is_the_only_sum and (confirmed or len(self._unseen_backing(chosen.value)) >= 2)

    def _runs_on(self, option: Option) -> bool:
        return bool(option.value) and numbering.follows_on(option.value or "", self._numbers)

    def _backing(self, option: Option) -> list[Vote]:
        return [vote for vote in self.votes if vote.allows(self.kind, option.value)]

    def _is_as_read(self, option: Option) -> bool:
        return same_value(self.kind, option.value, self.first_sight[0].value)

    def _is_remembered(self, vote: Vote, value: str | None) -> bool:
        return bool(value and vote.taught.value) and squash(vote.taught.value or "") == squash(value or "")

    def _is_tied(self, chosen: Option) -> bool:
        """Say whether another value has the same votes, and nothing else tells the two apart."""
        rivals = (one for one in self.contenders if not same_value(self.kind, one.value, chosen.value))
        return any(
            self.weight(rival.value) >= self.weight(chosen.value)
            and self._runs_on(rival) >= self._runs_on(chosen)
            and rival.probability * CLEARLY_LIKELIER > chosen.probability
            for rival in rivals
        )

    def _option_for(self, candidate: Candidate | None) -> Option:
        """Return the candidate with the probability that first sight gave its value."""
        value = candidate.value if candidate else None
        for option in self.first_sight:
            if same_value(self.kind, option.value, value):
                is_spelled_alike = option.value == value or self.kind not in LOOSE_KINDS
                return option if is_spelled_alike else replace(option, candidate=self._best_spelled(candidate))
        return Option(self._best_spelled(candidate), UNRANKED)

    def _best_spelled(self, candidate: Candidate | None) -> Candidate | None:
        """Return the name in the spelling that most precedents have, so that one slip of a clerk's is outvoted."""
        if not candidate or self.kind not in LOOSE_KINDS:
            return candidate
        voted = [one for vote in self.votes for one in vote.candidates if one]
        alike = [one for one in voted if same_value(self.kind, one.value, candidate.value)]
        spellings = [squash(one.value) for one in alike]
        return max(alike, key=lambda one: spellings.count(squash(one.value)), default=candidate)
