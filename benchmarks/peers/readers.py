"""Runs one peer over a folder, with one process for each core, and prints each file's text as a JSON line.

It runs in the peers' own environment, so it imports nothing of docpipe's.
"""

import json
import logging
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any


def tesseract(path: Path) -> str:
    return subprocess.run(["tesseract", path, "-"], capture_output=True, text=True, check=True).stdout


def ocrmypdf_text(path: Path) -> str:
    return _ocrmypdf(path, output_type="none", image_dpi=300)


def ocrmypdf_skip_text(path: Path) -> str:
    return _ocrmypdf(path, output_type="pdf", skip_text=True, invalidate_digital_signatures=True)


def _ocrmypdf(path: Path, **options: Any) -> str:
    import ocrmypdf

    logging.disable()
    with tempfile.TemporaryDirectory() as folder:
        text, output = Path(folder) / "text", os.devnull if options["output_type"] == "none" else f"{folder}/out.pdf"
        ocrmypdf.ocr(path, output, sidecar=text, optimize=0, jobs=1, use_threads=True, progress_bar=False, **options)
        return text.read_text()


def faster_paddle(path: Path) -> str:
    return _paddle_engine().ocr(path.read_bytes())["text"]


@cache
def _paddle_engine() -> Any:
    from faster_paddle import OcrEngine

    return OcrEngine(threads=1)


def rapidocr(path: Path) -> str:
    return "\n".join(_rapid_engine()(str(path)).txts or ())


@cache
def _rapid_engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params={"EngineConfig.onnxruntime.intra_op_num_threads": 1, "Global.log_level": "error"})


if __name__ == "__main__":
    os.environ.update(OMP_THREAD_LIMIT="1", OMP_NUM_THREADS="1", ORT_DISABLE_TELEMETRY="1")
    read, paths = globals()[sys.argv[1]], sorted(Path(sys.argv[2]).iterdir())
    with ProcessPoolExecutor() as pool:
        for path, text in zip(paths, pool.map(read, paths), strict=True):
            print(json.dumps({"file": str(path), "markdown": text}))
