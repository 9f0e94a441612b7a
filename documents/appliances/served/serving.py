"""The `serve` table of an appliance: how `docpipe models serve` starts its server. See docs/operators/models.md."""

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt


class Serving(BaseModel):
    model_config = ConfigDict(extra="forbid")

    model: str | None = None  # A name on the Hugging Face hub, or a folder. By default the appliance's own.
    revision: str | None = None  # A commit of its repository. The appliance's own model is pinned already.
    memory: float | None = Field(None, gt=0, le=0.9)  # Its share of each of its GPUs.
    context: PositiveInt | None = None  # In tokens.
    gpus: list[NonNegativeInt] = Field([0], min_length=1)  # The model is split over these.
    arguments: list[str] = []  # More for `vllm serve`. They come last, so they win.
