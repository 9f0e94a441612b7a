"""Setting up a second factor, and demanding one of every login if `require_two_factor` is on."""

from collections.abc import Callable
from typing import Any

from allauth.account.authentication import get_authentication_records
from allauth.mfa.models import Authenticator
from allauth.mfa.totp import views as totp
from django.conf import settings
from django.contrib.auth import logout
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse

from runtime.security import POLICY

SET_UP_HERE = "set_up_second_factor"  # A key in the session.
PAGES_FOR_SETTING_UP = ("mfa_activate_totp", "account_reauthenticate", "login", "logout", "set_language")


class ActivateView(totp.ActivateTOTPView):
    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        response = super().dispatch(request, *args, **kwargs)
        response["Content-Security-Policy"] = POLICY.replace("img-src 'self'", "img-src 'self' data:")  # Its QR code.
        return response

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        app = Authenticator.objects.get(user=self.request.user, type=Authenticator.Type.TOTP)
        app.wrap().validate_code(form.cleaned_data["code"])  # Spends the code, which activating does not.
        self.request.session[SET_UP_HERE] = True
        return response


def required(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Middleware that sends whoever has no second factor to set one up, and ends sessions that never showed theirs."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not settings.REQUIRE_TWO_FACTOR or not request.user.is_authenticated:
            return get_response(request)
        if not Authenticator.objects.filter(user=request.user, type=Authenticator.Type.TOTP).exists():
            is_setting_up = request.path in map(reverse, PAGES_FOR_SETTING_UP)
            return get_response(request) if is_setting_up else redirect("mfa_activate_totp")
        if not _showed_second_factor(request):
            logout(request)
            return redirect_to_login(request.get_full_path())
        return get_response(request)

    return middleware


def _showed_second_factor(request: HttpRequest) -> bool:
    methods = {record["method"] for record in get_authentication_records(request, request.user)}
    return "mfa" in methods or SET_UP_HERE in request.session
