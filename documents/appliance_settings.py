"""The settings of an appliance, and the command line that is built from them."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PositiveFloat, PositiveInt

from documents.appliances.served.serving import Serving
from documents.specs import ApplianceSpec
from runtime.errors import ConfigError

ROOT = Path(__file__).resolve().parent.parent
SERVED = ("granite_docling", "paddleocr_vl", "unlimited_ocr", "llm")  # These need a model server.
GRACE = 10  # Extra seconds, so that the request to a slow server times out first and costs no attempt.
Url = Annotated[str, Field(pattern=r"^https?://[^/\s]+")]
Urls = Annotated[list[Url], BeforeValidator(lambda urls: urls.split(",") if isinstance(urls, str) else urls)]


def shipped_module(kind: str) -> str | None:
    """Return the module of an appliance that comes with docpipe."""
    name = kind.lower().replace("-", "_")
    apps = ("documents", "extraction") if name.isidentifier() else ()
    return next((f"{app}.appliances.{name}" for app in apps if (ROOT / app / f"appliances/{name}.py").exists()), None)


class ApplianceSettings(BaseModel):
    model_config = ConfigDict(extra="allow")  # Further keys are the appliance's own options.

    kind: str | None = None
    command: str | None = None
    url: Urls = []
    max_in_flight: PositiveInt | None = None
    timeout: PositiveFloat | None = None
    serve: Serving | None = None

    @property
    def in_flight(self) -> int:
        return self.max_in_flight or 32 * len(self.url)

    def lacks_its_server(self, name: str) -> bool:
        return not (self.url or self.command) and (shipped_module(self.kind or name) or "").rpartition(".")[2] in SERVED

    def spec(self, name: str, home: Path) -> ApplianceSpec:
        kind = self.kind or name
        if self.command:
            try:
                command = shlex.split(self.command)
            except ValueError as error:
                raise ConfigError(f"appliances.{name}.command: {error}") from None
        elif kind.endswith(".py"):
            command = [sys.executable, "-P", str(home / kind)]
        elif module := shipped_module(kind):
            command = [sys.executable, "-P", "-m", module]
        else:
            raise ConfigError(f"appliances.{name}: there is no appliance of the kind {kind!r}")
        settings = {"cache": str(home / "cache"), "home": str(home), **(self.model_extra or {})}
        if not self.url:
            return ApplianceSpec(command, self.timeout or 120, settings)
        timeout = self.timeout or 600
        settings |= {"urls": self.url, "max_in_flight": self.in_flight, "timeout": timeout}
        return ApplianceSpec(command, timeout + GRACE, settings, remote=True)
