"""Answers the desk while a clerk types or points: what the entry means, and which checks then fail."""

from typing import Annotated, Any

from django.utils.translation import gettext as _
from pydantic import BaseModel, Field

from documents.appliances.results import PageReading, Text
from documents.models import Filing, Transcript
from extraction import doubts
from extraction.checks import failed_checks, fits
from extraction.findings import Finding, Reading
from extraction.models import Record
from extraction.parsing import check_digits_hold, conventions_of
from prompts.catalog import FieldSpec, Schema
from review import pointing
from review.notation import Notation
from review.sentences import explained

Fraction = Annotated[float, Field(ge=-1, le=2)]  # A box may reach a little over the edge of its page.
PageNumber = Annotated[int, Field(ge=1, lt=2**31)]
Edges = tuple[Fraction, Fraction, Fraction, Fraction]


class Entered(BaseModel):
    """One cell of the form."""

    field: str
    row: int | None = None
    column: str = ""
    value: Text | None = None
    quote: Text | None = None
    page: PageNumber | None = None
    box: Edges | None = None

    def finding(self) -> Finding:
        return Finding(**dict(self))


class DeskQuestion(BaseModel):
    """What the clerk entered for `cell`: a typed `text`, or a `box` on `page`. A click is a box without a size."""

    values: list[Entered] = []  # The fields that the clerk has touched so far, `cell` among them.
    cell: Entered | None = None
    text: Annotated[Text, Field(max_length=5000)] | None = None
    page: PageNumber = 1
    box: Edges | None = None


def answer(question: DeskQuestion, record: Record, schema: Schema, notation: Notation) -> dict[str, Any]:
    values, cell = {value.place: value for value in map(Entered.finding, question.values)}, question.cell
    reply: dict[str, Any] = {}
    if cell:
        spec = schema.spec(cell.field, cell.column)
        readings = _readings(question, cell.finding(), spec, record.filing, notation)
        readings = [reading for reading in readings if fits(schema, cell.finding().model_copy(update=dict(reading)))]
        reply = {"options": [option(reading, spec, notation) for reading in readings]}
        reply |= _remarks(question, readings, spec, notation)
        if len(readings) == 1:
            values[cell.finding().place] = cell.finding().model_copy(update=dict(readings[0]))
    untouched = record.current_values.exclude(field__in={value.field for value in values.values()})
    document = [value for value in (*values.values(), *(v.judged() for v in untouched)) if fits(schema, value)]
    failed = failed_checks(schema, document)
    return reply | {"failed": [{"message": explained(check.message), "fields": check.fields} for check in failed]}


def option(reading: Reading, spec: FieldSpec, notation: Notation) -> dict[str, Any]:
    """Return a reading as the desk holds it, with the text that stands for it in the form."""
    text = (reading.value or "") if spec.choices else notation.show(spec, reading.value)
    return reading.model_dump(include=set(Reading.model_fields)) | {"text": text}


def _readings(
    question: DeskQuestion, was: Reading, spec: FieldSpec, filing: Filing, notation: Notation
) -> list[Reading]:
    if question.box:
        pages = _pages(filing, 1, question.page)
        if not (page := pages.get(question.page)):
            return []
        conventions, (left, top, right, bottom) = conventions_of(list(pages.values())), question.box
        if (left, top) == (right, bottom):
            return pointing.at_point(spec.kind, page, question.page, left, top, conventions)
        return pointing.in_box(spec.kind, page, question.page, question.box, conventions)
    if not (question.text or "").strip():
        return [Reading()]
    pages = _pages(filing, 1, question.page, was.page or 1, filing.document.page_count or 1)
    return [pointing.locate(spec.kind, value, pages, was) for value in notation.meanings(spec, question.text or "")]


def _remarks(question: DeskQuestion, readings: list[Reading], spec: FieldSpec, notation: Notation) -> dict[str, str]:
    if not readings:
        nothing_there = _("No such value could be read there. Type it instead.")
        return {"error": nothing_there if question.box else notation.advice(spec)}
    if len(readings) > 1:
        return {"error": _("That can be read in two ways. Choose one.")}
    if readings[0].value and check_digits_hold(spec.kind, readings[0].value) is False:
        return {"warning": explained(doubts.CHECK_DIGITS)}
    return {}


def _pages(filing: Filing, *numbers: int) -> dict[int, PageReading]:
    transcripts = Transcript.objects.current(filing).filter(page__number__in=numbers)
    return {vars(transcript)["number"]: transcript.reading() for transcript in transcripts}
