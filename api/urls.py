from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from ninja import NinjaAPI

from api import (
    booking,  # noqa: F401 (they add their operations to the router)
    deciding,  # noqa: F401 (they add their operations to the router)
    documents,  # noqa: F401 (they add their operations to the router)
    errors,
    lists,  # noqa: F401 (they add their operations to the router)
)
from api.access import router
from runtime.security import POLICY

api = NinjaAPI(
    title="docpipe",
    version="1",
    description="Documents in, typed rows out. `docpipe token NAME --role ROLE` prints a token.",
    urls_namespace="api",
    docs_url=None,
)
errors.handle_in(api)
api.add_router("", router)


def reference(request: HttpRequest) -> HttpResponse:
    """Show the API's reference. It needs no login, because it is the same in every installation."""
    response = render(request, "api/reference.html")
    response["Content-Security-Policy"] = POLICY.replace("img-src 'self'", "img-src 'self' data: blob:")
    return response


urlpatterns = [path("docs", reference, name="api-docs"), path("", api.urls)]
