"""What the dashboard shows, counted over the collections that a user may see."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Aggregate, Count, Field, FloatField, IntegerField, Min, Q, Sum
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from documents.models import Act, Collection, Filing, Job
from review import claims
from review.models import Outcome
from search.selection import NO_SCHEMA, Selection

MOST_BARS = 8
STANDS_OUT = 3  # Standard deviations above the rate of all the others.
REVIEWING = (
    Act.Kind.SAVED,
    Act.Kind.REJECTED,
    Act.Kind.CONFIRMED_IBAN,
    Act.Kind.KEPT_BOTH,
    Act.Kind.KEPT_OVER_TWIN,
    Act.Kind.RULED_ON_ORIGINAL,
    Act.Kind.AMENDED,
    Act.Kind.KEPT_READING,
)
AGES = [(_("under an hour"), 1), (_("under a day"), 24), (_("under a week"), 24 * 7), (_("older"), None)]


class Median(Aggregate):
    name = "Median"
    template = "percentile_cont(0.5) WITHIN GROUP (ORDER BY %(expressions)s)"
    output_field = FloatField()


@dataclass
class Tally:
    documents: int = 0
    doubted: int = 0
    pages: int = 0
    doubted_pages: int = 0

    def add(self, group: Mapping[str, Any]) -> None:
        self.documents += group["documents"]
        self.pages += group["page_count"]
        if group["doubted"]:
            self.doubted += group["documents"]
            self.doubted_pages += group["page_count"]

    @property
    def rate(self) -> float:
        return self.doubted / self.documents if self.documents else 0

    def excess(self, whole: "Tally") -> float:
        """Return by how many standard deviations it has more doubted documents than the others' rate predicts."""
        others = whole.documents - self.documents
        usual = (whole.doubted - self.doubted + 1) / (others + 2)
        return (self.doubted - usual * self.documents) / (self.documents * usual * (1 - usual)) ** 0.5 if others else 0


def throughput(user: User, first_day: date) -> tuple[Tally, dict[date, Tally], dict[str, list[dict[str, Any]]]]:
    """Count documents and pages: in all, per day, and per source, quality and model."""
    outcomes = Outcome.objects.filter(collection__in=list(Collection.objects.open_to(user)), day__gte=first_day)
    outcomes = outcomes.exclude(filing__status=Filing.Status.SPLIT)  # Its parts are counted in its place.
    sums = {"documents": Count("*"), "page_count": Sum("pages")}
    whole = Tally()
    days = {first_day + timedelta(n): Tally() for n in range((timezone.localdate() - first_day).days + 1)}
    for group in outcomes.values("day", "doubted").annotate(**sums):
        whole.add(group)
        days.get(group["day"], Tally()).add(group)
    traits: dict[str, dict[str, Tally]] = {
        trait: defaultdict(Tally) for trait in ("source", "quality", "ocr_model", "extraction_model")
    }
    for group in outcomes.values(*traits, "doubted").annotate(**sums):
        for trait, tallies in traits.items():
            tallies[group[trait]].add(group)
    return whole, days, {trait: _bars(tallies, whole) for trait, tallies in traits.items()}


def backlog(user: User) -> dict[str, Any]:
    now = timezone.now()
    within = {
        f"age{n}": Count("pk", filter=Q(created_at__gt=now - timedelta(hours=h)) if h else None)
        for n, (_name, h) in enumerate(AGES)
    }
    found = claims.open_reviews(user).aggregate(oldest=Min("created_at"), **within)
    counts = [0, *(found[name] for name in within)]
    ages = [{"label": name, "count": counts[n + 1] - counts[n]} for n, (name, _hours) in enumerate(AGES)]
    visible = Filing.objects.visible_to(user)
    return {
        "reviews": counts[-1],
        "oldest": found["oldest"],
        "ages": ages,
        "processing": visible.filter(status=Filing.Status.PROCESSING).count(),
        "without_schema": Selection.model_validate({"schema": NO_SCHEMA, "status": "accepted"}).of(visible).count(),
        "dead": Job.objects.dead()
        .filter(Q(filing__in=visible) | Q(filing=None, document__filings__in=visible))
        .distinct()
        .count(),
    }


def desk_work(user: User, first_day: date) -> dict[str, Any]:
    """Count the reviews that people brought to an end, and what their spot checks found."""
    since = timezone.make_aware(datetime.combine(first_day, time()))
    acts = Act.objects.filter(collection__in=list(Collection.objects.open_to(user)), created_at__gte=since)
    acts = acts.filter(kind__in=REVIEWING, is_undone=False).exclude(facts__contains={"via": "api"})
    audit = Q(facts__contains={"is_audit": True})
    is_blocked = Q(kind=Act.Kind.SAVED, facts__contains={"status": Filing.Status.REVIEW})
    # A ruling on two documents leaves an act on each.
    is_echo = Q(kind=Act.Kind.REJECTED, facts__has_key="other") | Q(facts__contains={"is_echo": True})
    review = ~audit & ~is_blocked & ~is_echo
    return acts.aggregate(
        reviews=Count("pk", filter=review),
        median_seconds=Median(_fact("seconds", FloatField()), filter=review),
        audited=Sum(_fact("fields_checked", IntegerField()), filter=audit),
        wrong=Sum(_fact("fields_changed", IntegerField()), filter=audit),
    )


def _fact(name: str, kind: Field) -> Cast:
    return Cast(KT(f"facts__{name}"), kind)


def _bars(tallies: dict[str, Tally], whole: Tally) -> list[dict[str, Any]]:
    """Return a chart's bars: first those that stand out, however small they are, then the largest."""
    bars = [{"name": name, "tally": t, "stands_out": t.excess(whole) > STANDS_OUT} for name, t in tallies.items()]
    return sorted(bars, key=lambda bar: (not bar["stands_out"], -tallies[str(bar["name"])].documents))[:MOST_BARS]
