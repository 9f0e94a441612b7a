"""Words the alert for a contract whose last day for notice is near. It names no party and no date."""

from collections.abc import Iterator

from django.utils import timezone

from operations.monitoring.health import Trouble
from review.deadlines.announcing import near_deadlines


def troubles() -> Iterator[Trouble]:
    for deadline in near_deadlines(timezone.localdate()):
        text = f"The last day for notice is near for the contract at /documents/{deadline.filing_id}/."
        yield Trouble(f"deadline {deadline.filing_id}", text, "See /deadlines/, and decide whether it should go on.")
