"""Issues API tokens, and finds the account behind one."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import Group, User
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from docpipe.models import Token
from documents.roles import Role

PREFIX = "docpipe_"  # So that secret scanners and people know one when they see it.
USE_NOTED_EVERY = timedelta(minutes=5)


@transaction.atomic
def issue(name: str, role: Role) -> tuple[Token, str]:
    """Creates the account if need be and gives it the role. The secret cannot be had again."""
    user = User.objects.filter(username=name).first() or User.objects.create_user(name)
    user.groups.add(Group.objects.get(name=role))
    secret = PREFIX + secrets.token_urlsafe(32)
    token = Token.objects.create(user=user, role=role, digest=_digest(secret), beginning=secret[: len(PREFIX) + 4])
    return token, secret


def revoke(tokens: QuerySet[Token]) -> int:
    return tokens.filter(revoked_at=None).update(revoked_at=timezone.now())


def bearer_of(secret: str) -> User | None:
    """The token's account, with the token's role and no other, for as long as the account has that role."""
    groups = User.groups.through.objects.filter(user=OuterRef("user"), group__name=OuterRef("role"))
    tokens = Token.objects.filter(Exists(groups), digest=_digest(secret), revoked_at=None, user__is_active=True)
    try:
        token = tokens.select_related("user").get()
    except Token.DoesNotExist:
        return None
    if not token.used_at or timezone.now() - token.used_at > USE_NOTED_EVERY:
        Token.objects.filter(pk=token.pk).update(used_at=timezone.now())
    user = token.user
    user.is_superuser, vars(user)["_roles"] = False, {Role(token.role)}  # What `roles_of` goes by. Never saved.
    return user


def _digest(secret: str) -> str:
    """A fast hash will do: the secret is 256 random bits."""
    return hashlib.sha256(secret.encode()).hexdigest()
