"""Issues API tokens, and finds the account behind one."""

import hashlib
import secrets
from datetime import timedelta
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from api.models import Token
from documents.roles import Role, act_as, group_of, roles_by_group

PREFIX = "docpipe_"  # So that secret scanners and people know one when they see it.
SUPERUSER = "superuser"
USE_NOTED_EVERY = timedelta(minutes=5)


@transaction.atomic
def issue(name: str, role: Role, *, form_key: UUID | None = None) -> tuple[Token, str]:
    """Return a new token and its secret, which cannot be had again.

    An account that has to be created gets the role. An existing one is not changed, since a person may log in to it.
    """
    if not (user := User.objects.filter(username=name).first()):
        user = User.objects.create_user(name)
        user.groups.add(group_of(role))
    rights, secret = _rights_of(user), PREFIX + secrets.token_urlsafe(32)
    token = Token.objects.create(
        user=user,
        role=role,
        rests_on=[role] if role in rights else sorted(rights),
        form_key=form_key,
        digest=_digest(secret),
        beginning=secret[: len(PREFIX) + 4],
    )
    return token, secret


def revoke(tokens: QuerySet[Token]) -> int:
    return tokens.filter(revoked_at=None).update(revoked_at=timezone.now())


def bearer_of(secret: str) -> User | None:
    """Return the token's account with the token's role and no other, unless the token has stopped working."""
    tokens = Token.objects.filter(digest=_digest(secret), revoked_at=None, user__is_active=True)
    token = tokens.select_related("user").first()
    if not token or not _rights_of(token.user).issuperset(token.rests_on):
        return None
    if not token.used_at or timezone.now() - token.used_at > USE_NOTED_EVERY:
        Token.objects.filter(pk=token.pk).update(used_at=timezone.now())
    act_as(token.user, Role(token.role))
    return token.user


def _rights_of(user: User) -> set[str]:
    return {*roles_by_group(user), *([SUPERUSER] if user.is_superuser else [])}


def _digest(secret: str) -> str:
    """Hash a token's secret. A fast hash will do, because the secret is 256 random bits."""
    return hashlib.sha256(secret.encode()).hexdigest()
