"""Values that a document states without printing them: the sum of several taxes, and a date from payment terms."""

import datetime
from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations, product

from extraction.builtin.candidates import Candidate, TextSlice
from extraction.builtin.document_text import DocumentText, TextCell
from extraction.builtin.lexicon import AGAINST, HINT, LABEL, phrase_lexicon
from extraction.builtin.options import Option
from extraction.builtin.questions import ExaminedCandidate, Question
from extraction.labels import same_value
from prompts.fields import Kind

MAX_PARTS = 7
LARGEST_PART = 0.25  # Of the document's largest amount.
SUM_PRIOR = 0.5
TERMS_SURE, TERMS_UNCLEAR = 0.99, 0.6
NO_DATE = 0.98  # Printed terms explain why a due date's label has no date beside it.


def sums(question: Question, options: list[Option]) -> list[Option]:
    """Sums of amounts that each have the field's label, such as one tax for each rate."""
    name = question.spec.name
    labelled = [entry for entry in question.entries if _pull(entry, name) > 0.25 and float(entry.key)]
    # Where a line has a base and its tax, the label is that of the last.
    labelled = [
        entry for entry in labelled if entry.features["ends_row"] or entry.surroundings.head.get(name, 0) > 0.25
    ]
    labelled = [entry for entry in labelled if entry.features["of_largest"] < LARGEST_PART][:MAX_PARTS]
    found: dict[Decimal, Option] = {}
    for parts in (parts for count in (2, 3, 4) for parts in combinations(labelled, count)):
        total = sum((Decimal(entry.candidate.value) for entry in parts), Decimal(0))
        if not any(same_value(Kind.AMOUNT, total, option.value) for option in options):
            candidate = Candidate(str(total), parts[0].candidate.parts, derived=True)
            found.setdefault(total, Option(candidate, 2 * SUM_PRIOR / len(parts), needs_check=True))
    return list(found.values())


def _pull(entry: ExaminedCandidate, name: str) -> float:
    around = entry.surroundings
    return max(pull.get(name, 0) for pull in (around.left, around.above, around.head))


def adjusted(
    document: DocumentText, name: str, entries: list[ExaminedCandidate], options: list[Option]
) -> list[Option]:
    """A subtotal with the discounts and charges on the lines right under it."""
    lexicon = phrase_lexicon(document.schema, name, "adjusted_by")
    absent = sum(option.probability for option in options if not option.candidate)
    found: list[Option] = []
    for option in options[:3]:
        if not (base := option.candidate) or not option.label:
            continue
        under = {e.candidate.cell.row: e.candidate for e in entries if 0 < e.candidate.cell.row - base.cell.row < 6}
        charges = (one for row, one in under.items() if any(lexicon.find(cell.tokens) for cell in document.rows[row]))
        changes = [change for one in charges if (change := abs(Decimal(one.value)))][:3]
        for signs in product((1, -1, 0), repeat=len(changes)):
            total = Decimal(base.value) + sum(sign * change for sign, change in zip(signs, changes, strict=True))
            if not any(same_value(Kind.AMOUNT, total, other.value) for other in options + found):
                candidate = Candidate(str(total), base.parts, derived=True)
                found.append(Option(candidate, (option.probability + absent) / (1 + signs.count(0)), needs_check=True))
    return found


def counted_date(document: DocumentText, name: str, start: Option, absent: Option) -> list[Option] | None:
    """The options of a date that is not printed, when terms such as "net 30" count it from another."""
    terms = {days: part for cell in document.cells for days, part in _terms(document, name, cell)}
    if not terms or not start.value or start.value > "9000":
        return None
    days = max(terms)  # A shorter one is for a discount.
    value = datetime.date.fromisoformat(start.value) + datetime.timedelta(days)
    cell = terms[days].cell
    is_plain = (len(terms) == 1 or _has(cell, name, AGAINST)) and "other_start" not in cell.traits
    probability = (TERMS_SURE if is_plain else TERMS_UNCLEAR) * start.probability * max(absent.probability, NO_DATE)
    candidate = Candidate(value.isoformat(), [terms[days]], derived=True)
    return [Option(candidate, probability, label=1), Option(None, 1 - probability)]


def _terms(document: DocumentText, name: str, cell: TextCell) -> Iterator[tuple[int, TextSlice]]:
    if not cell.has_digit:
        return
    lexicon = phrase_lexicon(document.schema, name, "terms")
    above = cell.above
    is_continued = above and (above.text.endswith(":") or not cell.text[0].isupper() or _has(above, name, LABEL))
    labelled = (other for other in (cell, cell.before, above if is_continued else None) if other)
    if not any(
        lexicon.find(other.tokens) or (other is not cell and _has(other, name, HINT, LABEL)) for other in labelled
    ):
        return
    spans = document.find(Kind.DURATION, cell)
    discounted = _has(cell, name, AGAINST) or "%" in cell.text
    for start, end, (value,) in spans if len(spans) > 1 or not discounted else ():
        count, unit = value.split()
        if unit.startswith(("day", "week")) and count.isdecimal():
            yield int(count) * (7 if unit.startswith("week") else 1), TextSlice(cell, start, end)
    for (start, _, word), (_, end, days) in zip(cell.tokens, cell.tokens[1:], strict=False):
        if word == "net" and days.isdecimal() and int(days) <= 120 and end == len(cell.text):
            yield int(days), TextSlice(cell, start, end)


def _has(cell: TextCell, name: str, *levels: int) -> bool:
    return any(hit.levels.get(name) in levels for hit in cell.hits)
