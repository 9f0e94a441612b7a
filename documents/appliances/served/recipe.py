"""What an appliance's file declares, as `RECIPE`, for `docpipe models serve` to start its model."""

from typing import NamedTuple


class Recipe(NamedTuple):
    model: str
    gigabytes: float  # Of GPU memory for the weights and a useful cache.
    arguments: tuple[str, ...] = ()  # For `vllm serve`.
    context: int | None = None  # By default the model's own.
    takes_the_rest: bool = False  # It makes good use of whatever memory the other models leave.
    revision: str | None = None  # The commit of the model's repository, for its weights and any code in it.
    environment: tuple[tuple[str, str], ...] = ()  # Variables for the server.


# Every page is new, so these caches would only cost memory and tell one sender what another has sent.
NO_IMAGE_CACHES = ("--no-enable-prefix-caching", "--mm-processor-cache-gb", "0")
