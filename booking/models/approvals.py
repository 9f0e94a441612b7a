"""Who must agree to which vouchers, and who has."""

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from simple_history.models import HistoricalRecords

from documents.models import Act, Collection, Filing


class ApprovalRule(models.Model):
    """Covers the vouchers that meet all of its conditions. An empty condition is met by every voucher."""

    collection = models.ForeignKey(Collection, models.CASCADE, "approval_rules")
    above = models.BigIntegerField(null=True, blank=True)  # Whole, so that 10.000 cannot be taken for ten.
    currency = models.CharField(max_length=3, default="EUR")  # That of `above`.
    cost_centre = models.CharField(max_length=36, blank=True)
    supplier = models.CharField(max_length=200, blank=True)  # A creditor number or a name.
    approvers = models.ManyToManyField(settings.AUTH_USER_MODEL, "+", db_table="approval_rule_approvers")
    needed = models.IntegerField(default=1)  # How many of them must agree.
    four_eyes = models.BooleanField(default=True)  # Whoever sent or changed the voucher does not count.

    history = HistoricalRecords(table_name="approval_rule_history", m2m_fields=[approvers])

    class Meta:
        db_table = "approval_rules"

    def __str__(self) -> str:
        return f"approval rule {self.pk}"


class Deputy(models.Model):
    """Lets one person decide in another's place, between two days or for good."""

    collection = models.ForeignKey(Collection, models.CASCADE, "deputies")
    approver = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, "+")
    deputy = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, "+")
    first_day = models.DateField(null=True, blank=True)
    last_day = models.DateField(null=True, blank=True)

    history = HistoricalRecords(table_name="deputy_history")

    class Meta:
        db_table = "deputies"

    def __str__(self) -> str:
        return f"deputy {self.pk}"


class Approval(models.Model):
    """A person's yes or no to a voucher. It counts only while the voucher has the values and coding that they saw."""

    filing = models.ForeignKey(Filing, models.CASCADE, "approvals")
    digest = models.CharField(max_length=64)
    agrees = models.BooleanField()
    person = models.IntegerField()  # A user's id, like the next. The answer stands when the account has gone.
    in_place_of = ArrayField(models.IntegerField())  # The person, and those whose deputy they were on that day.
    act = models.ForeignKey(Act, models.CASCADE, "+")

    class Meta:
        db_table = "approvals"
        constraints = [models.UniqueConstraint(fields=["filing", "person"], name="one_answer_per_person")]

    def __str__(self) -> str:
        return f"approval {self.pk}"


class ApprovalNotice(models.Model):
    """Notes that a person has been told that this state of a voucher waits for them."""

    filing = models.ForeignKey(Filing, models.CASCADE, "+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, "+")
    digest = models.CharField(max_length=64)

    class Meta:
        db_table = "approval_notices"

    def __str__(self) -> str:
        return f"approval notice {self.pk}"
