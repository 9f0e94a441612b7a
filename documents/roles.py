"""Roles say what a user may do; a collection's groups say to which documents. Each role is a Django group."""

from enum import StrEnum

from django.contrib.auth.models import AnonymousUser, Group, User


class Role(StrEnum):
    UPLOADER = "uploader"
    REVIEWER = "reviewer"
    APPROVER = "approver"
    AUDITOR = "auditor"
    PRIVACY = "privacy"
    ADMIN = "admin"


class Action(StrEnum):
    UPLOAD = "upload"
    READ = "read"
    CORRECT = "correct"
    APPROVE = "approve"
    ERASE = "erase"
    OPERATE = "operate"


ALLOWED = {
    Role.UPLOADER: {Action.UPLOAD},
    Role.REVIEWER: {Action.UPLOAD, Action.READ, Action.CORRECT},
    Role.APPROVER: {Action.APPROVE},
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
        vars(user)["_roles"] = roles_by_group(user)
    return vars(user)["_roles"]


def roles_by_group(user: User) -> set[Role]:
    """Return the roles whose groups the user is in, whether or not the account is active or a superuser."""
    return {Role(group.name) for group in user.groups.filter(name__in=list(Role))}


def group_of(role: Role) -> Group:
    """Return the role's group. It has the role's name, which the admin does not let anyone change."""
    return Group.objects.get(name=role)


def act_as(user: User, role: Role) -> None:
    """Give this user object that role and no other, as a token does. It must not be saved afterwards."""
    user.is_superuser, vars(user)["_roles"] = False, {role}


def may(user: User | AnonymousUser, action: Action) -> bool:
    return any(action in ALLOWED[role] for role in roles_of(user))
