"""Gives every error of the API the same shape, whoever raised it."""

from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any

from django.http import HttpRequest, HttpResponseBase, JsonResponse
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError

PREFIX = "/api/v1/"
CODES = {
    400: "malformed",
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    409: "conflict",
    413: "too_large",
    422: "invalid",
    503: "unavailable",
}
View = Callable[[HttpRequest], HttpResponseBase]


def error(status: int, detail: str) -> JsonResponse:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    return JsonResponse({"code": CODES.get(status, "server_error"), "detail": detail}, status=status, headers=headers)


def handle_in(api: NinjaAPI) -> None:
    def answer(request: HttpRequest, raised: Any) -> JsonResponse:
        return error(raised.status_code, str(raised)) if isinstance(raised, HttpError) else error(422, _explain(raised))

    api.add_exception_handler(HttpError, answer)
    api.add_exception_handler(ValidationError, answer)


def refusing_unknown_parameters(operation: Any) -> Callable[..., Any]:
    """Make an operation refuse unknown parameters. A misspelt filter would otherwise widen the answer."""
    queries = [model for model in operation._ninja_operation.models if model.__ninja_param_source__ == "query"]
    known = [name for model in queries for name in model.__ninja_flatten_map__]

    @wraps(operation)
    def checked(request: HttpRequest, **arguments: Any) -> Any:
        if any(name not in known or len(values) > 1 for name, values in request.GET.lists()):
            raise HttpError(422, f"The query takes only these, each once: {', '.join(known) or 'nothing'}.")
        return operation(request, **arguments)

    return checked


def one_shape(get_response: View) -> View:
    """A middleware for the errors that Django answers itself: an unknown path or method, a broken body, a crash."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        is_error = response.status_code >= 400 and request.path.startswith(PREFIX)
        if not is_error or isinstance(response, JsonResponse):
            return response
        shaped = error(response.status_code, f"{HTTPStatus(response.status_code).description}.")
        if "Allow" in response:
            shaped["Allow"] = response["Allow"]
        vars(shaped)["_has_been_logged"] = getattr(response, "_has_been_logged", False)
        return shaped

    return middleware


def _explain(raised: ValidationError) -> str:
    """Say where a request is invalid and why. The values are left out, as they may be a document's."""
    places = (".".join(str(part) for part in problem["loc"][1:]) for problem in raised.errors)
    return "; ".join(f"{place}: {problem['msg']}" for place, problem in zip(places, raised.errors[:5], strict=False))
