"""The names that this app's released migration imports. Tokens and webhooks are in `api.models`."""

from api.models import default_kinds, new_secret, validate_address

__all__ = ["default_kinds", "new_secret", "validate_address"]
