"""Reads a form-like document: typed candidates, a learned ranker, then one choice under the schema's constraints."""

from collections.abc import Sequence

from documents.appliances.results import PageReading
from extraction.builtin import derivations, payable
from extraction.builtin.choices import choice_options, implied
from extraction.builtin.document_text import DocumentText
from extraction.builtin.joint import Choices, reconcile
from extraction.builtin.network import Networks
from extraction.builtin.options import Option, options_of
from extraction.builtin.payable.tax_lines import with_amended_tax_lines
from extraction.builtin.questions import Examiner
from extraction.builtin.recall import Memory
from extraction.builtin.tables import read_rows
from extraction.findings import Finding, Lesson
from extraction.labels import LOOSE_KINDS, same_value
from extraction.parsing import conventions_of, parse
from prompts.catalog import FieldSpec, Schema
from prompts.fields import Kind

NO_ROWS = 0.5  # Finding no table says little about whether there is one.
UNLABELLED = 0.98
WORTH_OFFERING = 0.02
LIST_ITEM = 0.2  # Of the likeliest item's probability.


def read_form_and_rows(
    schema: Schema, pages: Sequence[PageReading], networks: Networks, lessons: Sequence[Lesson] = ()
) -> list[Finding]:
    sheet = DocumentText(schema, pages, conventions_of(pages))
    findings = _read(sheet, networks, lessons)
    totals = {finding.field: finding.value for finding in findings if finding.value and finding.row is None}
    for spec in (spec for spec in schema.fields.values() if spec.columns):
        rows = read_rows(spec, schema, pages, sheet.conventions, totals)
        findings += rows or [Finding(field=spec.name, signals={"probability": NO_ROWS})]
    return with_amended_tax_lines(sheet, findings) if payable.is_payable(schema) else findings


def read_form(
    schema: Schema,
    pages: Sequence[PageReading],
    networks: Networks,
    lessons: Sequence[Lesson] = (),
) -> list[Finding]:
    """The findings for every field but lists of rows."""
    return _read(DocumentText(schema, pages, conventions_of(pages)), networks, lessons)


def _read(sheet: DocumentText, networks: Networks, lessons: Sequence[Lesson]) -> list[Finding]:
    memory = Memory(sheet, lessons)
    sheet.conventions = memory.settle(sheet.conventions)
    examiner = Examiner(sheet)
    specs = [spec for spec in sheet.schema.fields.values() if not spec.columns]
    names = {spec.name: _rank(examiner, spec, networks, memory) for spec in specs if spec.kind is Kind.NAME}
    reconcile(sheet, names)
    examiner.parties = {name: best.value for name, (best, *_) in names.items() if best.value and best.probability > 0.5}
    choices = {spec.name: _rank(examiner, spec, networks, memory) for spec in specs if spec.name not in names}
    reconcile(sheet, choices)
    choices |= names
    if payable.is_payable(sheet.schema):
        payable.overrule(sheet, choices)
    _count_dates(sheet, choices)
    _pool_defaults(sheet, choices)
    choices |= {spec.name: implied(sheet, spec.name, choices) for spec in specs if spec.kind is Kind.CHOICE}
    findings = [finding for spec in specs for finding in _findings(sheet, spec, choices[spec.name])]
    return [memory.complete(finding) for finding in findings]


def _rank(examiner: Examiner, spec: FieldSpec, networks: Networks, memory: Memory) -> list[Option]:
    if spec.kind is Kind.CHOICE:
        return choice_options(examiner.sheet, spec)
    if not examiner.is_worth_asking(spec) and not memory.taught(spec.name):
        return [Option(None, UNLABELLED)]
    question = memory.question(examiner, spec)
    scores = networks[question.family].score(question.rows) + memory.bonuses(question)
    options = options_of(question, scores)
    if examiner.sheet.labels.fields[spec.name].summed:
        options += derivations.sums(question, options)
    if examiner.sheet.labels.fields[spec.name].adjusted_by:
        options += derivations.adjusted(examiner.sheet, spec.name, examiner.entries(spec.kind), options)
    return options


def _count_dates(sheet: DocumentText, choices: Choices) -> None:
    for name, entry in sheet.labels.fields.items():
        if entry.counted_from and choices[name][0].value is None:
            start = choices[entry.counted_from][0]
            if start.candidate and len(parse(Kind.DATE, start.candidate.quote, sheet.conventions)) > 1:
                start = Option(start.candidate, start.probability / 2)
            choices[name] = derivations.counted_date(sheet, name, start, choices[name][0]) or choices[name]


def _pool_defaults(sheet: DocumentText, choices: Choices) -> None:
    """No net total, and one that is the gross total again, say the same: the likelier gets the odds of both."""
    for name, entry in sheet.labels.fields.items():
        if entry.defaults_to and (default := choices[entry.defaults_to][0].value):
            kind, (best, *others) = sheet.schema.fields[name].kind, choices[name]
            alike = [o for o in choices[name] if o.value is None or same_value(kind, o.value, default)]
            if best in alike:
                best.probability = sum(option.probability for option in alike)
                choices[name] = [best, *(option for option in others if option not in alike)]


def _findings(sheet: DocumentText, spec: FieldSpec, options: list[Option]) -> list[Finding]:
    if not spec.many or not options[0].candidate:
        return [_finding(sheet, spec, options[0], options)]
    items = [
        option for option in options if option.candidate and option.probability > LIST_ITEM * options[0].probability
    ]
    items.sort(key=lambda option: option.candidate.cell.row if option.candidate else 0)
    return [_finding(sheet, spec, item, [item]).model_copy(update={"row": row}) for row, item in enumerate(items)]


def _finding(sheet: DocumentText, spec: FieldSpec, best: Option, options: list[Option]) -> Finding:
    alike = [
        o for o in options if o is best or (spec.kind in LOOSE_KINDS and same_value(spec.kind, o.value, best.value))
    ]
    others = [o.candidate for o in options if o is not best and o.candidate and o.probability > WORTH_OFFERING]
    finding = Finding(
        field=spec.name,
        signals={
            "probability" if best.by_rule else "ranker": round(sum(option.probability for option in alike), 5),
            "label": round(best.label, 2),
            "faintness": round(sheet.faintness, 2),
            "text_layer": float(all(page.source == "text_layer" for page in sheet.pages)),
        },
        alternatives=[candidate.reading() for candidate in others[:3]],
    )
    if not (candidate := best.candidate):
        return finding
    reading = candidate.reading()
    if sheet.labels.fields[spec.name].unsigned:
        reading.value = candidate.value.removeprefix("-")
    finding.signals["repeated"] = float(best.places > 1)
    if sheet.pages[candidate.cell.page - 1].source == "ocr":
        finding.signals["ocr"] = candidate.confidence
    if spec.kind in (Kind.DATE, Kind.AMOUNT, Kind.NUMBER, Kind.CURRENCY) and not candidate.derived:
        meanings = parse(spec.kind, candidate.quote, sheet.conventions)
        finding.signals["settled"] = float(len(meanings) == 1)
        finding.alternatives[:0] = [reading.model_copy(update={"value": value}) for value in meanings[1:]]
    return finding.model_copy(update=dict(reading) | {"derived": candidate.derived})
