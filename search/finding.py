"""Finds the newest filings that hold every term."""

import re
from functools import reduce
from operator import or_

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import BooleanField, F, Func, Q, QuerySet

from documents.models import Document, Filing
from search.models import SearchEntry
from search.words import terms_of

RECENT = 1500  # How many of the newest entries are read before the index is asked.
_BY_HASH = re.compile("dp-([0-9a-f]{12})|[0-9a-f]{64}")  # A voucher id, or a whole hash.


def matching(filings: QuerySet[Filing], query: str) -> QuerySet[Filing]:
    if named := _BY_HASH.fullmatch(query.strip().lower()):
        return filings.filter(document__in=Document.objects.filter(pk__startswith=named[1] or named[0]))
    return filings.filter(pk__in=_entries(query).values("pk"))


def newest(filings: QuerySet[Filing], query: str, count: int, *, before: int | None = None) -> list[Filing]:
    """Return the newest `count` filings that match, looking at the most recent entries before the index.

    The index yields every match before any can be sorted, which is slow for a common word. Such a word fills the page
    from the most recent entries alone. PostgreSQL cannot tell the two cases apart.
    """
    if _BY_HASH.fullmatch(query.strip().lower()):
        return list(matching(filings.filter(pk__lt=before) if before else filings, query).order_by("-pk")[:count])
    older = SearchEntry.objects.filter(pk__lt=before) if before else SearchEntry.objects.all()
    edge = older.order_by("-pk").values_list("pk", flat=True)[RECENT : RECENT + 1].first() or 0
    # Behind a function, so that the planner leaves the trigram index alone.
    recent = older.filter(pk__gt=edge).alias(unindexed=Func("words", function="concat"))
    found = list(_among(filings, recent.filter(_holding(query, "unindexed")))[:count])
    if len(found) < count and edge:
        found += _among(filings.filter(pk__lte=edge), _entries(query))[: count - len(found)]
    return found


def _among(filings: QuerySet[Filing], entries: QuerySet[SearchEntry]) -> QuerySet[Filing]:
    """Keep the filings that have one of these entries. The ids form an array, which PostgreSQL computes once."""
    ids = ArraySubquery(entries.values("pk"))
    is_among = Func(F("pk"), ids, template="%(expressions)s)", arg_joiner=" = ANY(", output_field=BooleanField())
    return filings.filter(is_among).order_by("-pk")


def _entries(query: str) -> QuerySet[SearchEntry]:
    return SearchEntry.objects.filter(_holding(query, "words"))


def _holding(query: str, column: str) -> Q:
    terms = [reduce(or_, (Q(**{f"{column}__contains": key}) for key in term)) for term in terms_of(query)]
    return Q(*terms) if terms else Q(pk=None)
