"""Counts the values that a contract implies and seldom prints: its end, its term and the last day for notice.

Any schema with fields of these names gets them, whichever extractor read it. A counted value is no surer than the
values that it is counted from.
"""

import datetime
import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from extraction import doubts
from extraction.findings import Finding, JudgedValue
from prompts import periods
from prompts.catalog import Schema
from prompts.fields import Kind

Values = Mapping[str, str | None]
KINDS = {
    "effective_date": Kind.DATE,
    "term": Kind.DURATION,
    "end_date": Kind.DATE,
    "renewal_term": Kind.DURATION,
    "notice_period": Kind.DURATION,
    "cancel_by": Kind.DATE,
}
DOUBTED = 0.5


def _day(value: str | None) -> datetime.date | None:
    return datetime.date.fromisoformat(value) if value else None


def _start(values: Values) -> datetime.date | None:
    return _day(values.get("term_start") or values.get("effective_date"))


def _end_date(values: Values) -> str | None:
    start, term = _start(values), periods.length_of(values.get("term"))
    return periods.last_day(start, term).isoformat() if start and term else None


def _term(values: Values) -> str | None:
    start, end = _start(values), _day(values.get("end_date"))
    return periods.whole_months(start, end) if start and end else None


def _cancel_by(values: Values) -> str | None:
    end, notice = _day(values.get("end_date")), periods.length_of(values.get("notice_period"))
    if not end or not notice:
        return None
    return periods.last_day_for_notice(periods.first_possible_end(end, values.get("notice_to")), notice).isoformat()


@dataclass(frozen=True)
class Count:
    field: str
    formula: Callable[[Values], str | None]
    sources: tuple[str, ...]  # The first is where the page shows it.

    def of(self, values: Values) -> str | None:
        with suppress(OverflowError, ValueError, KeyError):  # Beyond the calendar, or a choice that is not ours.
            return self.formula(values)
        return None


_END = Count("end_date", _end_date, ("term", "term_start", "effective_date"))
_DEADLINE = Count("cancel_by", _cancel_by, ("notice_period", "end_date", "notice_to"))
COUNTS = (_END, Count("term", _term, ("end_date", "term_start", "effective_date")), _DEADLINE)


def has_counted_dates(schema: Schema) -> bool:
    specs = schema.fields
    return all(name in specs and specs[name].kind is kind and not specs[name].many for name, kind in KINDS.items())


def with_counted_dates(schema: Schema, judged: Sequence[JudgedValue]) -> list[JudgedValue]:
    """Fill in what was not printed, and doubt a last day for notice that is missing or does not follow."""
    if not has_counted_dates(schema):
        return list(judged)
    single = {value.field: value for value in judged if value.row is None}
    single["end_date"] = _checked_end(single)
    for count in COUNTS:
        if single[count.field].value is None and (value := count.of(_plain(single))):
            single[count.field] = _counted(count, value, single)
    if single["end_date"].value is None and not _is_surely_absent(single["term"]):
        single["end_date"] = _doubted(single["end_date"], doubts.UNSURE_ABSENT)
    single["cancel_by"] = _checked_deadline(single)
    return [single[value.field] if value.row is None else value for value in judged]


def recounted(schema: Schema, shown: Sequence[Finding], given: Sequence[Finding]) -> list[Finding]:
    """Return a person's values, together with new values for what was counted from those that they changed."""
    if not has_counted_dates(schema):
        return list(given)
    before = {value.field: value.value for value in shown if value.row is None}
    after = before | {value.field: value.value for value in given if value.row is None}
    fresh: dict[str, Finding] = {}
    for count in COUNTS:
        old, new = before.get(count.field), count.of(after)
        was_counted = old == count.of(before) and after.get(count.field) == old
        if was_counted and new != old and (count.field != "term" or _is_derived(shown, "term")):
            after[count.field] = new
            fresh[count.field] = Finding(field=count.field, value=new, derived=True)
    return [*(value for value in given if value.field not in fresh), *fresh.values()]


def _is_derived(values: Sequence[Finding], name: str) -> bool:
    return any(value.field == name and value.derived for value in values)


def _plain(single: Mapping[str, JudgedValue]) -> Values:
    return {name: value.value for name, value in single.items()}


def _counted(count: Count, value: str, single: Mapping[str, JudgedValue]) -> JudgedValue:
    """That no other value is printed is one of the things that must be right."""
    names = [name for name in count.sources if name in single]
    if "term_start" in names and single["term_start"].value:
        names.remove("effective_date")
    sources = [single[name] for name in names] + ([single[count.field]] if count.field == "end_date" else [])
    is_accepted = all(source.accepted for source in sources)
    confidence = round(math.prod(source.confidence for source in sources), 4)
    update = {"field": count.field, "value": value, "derived": True, "signals": {}, "alternatives": []}
    update |= {"confidence": confidence, "accepted": is_accepted, "doubt": "" if is_accepted else doubts.UNSURE}
    return sources[0].model_copy(update=update)


def _checked_end(single: Mapping[str, JudgedValue]) -> JudgedValue:
    """Where the printed end is not the end of the printed term, take the likelier of the two, and doubt it."""
    printed, counted = single["end_date"], _END.of(_plain(single))
    if not printed.value or not counted or is_same_end(printed.value, counted):
        return printed
    is_likelier = printed.confidence >= single["term"].confidence
    return _doubted(printed if is_likelier else _counted(_END, counted, single), doubts.SEVERAL_VALUES)


def is_same_end(one: str, other: str) -> bool:
    """Say whether two days mark the same end. Contracts name either a term's last day or its anniversary."""
    return abs(datetime.date.fromisoformat(one) - datetime.date.fromisoformat(other)) <= periods.DAY


def _checked_deadline(single: Mapping[str, JudgedValue]) -> JudgedValue:
    deadline, values = single["cancel_by"], _plain(single)
    if deadline.value is None:
        return deadline if _needs_no_notice(single) else _doubted(deadline, doubts.UNSURE_ABSENT)
    counted = _DEADLINE.of(values)
    if counted not in (None, deadline.value):
        return _doubted(deadline, doubts.SEVERAL_VALUES)
    # A renewal that begins before the day to which notice can be given leaves open which of the two holds.
    is_between_renewals = values["renewal_term"] and counted != _DEADLINE.of({**values, "notice_to": None})
    return _doubted(deadline, doubts.AMBIGUOUS) if is_between_renewals else deadline


def _needs_no_notice(single: Mapping[str, JudgedValue]) -> bool:
    """Say whether it is sure that the contract does not renew, and either ends by itself or has no first end."""
    renewal, notice, end = (_is_surely_absent(single[name]) for name in ("renewal_term", "notice_period", "end_date"))
    return renewal and (notice or end)


def _is_surely_absent(value: JudgedValue) -> bool:
    return value.value is None and value.accepted


def _doubted(value: JudgedValue, doubt: str) -> JudgedValue:
    return value.model_copy(update={"accepted": False, "doubt": doubt, "confidence": min(value.confidence, DOUBTED)})
