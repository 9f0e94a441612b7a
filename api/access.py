"""Who may call an operation, and which filing a hash means to them."""

from typing import Annotated

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection
from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Path, Query, Router
from ninja.errors import HttpError
from ninja.security import HttpBearer

from api import errors, tokens
from documents import access_log
from documents.appliances.results import Text
from documents.models import Arrival, Filing
from documents.roles import Action, may

FORM_BYTES = 2**16  # Room for what a request holds besides its file.

Hash = Annotated[str, Path(pattern="^[0-9a-fA-F]{64}$", description="The SHA-256 of the original bytes")]
In = Annotated[Text, Query("", description="Needed only when you can see the document in several collections")]


class Needs(HttpBearer):
    """An operation's declared rule: a token whose role allows one of these actions. Checked before the body is read."""

    def __init__(self, *actions: Action) -> None:
        super().__init__()
        self.actions = actions

    def __call__(self, request: HttpRequest) -> User:
        if not (user := super().__call__(request)):
            raise HttpError(401, "Send a valid token as `Authorization: Bearer TOKEN`. `docpipe token` makes one.")
        if not any(may(user, action) for action in self.actions):
            raise HttpError(403, f"This token's role may not {' or '.join(self.actions) or 'do this'}.")
        length = request.headers.get("Content-Length", "")
        size = int(length) if length.isdecimal() else 0
        if size > settings.MAX_FILE_BYTES + FORM_BYTES:
            raise HttpError(413, f"The limit for a file is {settings.MAX_FILE_BYTES // 2**20} MB.")
        if size > FORM_BYTES:
            connection.close()  # It serves other requests while a slow client sends its file.
        request.user = user
        return user

    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        return tokens.bearer_of(token.strip())


READ, ANY_ROLE = Needs(Action.READ), Needs(Action.READ, Action.UPLOAD)
# One for all operations, since those on one path must share theirs. One that declares no rule refuses everyone.
router = Router(auth=Needs(), tags=["One document"], by_alias=True)
router.add_decorator(errors.refusing_unknown_parameters)


def visible(request: HttpRequest) -> QuerySet[Filing]:
    return Filing.objects.visible_to(request.user)


def filing_of(request: HttpRequest, sha256: str, collection: str) -> Filing:
    if not (filing := filing_if_any(request, sha256, collection)):
        raise not_found()
    return filing


def filing_if_any(request: HttpRequest, sha256: str, collection: str) -> Filing | None:
    filings = visible(request).filter(document=sha256.lower()).select_related("document", "collection")
    found = list(filings.filter(collection__name=collection) if collection else filings)
    refuse_several([filing.collection.name for filing in found])
    access_log.viewed(*found)
    return found[0] if found else None


def refuse_several(collections: list[str]) -> None:
    if len(collections) > 1:
        names = ", ".join(sorted(collections))
        raise HttpError(409, f"This document is in several collections. Name one as `collection`: {names}.")


def refusals_of(request: HttpRequest, sha256: str, collection: str) -> QuerySet[Arrival]:
    """Return the arrivals of a file that was refused at the door, and so has no filing."""
    arrivals = Arrival.objects.visible_to(request.user).filter(sha256=sha256.lower(), filing=None)
    return arrivals.filter(collection__name=collection) if collection else arrivals


def not_found() -> HttpError:
    """Return the 404 for a document, which is the same whether it does not exist or is someone else's."""
    return HttpError(404, "There is no such document.")
