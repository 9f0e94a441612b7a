"""What retention needs to know of a filing's values and hand-overs."""

from django.db.models import OuterRef, Subquery

from documents.models import Filing
from extraction.models import CurrentValue


def latest_date(fields: list[str]) -> Subquery:
    """Only accepted values count: a misread year must not erase a document."""
    dates = CurrentValue.objects.filter(record__filing=OuterRef("pk"), field__in=fields, accepted=True)
    return Subquery(dates.exclude(date=None).order_by("-date").values("date")[:1])


def was_handed_over(filing: Filing) -> bool:
    return filing.versions.exists()
