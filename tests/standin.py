"""A stand-in for a model server, for faults that a real one cannot be made to have and for models we cannot run.

    with StandIn(ocr("Invoice 7", "Total 47.40")) as server:
        server.script(Status(429), Hang(), Says("<doctag>", finish="length"))  # The next three requests.
        ...server.url...

A reply is a text, a `Says`, a `Status`, a `Hang`, a `Drop`, or a function from the request's body to one of these.
"""

import base64
import io
import json
import socket
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image


@dataclass
class Says:
    text: str
    finish: str = "stop"


@dataclass
class Status:
    code: int
    message: str = "It went wrong"


class Hang:
    """No answer until the stand-in stops."""


class Drop:
    """The connection closes without an answer, as when the server dies."""


TOO_LONG = Status(400, "This model's maximum context length is 2048 tokens. However, you requested more.")
WHOLE_PAGE = (0, 0, 1, 1)


class StandIn:
    def __init__(self, reply="", *, slots=32, delay=0, context=32768, model="stand-in", flavour="vllm", api_key=None):
        self.reply, self.delay, self.context = reply, delay, context
        self.model, self.flavour, self.api_key = model, flavour, api_key
        self.sick = None  # A reply for every chat request, also for the one-token test of a server's health.
        self.requests = []  # The bodies of chat requests, but for those tests.
        self.busy = []  # When each of them had a slot: start and end.
        self.port = 0
        self._script = deque()
        self._slots = threading.Semaphore(slots)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/v1"

    def script(self, *replies):
        self._script.extend(replies)

    def start(self):
        """After `stop`, on the same port."""
        self._stopped = threading.Event()
        self._http = _Server(("127.0.0.1", self.port), _Handler)
        self._http.standin, self.port = self, self._http.server_port
        threading.Thread(target=self._http.serve_forever, args=[0.01], daemon=True).start()
        return self

    def stop(self):
        self._stopped.set()
        self._http.shutdown()
        self._http.server_close()

    def answer(self, path, body, key):
        """The status and body of a response, or None to drop the connection."""
        if self.api_key and path.startswith("/v1") and key != f"Bearer {self.api_key}":
            return 401, {"error": "Unauthorized"}
        if path == "/v1/chat/completions":
            return self._chat(body)
        described = {
            "vllm": {"owned_by": "vllm", "max_model_len": self.context},
            "llamacpp": {"owned_by": "llamacpp", "meta": {"n_ctx": self.context}},
            "ollama": {"owned_by": "library"},
        }
        if path == "/v1/models":
            return 200, {"data": [{"id": self.model, **described[self.flavour]}]}
        if self.flavour == "ollama" and path in ("/api/ps", "/api/generate"):
            return 200, {"models": [{"name": self.model, "context_length": self.context}]}
        if self.flavour != "ollama" and path == "/tokenize":
            return 200, {"tokens": [0] * tokens(body["prompt" if self.flavour == "vllm" else "content"])}
        return (200, {}) if path == "/health" and self.flavour != "ollama" else (404, {})

    def _chat(self, body):
        stopped, prompt = self._stopped, tokens(text_of(body)) + 273 * len(_image_urls(body))
        if body["model"] != self.model and self.flavour != "llamacpp":
            reply = Status(404)
        elif body.get("max_tokens") == 1:
            reply = self.sick or Says("", "length")
        else:
            self.requests.append(body)
            overflows = self.flavour != "ollama" and max(prompt, body.get("max_tokens", 0)) > self.context
            reply = self.sick or (TOO_LONG if overflows else self._work(body))
        if isinstance(reply, Hang):
            stopped.wait()
        if isinstance(reply, Drop) or stopped.is_set():
            return None
        if isinstance(reply, Status):
            return reply.code, {"error": {"message": reply.message, "code": reply.code}}
        reply = Says(reply) if isinstance(reply, str) else reply
        room = min(body.get("max_tokens", self.context), self.context - prompt)
        if tokens(reply.text) > room and self.flavour != "ollama":
            reply = Says(reply.text[: room * 3], "length")
        choice = {"message": {"role": "assistant", "content": reply.text}, "finish_reason": reply.finish}
        usage = {"total_tokens": min(prompt, self.context) + tokens(reply.text)}
        return 200, {"model": self.model, "choices": [choice], "usage": usage}

    def _work(self, body):
        try:
            reply = self._script.popleft()
        except IndexError:
            reply = self.reply
        with self._slots:
            start = time.monotonic()
            time.sleep(self.delay)
            self.busy.append((start, time.monotonic()))
        return reply(body) if callable(reply) else reply


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        response = self.server.standin.answer(self.path, body, self.headers.get("Authorization"))
        with suppress(OSError):  # The client has given up.
            if response is None:
                self.connection.shutdown(socket.SHUT_RDWR)
                return
            encoded = json.dumps(response[1]).encode()
            self.send_response(response[0])
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(encoded)))
            self.end_headers()
            self.wfile.write(encoded)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def tokens(text):
    return len(text) // 3


