"""Turns the decisions and the history of corrections that were stored before there were acts into acts."""

from collections import defaultdict
from datetime import datetime, timedelta
from typing import Any

from django.db import migrations

from documents.migrations._released_sentences import convert, reason_of

Save = list[Any]  # The rows of the history that were written together.
Cells = dict[tuple[int | None, str], str | None]  # A field's values by row and column.
Changes = list[dict[str, Any]]

ONE_SAVE = timedelta(seconds=1)  # The cells of one save were written with shorter pauses than this between them.
REASONS = {
    "rejected in review: it needs to be scanned again": "rescan",
    "rejected in review: it is a duplicate": "duplicate",
    "rejected in review: it is not meant for us": "not_ours",
}
NOW_IN_ACTS = ["kind", "user", "is_audit", "seconds", "fields_checked", "fields_changed", "undone", "created_at"]


def record_acts(apps: Any, schema_editor: Any) -> None:
    history = apps.get_model("extraction", "HistoricalCorrection").objects
    decided = apps.get_model("review", "Decision").objects.values("filing_id")
    filings = apps.get_model("documents", "Filing").objects
    for filing in (filings.filter(pk__in=decided) | filings.filter(pk__in=history.values("filing_id"))).iterator():
        Past(apps, filing).record_acts()


class Past:
    """What people did to one filing."""

    def __init__(self, apps: Any, filing: Any) -> None:
        self.apps, self.filing = apps, filing
        self.decisions = list(filing.decisions.select_related("user").order_by("pk"))
        self.events = apps.get_model("documents", "Event").objects.filter(filing_id=filing.pk).order_by("pk")
        self.records = filing.records.filter(is_trial=False)
        self.corrected: dict[tuple[str, str], Cells] = defaultdict(dict)  # So far, by schema and field.
        self.saves = self._saves()

    def record_acts(self) -> None:
        since = self.filing.created_at
        for decision in self.decisions:
            ended = datetime.fromisoformat(decision.version_after)
            earlier = [save for save in self.saves if save[-1].history_date <= ended]
            self.saves = self.saves[len(earlier) :]
            own = earlier.pop() if earlier and "fields" in decision.before else []
            for save in earlier:
                self._record_api_save(save)
            self._record_decision(decision, own, since)
            since = decision.created_at
        for save in self.saves:
            self._record_api_save(save)

    def _saves(self) -> list[Save]:
        history = self.apps.get_model("extraction", "HistoricalCorrection").objects.filter(filing_id=self.filing.pk)
        ends = [datetime.fromisoformat(decision.version_after) for decision in self.decisions]
        saves: list[Save] = []
        written: set[int] = set()
        for row in history.select_related("history_user").order_by("history_id"):
            last = saves[-1][-1] if saves else None
            is_same_save = (
                last
                and row.id not in written
                and row.history_user_id == last.history_user_id
                and row.history_date - last.history_date < ONE_SAVE
                and not any(last.history_date <= end < row.history_date for end in ends)
            )
            if not is_same_save:
                saves.append([])
                written.clear()
            saves[-1].append(row)
            written.add(row.id)
        return saves

    def _record_api_save(self, save: Save) -> None:
        first, changes = save[0], self._changes(save)
        facts = {"via": "api", "seconds": None, "is_audit": False, "schema": first.schema, "waived": []}
        facts["status"] = self._status(self.events.filter(created_at__gte=first.history_date).first())
        facts["fields_checked"] = len(changes)
        facts["fields_changed"] = sum(change["old"] != change["new"] for change in changes)
        self._record("saved", first.history_user, first.history_date, facts, changes)

    def _record_decision(self, decision: Any, save: Save, since: datetime) -> None:
        at, note = decision.created_at, ""
        rulings = self.filing.rulings.filter(created_at__gt=since, created_at__lte=at).order_by("pk")
        record, status = self._record_at(at), self._status(self.events.filter(created_at__lte=at).last())
        schema = record.schema if record else ""
        facts = {"via": "desk", "seconds": decision.seconds, "is_audit": decision.is_audit, "status": status}
        if decision.kind == "saved":
            waived = list(rulings.filter(kind="waived").values_list("subject", flat=True))
            if status == "review" and not save and not waived:
                return  # A blocked Accept that changed nothing.
            facts |= {"schema": schema, "waived": waived}
            facts |= {"fields_checked": decision.fields_checked, "fields_changed": decision.fields_changed}
        elif decision.kind == "rejected" and (rejection := rulings.filter(kind="rejected").last()):
            facts["reason"], note = REASONS[rejection.subject], rejection.note
        elif decision.kind == "reclassified":
            following = self.records.filter(created_at__gt=at).order_by("pk").first()
            facts |= {"old_schema": schema, "new_schema": (following or self.filing).schema}
        decision.act = self._record(decision.kind, decision.user, at, facts, self._changes(save), note)
        decision.save(update_fields=["act"])
        if decision.undone:
            self._record_undo(decision, has_values=bool(save))

    def _record_undo(self, decision: Any, *, has_values: bool) -> None:
        """Only a filing's latest change could be undone, so the undo is whatever came next."""
        decision.act.is_undone = True
        decision.act.save(update_fields=["is_undone"])
        event = self.events.filter(created_at__gt=decision.created_at).first()
        changes = self._changes(self.saves.pop(0)) if has_values and self.saves else []
        facts = {"via": "desk", "act": decision.act.pk, "undone": decision.kind, "status": self._status(event)}
        self._record("undone", decision.user, (event or decision).created_at, facts, changes)

    def _changes(self, save: Save) -> Changes:
        old = {field: self._cells(save[0], field) for field in dict.fromkeys(row.field for row in save)}
        for row in save:
            cells = self.corrected[row.schema, row.field]
            if row.in_force:
                cells[row.row, row.column] = row.value
            else:
                cells.pop((row.row, row.column), None)
        return [_change(field, cells, self._cells(save[0], field)) for field, cells in old.items()]

    def _cells(self, row: Any, field: str) -> Cells:
        """The field as corrected so far, or else as read when `row` was written."""
        if cells := self.corrected[row.schema, field]:
            return dict(cells)
        record = self._record_at(row.history_date)
        values = record.values.filter(field=field).order_by("pk") if record else []
        return {(value.row, value.column): value.value for value in values}

    def _record_at(self, moment: datetime) -> Any:
        return self.records.filter(created_at__lte=moment).order_by("is_current", "pk").last()

    def _status(self, event: Any) -> str | None:
        return event.kind if event and event.kind in ("accepted", "review", "refused", "processing") else None

    def _record(
        self, kind: str, user: Any, at: datetime, facts: dict[str, Any], changes: Changes, note: str = ""
    ) -> Any:
        filing = self.filing
        act = self.apps.get_model("documents", "Act").objects.create(
            kind=kind,
            sha256=filing.document_id,
            collection_id=filing.collection_id,
            filing=filing,
            user=user,
            actor=user.username if user else "deleted account",
            facts=facts,
            created_at=at,
        )
        if changes or note:
            contents = self.apps.get_model("documents", "ActContent").objects
            contents.create(act=act, filing=filing, changes=changes, note=note)
        return act


