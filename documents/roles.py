"""Roles say what a user may do; a collection's groups say to which documents. Each role is a Django group."""

from enum import StrEnum

from django.contrib.auth.models import AnonymousUser, User


class Role(StrEnum):
    UPLOADER = "uploader"
    REVIEWER = "reviewer"
    AUDITOR = "auditor"
    PRIVACY = "privacy"
    ADMIN = "admin"


class Action(StrEnum):
    UPLOAD = "upload"
    READ = "read"
    CORRECT = "correct"
    ERASE = "erase"
    OPERATE = "operate"


ALLOWED = {
    Role.UPLOADER: {Action.UPLOAD},
    Role.REVIEWER: {Action.UPLOAD, Action.READ, Action.CORRECT},
    Role.AUDITOR: {Action.READ},
    Role.PRIVACY: {Action.READ, Action.ERASE},
    Role.ADMIN: set(Action),
}


def roles_of(user: User | AnonymousUser) -> set[Role]:
    if not user.is_active:
        return set()
    if user.is_superuser:
        return {Role.ADMIN}
    if "_roles" not in vars(user):  # Asked many times in a request, which has its own user object.
        vars(user)["_roles"] = {Role(group.name) for group in user.groups.filter(name__in=list(Role))}
    return vars(user)["_roles"]


def may(user: User | AnonymousUser, action: Action) -> bool:
    return any(action in ALLOWED[role] for role in roles_of(user))
