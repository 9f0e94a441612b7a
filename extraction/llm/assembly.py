"""Joins the answers about a document's parts into its findings."""

from collections.abc import Iterator
from typing import NamedTuple

from extraction import doubts
from extraction.findings import Finding, Reading
from extraction.labels import same_value
from extraction.llm.form import Answer, Answers, Row
from extraction.llm.grounding import Grounder, Sighting, unplaced
from extraction.parsing import squash
from prompts.catalog import FieldSpec, Schema
from prompts.fields import Kind

Position = tuple[int, int]  # Page, and offset in its running text.
MOST_ALTERNATIVES = 4
ROW_REACH = 0.25  # Of a page's height. A cell further from the rest of its row belongs to another.


class Answered(NamedTuple):
    """The model's answers about one part."""

    pages: range
    answers: Answers
    ended: frozenset[str] = frozenset()  # The lists that the grammar ended, not the model.


def findings(schema: Schema, parts: list[Answered], grounder: Grounder) -> Iterator[Finding]:
    for spec in schema.fields.values():
        if not spec.many:
            yield from (_single(spec, column, parts, grounder) for column in spec.columns or [""])
            continue
        listed = _Table(spec, grounder).findings(parts) if spec.columns else _items(spec, parts, grounder)
        may_lack_some = any(spec.name in part.ended for part in parts)
        for finding in listed:
            finding.doubt = finding.doubt or (doubts.UNSURE if may_lack_some else "")
            yield finding


def _finding(spec: FieldSpec, row: int | None, column: str, answer: Answer, sighting: Sighting) -> Finding:
    return Finding(
        **dict(sighting.reading(sighting.value)),
        field=spec.name,
        row=row,
        column=column,
        derived=spec.columns.get(column, spec).kind is Kind.CHOICE and sighting.value is not None,
        doubt=sighting.doubt,
        signals={"llm": 1, "llm_confidence": answer.confidence},
        alternatives=[sighting.reading(other) for other in sighting.others],
    )


def _single(spec: FieldSpec, column: str, parts: list[Answered], grounder: Grounder) -> Finding:
    leaf = spec.columns.get(column, spec)
    candidates = []
    for part in parts:
        answer = part.answers[spec.name][0][column]
        # An amount that is printed twice is a total the second time. Anything else is introduced the first time.
        sighting = grounder.sightings(leaf, answer, part.pages)[-1 if leaf.kind is Kind.AMOUNT else 0]
        candidates.append(_finding(spec, None, column, answer, sighting))
    stated = [finding for finding in candidates if finding.value is not None or finding.doubt]
    if not stated:
        return min(candidates, key=lambda finding: finding.signals["llm_confidence"])
    best = max(stated, key=lambda found: (bool(found.box), not found.doubt, found.signals["llm_confidence"]))
    rivals = {f.value: f for f in stated if f.box and f.value and not same_value(leaf.kind, f.value, best.value)}
    if rivals:
        best.doubt = best.doubt or doubts.SEVERAL_VALUES
        best.alternatives += [Reading(**dict(rival)) for rival in rivals.values()][:MOST_ALTERNATIVES]
    return best


def _items(spec: FieldSpec, parts: list[Answered], grounder: Grounder) -> Iterator[Finding]:
    """Return the findings of a plain list. An item that several parts name, such as a party, stands once."""
    items: dict[str, tuple[Answer, Sighting]] = {}
    for part in parts:
        for answer in (row[""] for row in part.answers[spec.name] if row[""].value):
            sighting = grounder.sightings(spec, answer, part.pages)[0]
            key = sighting.value or answer.value or ""
            key = squash(key) if spec.kind in (Kind.NAME, Kind.ADDRESS, Kind.TEXT) else key
            if key not in items or (items[key][1].doubt and not sighting.doubt):
                items[key] = answer, sighting
    return (_finding(spec, number, "", *item) for number, item in enumerate(items.values()))


class _Table:
    """Gives each row a place of its own, so that equal rows stay apart and a row told twice is noticed."""

    def __init__(self, spec: FieldSpec, grounder: Grounder) -> None:
        self._spec, self._grounder = spec, grounder
        self._taken: set[tuple[str, Position]] = set()
        self._cursor: Position = (0, 0)

    def findings(self, parts: list[Answered]) -> Iterator[Finding]:
        number = 0
        earlier: list[list[str | None]] = []
        for part in parts:
            rows = [row for row in part.answers[self._spec.name] if any(answer.value for answer in row.values())]
            for row in rows:
                seen = {c: self._grounder.sightings(self._spec.columns[c], row[c], part.pages) for c in row}
                anchor = self._anchor(seen)
                if not anchor and _values(row) in earlier:
                    continue  # Told again from the text that leads up to this part.
                for column, sighting in self._place(row, seen, anchor).items():
                    yield _finding(self._spec, number, column, row[column], sighting)
                number += 1
            earlier = list(map(_values, rows))

    def _free(self, column: str, sightings: list[Sighting]) -> list[Sighting]:
        return [seen for seen in sightings if seen.span and (column, _position(seen)) not in self._taken]

    def _anchor(self, seen: dict[str, list[Sighting]]) -> Sighting | None:
        """Find the next free place of the row's rarest cell, or None when that cell has none left."""
        placed = [c for c in seen if seen[c][0].span and self._spec.columns[c].kind is not Kind.CHOICE]
        column = min(placed, key=lambda column: len(seen[column]), default="")
        free = self._free(column, seen.get(column, []))
        return min(free, key=lambda seen: (_position(seen) < self._cursor, _position(seen)), default=None)

    def _place(self, row: Row, seen: dict[str, list[Sighting]], anchor: Sighting | None) -> dict[str, Sighting]:
        cells: dict[str, Sighting] = {}
        for column, sightings in seen.items():
            spec, free = self._spec.columns[column], self._free(column, sightings)
            if not sightings[0].span:
                cells[column] = sightings[0]
            elif spec.kind is Kind.CHOICE:  # One note, anywhere, can explain every row.
                cells[column] = min(sightings, key=lambda seen: _distance(seen, anchor or seen))
            elif not anchor or not free:
                cells[column] = unplaced(spec, row[column])
            else:
                # A unit price often equals its amount, and then each takes its own column.
                used = {_position(cell) for cell in cells.values() if cell.span}
                cell = min(free, key=lambda seen: (_distance(seen, anchor), _position(seen) in used))
                astray = _distance(cell, anchor) > ROW_REACH
                cells[column] = cell._replace(doubt=cell.doubt or (doubts.UNSURE if astray else ""))
                self._taken.add((column, _position(cell)))
        self._cursor = _position(anchor) if anchor else self._cursor
        return cells


def _values(row: Row) -> list[str | None]:
    return [answer.value for answer in row.values()]


def _position(sighting: Sighting) -> Position:
    assert sighting.span
    return sighting.span.page, sighting.span.start


def _distance(one: Sighting, other: Sighting) -> float:
    """Return the vertical distance between two places in page heights. It is 0 if they share a line."""
    assert one.span and other.span
    tops, bottoms = zip(*((s.page + s.box[1], s.page + s.box[3]) for s in (one.span, other.span)), strict=True)
    lower = min(bottom - top for top, bottom in zip(tops, bottoms, strict=True))
    return max(max(tops) - min(bottoms) + lower / 2, 0)
