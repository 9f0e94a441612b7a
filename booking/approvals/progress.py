"""Works out for each voucher which rules cover it, who has answered, and who may still decide. It only reads."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from booking.approvals import reasons
from booking.approvals.subjects import Subject, subjects_of
from booking.coding.current import VoucherCoding
from booking.models import Approval, ApprovalRule, Deputy, Item, Version
from documents.acts import Kind
from documents.models import Act, Arrival, Collection, Filing
from documents.roles import Action, may
from documents.status import Status
from runtime.reasons import Reason

BATCH = 250
# Whoever did one of these to a voucher has prepared it, and so is not its second pair of eyes.
PREPARING = (
    Kind.SAVED, Kind.RETYPED, Kind.RECLASSIFIED, Kind.CONFIRMED_IBAN, Kind.KEPT_BOTH, Kind.KEPT_OVER_TWIN,
    Kind.RULED_ON_ORIGINAL, Kind.AMENDED, Kind.CODED, Kind.LISTED_SUPPLIER, Kind.RELEASED_DIFFERENCE,
)  # fmt: skip


class Approvers:
    """A collection's rules, and the people who can act under them today."""

    def __init__(self, collection: int) -> None:
        self.collection = collection
        rules = ApprovalRule.objects.filter(collection=collection).order_by("pk")
        self.rules = list(rules.prefetch_related("approvers"))

    @cached_property
    def places(self) -> dict[User, set[int]]:
        """For each person who can act, the ids of the approvers in whose place they can: their own, and as a deputy."""
        places: dict[User, set[int]] = defaultdict(set)
        for rule in self.rules:
            for approver in rule.approvers.all():
                places[approver].add(approver.pk)
        today = timezone.localdate()
        deputies = Deputy.objects.filter(collection=self.collection).exclude(first_day__gt=today)
        for each in deputies.exclude(last_day__lt=today).select_related("deputy"):
            places[each.deputy].add(each.approver_id)
        return {person: ids for person, ids in places.items() if can_approve_in(person, self.collection)}


@dataclass
class Progress:
    """How far a voucher that rules cover has come."""

    filing: Filing
    subject: Subject
    approvers: Approvers
    rules: list[ApprovalRule]
    given: list[Approval]  # Void ones too.
    preparers: set[int]

    @cached_property
    def answers(self) -> list[Approval]:
        """The answers that still count."""
        digest = self.subject.digest if self.given else None
        current = (answer for answer in self.given if answer.digest == digest)
        return [a for a in current if any(self._places(rule, a.person, a.in_place_of) for rule in self.rules)]

    @property
    def is_voided(self) -> bool:
        return any(answer.agrees for answer in self.given if answer not in self.answers)

    @property
    def is_declined(self) -> bool:
        return not all(answer.agrees for answer in self.answers)

    @property
    def state(self) -> str:
        if self.is_declined:
            return "declined"
        if all(self._agreeing(rule) >= rule.needed for rule in self.rules):
            return "approved"
        return "uncoded" if self.subject.lacks_coding else "waiting"

    @property
    def reason(self) -> Reason | None:
        return None if self.state == "approved" else reasons.DECLINED if self.is_declined else reasons.WAITING

    @cached_property
    def waits_for(self) -> list[User]:
        """The people whose approval would bring it further."""
        if self.state != "waiting" or self.filing.status != Status.ACCEPTED:
            return []
        answered = {answer.person for answer in self.answers}
        free = [person for person in self.approvers.places if person.pk not in answered]
        return [p for p in free if any(self._agreeing(r) < min(r.needed, self._agreeing(r, p)) for r in self.rules)]

    def is_up_to(self, user: User) -> bool:
        """Say whether this person has something to decide: a first answer, or whether to stay with their no."""
        has_declined = any(answer.person == user.pk and not answer.agrees for answer in self.answers)
        return user in self.waits_for or (has_declined and user in self.approvers.places)

    def _agreeing(self, rule: ApprovalRule, further: User | None = None) -> int:
        answers = {answer.person: set(answer.in_place_of) for answer in self.answers if answer.agrees}
        if further:
            answers[further.pk] = self.approvers.places[further]
        return _most_seated([self._places(rule, person, places) for person, places in answers.items()])

    def _places(self, rule: ApprovalRule, person: int, places: Sequence[int] | set[int]) -> set[int]:
        if rule.four_eyes and person in self.preparers:
            return set()
        return {approver.pk for approver in rule.approvers.all()} & set(places)


def can_approve_in(user: User, collection: int) -> bool:
    return may(user, Action.APPROVE) and Collection.objects.open_to(user).filter(pk=collection).exists()


