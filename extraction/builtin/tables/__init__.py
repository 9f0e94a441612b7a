"""Reads a list of rows from its table: by the layout that corrections have taught, or else as on first sight."""

from collections.abc import Sequence

from documents.appliances.results import PageReading
from extraction.builtin.tables.details import with_details
from extraction.builtin.tables.first_sight import read_on_first_sight
from extraction.builtin.tables.headed import read_by_gutters
from extraction.builtin.tables.knowledge import TableKnowledge
from extraction.builtin.tables.percentages import Breakdown
from extraction.builtin.tables.rules import rules_of
from extraction.builtin.tables.taught.choosing import recall
from extraction.builtin.tables.taught.reading import TableSource
from extraction.builtin.tables.weights import Chance
from extraction.findings import Finding
from extraction.parsing import Conventions
from prompts.catalog import FieldSpec, Schema


def read_rows(
    spec: FieldSpec,
    schema: Schema,
    pages: Sequence[PageReading],
    conventions: Conventions,
    totals: dict[str, str],
    taught: Sequence[TableKnowledge] = (),
) -> list[Finding]:
    """The cells that are printed, row by row.

    `totals` are the single values already read, for checking sums. `taught` is what corrected tables of this list
    have taught, the likeliest to fit first.
    """
    rules = rules_of(schema, spec.name)
    sums = [abs(float(totals[name])) for name in rules.totals if float(totals.get(name) or 0)]
    source = TableSource(rules, pages, conventions, sums)
    if rules.percentages:
        return Breakdown(rules, rules.percentages, source.lines, totals).findings()
    findings = _best_reading(source, taught)
    return with_details(rules, source.lines, findings) if rules.details else findings


def _best_reading(source: TableSource, taught: Sequence[TableKnowledge]) -> list[Finding]:
    recalled = recall(source, taught)
    if recalled and recalled.is_trusted:
        return list(recalled.findings())
    unaided = _unaided_reading(source)
    if not recalled:
        return unaided
    table, is_proven = recalled.table, _is_proven(source, unaided)
    if is_proven and (table.known.needs_no_lesson or table.has_other_header):
        return unaided
    if not unaided or table.adds_up or (table.known.is_faithful and not (is_proven and table.sums)):
        return list(recalled.findings())
    for cell in unaided:  # A person had to correct such a reading of this layout before.
        cell.signals["probability"] = min(cell.signals["probability"], Chance.LIKELY)
    return unaided


def _unaided_reading(source: TableSource) -> list[Finding]:
    cells = read_on_first_sight(source.rules, source.pages, source.lines, source.conventions, source.totals)
    if not source.rules.key or (source.rules.product and _is_proven(source, cells)):
        return cells
    by_gutters = read_by_gutters(source)
    if not by_gutters or (_is_proven(source, cells) and not by_gutters.is_trusted):
        return cells
    return list(by_gutters.findings())


def _is_proven(source: TableSource, cells: Sequence[Finding]) -> bool:
    keys = [cell for cell in cells if cell.column == source.rules.key]
    return bool(keys) and all(cell.signals["probability"] >= Chance.PROVEN for cell in keys)
