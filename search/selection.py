"""The one set of filters for lists, search and exports, on pages, in commands and in the API."""

import datetime
import re
from decimal import Decimal
from typing import Annotated, Literal

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from pydantic import BaseModel, BeforeValidator, Field

from documents.appliances.results import Text
from documents.models import Filing
from extraction import schemas
from extraction.headline import headline_of
from extraction.models import CurrentValue, Record
from extraction.sql.models import HeadlineValue
from search import finding

StatusName = Literal["processing", "accepted", "review", "refused", "failed"]
Name = Annotated[Text, Field(max_length=100)]
# Left to itself, pydantic would take a number for seconds since 1970.
Day = Annotated[datetime.date, BeforeValidator(lambda day: datetime.datetime.strptime(str(day), "%Y-%m-%d").date())]
Money = Annotated[Decimal, Field(gt=-(10**15), lt=10**15, decimal_places=4)]
LONGEST_QUERY = 200
NO_SCHEMA = "none"  # In place of a schema's name: the documents that were read and fit none.


class Selection(BaseModel, validate_by_name=True):
    q: Annotated[Text, Field(max_length=LONGEST_QUERY)] = Field("", description="Words that it holds, whole or in part")
    collection: Name = ""
    schema_name: Name = Field("", alias="schema", description=f"`{NO_SCHEMA}` for the documents that fit no schema")
    status: Literal[StatusName, "all"] = "all"
    arrived_from: Day | None = Field(None, description="The first day of arrival")
    arrived_to: Day | None = Field(None, description="The last day of arrival")
    dated_from: Day | None = Field(None, description="The earliest date on it, such as an invoice's date")
    dated_to: Day | None = Field(None, description="The latest date on it")
    supplier: Name = Field("", description="A part of its issuer's name or VAT id")
    amount_from: Money | None = Field(None, description="The lowest total, as printed and in any currency")
    amount_to: Money | None = Field(None, description="The highest total")

    def of(self, filings: QuerySet[Filing]) -> QuerySet[Filing]:
        return finding.matching(self._narrowed(filings), self.q) if self.q.strip() else self._narrowed(filings)

    def newest(self, filings: QuerySet[Filing], count: int, *, before: int | None = None) -> list[Filing]:
        if self.q.strip():
            return finding.newest(self._narrowed(filings), self.q, count, before=before)
        older = filings.filter(pk__lt=before) if before else filings
        if self.dated_from or self.dated_to:  # Gathering a wide range is slow, but the latest few then fill the page.
            latest = older.filter(pk__in=list(older.order_by("-pk").values_list("pk", flat=True)[: 8 * count]))
            if len(found := list(self._narrowed(latest).order_by("-pk")[:count])) == count:
                return found
        return list(self._narrowed(older).order_by("-pk")[:count])

    def _narrowed(self, filings: QuerySet[Filing]) -> QuerySet[Filing]:
        # A mail or ZIP that has been opened is there as its parts.
        filings = filings.exclude(status="split") if self.status == "all" else filings.filter(status=self.status)
        if self.collection:
            filings = filings.filter(collection__name=self.collection)
        if self.schema_name:
            filings = filings.filter(Exists(records_of(self.schema_name).filter(filing=OuterRef("pk"))))
        if self.arrived_from:
            filings = filings.filter(created_at__gte=_moment(self.arrived_from, datetime.time.min))
        if self.arrived_to:
            filings = filings.filter(created_at__lte=_moment(self.arrived_to, datetime.time.max))
        if self.dated_from or self.dated_to:
            days = (self.dated_from or datetime.date.min, self.dated_to or datetime.date.max)
            dated = CurrentValue.objects.filter(_is_own_date(), date__range=days)
            filings = filings.filter(Exists(dated.filter(record__filing=OuterRef("pk"))))
        if words := self.supplier.split():  # A pattern, since the index does not serve `icontains`.
            pattern = r"\s+".join(map(re.escape, words))
            filings = filings.filter(pk__in=HeadlineValue.objects.filter(text__iregex=pattern).values("filing"))
        bounds = {"number__gte": self.amount_from, "number__lte": self.amount_to}
        if given := {name: bound for name, bound in bounds.items() if bound is not None}:
            filings = filings.filter(pk__in=HeadlineValue.objects.filter(**given).values("filing"))
        return filings


def records_of(schema_name: str) -> QuerySet[Record]:
    """Return the current records of a schema, or with `NO_SCHEMA` those that have none."""
    return Record.objects.filter(is_current=True, schema="" if schema_name == NO_SCHEMA else schema_name)


def _moment(day: datetime.date, time: datetime.time) -> datetime.datetime:
    return datetime.datetime.combine(day, time, timezone.get_current_timezone())


def _is_own_date() -> Q:
    condition = Q(pk=None)
    for schema in schemas.every():
        condition |= Q(record__schema=schema.name, field=headline_of(schema).date)
    return condition
