"""How the store is configured. See docs/operators/deployment.md."""

from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, SecretStr, model_validator


class Store(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    folder: Path | None = None
    url: str | None = Field(default=None, pattern=r"^https?://([A-Za-z0-9.-]+|\[[0-9a-fA-F:]+\])(:\d+)?/?$")
    bucket: str | None = Field(default=None, pattern=r"^[\w.-]+$", min_length=3, max_length=63)
    prefix: str = Field(default="", pattern=r"^([\w-]+/)*[\w-]*$")
    region: str = Field(default="us-east-1", pattern=r"^[A-Za-z0-9-]+$")
    access_key: str = Field(default="", pattern=r"^[!-~]*$")
    secret_key: SecretStr = SecretStr("")
    instance_role: bool = False
    ca_file: Path | None = None

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        keys = [self.access_key, self.secret_key.get_secret_value()]
        if self.model_fields_set <= {"folder"}:
            return self
        if self.folder or not (self.url and self.bucket):
            raise ValueError("give either a folder, or a url and a bucket")
        # Given no keys, boto3 goes looking for some, in the end at the cloud's metadata address.
        if any(keys) if self.instance_role else not all(keys):
            raise ValueError("give either access_key and secret_key, or instance_role = true")
        return self

    def location(self, home: Path) -> Path:
        return home / (self.folder or Path("files")).expanduser()

    def for_django(self, home: Path) -> dict[str, Any]:
        if not self.url:
            return {"BACKEND": "documents.storage.folder.FolderStorage", "OPTIONS": {"location": self.location(home)}}
        options = {
            "endpoint_url": self.url,
            "bucket_name": self.bucket,
            "location": self.prefix.strip("/"),
            "region_name": self.region,
            "access_key": self.access_key or None,
            "secret_key": self.secret_key.get_secret_value() or None,
            "verify": self.ca_file and str(home / self.ca_file.expanduser()),
        }
        return {"BACKEND": "documents.storage.bucket.BucketStorage", "OPTIONS": options}