def progress_of(
    collection: int, filings: Iterable[int], coded: Mapping[int, VoucherCoding] = {}
) -> dict[int, Progress]:
    """Return the progress of those vouchers that a rule covers, unless they have left as they are now."""
    found = _oldest_first(collection, Filing.objects.filter(pk__in=filings), coded, BATCH)
    return {each.filing.pk: each for each in found}


def unapproved(filings: QuerySet[Filing]) -> list[Progress]:
    """Return the accepted vouchers among these that lack approval, the most urgent first."""
    return sorted(unapproved_by_age(filings), key=lambda each: (each.subject.deadline, each.filing.pk))


def unapproved_by_age(filings: QuerySet[Filing], at_once: int = BATCH) -> Iterator[Progress]:
    """Yield the same, the oldest first. They are worked out `at_once` at a time, as far as they are asked for."""
    collections = ApprovalRule.objects.values_list("collection", flat=True).distinct()
    accepted = filings.filter(status=Status.ACCEPTED)
    streams = [_oldest_first(collection, accepted, {}, at_once) for collection in collections]
    return (each for each in heapq.merge(*streams, key=lambda each: each.filing.pk) if each.reason)


def open_to(user: User) -> QuerySet[Filing]:
    """Return the filings among which an approver's vouchers are."""
    return Filing.objects.in_use().filter(collection__in=Collection.objects.open_to(user))


def to_be_decided_by(user: User, **narrowed: object) -> list[Progress]:
    """Return all that an approver may see: the vouchers that they must decide."""
    return [each for each in unapproved(open_to(user).filter(**narrowed)) if each.is_up_to(user)]


def handover_bar(
    collection: Collection, filings: Sequence[int], coded: Mapping[int, VoucherCoding]
) -> dict[int, Reason]:
    """Return the vouchers that lack approval. One that was accepted before its type became a voucher is among them."""
    if not collection.approval_rules.exists():
        return {}
    unjudged = collection.filings.filter(pk__in=filings, voucher_keys=None).values_list("pk", flat=True)
    judged = {pk: each.reason for pk, each in progress_of(collection.pk, filings, coded).items() if each.reason}
    return dict.fromkeys(unjudged, reasons.WAITING) | judged


def _oldest_first(
    collection: int, filings: QuerySet[Filing], coded: Mapping[int, VoucherCoding], at_once: int
) -> Iterator[Progress]:
    approvers = Approvers(collection)
    unsent = list(_unsent(filings.filter(collection=collection)).order_by("pk")) if approvers.rules else []
    for start in range(0, len(unsent), at_once):
        found = _of_batch(approvers, {filing.pk: filing for filing in unsent[start : start + at_once]}, coded)
        yield from (found[pk] for pk in sorted(found))


def _unsent(filings: QuerySet[Filing]) -> QuerySet[Filing]:
    """Keep the vouchers that have never left, and those whose latest amendment has not."""
    versions = Version.objects.filter(filing=OuterRef("pk"))
    later = Version.objects.filter(filing=OuterRef("filing"), number__gt=OuterRef("number"))
    latest_has_left = versions.filter(~Exists(later), Exists(Item.objects.filter(version=OuterRef("pk"))))
    return filings.filter(~Exists(latest_has_left), voucher_keys__isnull=False)


def _of_batch(
    approvers: Approvers, filings: dict[int, Filing], coded: Mapping[int, VoucherCoding]
) -> dict[int, Progress]:
    found = {}
    for pk, subject in subjects_of(approvers.collection, list(filings), coded).items():
        if rules := [rule for rule in approvers.rules if subject.is_covered_by(rule)]:
            found[pk] = Progress(filings[pk], subject, approvers, rules, given=[], preparers=set())
    for answer in Approval.objects.filter(filing__in=found).select_related("act__content").order_by("pk"):
        found[answer.filing_id].given.append(answer)
    prepared = Act.objects.filter(filing__in=found, kind__in=PREPARING, is_undone=False)
    sent = Arrival.objects.filter(filing__in=found)
    for rows in (prepared, sent):
        for pk, user in rows.exclude(user=None).values_list("filing", "user"):
            found[pk].preparers.add(user)
    return found


def _most_seated(people: list[set[int]]) -> int:
    """Return how many of these people can each take a place of their own, given the places that are open to each."""
    holders: dict[int, int] = {}

    def seat(person: int, tried: set[int]) -> bool:
        for place in people[person] - tried:
            tried.add(place)
            if place not in holders or seat(holders[place], tried):
                holders[place] = person
                return True
        return False

    return sum(seat(person, set()) for person in range(len(people)))
