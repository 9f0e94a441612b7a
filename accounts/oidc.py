"""Logging in through an OpenID provider. It is imported only where one is configured."""

import logging
import secrets
from typing import Any

from allauth.socialaccount import views as social
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.providers.oauth2.client import OAuth2Error
from allauth.socialaccount.providers.openid_connect import views
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext as _
from requests import RequestException

PROVIDER = "oidc"

log = logging.getLogger(__name__)


class Provider(OpenIDConnectProvider):
    def redirect(self, request: HttpRequest, process: str, **options: Any) -> HttpResponse:
        """Send a nonce, without which some providers refuse a login. allauth keeps it in the login's state."""
        options["nonce"] = options.setdefault("auth_params", {})["nonce"] = secrets.token_urlsafe()
        return super().redirect(request, process, **options)


class Adapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> None:
        claims = sociallogin.account.extra_data.get("id_token")
        if claims and claims.get("nonce") != sociallogin.state.get("nonce"):
            raise OAuth2Error("The ID token belongs to another login.")

    def on_authentication_error(self, request: HttpRequest, provider: Any, **failure: Any) -> None:
        """Log the cause, since the page says only that the login failed."""
        cause = failure["exception"] or request.GET.get("error") or "it began in another browser, or too long ago"
        log.warning("A login through the OpenID provider failed: %r", cause)


def login(request: HttpRequest, provider_id: str) -> HttpResponse:
    try:
        return views.login(request, provider_id)
    except RequestException as error:
        log.warning("The OpenID provider cannot be reached: %s", error)
        messages.error(request, _("The identity provider cannot be reached. Try again later."))
        return redirect("login")


urlpatterns = [
    path("login/", login, {"provider_id": PROVIDER}, "openid_connect_login"),
    path("callback/", views.callback, {"provider_id": PROVIDER}, "openid_connect_callback"),
    path("cancelled/", social.login_cancelled, name="socialaccount_login_cancelled"),
]
