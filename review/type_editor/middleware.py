"""Lets a request ask the database for the stored types at most once."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from extraction import schemas

Handler = Callable[[HttpRequest], HttpResponse]


def pinned_schemas(get_response: Handler) -> Handler:
    return schemas.pinned()(get_response)
