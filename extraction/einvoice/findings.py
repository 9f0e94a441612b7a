"""An e-invoice's values as findings, each with its place on the pages and any doubt that they raise."""

from collections.abc import Iterator

from documents.appliances.results import PageReading
from extraction import doubts
from extraction.builtin.tables import read_rows
from extraction.einvoice import codes
from extraction.einvoice.header import Comparison
from extraction.einvoice.printed import Printed
from extraction.einvoice.rows import locate_rows
from extraction.einvoice.second_reading import SecondReading
from extraction.einvoice.statement import TOTALS, Statement
from extraction.findings import Finding
from prompts.catalog import Schema
from prompts.fields import Kind

_WHOLE_PAGE = (0.0, 0.0, 1.0, 1.0)


def findings_of(schema: Schema, statements: list[Statement], pages: list[PageReading], *, bare: bool) -> list[Finding]:
    """Compare the XML's values with the pages, and return them as findings.

    Of several e-invoices in one file, the one that the pages show counts. Values in which they differ are doubted.
    """
    printed = Printed(schema, pages)
    statement = next((s for s in statements if printed.text(s.get("invoice_number") or "")), statements[0])
    findings = []
    for finding in _compared(schema, statement, printed, bare=bare):
        if bare:
            finding = _own_evidence(finding)
        versions = {other.values[finding.place] for other in statements if finding.place in other.values}
        doubt = statement.doubts.get(finding.place) or (doubts.SEVERAL_VALUES if len(versions) > 1 else finding.doubt)
        signals = {"xml": 1.0, "bare_xml": 1.0} if bare else {"xml": 1.0}
        findings.append(finding.model_copy(update={"doubt": doubt, "signals": signals}))
    return findings if bare else [*findings, *_rows_left_out(schema, statement, printed)]


def _rows_left_out(schema: Schema, statement: Statement, printed: Printed) -> Iterator[Finding]:
    """Read from the pages the lists that the XML lacks. The profiles MINIMUM and BASIC WL have no lines."""
    totals = {name: value for name in TOTALS if (value := statement.get(name))}
    for name, spec in schema.fields.items():
        if spec.columns and not statement.rows(name):
            yield from read_rows(spec, schema, printed.pages, printed.conventions, totals)


def _compared(schema: Schema, statement: Statement, printed: Printed, *, bare: bool) -> Iterator[Finding]:
    comparison = Comparison(statement, printed)
    second = None if bare else SecondReading(schema, printed.pages, comparison)
    gross = statement.get("gross_total")
    total = comparison.best_match("gross_total", Kind.AMOUNT, gross) if gross else None
    for name, spec in schema.fields.items():
        value = statement.get(name)
        if spec.many:
            yield from locate_rows(spec, statement.rows(name), printed, in_order=name != "tax_lines", bare=bare)
        elif spec.kind is Kind.CURRENCY and value:
            yield codes.currency(value, comparison, total)
        elif name == "document_type" and value:
            yield codes.document_type(value, schema, comparison, total)
        elif name == "payment_method" and value:
            yield codes.payment_method(value, schema, comparison, total)
        else:
            finding = comparison.finding(spec)
            yield second.weigh(spec, finding) if second else finding


def _own_evidence(finding: Finding) -> Finding:
    """Clear the doubt about a value of bare XML, whose pages were made from it and cannot contradict it.

    A value that was not found on them is placed on the whole of page 1.
    """
    lost = finding.value is not None and (not finding.box or any(a.box == finding.box for a in finding.alternatives))
    place = {"quote": finding.value, "page": 1, "box": _WHOLE_PAGE} if lost else {}
    return finding.model_copy(update={"doubt": "", "alternatives": [], **place})
