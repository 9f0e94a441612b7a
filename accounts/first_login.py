"""The first administrator, and the link that lets them choose a password once."""

from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

USERNAME = "admin"


def path() -> str | None:
    """Create the first administrator if there is none, and return the link that sets their password.

    Return None once an administrator has a password. Setting one voids every link made before.
    """
    administrators = User.objects.filter(is_superuser=True)
    if not administrators.exists() and not User.objects.filter(username=USERNAME).exists():
        User.objects.create_superuser(USERNAME)
    if any(user.has_usable_password() or user.last_login for user in administrators):
        return None
    user = administrators.filter(username=USERNAME).first()
    arguments = user and [urlsafe_base64_encode(str(user.pk).encode()), default_token_generator.make_token(user)]
    return reverse("first-login", args=arguments) if arguments else None
