"""A store in a bucket of an S3-compatible server."""

import errno
import logging
import shutil
import tempfile
import threading
from collections.abc import Iterator
from http import HTTPStatus
from typing import IO, Any

from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.conf import settings
from django.core.files import File
from storages.backends.s3 import S3Storage
from urllib3.exceptions import HTTPError

LARGEST_PUT = 5 * 2**30
NO_VERSIONS_LISTED = (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_IMPLEMENTED)  # No permission, or no support.

log = logging.getLogger(__name__)


class BucketStorage(S3Storage):
    errors = (OSError, BotoCoreError, ClientError, Boto3Error, HTTPError)

    def __init__(self, **options: Any) -> None:
        client = Config(
            s3={"addressing_style": "path"},
            signature_version="s3v4",
            connect_timeout=5,
            read_timeout=30,
            retries={"mode": "standard", "total_max_attempts": 2},  # The queue does the waiting.
            max_pool_connections=64,
            proxies={},  # A proxy in the environment would get to see documents.
            defaults_mode="legacy",  # With `auto` in the environment, boto3 would ask the cloud's metadata address.
            request_checksum_calculation="when_required",  # Not every server knows the newer checksums.
            response_checksum_validation="when_required",
        )
        # In one request, since the parts of a killed upload would stay where no listing shows them.
        transfer = TransferConfig(multipart_threshold=LARGEST_PUT, use_threads=False)
        super().__init__(client_config=client, transfer_config=transfer, session_profile=None, **options)
        self.security_token, self._connecting = None, threading.Lock()

    def __str__(self) -> str:
        return f"bucket {self.bucket_name}"

    @property
    def connection(self) -> Any:
        """Return the one connection that all threads share.

        django-storages would make one per thread, of megabytes each.
        """
        with self._connecting:
            if "_connection" not in vars(self):
                self._connection = super().connection
        return self._connection

    def reach(self) -> None:
        self.connection.meta.client.list_objects_v2(Bucket=self.bucket_name, Prefix=self.location, MaxKeys=1)

    def cause(self, error: BaseException) -> str:
        """Describe an error without its own text, in which a server may repeat the key and the signature."""
        if isinstance(refusal := error if isinstance(error, ClientError) else error.__context__, ClientError):
            return f"the server answers {refusal.response['Error'].get('Code', '')[:50]}"
        return (isinstance(error, OSError) and error.strerror) or type(error).__name__

    def walk(self, folder: str) -> Iterator[str]:
        prefix = self._normalize_name(f"{folder}/")
        pages = self.connection.meta.client.get_paginator("list_objects_v2")
        for page in pages.paginate(Bucket=self.bucket_name, Prefix=prefix):
            keys = (entry["Key"] for entry in page.get("Contents", ()))
            yield from (f"{folder}/{key.removeprefix(prefix)}" for key in keys if not key.endswith("/"))

    def touch(self, name: str) -> None:
        self.bucket.Object(self._normalize_name(name)).put(Body=b"")

    def delete_folder(self, folder: str) -> None:
        """Delete the earlier versions and deletion marks that a bucket with versioning keeps below a folder."""
        try:
            versions = list(self.bucket.object_versions.filter(Prefix=self._normalize_name(f"{folder}/")))
        except ClientError as error:
            if error.response["ResponseMetadata"]["HTTPStatusCode"] not in NO_VERSIONS_LISTED:
                raise
            log.warning("The bucket does not list versions. If it keeps any, those of %s stay.", folder)
            return
        for version in versions:
            version.delete()

    def download(self, name: str, target: IO[bytes]) -> None:
        with self._ask("get_object", name)["Body"] as body:
            shutil.copyfileobj(body, target, 2**20)

    def version(self, name: str) -> str:
        return "".join(filter(str.isalnum, self._ask("head_object", name)["ETag"]))

    def keeps_deleted_files(self) -> bool:
        return self.connection.BucketVersioning(self.bucket_name).status == "Enabled"

    def _open(self, name: str, mode: str = "rb") -> File:
        """Download an object into a nameless file, so that a lost server is noticed before a response begins."""
        file = tempfile.SpooledTemporaryFile(4 * 2**20, dir=str(settings.SCRATCH))  # noqa: SIM115
        self.download(name, file)
        file.seek(0)
        return File(file, name)

    def _ask(self, operation: str, name: str) -> Any:
        try:
            ask = getattr(self.connection.meta.client, operation)
            return ask(Bucket=self.bucket_name, Key=self._normalize_name(name))
        except ClientError as error:
            if error.response["ResponseMetadata"]["HTTPStatusCode"] == 404:
                raise FileNotFoundError(errno.ENOENT, "The store has no such file", name) from None
            raise
