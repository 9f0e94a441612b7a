"""The home, the database, the files and the log."""

import os
from typing import Any

import dj_database_url

from docpipe import config
from docpipe.settings.apps import OWN_APPS
from runtime import home
from runtime.errors import ConfigError
from runtime.postgres import cluster

CONFIG = config.load()
HOME = CONFIG.home
try:
    home.create(HOME)
except OSError as error:
    raise ConfigError(f"{error.filename}: {error.strerror}. DOCPIPE_HOME must be a writable folder.") from None

CLUSTER = None if CONFIG.database_url else cluster.Cluster(HOME)
_database: dict[str, Any]
if CLUSTER:
    _database = {"HOST": str(CLUSTER.socket_folder), "PORT": 5432, "NAME": cluster.DATABASE, "USER": cluster.USER}
else:
    try:
        _database = dict(dj_database_url.parse(CONFIG.database_url or ""))
    except ValueError:
        raise ConfigError("database_url is no valid URL. Percent-encode any @, /, # or ? in its password.") from None
_database.setdefault("OPTIONS", {})
_is_worker = os.environ.get("DOCPIPE_PREPARES") == "yes"
if _is_worker:  # Planning a document's statements costs as much as running them.
    _database["OPTIONS"] |= {"server_side_binding": True, "prepare_threshold": 1}
# A worker notices a restart of the database by itself, and nothing else breaks a connection on a local socket.
_database["CONN_HEALTH_CHECKS"] = not (_is_worker and CLUSTER)
DATABASES = {"default": _database | {"ENGINE": "django.db.backends.postgresql"}}
if not os.environ.get("DOCPIPE_FORKS"):  # django-q2 forks, and a pool's connections must not be inherited.
    _pool = {"min_size": 1, "max_size": CONFIG.cores + 8, "timeout": 20}
    _database["OPTIONS"]["pool"] = _pool
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
STORAGES = {
    "default": CONFIG.store.for_django(HOME),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

_level = CONFIG.log_level.upper()
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"()": "docpipe.logs.ContentFreeFormatter", "fmt": "%(asctime)s %(name)s: %(message)s"},
        "json": {"()": "docpipe.logs.JsonFormatter"},
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": CONFIG.log_format, "level": _level}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        # Only docpipe's own say more than warnings: a library's chatter holds addresses, keys and documents.
        **{name: {"level": _level} for name in (*OWN_APPS, "runtime")},
        "psycopg": {"level": "CRITICAL"},  # The worker reports a lost database once, not per connection.
        "urllib3": {"level": "ERROR"},  # Its warnings quote a server's answer.
    },
}
