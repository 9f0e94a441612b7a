"""Values that an issuer states without printing them: sums, differences, and dates that follow from terms."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import combinations, permutations

from extraction.builtin.candidates import Candidate, TextSlice
from extraction.builtin.questions import ExaminedCandidate
from extraction.builtin.recall.knowledge import Difference, Spotting, Terms
from extraction.builtin.recall.landmarks import Landmarks, are_same_words, is_among, is_same_column
from prompts.catalog import Schema
from prompts.fields import Check, Kind

MOST_PARTS, MOST_SUMMANDS = 14, 4
CAPTIONED = 0.25
LONGEST_TERMS = 366  # Days.
_DAYS = re.compile(r"(?<![\d.,/:-])\d{1,3}(?![\d/:%-]|[.,]\d| %)")


def summands_of(landmarks: Landmarks, name: str, total: Decimal) -> list[Spotting]:
    """Return the places of the amounts that add up to the total: one column's, or some with the field's label."""
    spottings = landmarks.spottings(Kind.AMOUNT)
    parts = [entry for entry in spottings if "." in entry.candidate.value and 0 < abs(_amount(entry)) < abs(total)]
    labelled = [entry for entry in parts if _is_labelled(entry, name)][-MOST_PARTS:]
    by_caption = {(spottings[entry].label, spottings[entry].above): entry for entry in parts}
    columns = (_alike(landmarks, spottings[entry]) for entry in list(by_caption.values())[-MOST_PARTS:])
    picks = (pick for count in range(2, MOST_SUMMANDS + 1) for pick in combinations(labelled, count))
    for group in (*columns, *picks):
        if len(group) > 1 and sum(map(_amount, group)) == total:
            return [spottings[entry] for entry in group][-MOST_SUMMANDS:]
    return []


def sum_at(landmarks: Landmarks, places: Sequence[Spotting]) -> Candidate | None:
    """Return the sum of all amounts that are captioned like these, however many there are this time."""
    parts = list(dict.fromkeys(entry for place in places for entry in _alike(landmarks, place)))
    if len(parts) < 2:
        return parts[0].candidate if parts else None
    return Candidate(str(sum(map(_amount, parts))), parts[0].candidate.parts, derived=True)


def _alike(landmarks: Landmarks, there: Spotting) -> list[ExaminedCandidate]:
    """Return the amounts in this column that have this caption, on the last page that has any."""
    found: dict[int, list[ExaminedCandidate]] = defaultdict(list)
    for entry, here in landmarks.spottings(Kind.AMOUNT).items():
        if len(there.label) > 2:
            is_captioned_so = are_same_words(here.label, there.label)
        else:
            is_captioned_so = len(here.label) <= 2 and are_same_words(here.above, there.above)
        if is_captioned_so and "." in entry.candidate.value and is_same_column(Kind.AMOUNT, here, there):
            found[entry.candidate.cell.page].append(entry)
    return found[max(found)] if found else []


def _is_labelled(entry: ExaminedCandidate, name: str) -> bool:
    return max(entry.surroundings.strength(name), entry.surroundings.head.get(name, 0)) > CAPTIONED


def _amount(entry: ExaminedCandidate) -> Decimal:
    return Decimal(entry.candidate.value)


def sum_checks(schema: Schema) -> Iterator[Check]:
    """Yield each check that ties three or more amounts together."""
    for check in schema.checks:
        specs = [schema.fields[name] for name in check.fields]
        if len(specs) > 2 and all(spec.kind is Kind.AMOUNT and not spec.many for spec in specs):
            yield check


def difference_of(total: Decimal, printed: Mapping[str, Decimal]) -> Difference | None:
    """Return how the total follows from two of the fields whose amounts are `printed`."""
    for first, second in permutations((name for name, amount in printed.items() if amount), 2):
        if total == printed[first] - printed[second]:
            return Difference(first=first, sign=-1, second=second)
        if total == printed[first] + printed[second]:
            return Difference(first=first, sign=1, second=second)
    return None


def difference_here(formula: Difference, chosen: Mapping[str, Candidate | None]) -> Candidate | None:
    first, second = chosen.get(formula.first), chosen.get(formula.second)
    if not (first and second):
        return None
    fainter = min(first, second, key=lambda candidate: candidate.confidence)
    return Candidate(str(Decimal(first.value) + formula.sign * Decimal(second.value)), fainter.parts, derived=True)


def terms_of(landmarks: Landmarks, start_field: str, start: str, end: str) -> Terms | None:
    """Return the days from one date to the other, with the line that prints their number."""
    days = days_between(start, end)
    if not 0 <= days <= LONGEST_TERMS:
        return None
    cells = (cell for cell in landmarks.document.cells if cell.letters > 2 and str(days) in _DAYS.findall(cell.text))
    # A house number may be the same by chance, so a line with a span of time or the longest one is taken.
    cell = max(cells, key=lambda one: (bool(landmarks.document.find(Kind.DURATION, one)), one.letters), default=None)
    is_about_days = cell and not cell.traits & {"street", "postcode", "phone", "cents"}
    return Terms(start=start_field, days=days, wording=landmarks.wording_of(cell) if cell and is_about_days else None)


def date_here(landmarks: Landmarks, terms: Terms, start: Candidate | None, lines: Sequence[str]) -> Candidate | None:
    """Return the date that the terms give: by the days that this page prints, or else by the issuer's usual days."""
    document = landmarks.document
    if not start or start.value > "9000":
        return None
    if terms.wording is None:
        spans = (cell for cell in document.cells if cell.has_digit and document.find(Kind.DURATION, cell))
        has_new_terms = any(not is_among(landmarks.wording_of(cell), lines) for cell in spans)
        return None if has_new_terms else Candidate(_days_after(start.value, terms.days), start.parts, derived=True)
    for cell in (cell for cell in document.cells if are_same_words(landmarks.wording_of(cell), terms.wording)):
        if days := max(_DAYS.finditer(cell.text), key=lambda match: int(match[0]), default=None):
            return Candidate(_days_after(start.value, int(days[0])), [TextSlice(cell, *days.span())], derived=True)
    return None


def days_between(start: str, end: str) -> int:
    return (datetime.date.fromisoformat(end) - datetime.date.fromisoformat(start)).days


def _days_after(start: str, days: int) -> str:
    return (datetime.date.fromisoformat(start) + datetime.timedelta(days)).isoformat()
