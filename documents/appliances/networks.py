"""Finds PP-OCR models and runs them under OpenVINO, on one thread."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from documents.appliances.protocol import Failure, Json

# Importing OpenVINO imports its model converter, which reports home and writes to the user's folder.
sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]

import openvino  # noqa: E402


class Networks:
    """The setting `models` names a folder or a hub repository with one `*det*.onnx` and one `*rec*.onnx`."""

    def __init__(self, settings: Json) -> None:
        self._folder = _folder(settings.get("models"), settings.get("cache"))
        self._core = openvino.Core()
        self._options = {"INFERENCE_NUM_THREADS": 1, "NUM_STREAMS": 1, "ENABLE_CPU_PINNING": False}
        self._options["INFERENCE_PRECISION_HINT"] = settings.get("precision") or self._precision()

    def _precision(self) -> str:
        return "bf16" if "BF16" in self._core.get_property("CPU", "OPTIMIZATION_CAPABILITIES") else "f32"

    def path(self, role: str) -> Path:
        found = sorted(self._folder.rglob(f"*{role}*.onnx"))
        if not found:
            raise Failure("unavailable", f"There is no *{role}*.onnx model in {self._folder}.")
        return found[-1]

    def read(self, role: str) -> openvino.Model:
        return self._core.read_model(self.path(role))

    def compile(self, model: openvino.Model) -> Any:
        return self._core.compile_model(model, "CPU", self._options).create_infer_request()


def _folder(models: str | None, cache: str | None) -> Path:
    if not models:
        library = find_spec("rapidocr")  # Importing it would take longer than loading its models.
        assert library and library.origin
        return Path(library.origin).parent / "models"
    return Path(models)
