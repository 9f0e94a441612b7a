"""Keeps a change to a type from hiding or misreading the values that documents already have."""

from collections.abc import Iterator

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from documents.models import Filing
from extraction.models import Correction, StoredValue, Value
from extraction.sql.tables import TYPED_COLUMN
from extraction.stored_types import samples
from prompts.catalog import FieldSpec, Schema, declared_specs
from prompts.declared.definition import Definition


def with_retired(name: str, wanted: Definition, former: Definition) -> Definition:
    """Return `wanted`, with each field and column that it leaves out but that holds values put back as retired."""
    result = wanted.model_copy(deep=True)
    kept = {field.name: field for field in result.fields}
    for field in former.fields:
        if field.name not in kept:
            if _count(name, Q(field=field.name)):
                result.fields.append(field.model_copy(update={"retired": True}))
        elif columns := kept[field.name].columns:
            dropped = [column for column in field.columns if column.name not in {each.name for each in columns}]
            filled = [column for column in dropped if _count(name, Q(field=field.name, column=column.name))]
            columns += [column.model_copy(update={"retired": True}) for column in filled]
    return result


def objections(name: str, wanted: Definition, current: Schema | None) -> Iterator[str]:
    """Name each field whose stored values would not fit it any more. `current` is the schema that is in force."""
    before = current.fields if current else {}
    if not wanted.extends:  # It may be about to replace a schema in a folder.
        for field in sorted(before.keys() - {field.name for field in wanted.fields}):
            if count := _count(name, Q(field=field)):
                yield _("“%(field)s” is missing, but has values in stored documents (%(count)s).") % {
                    "field": field,
                    "count": count,
                }
    for spec in declared_specs(wanted).values():
        if spec != before.get(spec.name) and (count := _count(name, Q(field=spec.name) & _misfits(spec))):
            yield _(
                "“%(field)s” has values in stored documents (%(count)s) that would not fit any more. "
                "Give the changed field a new name. The former one then keeps its values."
            ) % {"field": spec.name, "count": count}


def _misfits(field: FieldSpec) -> Q:
    misfits = Q(row__isnull=field.many) | (Q(column="") if field.columns else ~Q(column=""))
    for column, spec in (field.columns or {"": field}).items():
        if typed := TYPED_COLUMN.get(spec.kind):
            misfits |= Q(column=column, **{typed: None})
        if spec.choices:
            misfits |= Q(column=column) & ~Q(value__in=spec.choices)
    return misfits


def _count(name: str, condition: Q) -> int:
    """Count the filings with such a value. What a machine read in a sample that is in review does not count."""
    unsettled = samples.of_type(name).filter(status__in=[Filing.Status.REVIEW, Filing.Status.PROCESSING])
    read = Value.objects.filter(record__schema=name, record__is_current=True).exclude(record__filing__in=unsettled)
    entered = Correction.objects.filter(schema=name, in_force=True)

    def filings(values: QuerySet[StoredValue], path: str) -> QuerySet:
        return values.filter(condition, value__isnull=False).values_list(path)

    return filings(read, "record__filing").union(filings(entered, "filing")).count()
