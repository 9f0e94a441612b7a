"""A filing's history as its page shows it: the acts of people, and its changes of status."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from documents.acts import FieldChange, Kind
from documents.models import Act, Event, Filing
from documents.roles import Action, may
from extraction import schemas
from extraction.checks import fits
from extraction.findings import Finding
from extraction.records.rejections import REJECTIONS
from prompts.catalog import Schema
from review import row_changes
from review.filters import NO_TYPE
from review.notation import Notation
from review.sentences import explained, label
from runtime.reasons import as_reason

MOST_ACTS = 1000
ON_THE_ORIGINAL = {
    "replaces": gettext_lazy("It replaces the earlier invoice."),
    "adjusts": gettext_lazy("It adjusts the earlier invoice."),
    "deducts": gettext_lazy("It deducts the earlier invoice."),
    "separate": gettext_lazy("It stands by itself."),
}
_CELL = re.compile(r"(\w+)\[(\d+)\](?:\.(\w+))?")  # An amendment names single cells, as in `line_items[2].amount`.
# These would tell a clerk of a lawsuit, or of a person's request.
FOR_PRIVACY_OFFICERS = (Kind.HELD, Kind.RELEASED, Kind.RESTRICTED, Kind.UNRESTRICTED, Kind.COPIED, Kind.ERASURE_REFUSED)


@dataclass(frozen=True)
class Difference:
    """One line under an act, in the reader's language and notation."""

    what: str  # `changed`, `confirmed`, `added` or `deleted`.
    place: str
    old: str = ""
    new: str = ""


@dataclass
class Happening:
    """An act, or a change of status if `status` is set."""

    at: datetime
    who: str
    status: str = ""
    act: Act | None = None
    particulars: list[str] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)
    note: str = ""
    other: Filing | None = None  # The duplicate or earlier invoice that a ruling was about.


def history_of(filing: Filing, reader: User, notation: Notation) -> list[Happening]:
    """Return what has happened to the filing, the latest first."""
    hidden = () if may(reader, Action.ERASE) else FOR_PRIVACY_OFFICERS
    acts = list(filing.acts.exclude(kind__in=hidden).select_related("content").order_by("-pk")[:MOST_ACTS])
    named = [act.facts["other"] for act in acts if "other" in act.facts]
    siblings = Filing.objects.visible_to(reader).filter(collection=filing.collection_id, document__in=named)
    others = {other.document_id: other for other in siblings}
    schema_names = {act.pk: act.facts.get("schema") for act in acts}
    current_name = filing.records.filter(is_current=True).values_list("schema", flat=True).first() or ""

    happenings = []
    for act in acts:
        happening = Happening(act.created_at, act.actor, act=act, other=others.get(act.facts.get("other")))
        happening.particulars = list(_particulars(act))
        if content := getattr(act, "content", None):
            name = schema_names.get(act.facts.get("act", act.pk)) or current_name  # An undo goes by what it undid.
            wording = _Wording(schemas.named(name), notation)
            happening.differences = [each for change in content.changes for each in wording.differences(change)]
            happening.note = content.note
        happenings.append(happening)
    for event in Event.objects.filter(filing_id=filing.pk).select_related("user").order_by("-pk")[:MOST_ACTS]:
        happenings.append(Happening(event.created_at, event.user.username if event.user else "", status=event.kind))
    return sorted(happenings, key=lambda happening: happening.at, reverse=True)


def _particulars(act: Act) -> Iterator[str]:
    facts = act.facts
    if "new_schema" in facts:
        names = [facts[key] for key in ("old_schema", "new_schema") if key in facts]
        yield " → ".join(label(name) or str(NO_TYPE) for name in names)
    if "undone" in facts:
        yield str(Kind(facts["undone"]).label)
    if "page" in facts:
        yield _("page %(number)s") % {"number": facts["page"]}
    if "starts" in facts:
        yield _("New documents begin on these pages: %s") % ", ".join(map(str, facts["starts"]))
    if choice := ON_THE_ORIGINAL.get(facts.get("choice")):
        yield str(choice)
    if reason := REJECTIONS.get(facts.get("reason")):
        yield explained(reason)
    for waived in facts.get("waived", ()):
        yield _("Accepted despite: %s") % explained(as_reason(waived))


@dataclass(frozen=True)
class _Wording:
    schema: Schema | None
    notation: Notation

    def differences(self, change: FieldChange) -> Iterator[Difference]:
        name, old, new = change["field"], change["old"], change["new"]
        if isinstance(old, list) or isinstance(new, list):
            yield from self._of_list(name, _rows(old), _rows(new))
        elif cell := _CELL.fullmatch(name):
            name, number, column = cell.groups("")
            yield self._of_cell(name, int(number), column, old, new)
        else:
            what = "confirmed" if old == new else "changed"
            yield Difference(what, label(name), self._shown(old, name), self._shown(new, name))

    def _of_cell(self, name: str, number: int, column: str, old: str | None, new: str | None) -> Difference:
        place = " · ".join(filter(None, [f"{label(name)} {number}", label(column)]))
        return Difference("changed", place, self._shown(old, name, column), self._shown(new, name, column))

    def _of_list(self, name: str, old: list[dict[str, Any]], new: list[dict[str, Any]]) -> Iterator[Difference]:
        columns = self._columns(name, [*old, *new])
        before, after = ([tuple(map(row.get, columns)) for row in rows] for rows in (old, new))
        if before == after:
            yield Difference("confirmed", label(name), new=_("Rows: %d") % len(after))
        for row in row_changes.between(before, after):
            place = f"{label(name)} {row.number}"
            if row.old and row.new:
                for column, was, now in zip(columns, row.old, row.new, strict=True):
                    if was != now:
                        yield self._of_cell(name, row.number, column, was, now)
            else:
                cells = zip(columns, row.old or row.new or (), strict=True)
                text = " · ".join(self._shown(value, name, column) for column, value in cells if value)
                yield Difference("deleted", place, old=text) if row.old else Difference("added", place, new=text)

    def _columns(self, name: str, rows: list[dict[str, Any]]) -> list[str]:
        """Return the rows' columns, first in the schema's order, which JSON in the database does not keep."""
        spec = self.schema.fields.get(name) if self.schema else None
        return list(dict.fromkeys([*(spec.columns if spec else ()), *(column for row in rows for column in row)]))

    def _shown(self, value: str | None, name: str, column: str | None = None) -> str:
        """Write a value in the reader's notation, or as it is stored if the schema has changed since."""
        place = Finding(field=name, row=None if column is None else 0, column=column or "", value=value)
        if self.schema and fits(self.schema, place):
            return self.notation.show(self.schema.spec(name, column or ""), value)
        return value or ""


def _rows(stated: Any) -> list[dict[str, Any]]:
    """Treat a list of values as a table with one nameless column."""
    return [row if isinstance(row, dict) else {"": row} for row in stated or []]
