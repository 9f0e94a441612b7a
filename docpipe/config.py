"""docpipe.toml and the environment, checked and turned into appliances, routes and job types."""

import os
import shutil
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

import platformdirs
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
)
from pydantic import model_validator as validator
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from documents.appliance_settings import ApplianceSettings, Url, shipped_module
from documents.intake.sources import MailAccount, WatchFolder
from documents.specs import ApplianceSpec, JobType, Route
from documents.storage.settings import Store
from operations.monitoring.settings import Alerts
from runtime.cores import usable_cores
from runtime.errors import ConfigError

ROOT = Path(__file__).resolve().parent.parent
ALWAYS_THERE = ("parser", "searchable", "rapid", "proofreader", "builtin", "einvoice", "unpacker", "office")

Share = Annotated[float, Field(ge=0, le=1)]


class OpenIDConnect(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    name: str = "OpenID Connect"
    url: str = Field(pattern=r"^(https://[^/\s]+|http://(localhost|127\.0\.0\.1)(:\d+)?(/|$))")
    client_id: str
    client_secret: SecretStr = SecretStr("")
    token_auth_method: Literal["client_secret_basic", "client_secret_post"] | None = None


class Config(BaseSettings):
    """Every setting is described in docs/operators/configuration.md."""

    model_config = SettingsConfigDict(env_prefix="DOCPIPE_", env_nested_delimiter="__", env_ignore_empty=True)

    home: Path
    database_url: str | None = Field(None, pattern=r"^postgres(ql)?://")
    store: Store = Store()
    secret_key: str | None = None
    host: str = "127.0.0.1"
    port: int = Field(8000, ge=1, le=65535)
    public_url: Url | None = None
    oidc: OpenIDConnect | None = None
    require_two_factor: bool = False
    time_zone: ZoneInfo = ZoneInfo("UTC")

    cores: PositiveInt = Field(default_factory=usable_cores)
    caps: dict[str, PositiveInt] = {}
    max_attempts: PositiveInt = 4
    retry_seconds: PositiveFloat = 1
    lease_seconds: PositiveFloat = 60
    max_file_mb: PositiveInt = 1024

    watch: list[WatchFolder] = []
    mailboxes: dict[str, MailAccount] = {}
    separator_barcodes: list[str] = ["PATCHT", "PATCH-T"]

    ocr: str = "rapid"
    ocr_url: str | None = None
    llm_url: str | None = None
    appliances: dict[str, ApplianceSettings] = {}
    routes: list[dict[str, Any]] = []

    schema_folders: list[Path] = []
    tolerated_error: dict[str, Share] = {}
    audit_share: Share = 0.02

    log_format: Literal["text", "json"] = "text"
    log_level: Literal["info", "warning", "error"] = "warning"
    metrics_token: SecretStr | None = Field(None, min_length=16)
    alerts: Alerts = Alerts()

    controller: str = ""
    erasure_ledger: Path = Path("erasures.jsonl")
    access_log_days: int = Field(365, ge=1, le=36500)

    @classmethod
    def settings_customise_sources(  # type: ignore[override]
        cls, _: type[BaseSettings], **sources: PydanticBaseSettingsSource
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return sources["env_settings"], sources["init_settings"]

    @validator(mode="after")
    def _name_the_shorthands(self) -> Self:
        self.home = self.home.expanduser().absolute()
        if self.ocr not in self.appliances and not shipped_module(self.ocr) and self._ocr_is_a_command():
            self._amend("ocr", command=self.ocr)
            self.ocr = "ocr"
        self._amend(self.ocr, url=self.ocr_url)
        if self.llm_url:
            self._amend("llm", url=self.llm_url)
        for name in ALWAYS_THERE:
            self._amend(name)
        if self.ocr_url and self.ocr == "rapid":
            raise ValueError("ocr_url is set, so ocr must name the model that is served there, such as paddleocr_vl")
        return self

    def _ocr_is_a_command(self) -> bool:
        """And not a Python file. A single word that is neither is a slip, which would fail every scan."""
        if self.ocr.endswith(".py") and (self.home / self.ocr).is_file():
            return False
        if len(self.ocr.split()) > 1 or shutil.which(self.ocr):
            return True
        raise ValueError(f"ocr is {self.ocr!r}, which is no appliance, no Python file in the home and no program")

    def _amend(self, name: str, **changes: str | None) -> None:
        given = self.appliances.get(name, ApplianceSettings()).model_dump(exclude_unset=True)
        self.appliances[name] = ApplianceSettings.model_validate(
            given | {key: new for key, new in changes.items() if new}
        )

    def watch_folders(self) -> list[WatchFolder]:
        """The home's `inbox` and those listed. Taking a file removes it, so none may hold docpipe's own."""
        home, listed = self.home.resolve(), [WatchFolder(path=Path("inbox")), *self.watch]
        try:
            folders = {(home / folder.path.expanduser()).resolve(): folder for folder in listed}
        except UnicodeEncodeError:
            raise ConfigError("watch: a path is not ASCII, so docpipe needs a UTF-8 locale (LANG=C.UTF-8)") from None
        own = [home / name for name in ("files", "scratch", "cache", "database", "schemas")]
        own.append(store := self.store.location(home).resolve())
        for path in folders:
            others = [*own, *folders.keys() - {path}]
            if home.is_relative_to(path) or store.is_relative_to(path) or any(map(path.is_relative_to, others)):
                raise ConfigError(f"watch: {path} overlaps docpipe's own data or another watch folder")
        return [folder.model_copy(update={"path": path}) for path, folder in folders.items()]

    def appliance_specs(self) -> dict[str, ApplianceSpec]:
        return {name: appliance.spec(name, self.home) for name, appliance in self.appliances.items()}

    def checked_routes(self) -> dict[str, Route]:
        """In the order they are tried. The last, `default`, takes every document that no other does."""
        default = {"ocr": self.ocr, "extractor": "llm" if self.llm_url else "builtin"}
        given: list[dict[str, Any]] = [default | route for route in [*self.routes, {"name": "default"}]]
        try:
            listed = [Route(**options) for options in given]
        except ValidationError as error:
            raise ConfigError(_explain(error, "routes.")) from None
        routes: dict[str, Route] = {}
        for route in listed:
            if routes.setdefault(route.name, route) is not route and route is not listed[-1]:
                raise ConfigError(f"routes: two are named {route.name!r}")
            for name in filter(None, (route.ocr, route.ocr_fallback, route.extractor, route.extractor_fallback)):
                if name not in self.appliances:
                    raise ConfigError(f"route {route.name!r}: there is no [appliances.{name}]")
                if self.appliances[name].lacks_its_server(name):
                    raise ConfigError(f"appliances.{name}: its server is not named. Set its url, or ocr_url or llm_url")
            if route.trial and route.trial not in {other.name for other in listed} - {route.name, "default"}:
                raise ConfigError(f"route {route.name!r}: its trial must name another route, not {route.trial!r}")
        routes["default"] = routes.pop("default")
        return routes

    def job_types(self, stages: list[str]) -> dict[str, JobType]:
        """Return a type for each stage, and `STAGE.APPLIANCE` for each model server, which has a cap of its own."""
        types = {name: JobType(self.caps.get(name, 0)) for name in stages}
        for route in self.checked_routes().values():
            appliances = {
                "transcribe": (route.ocr, route.ocr_fallback),
                "extract": (route.extractor, route.extractor_fallback),
            }
            for stage, names in appliances.items():
                for name in filter(None, names):
                    if self.appliances[name].url:
                        # More jobs than requests, so that the next page is ready when a slot frees.
                        cap = self.caps.get(f"{stage}.{name}") or self.caps.get(stage)
                        cap = cap or self.appliances[name].in_flight * 3 // 2 + 1
                        types[f"{stage}.{name}"] = JobType(cap, remote=True)
        if unknown := self.caps.keys() - types.keys():
            raise ConfigError(f"caps: there is no job type {min(unknown)!r}; there are {', '.join(types)}")
        return types


def _explain(error: ValidationError, prefix: str = "") -> str:
    """Names and causes without the values, which may be secret."""
    return "; ".join(
        f"{prefix}{'.'.join(map(str, problem['loc'])) or 'settings'}: "
        + ("there is no such setting" if problem["type"] == "extra_forbidden" else problem["msg"]).removeprefix(
            "Value error, "
        )
        for problem in error.errors()
    )


def load() -> Config:
    home = Path(os.environ.get("DOCPIPE_HOME") or platformdirs.user_data_path("docpipe")).expanduser()
    file = home / "docpipe.toml"
    try:
        written = tomllib.loads(file.read_text("utf-8-sig")) if file.exists() else {}
        url = {"database_url": os.environ["DATABASE_URL"]} if os.environ.get("DATABASE_URL") else {}
        given: dict[str, Any] = written | url | {"home": home}
        return Config(**given)
    except UnicodeDecodeError:
        raise ConfigError(f"{file} is not UTF-8. Save it again with that encoding.") from None
    except (tomllib.TOMLDecodeError, SettingsError) as error:
        raise ConfigError(f"{file}: {error}") from None
    except ValidationError as error:
        raise ConfigError(f"{file} or a DOCPIPE_ variable: {_explain(error)}") from None
