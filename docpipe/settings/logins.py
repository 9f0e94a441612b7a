"""django-allauth, and what serving under a public name adds."""

import os
from urllib.parse import urlsplit

from docpipe.settings.base import CONFIG

# Importing them would slow the commands that nobody logs in to.
HAS_PAGES = os.environ.get("DOCPIPE_LOGINS") != "no"
LOGIN_APPS = ["allauth", "allauth.account", "allauth.mfa"] if HAS_PAGES else []
# In the database, so that all web servers count failed logins together.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "login_attempts",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}
ACCOUNT_ADAPTER = "accounts.adapters.AccountAdapter"
ACCOUNT_RATE_LIMITS = {"login": None, "login_failed": "30/m/ip,5/5m/key"}
ACCOUNT_AUTHENTICATED_LOGIN_REDIRECTS = ACCOUNT_UNIQUE_EMAIL = False
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = MFA_ALLOW_UNVERIFIED_EMAIL = True
MFA_TOTP_ISSUER = "docpipe"
MFA_TOTP_TOLERANCE = 1
REQUIRE_TWO_FACTOR = CONFIG.require_two_factor

if CONFIG.oidc and LOGIN_APPS:
    LOGIN_APPS += ["allauth.socialaccount", "allauth.socialaccount.providers.openid_connect"]
    _client = {"client_id": CONFIG.oidc.client_id, "secret": CONFIG.oidc.client_secret.get_secret_value()}
    _server = {"server_url": CONFIG.oidc.url.rstrip("/"), "token_auth_method": CONFIG.oidc.token_auth_method}
    _app = {"provider_id": "oidc", "name": CONFIG.oidc.name, "settings": _server, **_client}
    _provider = {"APPS": [_app], "OAUTH_PKCE_ENABLED": True, "provider_class": "accounts.oidc.Provider"}
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": _provider}
    SOCIALACCOUNT_ADAPTER = "accounts.oidc.Adapter"
    SOCIALACCOUNT_LOGIN_ON_GET = True  # The pages' policy lets no form lead to another host.

if CONFIG.public_url:
    ALLAUTH_TRUSTED_PROXY_COUNT = 1
if urlsplit(CONFIG.public_url or "").scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    SECURE_SSL_HOST = urlsplit(CONFIG.public_url or "").netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SILENCED_SYSTEM_CHECKS = ["security.W021"]  # Entering the browsers' preload list is for the domain's owner.
