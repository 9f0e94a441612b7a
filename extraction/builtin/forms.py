"""Reads a form-like document: typed candidates, a learned ranker, then one choice under the schema's constraints."""

from collections.abc import Sequence

from documents.appliances.results import PageReading
from extraction.builtin import derivations, payable
from extraction.builtin.choices import choice_options, implied
from extraction.builtin.document_text import DocumentText, text_of
from extraction.builtin.joint import Choices, reconcile
from extraction.builtin.logos import with_issuer_from_logo
from extraction.builtin.network import Networks
from extraction.builtin.options import Option
from extraction.builtin.payable.tax_lines import with_amended_tax_lines
from extraction.builtin.questions import Examiner
from extraction.builtin.ranking import options_of
from extraction.builtin.recall import Memory
from extraction.builtin.tables import read_rows
from extraction.builtin.taught_types.conventions import taught_conventions
from extraction.builtin.taught_types.examples import Example
from extraction.builtin.taught_types.ranking import TaughtRanker, disputed
from extraction.findings import Finding, KnownParty, Lesson
from extraction.labels import LOOSE_KINDS, same_value
from extraction.parsing import conventions_of, parse
from prompts.catalog import FieldSpec, Schema
from prompts.fields import Kind

NO_ROWS = 0.5  # Finding no table says little about whether there is one.
UNLABELLED = 0.98
WORTH_OFFERING = 0.02
LIST_ITEM = 0.2  # Of the likeliest item's probability.


def read_form_and_rows(
    schema: Schema,
    pages: Sequence[PageReading],
    networks: Networks,
    lessons: Sequence[Lesson] = (),
    parties: Sequence[KnownParty] = (),
    examples: Sequence[Example] = (),
    *,
    only_figures: bool = False,
) -> list[Finding]:
    """Return the findings for all of the schema's fields. With `only_figures`, names, addresses and rows go unread."""
    memory = Memory(text_of(schema, pages, taught_conventions(pages, examples)), lessons, parties)
    memory.landmarks.examiner.unread_kinds = (Kind.NAME, Kind.ADDRESS) if only_figures else ()
    document, findings = memory.document, _read(memory, networks, examples)
    if only_figures:
        return findings
    findings = with_issuer_from_logo(document.labels.issuer, findings, pages, lambda p: read_form(schema, p, networks))
    totals = {finding.field: finding.value for finding in findings if finding.value and finding.row is None}
    for spec in (spec for spec in schema.fields.values() if spec.columns):
        rows = read_rows(spec, schema, document.pages, document.conventions, totals, memory.tables(spec.name))
        findings += rows or [Finding(field=spec.name, signals={"probability": NO_ROWS})]
    return with_amended_tax_lines(document, findings) if payable.is_payable(schema) else findings


def read_form(schema: Schema, pages: Sequence[PageReading], networks: Networks) -> list[Finding]:
    """Return the findings at first sight for every field but lists of rows."""
    return _read(Memory(DocumentText(schema, pages, conventions_of(pages)), (), ()), networks)


def _read(memory: Memory, networks: Networks, examples: Sequence[Example] = ()) -> list[Finding]:
    document, examiner = memory.document, memory.landmarks.examiner
    specs = [spec for spec in document.schema.fields.values() if not spec.columns]
    taught = TaughtRanker(document, examples)

    def rank(spec: FieldSpec) -> list[Option]:
        return taught.options(spec, _rank(document, examiner, spec, networks))

    names = {spec.name: rank(spec) for spec in specs if spec.kind is Kind.NAME}
    reconcile(document, names)
    examiner.parties = {name: best.value for name, (best, *_) in names.items() if best.value and best.probability > 0.5}
    choices = {spec.name: rank(spec) for spec in specs if spec.name not in names}
    reconcile(document, choices)
    choices |= names
    if payable.is_payable(document.schema):
        payable.overrule(document, choices)
    from_examples = {name: choices.pop(name) for name in taught.beyond_memory(choices, examiner)}
    sure = taught.sure_of(choices)
    memory.revise(choices)
    disputes = disputed(sure, choices)
    choices |= from_examples | disputes
    _count_dates(document, choices)
    _pool_defaults(document, choices)
    choices |= {spec.name: implied(document, spec.name, choices) for spec in specs if spec.kind is Kind.CHOICE}
    memory.revise_derived(choices)
    findings = [finding for spec in specs for finding in _findings(document, spec, choices[spec.name])]
    return [one if one.field in disputes else memory.with_evidence(one) for one in findings]


