"""Answers 503 when the store, a disk or the database is the cause, so that clients know to try again."""

import sys

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views import defaults

from api import errors
from documents.storage import files

RETRY_SECONDS = 30


def server_error(request: HttpRequest) -> HttpResponse:
    """Answer 503 for an outage, and 500 otherwise.

    As Django's last resort it also sees what fails in a middleware, as an upload to a full disk does.
    """
    error = sys.exception()
    if isinstance(error, files.Outage) or (isinstance(error, OSError) and error.errno in files.NO_SPACE):
        text = _("The file store is full or cannot be reached. Try again later.")
    elif isinstance(error, OperationalError | InterfaceError):
        text = _("The database does not answer. Try again later.")
    else:
        return defaults.server_error(request)
    is_api = request.path.startswith(errors.PREFIX)
    response = errors.error(503, text) if is_api else HttpResponse(text, "text/plain; charset=utf-8", 503)
    response["Retry-After"] = RETRY_SECONDS
    return response
