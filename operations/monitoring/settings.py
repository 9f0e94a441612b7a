"""How alerts are configured."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, HttpUrl, PositiveFloat, SecretStr, model_validator

from documents.intake.sources import LOOPBACK

Address = Annotated[str, Field(pattern=r"^[^@\s]+@[^@\s]+$")]


class Relay(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    host: str
    port: int | None = Field(default=None, ge=1, le=65535)
    security: Literal["tls", "starttls", "none"] = "starttls"
    ca_file: Path | None = None
    user: str = ""
    password: SecretStr = SecretStr("")
    sender: Address
    to: list[Address] = Field(min_length=1)

    @model_validator(mode="after")
    def _keep_the_password_off_the_wire(self) -> Self:
        if self.security == "none" and self.user and self.host not in LOOPBACK:
            raise ValueError('with security = "none", only a server on this machine gets a login')
        return self


class Alerts(BaseModel):
    model_config = ConfigDict(extra="forbid")

    mail: Relay | None = None
    webhook_url: HttpUrl | None = None
    stalled_minutes: PositiveFloat = 15
    free_gb: PositiveFloat | None = None
