"""Model fields that store reasons by their codes and parameters, and give them back as `Reason` objects."""

import json
from typing import Any

from django.db import models

from runtime.reasons import Reason, as_reason


class ReasonField(models.TextField):
    """One reason as its `key`, or an empty string for none. A lookup compares the code and all parameters."""

    def get_prep_value(self, value: Any) -> Any:
        return value and as_reason(value).key

    def from_db_value(self, value: str | None, *_: Any) -> str | None:
        return value and _from_key(value)


class ReasonListField(models.JSONField):
    """Several reasons, as a JSON list. Find one by its code with `__contains=[{"code": …}]`."""

    def get_prep_value(self, value: Any) -> Any:
        if isinstance(value, list):
            value = [as_reason(item).data() if isinstance(item, str) else item for item in value]
        return super().get_prep_value(value)

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> list[Reason] | None:
        return value and [as_reason(item) for item in json.loads(value)]


def _from_key(key: str) -> Reason:
    """Read a stored key. A migration that runs before the column is converted still finds a sentence there."""
    return as_reason(json.loads(key) if key.startswith('{"code":') else key)
