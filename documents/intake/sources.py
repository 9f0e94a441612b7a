"""The settings of watch folders and mailboxes."""

from pathlib import Path
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, SecretStr, model_validator

LOOPBACK = ("localhost", "127.0.0.1", "::1")


class _Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class WatchFolder(_Settings):
    path: Path
    collection: str = "inbox"  # For the files at its top. A subfolder names its own.
    quiet_seconds: float = Field(default=3, gt=0)  # How long a file that opens must stay unchanged.
    page_seconds: float = Field(default=20, gt=0)  # The same for a PDF or TIFF, to which a scanner may add a page.
    patience_seconds: float = Field(default=120, gt=0)  # How long one that does not open is waited for.

    @model_validator(mode="after")
    def _follow_quiet_seconds(self) -> Self:
        """Use `quiet_seconds` for scans too, if it is set and `page_seconds` is not."""
        if self.model_fields_set & {"quiet_seconds", "page_seconds"} == {"quiet_seconds"}:
            self.page_seconds = self.quiet_seconds
        return self


class OAuth(_Settings):
    token_url: str = Field(pattern=r"^https?://[^/\s]+")
    client_id: str
    client_secret: SecretStr = SecretStr("")
    refresh_token: SecretStr | None = None  # Without one, the client's own credentials are the grant.
    scope: str = ""

    @model_validator(mode="after")
    def _keep_secrets_off_the_wire(self) -> Self:
        if not self.token_url.startswith("https:") and urlsplit(self.token_url).hostname not in LOOPBACK:
            raise ValueError("token_url must start with https://")
        return self


class MailAccount(_Settings):
    host: str
    port: int | None = Field(None, ge=1, le=65535)
    security: Literal["tls", "starttls", "none"] = "tls"
    ca_file: Path | None = None
    user: str
    password: SecretStr | None = None
    oauth: OAuth | None = None
    folder: str = "INBOX"
    collection: str = "inbox"

    @model_validator(mode="after")
    def _can_log_in_safely(self) -> Self:
        if (self.password is None) == (self.oauth is None):
            raise ValueError("give either password or oauth")
        if self.security == "none" and self.host not in LOOPBACK:
            raise ValueError('security = "none" is only for a server on this machine')
        return self