def _rank(document: DocumentText, examiner: Examiner, spec: FieldSpec, networks: Networks) -> list[Option]:
    """Return the field's possible values with their probabilities, before any other field is considered."""
    if spec.kind is Kind.CHOICE:
        return choice_options(document, spec)
    if not examiner.is_worth_asking(spec):
        return [Option(None, UNLABELLED)]
    question = examiner.question(spec)
    options = options_of(question, networks[question.family].score(question.rows))
    if document.labels.fields[spec.name].summed:
        options += derivations.sums(question, options)
    if document.labels.fields[spec.name].adjusted_by:
        options += derivations.adjusted(document, spec.name, examiner.entries(spec.kind), options)
    return options


def _count_dates(document: DocumentText, choices: Choices) -> None:
    """Give a date that is not printed the value that the printed terms count out."""
    for name, entry in document.labels.fields.items():
        if entry.counted_from and choices[name][0].value is None:
            start = choices[entry.counted_from][0]
            if start.candidate and len(parse(Kind.DATE, start.candidate.quote, document.conventions)) > 1:
                start = Option(start.candidate, start.probability / 2)
            choices[name] = derivations.counted_date(document, name, start, choices[name][0]) or choices[name]


def _pool_defaults(document: DocumentText, choices: Choices) -> None:
    """Add up the odds of "absent" and of a value that only repeats the field's default, since both say the same."""
    for name, entry in document.labels.fields.items():
        if entry.defaults_to and (default := choices[entry.defaults_to][0].value):
            kind, (best, *others) = document.schema.fields[name].kind, choices[name]
            alike = [o for o in choices[name] if o.value is None or same_value(kind, o.value, default)]
            if best in alike:
                best.probability = sum(option.probability for option in alike)
                choices[name] = [best, *(option for option in others if option not in alike)]


def _findings(document: DocumentText, spec: FieldSpec, options: list[Option]) -> list[Finding]:
    if not spec.many or not options[0].candidate:
        return [_finding(document, spec, options[0], options)]
    items = [
        option for option in options if option.candidate and option.probability > LIST_ITEM * options[0].probability
    ]
    items.sort(key=lambda option: option.candidate.cell.row if option.candidate else 0)
    return [_finding(document, spec, item, [item]).model_copy(update={"row": row}) for row, item in enumerate(items)]


def _finding(document: DocumentText, spec: FieldSpec, best: Option, options: list[Option]) -> Finding:
    alike = [
        o for o in options if o is best or (spec.kind in LOOSE_KINDS and same_value(spec.kind, o.value, best.value))
    ]
    others = [o.candidate for o in options if o is not best and o.candidate and o.probability > WORTH_OFFERING]
    finding = Finding(
        field=spec.name,
        signals={
            "probability" if best.by_rule else "ranker": round(sum(option.probability for option in alike), 5),
            "label": round(best.label, 2),
            "faintness": round(document.faintness, 2),
            "text_layer": float(all(page.source == "text_layer" for page in document.pages)),
        },
        alternatives=[candidate.reading() for candidate in others[:3]],
    )
    if not (candidate := best.candidate):
        return finding
    reading = candidate.reading()
    if document.labels.fields[spec.name].unsigned:
        reading.value = candidate.value.removeprefix("-")
    finding.signals["repeated"] = float(best.places > 1)
    if document.pages[candidate.cell.page - 1].source == "ocr" or candidate.confidence < 1:
        finding.signals |= {"ocr": candidate.confidence, "text_layer": 0}
    if spec.kind in (Kind.DATE, Kind.AMOUNT, Kind.NUMBER, Kind.CURRENCY) and not candidate.derived:
        meanings = parse(spec.kind, candidate.quote, document.conventions)
        finding.signals["settled"] = float(len(meanings) == 1)
        finding.alternatives[:0] = [reading.model_copy(update={"value": value}) for value in meanings[1:]]
    return finding.model_copy(update=dict(reading) | {"derived": candidate.derived})
