"""Decides who finds "Approvals" in the menu. Without rules, only someone who has no other page does."""

from django.contrib.auth.models import AnonymousUser, User

from booking.models import ApprovalRule
from documents.models import Collection
from documents.roles import Action, may


def is_for_approver(user: User | AnonymousUser) -> bool:
    return not may(user, Action.READ) or _has_rules(user)


def is_for_reader(user: User | AnonymousUser) -> bool:
    return not may(user, Action.APPROVE) and _has_rules(user)


def _has_rules(user: User | AnonymousUser) -> bool:
    return ApprovalRule.objects.filter(collection__in=Collection.objects.open_to(user)).exists()
