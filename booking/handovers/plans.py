"""Works out what the next hand-over to a destination holds. Previews show this plan, and the hand-over runs it."""

import hashlib
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, groupby, pairwise

from django.db.models import Exists, OuterRef, Q

from booking import extension_points, reasons
from booking.coding import current
from booking.coding.current import VoucherCoding
from booking.handovers import document_package, journal
from booking.models import Handover, Item, JournalLine, Omission, Version
from booking.snapshots import Snapshot
from documents.models import Arrival, Collection
from documents.status import Status
from extraction import schemas
from prompts.booking import rules_of
from runtime.reasons import Reason

DEFAULT_DESTINATION = "accounting"
LARGEST = 4999  # New vouchers. It is DATEV's limit for a package, and bounds how long the booking lock is held.


def destinations_of(collection: Collection) -> list[str]:
    return sorted(collection.handovers.values_list("destination", flat=True).distinct())


def destination_named(collection: Collection, name: str) -> str:
    """Return the collection's destination that is spelt like this but for case and spacing, or else the name."""
    known = destinations_of(collection)
    return name if name in known else next((each for each in known if _letters(each) == _letters(name)), name)


class HandoverPlan:
    """What the next hand-over would hold. It writes nothing, and under the booking lock stays true until the commit."""

    def __init__(self, collection: Collection, destination: str = DEFAULT_DESTINATION) -> None:
        self.collection, self.destination = collection, destination_named(collection, destination)

    @cached_property
    def previous(self) -> Handover | None:
        return self.collection.handovers.filter(destination=self.destination).order_by("number").last()

    @cached_property
    def new(self) -> list[int]:
        """The filings that go to the destination for the first time, as many as fit into a DATEV package."""
        first = self._free[:LARGEST]
        sizes = dict(self.collection.filings.filter(pk__in=first).values_list("pk", "document__size"))
        room = document_package.LARGEST_PACKAGE - document_package.ROOM_FOR_THE_INDEX
        sums = list(accumulate(sizes.get(pk, 0) for pk in first))
        return first[: max(1, bisect_right(sums, room))]

    @property
    def postponed(self) -> int:
        """How many more there are, which wait for the hand-over after this one."""
        return len(self._free) - len(self.new)

    @cached_property
    def amendments(self) -> list[tuple[Version, Version]]:
        """Each version that goes, after the one that it replaces at the destination."""
        return [(replaced, version) for replaced, version in self._steps if version.filing_id not in self.barred]

    @cached_property
    def barred(self) -> dict[int, list[Reason]]:
        """The filings that would go, with what keeps each back. Nothing keeps a withdrawal back."""
        candidates = [*self._unsent, *self._still_standing]
        barred = {pk: [coding.reason] for pk, coding in self.codings.items() if coding.reason}
        for bar in extension_points.handover_bars:
            for pk, reason in bar(self.collection, candidates, self.codings).items():
                barred.setdefault(pk, []).append(reason)
        return barred

    @cached_property
    def codings(self) -> dict[int, VoucherCoding]:
        """The coding of each voucher that is to be booked, by the values with which it leaves."""
        if not (policy := current.policy_if_on(self.collection.pk)):
            return {}
        filings = [*self._unsent, *(pk for pk in self._still_standing if pk in self.booked)]
        latest = dict(Version.objects.filter(filing__in=filings).values_list("filing", "content"))
        return current.Coder(policy).code(filings, {pk: Snapshot.loads(content) for pk, content in latest.items()})

    @cached_property
    def booked(self) -> dict[int, list[JournalLine]]:
        """The bookings that stand at the destination for the vouchers that have amendments."""
        amended = {version.filing_id for _replaced, version in self._steps}
        return journal.booked_at(self.collection.pk, self.destination, amended)

    @property
    def _still_standing(self) -> list[int]:
        """The amended vouchers that do not end withdrawn."""
        last_versions = {version.filing_id: version for _replaced, version in self._steps}
        return [pk for pk, version in last_versions.items() if version.stands]

    @cached_property
    def _free(self) -> list[int]:
        return [pk for pk in self._unsent if pk not in self.barred]

    @cached_property
    def _steps(self) -> list[tuple[Version, Version]]:
        sent = Item.objects.filter(destination=self.destination, version__filing=OuterRef("filing"))
        later = Version.objects.filter(number__gt=1, filing__collection=self.collection, filing__is_restricted=False)
        pending = later.filter(Exists(sent), ~Exists(sent.filter(version_number__gte=OuterRef("number"))))
        is_sent = Exists(Item.objects.filter(destination=self.destination, version=OuterRef("pk")))
        versions = Version.objects.filter(filing__in=list(pending.values_list("filing", flat=True)))
        by_filing = groupby(versions.annotate(is_sent=is_sent), key=lambda version: version.filing_id)
        return [step for _filing, its_versions in by_filing for step in pairwise(_course(list(its_versions)))]

    @cached_property
    def omissions(self) -> list[Omission]:
        """All that is unsettled, and what has been refused or found to have no schema since the hand-over before."""
        listed: dict[tuple[str, int], Omission] = {}
        arrivals = Arrival.objects.filter(collection=self.collection).order_by("pk")
        for condition in self._left_out():
            facts = arrivals.filter(condition).values_list(
                "pk", "filing", "filing__status", "filing__reasons", "refusal"
            )
            for pk, filing, status, its_reasons, refusal in facts:
                why = its_reasons or ([refusal] if refusal else [])
                if status == Status.ACCEPTED and filing in self.barred:
                    status, why = Omission.BARRED, self.barred[filing]
                elif status == Status.ACCEPTED:
                    why = [reasons.NO_SCHEMA]
                omission = Omission(arrival_id=pk, status=status or Status.REFUSED, reason="; ".join(why), reasons=why)
                listed.setdefault(("filing", filing) if filing else ("arrival", pk), omission)
        return list(listed.values())

    @property
    def without_schema(self) -> int:
        return sum(omission.status == Status.ACCEPTED for omission in self.omissions)

    @property
    def fingerprint(self) -> str:
        """A hash that differs as soon as other vouchers or amendments would leave."""
        leaving = self.new, [version.pk for _replaced, version in self.amendments]
        return hashlib.sha256(repr(leaving).encode()).hexdigest()

    @cached_property
    def _unsent(self) -> list[int]:
        vouchers = [schema.name for schema in schemas.every() if rules_of(schema)]
        sent = Item.objects.filter(
            destination=self.destination, sha256=OuterRef("document"), handover__collection=self.collection
        )
        accepted = self.collection.filings.in_use().filter(status=Status.ACCEPTED)
        unsent = accepted.filter(~Exists(sent), records__is_current=True, records__schema__in=vouchers)
        return list(unsent.order_by("pk").values_list("pk", flat=True))

    def _left_out(self) -> Iterator[Q]:
        is_refused, at_the_door = Q(filing__status=Status.REFUSED), Q(filing=None)
        if self.previous:
            is_refused &= Q(filing__updated_at__gte=self.previous.created_at)
            at_the_door &= Q(created_at__gte=self.previous.created_at)
        told = Omission.objects.filter(
            handover__destination=self.destination, arrival__filing=OuterRef("filing"), status=Status.ACCEPTED
        )
        has_no_schema = Q(filing__records__is_current=True, filing__records__schema="")
        yield Q(filing__status__in=[Status.PROCESSING, Status.REVIEW, Status.FAILED])
        yield Q(filing__in=list(self.barred))
        yield is_refused
        yield at_the_door
        yield Q(has_no_schema, ~Exists(told), filing__status=Status.ACCEPTED)


def _course(versions: list[Version]) -> list[Version]:
    """Return the version that the destination has, then those to follow, less each withdrawal that was taken back."""
    last_sent = max(place for place, version in enumerate(versions) if version.is_sent)  # type: ignore[attr-defined]
    course = [versions[last_sent]]
    for version in versions[last_sent + 1 :]:
        if version.is_lost:
            continue
        if len(course) > 1 and not course[-1].stands and version.content == course[-2].content:
            course.pop()
        else:
            course.append(version)
    return course


def _letters(destination: str) -> str:
    return re.sub(r"[\s_-]+", "", destination.casefold())
