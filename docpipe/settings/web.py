"""The pages, the admin and the API."""

from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

from docpipe import config
from docpipe.settings.apps import OWN_APPS
from docpipe.settings.base import CONFIG, HOME
from docpipe.settings.logins import HAS_PAGES, LOGIN_APPS
from runtime import home

DEBUG = False
SECRET_KEY = CONFIG.secret_key or home.secret_key(HOME)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", CONFIG.host]
if CONFIG.public_url:
    _public = urlsplit(CONFIG.public_url)
    ALLOWED_HOSTS.append(_public.hostname or "")
    CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"]
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _public.scheme == "https"

INSTALLED_APPS = [
    *OWN_APPS,
    "django.contrib.admin" if HAS_PAGES else "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.postgres",
    *(["django_q"] if HAS_PAGES else []),  # It is slow to import, and only `serve` has schedules.
    "simple_history",
    *LOGIN_APPS,
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "runtime.security.content_security",
    "api.errors.one_shape",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "accounts.two_factor.required",
    "simple_history.middleware.HistoryRequestMiddleware",
    "review.type_editor.middleware.pinned_schemas",
]
ROOT_URLCONF = "docpipe.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [config.ROOT / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "review.access.permissions",
                "review.extension_points.for_templates",
            ]
        },
    }
]
FILE_UPLOAD_HANDLERS = ["documents.intake.uploads.NamelessUpload"]
WEB_THREADS = 32  # In each process. Uploads that wait for their result may hold three quarters of them.
STATIC_URL = "/static/"
# Swagger UI, from django-ninja. As an installed app, that would be imported by every command.
STATICFILES_DIRS = [Path(str(getattr(find_spec("ninja"), "origin", ""))).with_name("static")]
WHITENOISE_USE_FINDERS = True  # Served from the installed packages, so there is nothing to collect.
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "/"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("de", "Deutsch")]
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
TIME_ZONE = CONFIG.time_zone.key
