"""The stored versions of a document type."""

from typing import Self

from django.conf import settings
from django.db import models
from django.db.models.functions import Now

from prompts.declared.definition import Definition


class TypeVersionQuerySet(models.QuerySet["TypeVersion"]):
    def in_force(self) -> Self:
        """Keep the newest version of each type."""
        return self.order_by("name", "-number").distinct("name")


class TypeVersion(models.Model):
    """One state of a type. It is never changed once written, and holds no text of a document."""

    name = models.CharField(max_length=30)
    number = models.PositiveIntegerField()
    content = models.TextField()  # That of its type.json.
    is_published = models.BooleanField()  # Otherwise it is a draft, which is never detected.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    created_at = models.DateTimeField(db_default=Now())

    objects = TypeVersionQuerySet.as_manager()

    class Meta:
        db_table = "type_versions"
        constraints = [models.UniqueConstraint(fields=["name", "number"], name="one_type_version_per_number")]

    def __str__(self) -> str:
        return f"{self.name} {self.number}"

    @property
    def definition(self) -> Definition:
        return Definition.model_validate_json(self.content)
