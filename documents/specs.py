"""The types of the settings that this app reads from docpipe.toml."""

from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, ConfigDict, Field


@dataclass(frozen=True)
class JobType:
    cap: int = 0  # Most jobs running at once, over all workers. 0: no cap.
    remote: bool = False  # It waits for a model server, so it takes none of the worker's cores.


@dataclass(frozen=True)
class ApplianceSpec:
    command: list[str]
    timeout: float  # Seconds for a request, after which the process is killed.
    settings: dict[str, Any] = field(default_factory=dict)
    remote: bool = False


class Route(BaseModel):
    """Which documents take this way, and which appliances read them. See docs/operators/routing.md."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str = Field(pattern=r"^[\w.-]+$")

    collections: list[str] = []
    schemas: list[str] = []
    min_pages: int = 0
    max_pages: int | None = None
    quality_below: float | None = Field(None, ge=0, le=1)

    text_layer: bool = True
    ocr: str
    ocr_fallback: str | None = None
    doubtful_page_below: float = Field(0.9, ge=0, le=1)
    extractor: str
    extractor_fallback: str | None = None

    trial: str | None = None
    trial_share: float = Field(0.1, ge=0, le=1)