def _change(field: str, old: Cells, new: Cells) -> dict[str, Any]:
    places = [*old, *new]
    is_list = any(row is not None for row, _column in places)
    columns = list(dict.fromkeys(column for _row, column in places if column))

    def stated(cells: Cells) -> Any:
        if not is_list:
            return cells.get((None, ""))
        rows = sorted({row for (row, _column), value in cells.items() if row is not None and value})
        return [{column: cells.get((row, column)) for column in columns} if columns else cells[row, ""] for row in rows]

    return {"field": field, "old": stated(old), "new": stated(new)}


def give_codes(apps: Any, schema_editor: Any) -> None:
    """Give codes to rulings, and to the acts that tell of waivers. `record_acts` must still find their sentences."""
    with schema_editor.connection.cursor() as cursor:
        convert(cursor, "rulings", "subject")
    for act in apps.get_model("documents", "Act").objects.filter(facts__waived__0__isnull=False).iterator():
        act.facts["waived"] = [reason_of(each) if isinstance(each, str) else each for each in act.facts["waived"]]
        act.save(update_fields=["facts"])


class Migration(migrations.Migration):
    dependencies = [("extraction", "0003_carry_over"), ("review", "0002_decision_act")]

    operations = [
        migrations.RunPython(record_acts, migrations.RunPython.noop),
        migrations.RunPython(give_codes, migrations.RunPython.noop),
        # A table cannot be altered while checks of its foreign keys are pending.
        migrations.RunSQL("SET CONSTRAINTS ALL IMMEDIATE", migrations.RunSQL.noop),
        *(migrations.RemoveField("decision", name) for name in NOW_IN_ACTS),
    ]
