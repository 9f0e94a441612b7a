"""One server with an OpenAI-style API: vLLM, llama.cpp or Ollama."""

import re
import ssl
from dataclasses import dataclass
from typing import Any

import httpx
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt

from documents.appliances.protocol import Failure, Json
from documents.appliances.results import storable

PROBE_SECONDS = 5
ASSUMED_CONTEXT = 8192  # For a server that does not tell.
_OVERFLOW = re.compile(r"context.(length|size|window)|maximum model length|max_model_len|too long", re.IGNORECASE)
_PUTS_OFF = {401: "refused the api_key", 403: "refused the api_key", 404: "does not serve that model or path"}


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    urls: list[str] = Field(min_length=1)
    model: str | None = None
    api_key: str | None = Field(None, pattern=r"^[!-~]*$")
    max_in_flight: PositiveInt = 32
    timeout: PositiveFloat = 600
    context: PositiveInt | None = None  # In tokens. By default what the server says.
    # Every appliance is given these two folders. Those that call a server do not use them.
    cache: str = ""
    home: str = ""


class Mishap(Failure):
    """A server took a request and then failed. Either the server or the request may be to blame."""

    def __init__(self, message: str) -> None:
        super().__init__("unavailable", message)


@dataclass(frozen=True)
class Reply:
    model: str
    text: str
    finish: str  # Only "stop" is a whole answer.


class Server:
    def __init__(self, url: str, settings: Settings) -> None:
        self.url = url.rstrip("/")
        self.root = self.url.removesuffix("/v1")
        self.name = httpx.URL(url).netloc.decode()  # Without a password that the URL may hold.
        self.model, self.context, self.flavour = "", 0, ""
        self._settings = settings
        self._http = httpx.Client(
            headers={"Authorization": f"Bearer {settings.api_key}"} if settings.api_key else {},
            trust_env=False,  # A proxy in the environment would get to see documents.
            verify=ssl.create_default_context() if url.startswith("https") else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            # A kept connection can be closed by the server just as it is reused, which would look like a fault.
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=0),
        )

    def probe(self) -> None:
        """Learn the model and its context. This path is behind the key, unlike /health."""
        try:
            served = self._choose(self._call(f"{self.url}/models", None, PROBE_SECONDS)["data"])
            self.model, self.flavour = storable(served["id"]), served.get("owned_by", "")
            told = served.get("max_model_len") or (served.get("meta") or {}).get("n_ctx") or self._ollama_context()
            sizes = [size for size in (told, self._settings.context) if isinstance(size, int) and size > 0]
            self.context = min(sizes, default=ASSUMED_CONTEXT)
        except (LookupError, TypeError, AttributeError):
            raise Failure("unavailable", f"{self.name} lists no model at /v1/models") from None

    def chat(self, body: Json, seconds: float) -> Reply:
        if self.flavour == "ollama":
            body = body | {"reasoning_effort": "none"}  # It knows no chat_template_kwargs.
        answer = self._call(f"{self.url}/chat/completions", body | {"model": self.model}, seconds)
        try:
            choice, usage = answer["choices"][0], answer.get("usage") or {}
            text = storable(choice["message"]["content"] or "")
            reply = Reply(storable(answer.get("model") or self.model), text, choice["finish_reason"])
            is_full = self.flavour == "ollama" and usage.get("total_tokens", 0) >= self.context
        except (LookupError, TypeError, AttributeError):
            raise Mishap(f"{self.name} did not answer with a chat completion") from None
        if reply.finish in ("abort", "error"):
            raise Mishap(f"{self.name} broke its answer off")
        if is_full:
            raise Failure("too_long", f"{self.name} dropped part of the prompt to fit {self.context} tokens")
        return reply

    def count(self, text: str) -> int | None:
        """The text's length in tokens, where the server has a tokenizer to ask."""
        if self.flavour not in ("vllm", "llamacpp"):
            return None
        body = {"model": self.model, "prompt": text} if self.flavour == "vllm" else {"content": text}
        try:
            return len(self._call(f"{self.root}/tokenize", body, PROBE_SECONDS)["tokens"]) or None
        except (Failure, LookupError, TypeError):
            return None  # A proxy may pass /v1 alone.

    def _choose(self, models: list[Json]) -> Json:
        names = ", ".join(model["id"] for model in models)
        if wanted := self._settings.model:
            models = [model for model in models if model["id"] in (wanted, f"{wanted}:latest")]
            if not models:
                raise Failure("unavailable", f"{self.name} does not serve {wanted}, but {names or 'nothing'}")
        elif len(models) > 1 and models[0].get("owned_by") != "vllm":  # vLLM lists aliases of its one model.
            raise Failure("unavailable", f"{self.name} serves {names}: set `model` to one of them")
        return models[0]

    def _ollama_context(self) -> int | None:
        """Ask Ollama for its context size. It tells only for a loaded model, so an empty request loads it first."""
        try:
            self._call(f"{self.root}/api/ps", None, PROBE_SECONDS)["models"]
        except (Failure, LookupError, TypeError):
            return None
        self.flavour = "ollama"
        self._call(f"{self.root}/api/generate", {"model": self.model}, self._settings.timeout / 2)
        loaded = self._call(f"{self.root}/api/ps", None, PROBE_SECONDS)["models"]
        return {model["name"]: model.get("context_length") for model in loaded}[self.model]

    def _call(self, url: str, body: Json | None, seconds: float) -> Any:
        timeout = httpx.Timeout(seconds, connect=min(seconds, PROBE_SECONDS))
        try:
            response = self._http.request("POST" if body else "GET", url, json=body, timeout=timeout)
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise Failure("unavailable", f"{self.name} cannot be reached ({error})") from None
        except httpx.TimeoutException:
            raise Mishap(f"{self.name} did not answer in time") from None
        except httpx.RequestError:
            raise Mishap(f"{self.name} dropped the connection") from None
        if response.status_code != 200:
            raise self._refusal(response, about_a_document=body is not None)
        try:
            return response.json()
        except (ValueError, RecursionError):
            raise Mishap(f"{self.name} did not answer in JSON") from None

    def _refusal(self, response: httpx.Response, about_a_document: bool) -> Failure:
        """Turn an HTTP error into a `Failure`. Its body may quote the document, so it is searched but not repeated."""
        status = response.status_code
        if status in _PUTS_OFF:
            return Failure("unavailable", f"{self.name} {_PUTS_OFF[status]} (HTTP {status})")
        if status >= 500 and status != 503:
            return Mishap(f"{self.name} failed (HTTP {status})")
        if status not in (400, 413, 422) or not about_a_document:
            return Failure("unavailable", f"{self.name} takes no requests now (HTTP {status})")
        if status == 413 or _OVERFLOW.search(response.text[:600]):
            return Failure("too_long", f"the request does not fit {self.name}'s context of {self.context} tokens")
        return Failure("output", f"{self.name} rejected the request (HTTP {status}); does {self.model} suit this use?")
