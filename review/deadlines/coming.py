"""Finds each contract's next deadline, with its renewals rolled forward to today."""

import datetime
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import QuerySet

from documents.models import Filing
from extraction.models import CurrentValue, Record
from prompts import periods

DAYS = ("end_date", "cancel_by")
FIELDS = (*DAYS, "renewal_term", "notice_period", "notice_to")


@dataclass(frozen=True)
class Deadline:
    filing_id: int
    cancel_by: datetime.date | None  # None: the contract ends by itself, or its notice is not known.
    end: datetime.date | None
    renewal_term: str
    is_sure: bool
    previous: datetime.date | None = None  # The last day for notice before this one, which has passed.

    @property
    def day(self) -> datetime.date:
        """Return the day on which it is too late to act."""
        day = self.cancel_by or self.end
        assert day
        return day


class _Stated(NamedTuple):
    value: str | None
    date: datetime.date | None
    accepted: bool


def deadlines_of(filings: QuerySet[Filing], today: datetime.date) -> list[Deadline]:
    """Return the next deadline of each of these filings that has one, soonest first."""
    read = filings.filter(status__in=(Filing.Status.ACCEPTED, Filing.Status.REVIEW))
    current = Record.objects.filter(filing__in=read, is_current=True)
    records = current.filter(values__field__in=DAYS, values__date__isnull=False)
    corrected = current.filter(filing__corrections__field__in=DAYS)
    filing_of = {**dict(records.values_list("pk", "filing")), **dict(corrected.values_list("pk", "filing"))}
    values: dict[int, dict[str, _Stated]] = defaultdict(dict)
    rows = CurrentValue.objects.filter(record__in=filing_of, field__in=FIELDS, row=None).order_by()
    for record, field, *stated in rows.values_list("record", "field", *_Stated._fields):
        values[filing_of[record]][field] = _Stated(*stated)
    deadlines: list[Deadline] = []
    for filing_id, own in values.items():
        with suppress(OverflowError, ValueError):  # A renewal beyond the calendar's last year.
            deadlines += filter(None, [_next(filing_id, own, today)])
    return sorted(deadlines, key=lambda deadline: (deadline.day, deadline.filing_id))


def _next(filing_id: int, values: Mapping[str, _Stated], today: datetime.date) -> Deadline | None:
    if "cancel_by" not in values and "renewal_term" not in values:
        return None  # Another type with a field named `end_date`.
    end, cancel_by = (values[name].date if name in values else None for name in DAYS)
    renewal_term, notice_period, notice_to = (
        values[name].value or "" if name in values else "" for name in ("renewal_term", "notice_period", "notice_to")
    )
    renewal, notice = periods.length_of(renewal_term), periods.length_of(notice_period)
    if end and notice_to in periods.MONTHS_BETWEEN:
        end = periods.first_possible_end(end, notice_to)
    previous = None
    if end and renewal:
        first_end, first_cancel_by, later_ends = end, cancel_by, periods.later_ends(end, renewal)
        # A printed last day says more than the notice does, so it keeps its distance from the end.
        if first_cancel_by and (not notice or periods.last_day_for_notice(first_end, notice) != first_cancel_by):
            notice = periods.notice_between(first_cancel_by, first_end)
        while (cancel_by or end) < today:
            previous, end = cancel_by, next(later_ends)
            cancel_by = periods.last_day_for_notice(end, notice) if notice else None
    if not (day := cancel_by or end) or day < today:
        return None
    is_sure = all(value.accepted for name, value in values.items() if value.value or name == "cancel_by")
    return Deadline(filing_id, cancel_by, end, renewal_term, is_sure, previous)
