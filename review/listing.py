"""Lists of filings: one line about each, a page of them, and the queue's filters."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any
from urllib.parse import urlencode

from django.db.models import Case, Count, F, Q, QuerySet, Value, When
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from documents import access_log
from documents.appliances.results import storable
from documents.models import Arrival, Filing, Job
from extraction import reasons, schemas
from extraction.assessment import TYPE_DOUBTS
from extraction.headline import headline_of
from extraction.models import CurrentValue, Record
from prompts.booking import rules_of
from prompts.catalog import Schema
from review.filters import NO_TYPE
from review.notation import Notation
from review.sentences import label
from search.selection import NO_SCHEMA, records_of

PER_PAGE = 25
CAUSES = {
    "values": _("Doubtful values"),
    "unreadable": _("Unreadable pages"),
    "type": _("Unclear type"),
    "audit": _("Spot checks"),
}
_UNREADABLE = (reasons.PAGE_UNREADABLE, reasons.PAGE_UNREADABLE_BECAUSE, reasons.NO_TEXT)
_FACETS: dict[str, Any] = {
    "cause": Case(
        When(payload__has_key="audit", then=Value("audit")),
        *(When(filing__reasons__contains=[{"code": one.code}], then=Value("unreadable")) for one in _UNREADABLE),
        *(When(filing__reasons__contains=[{"code": one.code}], then=Value("type")) for one in TYPE_DOUBTS),
        default=Value("values"),
    ),
    "collection": F("filing__collection__name"),
    "schema": Case(When(filing__records__schema="", then=Value(NO_SCHEMA)), default=F("filing__records__schema")),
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
    date: str = ""
    kind: str = ""  # A choice such as `credit_note`, where the schema has kinds.
    is_credit: bool = False


@dataclass
class ListPage:
    """One page of a list. It only knows whether there is more, because counting is the slow part of paging."""

    items: list[Any]
    previous: int | None
    next: int | None


def page_of(rows: QuerySet | Sequence[Any], request: HttpRequest) -> ListPage:
    asked = request.GET.get("page", "")
    number = max(int(asked), 1) if asked.isdecimal() and len(asked) < 9 else 1
    items = list(rows[(number - 1) * PER_PAGE : number * PER_PAGE + 1])
    return ListPage(items[:PER_PAGE], number - 1 or None, number + 1 if len(items) > PER_PAGE else None)


def summaries(filings: Sequence[Filing], notation: Notation, *, restricted_too: bool = False) -> list[Summary]:
    by_filing = {filing.pk: Summary(filing) for filing in filings if restricted_too or not filing.is_restricted}
    access_log.viewed(*(summary.filing for summary in by_filing.values()))
    for pk, name in Arrival.objects.filter(filing__in=by_filing).order_by("-pk").values_list("filing", "file_name"):
        by_filing[pk].file_name = name.rpartition("/")[2]
    records = list(Record.objects.filter(filing__in=by_filing, is_current=True).values_list("pk", "filing", "schema"))
    values = _values([pk for pk, *_rest in records])
    for pk, filing_id, name in records:
        by_filing[filing_id].schema = name
        if schema := schemas.named(name):
            _describe(by_filing[filing_id], schema, values[pk], notation)
    return list(by_filing.values())


def _describe(summary: Summary, schema: Schema, values: Mapping[str, list[str]], notation: Notation) -> None:
    """Fill in the summary's headline. A credit note's amount is negative, however it is printed."""
    headline, rules = headline_of(schema), rules_of(schema)
    if rules and (kinds := values.get(rules.parts.kind)):
        summary.kind, summary.is_credit = kinds[0], kinds[0] in rules.credits
    for part, field in headline._asdict().items():
        shown = values.get(field, [])
        if summary.is_credit and field == headline.amount:
            shown = [f"{-abs(Decimal(amount)):f}" for amount in shown]
        setattr(summary, part, ", ".join(notation.show(schema.fields[field], value) for value in shown))


def filters_in(query: Mapping[str, Any]) -> dict[str, str]:
    return {name: storable(query[name]) for name in _FACETS if query.get(name)}


def narrowed(reviews: QuerySet[Job], filters: Mapping[str, str]) -> QuerySet[Job]:
    if schema := filters.get("schema"):
        reviews = reviews.filter(filing__in=records_of(schema).values("filing"))
    wanted = {name: value for name, value in filters.items() if name != "schema"}
    return reviews.alias(**{name: _FACETS[name] for name in wanted}).filter(**wanted)


def facets(reviews: QuerySet[Job], filters: Mapping[str, str]) -> tuple[int, list[dict[str, Any]]]:
    """Count the reviews that pass the filters, and for each filter how many each of its choices would leave."""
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
    """Describe one choice of a filter, with the link that switches it on or off."""
    is_on, others = filters.get(facet) == value, {name: v for name, v in filters.items() if name != facet}
    name = {"cause": CAUSES.get(value, value), "schema": NO_TYPE if value == NO_SCHEMA else label(value)}.get(
        facet, value
    )
    query = urlencode(others if is_on else others | {facet: value})
    return {"facet": facet, "label": name, "count": count, "on": is_on, "query": query}


def _values(records: list[int]) -> dict[int, dict[str, list[str]]]:
    """Return, by record and field, the values that summaries need."""
    fields = {field for schema in schemas.every() for field in headline_of(schema)}
    fields |= {rules.parts.kind for rules in map(rules_of, schemas.every()) if rules}
    found: dict[int, dict[str, list[str]]] = defaultdict(dict)
    rows = CurrentValue.objects.filter(record__in=records, field__in=fields).values_list("record", "field", "value")
    for record, field, value in rows:
        if value:
            found[record].setdefault(field, []).append(value)
    return found
