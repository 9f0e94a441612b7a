"""The folders that docpipe and its peers are timed on, made from a labelled corpus."""

import json
import random
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np
import pymupdf
from PIL import Image

from documents.appliances.originals import opened

A4_RATIO, DPI = 2**0.5, 300


@dataclass
class Inputs:
    folder: Path
    pages: int = 0
    texts: dict[str, str] = field(default_factory=dict)  # What each file says, where that is scored.

    def __post_init__(self) -> None:
        self.folder.mkdir()


def a4_scans(corpus: Path, folder: Path, count: int) -> Inputs:
    """The first pages of digital files, as a good scanner gives them. Their text layer is the truth."""
    inputs, rng = Inputs(folder), np.random.default_rng(0)
    for path in _shuffled([*_digital(corpus / "invoices"), *_digital(corpus / "contracts")]):
        with pymupdf.open(path) as document:
            page = document[0]
            if inputs.pages == count or abs(page.rect.height / page.rect.width - A4_RATIO) > 0.15:
                continue
            pixmap = page.get_pixmap(dpi=DPI, colorspace="gray")
            inputs.texts[name := f"{path.stem}.jpg"] = page.get_text()
        picture = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.h, pixmap.w)
        skew = cv2.getRotationMatrix2D((pixmap.w / 2, pixmap.h / 2), rng.uniform(-0.7, 0.7), 1)
        picture = cv2.GaussianBlur(cv2.warpAffine(picture, skew, (pixmap.w, pixmap.h), borderValue=[255]), (3, 3), 0.6)
        noisy = np.clip(0.95 * picture + rng.normal(0, 2, picture.shape), 0, 255).astype(np.uint8)
        Image.fromarray(noisy).save(folder / name, dpi=(DPI, DPI), quality=85)
        inputs.pages += 1
    return inputs


def receipts(corpus: Path, folder: Path, count: int) -> Inputs:
    lines = (corpus / "receipts/truth.jsonl").read_text("utf-8").splitlines()
    texts = {truth["file"]: truth["text"] for truth in map(json.loads, lines) if "text" in truth}
    chosen = _shuffled(list(texts))[:count]
    inputs = Inputs(folder, len(chosen), {name: texts[name] for name in chosen})
    for name in chosen:
        shutil.copy(corpus / "receipts" / name, folder)
    return inputs


def born_digital(sources: list[Path], folder: Path, count: int) -> Inputs:
    """The files whose every page has a sound text layer, repeated until there are enough."""
    inputs = Inputs(folder)
    paths = _shuffled([path for source in sources for path in _digital(source)])
    for number, path in enumerate(islice(cycle(paths), count)):
        (folder / f"{number:05}.pdf").write_bytes(path.read_bytes() + f"\n%{number}\n".encode())  # Another hash.
        with pymupdf.open(path) as document:
            inputs.pages += document.page_count
    return inputs


def _digital(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.glob("*.pdf")):
        with opened(path) as original:
            readings = (original.page(number + 1).inspect().reading for number in range(original.page_count))
            if all(reading and reading.words for reading in readings):
                yield path


def _shuffled(items: list) -> list:
    return random.Random(0).sample(items, len(items))
