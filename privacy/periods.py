"""Computes the last day of a document's retention period, in SQL."""

from typing import Any

from django.db.models import DateField, Func, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce, TruncDate
from django.utils import timezone

from documents.models import Filing
from extraction.models import CurrentValue
from privacy.models import Retention


def with_last_day(rows: QuerySet, retention: Retention) -> QuerySet[Any]:
    """Annotate filings or arrivals with the `last_day` of their retention period.

    The period starts on the day of arrival where none of the chosen date fields has an accepted value.
    """
    start: Any = TruncDate("created_at", tzinfo=timezone.get_default_timezone())
    if retention.date_fields and rows.model is Filing:
        start = Coalesce(_latest_date(retention.date_fields), start)
    year_end = "date_trunc('year', %(expressions)s::timestamp) + interval '1 year' - interval '1 day'"
    template = f"({year_end if retention.from_year_end else '%(expressions)s'} + interval '%(months)d months')::date"
    return rows.annotate(last_day=Func(start, template=template, months=retention.months, output_field=DateField()))


def _latest_date(fields: list[str]) -> Subquery:
    """Select a filing's latest accepted date in these fields. A misread year must not erase a document."""
    dates = CurrentValue.objects.filter(record__filing=OuterRef("pk"), field__in=fields, accepted=True)
    return Subquery(dates.exclude(date=None).order_by("-date").values("date")[:1])
