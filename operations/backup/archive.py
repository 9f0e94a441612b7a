"""What a backup holds, and how PostgreSQL's own programs reach the database."""

import os
import shutil
import subprocess
from datetime import datetime
from typing import Any, Literal

from django.conf import settings
from django.db import connection
from pydantic import BaseModel

from runtime.postgres import programs

MANIFEST, DUMP, LEDGER, FILES, HOME = "manifest.json", "database.sql", "erasures.jsonl", "files/", "home/"
HOME_FOLDERS = ("schemas", "model")  # The home's own document types, and what `train` has learned.
CHUNK_BYTES = 2**20


class BackupError(Exception):
    """A backup cannot be written or restored. The message gives the cause and the fix."""


class Manifest(BaseModel):
    format: Literal["docpipe backup 1"] = "docpipe backup 1"
    made_at: datetime
    database_schema: str
    migrations: list[tuple[str, str]]
    documents: int = 0
    deleted_meanwhile: list[str] = []  # The dump has their rows, but their files had gone before their turn.
    without_original: list[str] = []


def start(program: str, *arguments: str, **streams: Any) -> subprocess.Popen[bytes]:
    """Starts psql or pg_dump on docpipe's database."""
    command, environment = connection.client.settings_to_cmd_args_env(connection.settings_dict, arguments)
    if settings.CLUSTER or not (path := shutil.which(program)):
        path = str((settings.CLUSTER.programs if settings.CLUSTER else programs.find()) / program)
    return subprocess.Popen([path, "--no-password", *command[1:]], env=os.environ | (environment or {}), **streams)
