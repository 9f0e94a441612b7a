"""Logging in, through django-allauth: throttled, with a second factor or OpenID Connect.

See docs/operators/logins.md.
"""

from typing import Any

from allauth.account import forms
from allauth.account import views as account
from django.conf import settings
from django.contrib.auth.views import LogoutView
from django.urls import include, path

from accounts import two_factor


class LoginForm(forms.LoginForm):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["login"].widget.attrs["autofocus"] = True
        for field in self.fields.values():
            field.widget.attrs.pop("placeholder", None)

    def add_prefix(self, name: str) -> str:
        """Call the login field `username`, as Django's own form does, for password managers and scripts."""
        return "username" if name == "login" else name


class LoginView(account.LoginView):
    template_name = "registration/login.html"
    extra_context = {"provider": settings.CONFIG.oidc and settings.CONFIG.oidc.name}

    def get_form_class(self) -> type[LoginForm]:
        return LoginForm


# Only these of allauth's pages: nobody signs up, and docpipe sends no mail.
urlpatterns = [
    *(path("login/", LoginView.as_view(), name=name) for name in ("login", "account_login")),
    *(path("logout/", LogoutView.as_view(), name=name) for name in ("logout", "account_logout")),
    path("account/inactive/", account.account_inactive, name="account_inactive"),
    path("account/reauthenticate/", account.reauthenticate, name="account_reauthenticate"),
    path("account/2fa/totp/activate/", two_factor.ActivateView.as_view()),
    path("account/2fa/", include("allauth.mfa.urls")),
]
if settings.CONFIG.oidc:
    urlpatterns.append(path("account/oidc/", include("accounts.oidc")))
