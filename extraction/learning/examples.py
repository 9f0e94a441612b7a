"""Turns the values that a person settled on a document into an example of its type."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from extraction.builtin.candidates import Candidate, TextSlice
from extraction.builtin.detection import shipped_titles
from extraction.builtin.document_text import DocumentText
from extraction.builtin.prose import is_prose
from extraction.builtin.taught_types.examples import KEY, TRAINED_TYPES, Answer, Cuts, Example, Look, taught_fields
from extraction.builtin.taught_types.looks import Onlooker, key_of
from extraction.builtin.taught_types.stretches import FREELY_CUT, candidates_of, piece_after, piece_before
from extraction.builtin.taught_types.wording import wording_of
from extraction.findings import Finding, Lesson
from extraction.labels import same_value
from extraction.parsing import Conventions, find_all, squash
from prompts.fields import Kind

MOST_LOOKS = 110  # Of one kind, besides the right ones.
MOST_PRINTS = 4  # Of one value.
FIGURES = (Kind.AMOUNT, Kind.NUMBER)


def with_example(lesson: Lesson, document: DocumentText, settled: Sequence[Finding]) -> Lesson:
    """Add the example to a settled document's lesson, if its type is one that examples teach."""
    schema = document.schema
    if not is_prose(schema.folder) and (taught_fields(schema) or schema.name not in TRAINED_TYPES):
        lesson.knowledge[KEY] = example_of(document, settled).model_dump(mode="json", exclude_defaults=True)
    return lesson


def example_of(document: DocumentText, settled: Sequence[Finding]) -> Example:
    """Return how the settled values look on the document, and how the candidates beside them do."""
    specs = {spec.name: spec for spec in taught_fields(document.schema)}
    values: dict[str, list[str]] = {one.field: [] for one in settled if one.field in specs}
    for one in settled:
        if one.field in specs and one.value is not None:
            values[one.field].append(one.value)
    figures = [one.value for one in settled if one.value and one.field in specs and specs[one.field].kind in FIGURES]
    onlooker = Onlooker(_with_mark_of(figures, document))
    conventions = onlooker.document.conventions
    example = Example(
        wording=sorted(wording_of(document.pages)),
        titles=shipped_titles(document.pages),
        day_first=conventions.day_first,
        decimal_mark=conventions.decimal_mark,
        is_mark_corrected=onlooker.document is not document,
    )
    for kind in dict.fromkeys(specs[name].kind for name in values):
        _add_kind(example, onlooker, kind, {name: given for name, given in values.items() if specs[name].kind is kind})
    return example


def _with_mark_of(figures: list[str], document: DocumentText) -> DocumentText:
    """Return the document as read with the decimal mark under which it prints most of these figures."""

    def count_printed(conventions: Conventions) -> int:
        spans = (span for cell in document.cells for span in find_all(Kind.NUMBER, cell.text, conventions))
        return len({Decimal(span.values[0]) for span in spans}.intersection(map(Decimal, figures)))

    tried = [replace(document.conventions, decimal_mark=mark) for mark in ".,"]
    worse, better = sorted(tried, key=count_printed) if figures else tried
    is_news = figures and count_printed(better) > count_printed(worse) and better != document.conventions
    return DocumentText(document.schema, document.pages, better) if is_news else document


def _add_kind(example: Example, onlooker: Onlooker, kind: Kind, values: dict[str, list[str]]) -> None:
    document, wanted = onlooker.document, [value for given in values.values() for value in given]
    prints = [one for value in wanted for one in _prints(document, value)] if kind in FREELY_CUT else []
    before = {piece_before(one.parts[0]) for one in prints} - {""}
    after = {piece_after(one.parts[-1]) for one in prints} - {""}
    example.cuts = Cuts(before=sorted({*example.cuts.before, *before}), after=sorted({*example.cuts.after, *after}))
    candidates = candidates_of(document, kind, Cuts(before=[*before], after=[*after]))
    looks = onlooker.looks(kind, candidates)
    numbers = {one.value: look.value for one, look in zip(candidates, looks, strict=True)}
    for name, given in values.items():
        is_unsigned = document.labels.fields[name].unsigned
        printed = {value.removeprefix("-" * is_unsigned): number for value, number in numbers.items()}
        found = [number for value in given for number in _numbers_of(kind, value, printed)]
        example.answers[name] = Answer(kind=kind, values=sorted(set(found)), is_absent=not given)
    example.looks[kind] = _varied(looks, {number for name in values for number in example.answers[name].values})


def _numbers_of(kind: Kind, value: str, printed: dict[str, int]) -> list[int]:
    """Return the numbers of the printed values that are this one, or else of those that are nearly so."""
    key = key_of(kind, value)
    exact = [number for other, number in printed.items() if key_of(kind, other) == key]
    return exact or [number for other, number in printed.items() if same_value(kind, other, value)]


def _prints(document: DocumentText, value: str) -> list[Candidate]:
    """Return the places where one cell has this text, as whole words or numbers."""
    wanted, (text, places) = squash(value), document.letters_and_places
    found: list[Candidate] = []
    at = text.find(wanted) if wanted else -1
    while at >= 0 and len(found) < MOST_PRINTS:
        (cell, start), (last, end) = places[at], places[at + len(wanted) - 1]
        end += 1 + (not value[-1].isalnum() and last.text[end + 1 :].startswith(value[-1]))
        if cell is last and not cell.text[start - 1 : start].isalnum() and not cell.text[end : end + 1].isalnum():
            found.append(Candidate(value, [TextSlice(cell, start, end)]))
        at = text.find(wanted, at + 1)
    return found


def _varied(looks: list[Look], right: set[int]) -> list[Look]:
    """Return the looks that differ. Of a table's column, those are the first and the last."""
    alike: dict[tuple[object, ...], list[Look]] = defaultdict(list)
    for look in looks:
        alike[look.value in right and look.value + 1, look.left, look.above, look.turn, look.edges].append(look)
    kept = [look for group in alike.values() for look in _first_and_last(group)]
    answers = [one for one in kept if one.value in right]
    captions = {word for one in answers for word in one.left.split()}

    def promise(look: Look) -> tuple[bool, bool, int]:
        is_near = any(one.around == look.around for one in answers) or not captions.isdisjoint(look.left.split())
        return not (is_near or look.named), not any(one.shape == look.shape for one in answers), look.page

    by_value = [[one for one in answers if one.value == number] for number in sorted(right)]
    others = sorted((one for one in kept if one.value not in right), key=promise)
    return [one for prints in by_value for one in _ends(prints)] + others[:MOST_LOOKS]


def _first_and_last(alike: list[Look]) -> list[Look]:
    return [alike[0]] if alike[0].around == alike[-1].around else [alike[0], alike[-1]]


def _ends(prints: list[Look]) -> list[Look]:
    return prints[: MOST_PRINTS - 1] + prints[MOST_PRINTS - 1 :][-1:]
