"""Lists of filings: one line about each, a page of them, and the queue's filters."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.db.models import Case, Count, F, Q, QuerySet, Value, When
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from documents.appliances.results import storable
from documents.models import Arrival, Filing, Job
from documents.privacy import access_log
from extraction import schemas
from extraction.case import NO_TEXT, UNSURE_OF_SCHEMA
from extraction.headline import Headline, headline_of
from extraction.models import CurrentValue, Record
from review.notation import Notation
from review.sentences import label

PER_PAGE = 25
CAUSES = {
    "values": _("Doubtful values"),
    "unreadable": _("Unreadable pages"),
    "type": _("Unclear type"),
    "audit": _("Spot checks"),
}
_FACETS: dict[str, Any] = {
    "cause": Case(
        When(payload__has_key="audit", then=Value("audit")),
        When(Q(filing__reason__contains="could not be read") | Q(filing__reason=NO_TEXT), then=Value("unreadable")),
        When(filing__reason__contains=UNSURE_OF_SCHEMA, then=Value("type")),
        default=Value("values"),
    ),
    "collection": F("filing__collection__name"),
    "schema": F("filing__records__schema"),
}


@dataclass
class Summary:
    filing: Filing
    file_name: str = ""
    schema: str = ""
    issuer: str = ""
    number: str = ""
    amount: str = ""
    currency: str = ""


@dataclass
class Page:
    """Counting is the slow part of paging, so this only knows whether there is more."""

    items: list[Any]
    previous: int | None
    next: int | None


def page_of(rows: QuerySet, request: HttpRequest) -> Page:
    asked = request.GET.get("page", "")
    number = max(int(asked), 1) if asked.isdecimal() and len(asked) < 9 else 1
    items = list(rows[(number - 1) * PER_PAGE : number * PER_PAGE + 1])
    return Page(items[:PER_PAGE], number - 1 or None, number + 1 if len(items) > PER_PAGE else None)


def summaries(filings: Sequence[Filing], notation: Notation, *, restricted_too: bool = False) -> list[Summary]:
    by_filing = {filing.pk: Summary(filing) for filing in filings if restricted_too or not filing.is_restricted}
    access_log.viewed(*(summary.filing for summary in by_filing.values()))
    for pk, name in Arrival.objects.filter(filing__in=by_filing).order_by("-pk").values_list("filing", "file_name"):
        by_filing[pk].file_name = name.rpartition("/")[2]
    records = list(Record.objects.filter(filing__in=by_filing, is_current=True).values_list("pk", "filing", "schema"))
    headlines = {schema.name: headline_of(schema) for schema in schemas.every()}
    values = _values([pk for pk, *_rest in records], headlines.values())
    for pk, filing_id, name in records:
        summary = by_filing[filing_id]
        summary.schema = name
        if schema := schemas.named(name):
            for part, field in headlines[name]._asdict().items():
                if field:
                    setattr(summary, part, ", ".join(notation.show(schema.fields[field], v) for v in values[pk, field]))
    return list(by_filing.values())


def filters_in(query: Mapping[str, Any]) -> dict[str, str]:
    return {name: storable(query[name]) for name in _FACETS if query.get(name)}


def narrowed(reviews: QuerySet[Job], filters: Mapping[str, str]) -> QuerySet[Job]:
    if schema := filters.get("schema"):
        reviews = reviews.filter(filing__in=Record.objects.filter(is_current=True, schema=schema).values("filing"))
    wanted = {name: value for name, value in filters.items() if name != "schema"}
    return reviews.alias(**{name: _FACETS[name] for name in wanted}).filter(**wanted)


def facets(reviews: QuerySet[Job], filters: Mapping[str, str]) -> tuple[int, list[dict[str, Any]]]:
    """How many reviews pass the filters, and for each filter how many each of its choices would leave."""
    current = reviews.filter(Q(filing__records__is_current=True) | Q(filing__records=None))
    groups: list[Any] = list(current.values(**_FACETS).annotate(count=Count("*")).order_by())

    def counts(facet: str) -> Counter[str]:
        counter: Counter[str] = Counter()
        for group in groups:
            if all(group[name] == value for name, value in filters.items() if name != facet):
                counter[group.get(facet) or ""] += group["count"]
        return counter

    choices = []
    for facet in _FACETS:
        counter = counts(facet)
        if len(counter) > 1 or facet in filters:
            values = sorted({*counter, filters.get(facet, "")} - {""})
            choices += [_choice(facet, value, counter[value], filters) for value in values]
    return counts("").total(), choices


def _choice(facet: str, value: str, count: int, filters: Mapping[str, str]) -> dict[str, Any]:
    """Following its link switches it on or off."""
    is_on, others = filters.get(facet) == value, {name: v for name, v in filters.items() if name != facet}
    name = {"cause": CAUSES.get(value, value), "schema": label(value)}.get(facet, value)
    query = urlencode(others if is_on else others | {facet: value})
    return {"facet": facet, "label": name, "count": count, "on": is_on, "query": query}


def _values(records: list[int], headlines: Iterable[Headline]) -> dict[tuple[int, str], list[str]]:
    fields = {field for headline in headlines for field in headline}
    found = defaultdict(list)
    rows = CurrentValue.objects.filter(record__in=records, field__in=fields).values_list("record", "field", "value")
    for record, field, value in rows:
        if value:
            found[record, field].append(value)
    return found
