"""Finds PP-OCR models and runs them under OpenVINO, on one thread."""

import hashlib
import io
import os
import platform
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from documents.appliances.protocol import Failure, Json

# OpenVINO crashes if only oneDNN's part of it is held to older instructions.
if "ONEDNN_MAX_CPU_ISA" in os.environ:
    os.environ.setdefault("OV_CPU_MAX_ISA", os.environ["ONEDNN_MAX_CPU_ISA"])
# Importing OpenVINO imports its model converter, which reports home and writes to the user's folder.
sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]

import openvino.opset13 as ops  # noqa: E402
from openvino import Core, Model, get_version  # noqa: E402

__all__ = ["Model", "Networks", "Node", "as_input", "nodes", "ops", "source"]

SMALL_DETECTOR, SMALL_RECOGNISER = "small-detector", "small-recogniser"
SHIPPED = Path(__file__).parent / "models"

Node = Any  # OpenVINO's stubs lack most of a node's methods.


class Networks:
    """Loads the OCR models. The setting `models` may name a folder or a hub repository with other ones.

    It must hold a `*det*.onnx`, a `*rec*.onnx` or both.
    """

    def __init__(self, settings: Json) -> None:
        self._models, self._cache = settings.get("models"), settings.get("cache")
        self._folder = _folder(self._models, self._cache) if self._models else None
        if self._folder and not (self.chosen("det") or self.chosen("rec")):
            raise Failure("unavailable", f"{self._models} holds neither a *det*.onnx nor a *rec*.onnx model.")
        self._core = Core()
        fast_floats = "BF16" in self._core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        self.integers = platform.machine().lower() in ("x86_64", "amd64")  # On ARM they are no faster.
        self.precision = "bf16" if fast_floats and self.integers else "f32"

    @property
    def name(self) -> str:
        return f"rapidocr/{Path(self._models).name}" if self._models else "docpipe-small+rapidocr/PP-OCRv6-small"

    def chosen(self, role: str) -> Path | None:
        files = sorted(self._folder.rglob("*.onnx")) if self._folder else []
        return next((file for file in files if role in file.stem), None)

    def path(self, role: str) -> Path:
        if role in (SMALL_DETECTOR, SMALL_RECOGNISER):
            return SHIPPED / f"{role}.onnx"
        library = find_spec("rapidocr")  # Importing it would take longer than loading its models.
        assert library and library.origin
        return self.chosen(role) or Path(library.origin).parent / "models" / f"PP-OCRv6_{role}_small.onnx"

    def read(self, role: str) -> Model:
        return self._core.read_model(self.path(role))

    def compile(self, model: Model) -> Any:
        return self._core.compile_model(model, "CPU", self._options()).create_infer_request()

    def load(self, role: str, build: Callable[[], Model]) -> Any:
        """Compile the network that `build` makes, or load it from the cache folder, which shortens a start."""
        if not self._cache:
            return self.compile(build())
        file = Path(self._cache) / f"ocr-{role}-{self._fingerprint(role)}.blob"
        with suppress(OSError, RuntimeError):
            content = file.read_bytes()
            if content[-4:] == zlib.crc32(content[:-4]).to_bytes(4):  # The runtime would crash on a damaged one.
                return self._core.import_model(io.BytesIO(content[:-4]), "CPU", self._options()).create_infer_request()
        network, exported = self.compile(build()), io.BytesIO()
        with suppress(OSError, RuntimeError):  # A full or read-only disk only costs time.
            network.get_compiled_model().export_model(exported)
            file.parent.mkdir(parents=True, exist_ok=True)
            for outdated in file.parent.glob(f"ocr-{role}-*.blob"):
                outdated.unlink(missing_ok=True)
            file.write_bytes(exported.getvalue() + zlib.crc32(exported.getvalue()).to_bytes(4))
        return network

    def _fingerprint(self, role: str) -> str:
        """Hash all that a compiled network depends on: the model, this package's code, the runtime and the CPU."""
        here = Path(__file__).parent
        files = [self.path(role), *sorted(here.glob("*.py")), *sorted(here.glob("ranges/*"))]
        facts = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        cpu = [self._core.get_property("CPU", name) for name in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")]
        return hashlib.sha256(repr((facts, cpu, get_version(), self.integers, self.precision)).encode()).hexdigest()[
            :16
        ]

    def _options(self) -> Json:
        return {
            "INFERENCE_NUM_THREADS": 1,
            "NUM_STREAMS": 1,
            "ENABLE_CPU_PINNING": False,  # Every process would be pinned to the same core.
            "INFERENCE_PRECISION_HINT": self.precision,
        }


def _folder(models: str, cache: str | None) -> Path:
    if Path(models).is_dir():
        return Path(models)
    import huggingface_hub

    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True
    for offline in (True, False):  # The hub is asked once, not at each start.
        try:
            folder = huggingface_hub.snapshot_download(
                models, cache_dir=cache, allow_patterns="*.onnx", local_files_only=offline
            )
        except Exception:  # Its client raises errors of many families.
            continue
        if any(Path(folder).rglob("*.onnx")) or not offline:
            return Path(folder)
    raise Failure("unavailable", f"{models} is neither a folder nor a repository that the model hub can serve.")


def as_input(picture: np.ndarray) -> np.ndarray:
    return np.repeat((picture / np.float32(127.5) - 1)[None, None], 3, axis=1)


def nodes(model: Model, kind: str) -> list[Node]:
    return [node for node in model.get_ordered_ops() if node.get_type_name() == kind]


def source(node: Node, index: int = 0) -> Node:
    """The operation that feeds an input of `node`."""
    found = node.input_value(index).get_node()
    return source(found) if found.get_type_name() == "Identity" else found
