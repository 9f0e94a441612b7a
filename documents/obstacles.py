"""What can stand in the way of erasing a filing."""

import datetime
from dataclasses import dataclass
from enum import StrEnum

from django.utils.translation import gettext


class Cause(StrEnum):
    HOLD = "hold"
    COVERS_HELD = "covers_held"
    MINIMUM = "minimum"
    UNDECIDED = "undecided"
    OPENING = "opening"


@dataclass(frozen=True)
class Obstacle:
    cause: Cause
    until: datetime.date | None = None

    def __str__(self) -> str:
        if self.cause == Cause.HOLD:
            return gettext("it is under a legal hold")
        if self.cause == Cause.COVERS_HELD:
            return gettext("it is the covering mail of a document that is under a legal hold")
        if self.cause == Cause.OPENING:
            return gettext("a worker is still taking out its other parts, so try again in a moment")
        if self.cause == Cause.MINIMUM:
            return gettext("it is kept until %(date)s, as the law demands") % {"date": self.until}
        return gettext("it was handed to accounting, and its collection has no retention decision yet")
