"""The rows of an export: those of the SQL views, with each document's file name and status."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import connection
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from documents.models import Filing
from extraction import schemas
from extraction.models import Record
from extraction.sql.tables import COLLECTION, FILE_NAME, FILINGS, FlatTable, listed, tables_of
from prompts.catalog import Schema

BATCH = 250
_FILE = {"file": FILE_NAME}
_BEFORE = _FILE | {"status": "f.status", "schema": "r.schema"}
_IDENTITY = {"collection": COLLECTION, "sha256": "f.sha256", "filing_id": "f.id", "record_id": "r.id"}
_AFTER = {"reason": "f.reason", "arrived_at": "f.created_at AT TIME ZONE %(zone)s"} | _IDENTITY
_IN_BATCH = "f.id = ANY(%(ids)s)"

Row = Sequence[Any]


class NoSuchTable(Exception):
    """The list that was asked for does not exist. The message names those that do."""


@dataclass(frozen=True)
class Worksheet:
    name: str
    columns: list[str]
    batches: Iterable[list[Row]]


class Batches:
    """The ids of the filings that were selected at the start, oldest first, for as many passes as an export needs.

    No transaction stays open for a slow reader, and a filing that has left the selection since is passed over.
    """

    def __init__(self, filings: QuerySet[Filing]) -> None:
        self._filings = filings
        self._ids = list(filings.order_by("pk").values_list("pk", flat=True))

    def __iter__(self) -> Iterator[list[int]]:
        for start in range(0, len(self._ids), BATCH):
            still_selected = self._filings.filter(pk__in=self._ids[start : start + BATCH])
            yield list(still_selected.order_by("pk").values_list("pk", flat=True))

    def schemas(self) -> set[str]:
        """Return the names of the schemas in the selection. The empty name stands for documents that have none."""
        records = Record.objects.filter(is_current=True)
        unread = self._filings.filter(~Exists(records.filter(filing=OuterRef("pk")))).exists()
        names = set(records.filter(filing__in=self._filings).values_list("schema", flat=True).distinct())
        return {name if schemas.named(name) else "" for name in names} | ({""} if unread else set())


def every(batches: Batches, schema_name: str) -> Iterator[Worksheet]:
    """Yield a worksheet for each schema and each of its lists, and one for the documents that have no schema."""
    present = {schema_name} if schemas.named(schema_name) else batches.schemas()
    for schema in _in_order(present):
        header, *lists = tables_of(schema)
        yield Worksheet(header.name, [*_BEFORE, *header.columns, *_AFTER], _rows(header, batches, _BEFORE, _AFTER))
        yield from (of_list(batches, table.name) for table in lists)
    if "" in present or not present:
        yield Worksheet("documents", [*_BEFORE, *_AFTER], (_of_other_schemas(present, ids) for ids in batches))


def of_documents(batches: Batches, schema_name: str) -> Worksheet:
    """Return a worksheet with one row for each document, and the columns of every schema among them."""
    present = {schema_name} if schemas.named(schema_name) else batches.schemas()
    headers = [tables_of(schema)[0] for schema in _in_order(present)]
    fields = list(dict.fromkeys(name for table in headers for name in table.columns))

    def rows(ids: list[int]) -> list[Row]:
        found = [_widened(row, [], fields) for row in _of_other_schemas(present, ids)]
        for table in headers:
            own = _fetch(table.query(_IN_BATCH, before=_BEFORE, after=_AFTER), ids)
            found += own if list(table.columns) == fields else [_widened(row, table.columns, fields) for row in own]
        return sorted(found, key=_filing_id)

    return Worksheet("documents", [*_BEFORE, *fields, *_AFTER], map(rows, batches))


def of_list(batches: Batches, name: str) -> Worksheet:
    tables = lists()
    if name not in tables:
        raise NoSuchTable(f"There is no such list. There are: {', '.join(tables)}.")
    table = tables[name]
    return Worksheet(name, [*_FILE, *table.columns, *_IDENTITY], _rows(table, batches, _FILE, _IDENTITY))


def lists() -> dict[str, FlatTable]:
    return {table.name: table for schema in schemas.every() for table in tables_of(schema)[1:]}


def _in_order(names: set[str]) -> list[Schema]:
    """Sort the schemas by their number of fields, most first, so that a workbook opens on its invoices."""
    return sorted((schema for schema in schemas.every() if schema.name in names), key=lambda s: -len(s.fields))


def _rows(table: FlatTable, batches: Batches, before: dict[str, str], after: dict[str, str]) -> Iterator[list[Row]]:
    query = table.query(_IN_BATCH, before=before, after=after) + " ORDER BY f.id"
    return (_fetch(query + (", v.position" if table.rows_of else ""), ids) for ids in batches)


def _of_other_schemas(present: set[str], ids: list[int]) -> list[Row]:
    query = f"""SELECT {listed(_BEFORE | _AFTER)} FROM {FILINGS}
                WHERE {_IN_BATCH} AND coalesce(r.schema, '') <> ALL(%(known)s) ORDER BY f.id"""
    return _fetch(query, ids, known=list(present - {""}))


def _widened(row: Row, own: Iterable[str], fields: list[str]) -> Row:
    values = dict(zip(own, row[len(_BEFORE) :], strict=False))
    return [*row[: len(_BEFORE)], *map(values.get, fields), *row[-len(_AFTER) :]]


def _filing_id(row: Row) -> int:
    return row[-2]


def _fetch(query: str, ids: list[int], **more: Any) -> list[Row]:
    with connection.cursor() as cursor:
        cursor.execute(query, {"ids": ids, "zone": timezone.get_current_timezone_name(), **more})
        return cursor.fetchall()
