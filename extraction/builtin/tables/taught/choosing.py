"""Lets an issuer's lessons read its table, and decides how far their result can be trusted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from documents.appliances.layout import union
from extraction import doubts
from extraction.builtin.tables.figures import overlap
from extraction.builtin.tables.knowledge import Strip, TableKnowledge
from extraction.builtin.tables.legibility import legibility
from extraction.builtin.tables.taught import relations
from extraction.builtin.tables.taught.captions import is_rearranged, is_same_header, moved
from extraction.builtin.tables.taught.reading import TableSource, TaughtTable, read_by
from extraction.builtin.tables.taught.values import CellValue, RowValues
from extraction.builtin.tables.weights import Chance
from extraction.findings import Finding
from extraction.parsing import squash

MOST_LAYOUTS = 4


@dataclass
class RecalledTable:
    table: TaughtTable
    is_trusted: bool

    def findings(self) -> Iterator[Finding]:
        table, rules = self.table, self.table.source.rules
        proven = {name for one in table.sums for name in relations.columns_in(one)} if table.adds_up else set()
        proven |= {name for one in table.known.relations if one not in table.sums for name in relations.columns_in(one)}
        for number, row in enumerate(table.rows):
            factors = (*rules.product.of, rules.product.gives) if rules.product and row.multiplies else ()
            for name in (name for name in rules.spec.columns if name in row.cells):
                is_proven = name in (*proven, *factors) and number not in table.breaches
                finding = finding_of(rules.spec.name, number, name, row.cells[name])
                chance = Chance.PROVEN if self.is_trusted else Chance.LIKELY if table.adds_up else Chance.UNCONFIRMED
                if not is_proven:
                    chance *= legibility(rules.spec.columns[name].kind, row.cells[name].words)
                is_settled = is_proven or not (row.cells[name].figure or row.cells[name].is_ambiguous)
                is_settled = is_settled or bool(row.cells[name].figure and table.known.decimal_mark)
                finding.signals = {
                    "probability": chance if finding.value else Chance.EVEN,
                    "settled": float(is_settled),
                }
                if name == rules.key and table.sums and not table.adds_up:
                    finding.doubt = doubts.ROWS_DO_NOT_ADD_UP
                elif name == rules.key and row.multiplies is False and number in table.breaches:
                    finding.doubt = doubts.ROW_DOES_NOT_MULTIPLY
                yield finding


def finding_of(field: str, row: int, column: str, cell: CellValue) -> Finding:
    quote = cell.figure.quote if cell.figure else " ".join(word.text for word in cell.words)
    box = union(word.box for word in cell.words)
    return Finding(
        field=field,
        row=row,
        column=column,
        value=cell.value,
        quote=quote,
        page=cell.page,
        box=box,
        derived=cell.is_derived,
    )


def recall(source: TableSource, taught: Sequence[TableKnowledge]) -> RecalledTable | None:
    """The reading that most lessons agree on, the newest first.

    It is trusted if nothing speaks against it and its rows add up. Where there is nothing to add up, two lessons must
    agree on it, so that one wrong correction does not spread.
    """
    fitting = [_for_this_schema(known, source) for known in taught if not known.captions or source.headers_of(known)]
    fitting = sorted(fitting, key=lambda known: (_is_only_alike(known, source), not known.is_faithful))[:MOST_LAYOUTS]
    completed = (_completed(known, fitting) for known in fitting)
    readings = (read_by(known, source.written_as(known)) for known in completed)
    tables = [table for table in readings if table]
    sound = [table for table in tables if table.is_sound and table.known.is_faithful]
    if not sound:
        best = max(
            tables, key=lambda table: (table.adds_up, not table.has_other_header, table.known.is_faithful), default=None
        )
        return RecalledTable(best, is_trusted=False) if best else None
    best = max(sound, key=lambda table: sum(_agree(table, other) for other in sound))
    witnesses = sum(_agree(best, other) for other in tables if other.known.is_faithful)
    dissenters = sum(not _agree(best, other) for other in sound)
    return RecalledTable(best, is_trusted=witnesses > dissenters and (best.adds_up or witnesses > 1))


def _is_only_alike(known: TableKnowledge, source: TableSource) -> bool:
    return any(is_rearranged(known.captions, header.captions) for header in source.headers_of(known))


def _for_this_schema(known: TableKnowledge, source: TableSource) -> TableKnowledge:
    """Forget the columns that the schema has lost since."""
    columns = {"", *source.rules.spec.columns}
    strips = [strip if strip.column in columns else strip.model_copy(update={"column": ""}) for strip in known.strips]
    kept = [relation for relation in known.relations if relations.columns_in(relation) <= columns]
    return known.model_copy(update={"strips": strips, "relations": kept})


def _completed(known: TableKnowledge, lessons: Sequence[TableKnowledge]) -> TableKnowledge:
    """The layout, with what other examples of it showed and its own did not."""
    known = known.model_copy(deep=True)
    for other in lessons:
        if not other.is_faithful or not is_same_header(known.captions, other.captions):
            continue
        if is_rearranged(known.captions, other.captions):
            continue
        theirs = moved(other.strips, other.captions, known.captions)
        known.strips = [_completed_strip(strip, theirs, known.strips) for strip in known.strips]
        placed = {strip.column for strip in known.strips}
        known.strips += [strip for strip in theirs if strip.column not in placed and not strip.on_key_line]
        known.lines_above = (
            other.lines_above if known.lines_above is None else max(known.lines_above, other.lines_above or 0)
        )
        known.day_first = other.day_first if known.day_first is None else known.day_first
        known.decimal_mark = known.decimal_mark or other.decimal_mark
        known.widest_step = max(known.widest_step, other.widest_step)
        known.selection = other.selection if known.selection == "all" else known.selection
        known.has_stray_lines |= other.has_stray_lines
        known.skipped = list(dict.fromkeys(known.skipped + other.skipped))
        known.endings = list(dict.fromkeys(known.endings + other.endings))
    return known


def _completed_strip(strip: Strip, theirs: Sequence[Strip], own: Sequence[Strip]) -> Strip:
    same_place = [one for one in theirs if one.on_key_line == strip.on_key_line and overlap(one.box, strip.box) > 0]
    if not (other := max(same_place, key=lambda one: overlap(one.box, strip.box), default=None)):
        return strip
    if strip.is_unseen and not other.is_unseen:
        return other.model_copy(update={"is_required": False})
    if strip.twin_of and strip.twin_of == other.column and not any(one.twin_of == other.column for one in theirs):
        return other
    is_doubled = any(one.twin_of == strip.column for one in own) if strip.column else bool(strip.twin_of)
    if is_doubled and not (other.column or other.twin_of or other.is_unseen):
        return other  # The other example told the twins apart.
    is_required = strip.is_required and other.is_required
    if other.column != strip.column:
        return strip.model_copy(update={"is_required": is_required})
    return strip.model_copy(
        update={
            "is_required": is_required,
            "is_always_given": strip.is_always_given and other.is_always_given,
            "is_one_word": strip.is_one_word and other.is_one_word,
            "repeats": strip.repeats or other.repeats,
            "signs": other.signs | strip.signs,
            "meanings": other.meanings | strip.meanings,
            "extent": strip.extent or other.extent,
        }
    )


def _agree(one: TaughtTable, other: TaughtTable) -> bool:
    return len(one.rows) == len(other.rows) and all(map(_rows_agree, one.rows, other.rows))


def _rows_agree(one: RowValues, other: RowValues) -> bool:
    """Whether two readings of a row differ only in how much of a text they take, and in columns that nobody settled."""
    for name in one.cells.keys() | other.cells.keys():
        cells = [row.cells[name] for row in (one, other) if name in row.cells]
        if any(cell.is_assumed for cell in cells):
            continue
        if len(cells) == 1:
            return False
        shorter, longer = sorted((cell.value or "" for cell in cells), key=len)
        is_text = name in (
            strip.column for at, strip in enumerate(one.key_line.splitter.strips) if at in one.key_line.splitter.texts
        )
        if shorter != longer and not (is_text and squash(shorter) in squash(longer)):
            return False
    return True
