"""Calendar arithmetic for contracts: when a term ends, and by when notice must arrive."""

import datetime
import re
from collections.abc import Iterator
from itertools import count

from dateutil.relativedelta import relativedelta

DAY = datetime.timedelta(days=1)
MONTHS_BETWEEN = {"month_end": 1, "quarter_end": 3, "half_year_end": 6, "year_end": 12}
_DURATION = re.compile(r"(\d{1,3}(?:\.\d)?) (day|week|month|year)s?")
_LAST_OF_MONTH = 31  # `relativedelta` shortens this to the month's length.


def length_of(duration: str | None) -> relativedelta | None:
    """Return the length of a duration such as `2 years`, or None if it is no whole number of days or months."""
    if not (found := _DURATION.fullmatch(duration or "")):
        return None
    size = float(found[1]) * {"day": 1, "week": 7, "month": 1, "year": 12}[found[2]]
    if not size or not size.is_integer():
        return None
    return relativedelta(days=int(size)) if found[2] in ("day", "week") else relativedelta(months=int(size))


def last_day(start: datetime.date, term: relativedelta) -> datetime.date:
    """Return the last day of a term whose first day is `start`."""
    anniversary = start + term
    month_is_too_short = not term.days and anniversary.day < start.day
    return anniversary if month_is_too_short else anniversary - DAY


def whole_months(start: datetime.date, end: datetime.date) -> str | None:
    """Return the duration from a first to a last day, if that is a whole number of months."""
    between = relativedelta(end + DAY, start)
    if between.days or end <= start:
        return None
    size, unit = (between.years * 12 + between.months, "month") if between.months else (between.years, "year")
    return f"{size} {unit}{'s' * (size != 1)}"


def first_possible_end(end: datetime.date, notice_to: str | None) -> datetime.date:
    """Return `end`, or the next end of a month, quarter or year if notice can be given only to such a day."""
    if not notice_to:
        return end
    return end + relativedelta(months=-end.month % MONTHS_BETWEEN[notice_to], day=_LAST_OF_MONTH)


def last_day_for_notice(end: datetime.date, notice: relativedelta) -> datetime.date:
    """Return the last day on which notice can arrive. From the end of a month, months count to the end of a month."""
    is_month_end = (end + DAY).day == 1
    return end - notice + relativedelta(day=_LAST_OF_MONTH) if is_month_end and not notice.days else end - notice


def later_ends(end: datetime.date, renewal: relativedelta) -> Iterator[datetime.date]:
    """Yield the last day of each renewal that follows a first term."""
    return (last_day(end + DAY, renewal * number) for number in count(1))


def notice_between(last: datetime.date, end: datetime.date) -> relativedelta:
    """Return the notice that a last day implies: in months if they give that day, and else in days."""
    months = relativedelta(months=round((end - last).days * 12 / 365))
    return months if months and last_day_for_notice(end, months) == last else relativedelta(days=(end - last).days)
