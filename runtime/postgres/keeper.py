"""Starts the private cluster again when it has gone."""

import logging
from contextlib import suppress

import psycopg
from django.conf import settings
from django.db import connection

from runtime.postgres.programs import PostgresError

log = logging.getLogger(__name__)


class ClusterKeeper:
    """Watches the cluster through one open session, since each new one would cost PostgreSQL a process."""

    def __init__(self) -> None:
        self._session: psycopg.Connection | None = None
        self._is_down = False

    def look(self) -> None:
        if not settings.CLUSTER:
            return
        with suppress(psycopg.Error):
            if self._session and self._session.execute(""):
                return
        try:
            settings.CLUSTER.ensure_running()
            self._session = psycopg.connect(**connection.get_connection_params(), autocommit=True)
            self._is_down = False
        except (PostgresError, psycopg.Error, OSError) as error:  # A full disk, say, which someone will clear.
            if not self._is_down:
                log.warning("The database is down; trying again. %s", error)
            self._is_down = True
