"""Turns the configuration's `serve` tables into vLLM command lines that fit the GPUs together."""

import importlib
import runpy
import subprocess
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from documents.appliance_settings import ApplianceSettings
from documents.appliances.served.recipe import Recipe
from documents.appliances.served.serving import Serving
from runtime.errors import ConfigError

USABLE = 0.9  # Of a GPU's memory, for all servers together. Each process takes some more outside its share.
LOOPBACK = "127.0.0.1"
# Loopback only, because vLLM answers some paths without asking for the key. And it is to fetch no image by URL.
ALWAYS = ("--host", LOOPBACK, "--allowed-media-domains", "none.invalid", "--disable-fastapi-docs")
ENVIRONMENT = {
    "VLLM_NO_USAGE_STATS": "1",
    "DO_NOT_TRACK": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "VLLM_HOST_IP": LOOPBACK,
    "GLOO_SOCKET_IFNAME": "lo",
    "NCCL_SOCKET_IFNAME": "lo",
    "CUDA_DEVICE_ORDER": "PCI_BUS_ID",  # As nvidia-smi counts.
}


@dataclass(frozen=True)
class Launch:
    name: str
    port: int
    arguments: list[str]
    environment: dict[str, str]


@dataclass(frozen=True)
class _Wanted:
    name: str
    appliance: ApplianceSettings
    serving: Serving
    recipe: Recipe

    @property
    def is_usual_model(self) -> bool:
        return self.serving.model in (None, self.recipe.model)


def gpu_gigabytes() -> list[float]:
    query = ["nvidia-smi", "--query-gpu=memory.total", "--format=csv,noheader,nounits"]
    try:
        return [float(line) / 1024 for line in subprocess.check_output(query, text=True, timeout=60).split()]
    except (OSError, ValueError, subprocess.SubprocessError):
        return []


def plan(appliances: dict[str, ApplianceSettings], home: Path, gpus: list[float]) -> list[Launch]:
    """Return a launch for each served appliance. Without GPUs, only the configured memory shares are set."""
    wanted = [
        _Wanted(name, appliance, appliance.serve, _recipe(name, appliance, home, appliance.serve))
        for name, appliance in appliances.items()
        if appliance.serve
    ]
    if not wanted:
        raise ConfigError("no appliance in docpipe.toml has a `serve` table. See docs/operators/models.md.")
    shares = _shares(wanted, gpus) if gpus else {one.name: one.serving.memory for one in wanted}
    launches = [_launch(one, shares[one.name]) for one in wanted]
    if len({launch.port for launch in launches}) < len(launches):
        raise ConfigError("two served appliances have the same port in their url")
    return launches


def _recipe(name: str, appliance: ApplianceSettings, home: Path, serving: Serving) -> Recipe:
    recipe = None
    if not appliance.command:
        *_, flag, entry = appliance.spec(name, home).command
        recipe = (vars(importlib.import_module(entry)) if flag == "-m" else runpy.run_path(entry)).get("RECIPE")
    if not recipe and not (serving.model and serving.memory):
        raise ConfigError(f"appliances.{name}.serve needs `model` and `memory`: the appliance has no recipe")
    return recipe or Recipe(str(serving.model), 0)


def _shares(wanted: list[_Wanted], gpus: list[float]) -> dict[str, float | None]:
    free = dict.fromkeys(range(len(gpus)), USABLE)
    shares: dict[str, float | None] = {}
    greedy = [one for one in wanted if one.recipe.takes_the_rest and not one.serving.memory]
    for one in [*(one for one in wanted if one not in greedy), *greedy]:
        cards = one.serving.gpus
        if not free.keys() >= set(cards):
            raise ConfigError(f"appliances.{one.name}.serve.gpus: this machine's are numbered 0 to {len(gpus) - 1}")
        size, left = min(gpus[card] for card in cards) * len(cards), min(free[card] for card in cards)
        share = one.serving.memory or one.recipe.gigabytes / size
        if one in greedy:
            sharers = sum(bool(set(cards) & set(other.serving.gpus)) for other in greedy[greedy.index(one) :])
            share = max(left / sharers, share if one.is_usual_model else 0.05)
        if share > left + 1e-6:
            raise ConfigError(
                f"appliances.{one.name} needs {share * size:.0f} GB of GPU memory and {left * size:.0f} GB are left. "
                "docs/operators/models.md says which models fit."
            )
        shares[one.name] = share
        free.update({card: free[card] - share for card in cards})
    return shares


def _launch(one: _Wanted, share: float | None) -> Launch:
    own, port = one.appliance.model_extra or {}, _port(one)
    revision = one.serving.revision or (one.recipe.revision if one.is_usual_model else None)
    options = {
        "--port": port,
        **dict.fromkeys(["--revision", "--code-revision", "--tokenizer-revision"], revision),
        "--served-model-name": own.get("model"),
        "--gpu-memory-utilization": share and f"{share:.3f}",
        "--max-model-len": one.serving.context or (one.recipe.context if one.is_usual_model else None),
        "--tensor-parallel-size": len(one.serving.gpus) if one.serving.gpus[1:] else None,
    }
    arguments = ["serve", one.serving.model or one.recipe.model, *ALWAYS, *one.recipe.arguments]
    arguments += [str(word) for option, value in options.items() if value for word in (option, value)]
    environment = ENVIRONMENT | dict(one.recipe.environment)
    environment["CUDA_VISIBLE_DEVICES"] = ",".join(map(str, one.serving.gpus))
    if own.get("api_key"):
        environment["VLLM_API_KEY"] = own["api_key"]  # Not an argument, which `ps` would show.
    return Launch(one.name, port, arguments + one.serving.arguments, environment)


def _port(one: _Wanted) -> int:
    for url in map(urlsplit, one.appliance.url):
        if url.scheme == "http" and url.hostname in (LOOPBACK, "localhost") and url.port:
            return url.port
    raise ConfigError(f'appliances.{one.name} is served here, so it needs a url such as "http://{LOOPBACK}:8001/v1"')
