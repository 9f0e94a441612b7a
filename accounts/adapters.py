"""Where docpipe departs from django-allauth's defaults for accounts that come from an identity provider."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.mfa.utils import is_mfa_enabled


class AccountAdapter(DefaultAccountAdapter):
    def is_reauthentication_required(self, **options: Any) -> bool:
        """Ask for a confirmation only of accounts that have a password or a second factor to confirm with.

        Any other account could never set up a second factor.
        """
        user = self.request.user
        can_confirm = user.has_usable_password() or is_mfa_enabled(user)
        return can_confirm and super().is_reauthentication_required(**options)