def _parts(body):
    contents = [message["content"] for message in body["messages"]]
    return [part for content in contents for part in ([{"text": content}] if isinstance(content, str) else content)]


def _image_urls(body):
    return [part["image_url"]["url"] for part in _parts(body) if "image_url" in part]


def text_of(body):
    return "\n".join(part["text"] for part in _parts(body) if "text" in part)


def images_of(body):
    return [Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))) for url in _image_urls(body)]


def in_notation(body, pages):
    """Pages, each a list of (text, box), as the model that the request's prompt is meant for writes them."""
    prompt = text_of(body)

    def grid(box, size):
        return [round(edge * size) for edge in box]

    def block(text, box):
        if "docling" in prompt:
            return "<text>" + "".join(f"<loc_{edge}>" for edge in grid(box, 500)) + f"{text}</text>\n"
        if "Spotting" in prompt:
            left, top, right, bottom = grid(box, 1000)
            return text + "".join(f"<|LOC_{n}|>" for n in (left, top, right, top, right, bottom, left, bottom)) + "\n"
        return f"<|det|>text {grid(box, 999)}<|/det|>{text}\n"

    written = ["".join(block(*one) for one in page) for page in pages]
    if "docling" in prompt:
        return f"<doctag>{'<page_break>'.join(written)}</doctag>"
    return "".join(f"<PAGE>{page}" for page in written) if "Multi page" in prompt else "".join(written)


def ocr(*blocks):
    """A reply that reads every page as these blocks: each (text, box), or a text that spans the page.

    The page needs ink where the text is said to be, or the appliance takes the text for invented.
    """
    placed = [block for block in blocks if not isinstance(block, str)]
    loose = [block for block in blocks if isinstance(block, str)]
    page = placed + [("\n".join(loose), WHOLE_PAGE)] * bool(loose)
    return lambda body: in_notation(body, [page] * len(_image_urls(body)))


def form(document_type_is="invoice", /, **given):
    """A reply that fills in the request's form, leaving the other fields null.

    A field is a value that is its own quote, a pair (quote, value), or a list of these or of dicts of these.
    """

    def fill(schema, answer):
        if schema["type"] == "array":
            return [fill(schema["items"], item) for item in answer or []]
        if "confidence" not in schema["properties"]:
            return {name: fill(inner, (answer or {}).get(name)) for name, inner in schema["properties"].items()}
        quote, value = answer if isinstance(answer, tuple) else (answer, answer)
        return {"quote": quote, "value": value, "confidence": 99}

    def reply(body):
        schema = body["response_format"]["json_schema"]["schema"]
        asks_type = list(schema["properties"]) == ["type", "confidence"]
        return json.dumps({"type": document_type_is, "confidence": 99} if asks_type else fill(schema, given))

    return reply
