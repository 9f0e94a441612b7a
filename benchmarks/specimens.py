"""Picks one document or record of each kind from a home that `benchmarks.corpus` has filled."""

from functools import cached_property

from django.contrib.auth.models import User
from django.utils import timezone

from benchmarks import seeds
from booking.approvals import progress
from booking.models import Handover
from documents.models import Collection, Filing
from extraction.models import Value
from privacy.models import Request
from privacy.requests import matches

NEWEST_ASKED = 200


class Specimens:
    def __init__(self) -> None:
        self._accepted = Filing.objects.filter(status=Filing.Status.ACCEPTED).order_by("pk")

    @cached_property
    def in_review(self) -> Filing:
        return Filing.objects.filter(status=Filing.Status.REVIEW).latest("pk")

    @cached_property
    def handed_over(self) -> Filing:
        """An invoice that a clerk has settled and coded."""
        return self._accepted.filter(versions__isnull=False, decisions__isnull=False).latest("pk")

    @cached_property
    def ordered(self) -> Filing:
        return self._accepted.filter(order_match__turn__isnull=False).latest("pk")

    @cached_property
    def unapproved(self) -> Filing:
        newest = self._accepted.reverse()[:NEWEST_ASKED]
        return progress.to_be_decided_by(User.objects.get(username=seeds.APPROVER), pk__in=newest)[0].filing

    @cached_property
    def reminder(self) -> Filing:
        return self._accepted.filter(schema="letter").latest("pk")

    @cached_property
    def handover(self) -> Handover:
        """That of an ordinary day."""
        return Handover.objects.order_by("number")[Handover.objects.count() // 2]

    def privacy_request(self, officer: User) -> Request:
        """Open a request that finds as many invoices as one request lists."""
        buyers = Value.objects.filter(record__filing=self.handed_over, field="buyer_name")
        request = Request.objects.create(user=officer, received_on=timezone.localdate(), terms=buyers.get().value or "")
        matches.search(request, Collection.objects.all())
        return request
