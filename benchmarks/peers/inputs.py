"""The folders that docpipe and its peers are timed on, made from a labelled corpus."""

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import cycle, islice, product
from pathlib import Path

import cv2
import numpy as np
import pymupdf
from PIL import Image

from documents.appliances.ocr.training.paper import is_set_aside
from documents.appliances.originals import opened
from documents.appliances.text_layer import painted

A4_RATIO, DPI = 2**0.5, 300


@dataclass
class Inputs:
    folder: Path
    pages: int = 0
    texts: dict[str, str] = field(default_factory=dict)  # What each file says, where that is scored.

    def __post_init__(self) -> None:
        self.folder.mkdir()


def a4_scans(corpus: Path, folder: Path, count: int) -> Inputs:
    """Scan pages of digital files whose issuers no training saw: all first pages, then second ones, and so on.

    Their text layer is the truth.
    """
    inputs, rng = Inputs(folder), np.random.default_rng(0)
    paths = _shuffled([path for path, issuer in _born_digital(corpus) if is_set_aside(issuer)])
    for number, path in product(range(3), paths):
        with pymupdf.open(path) as document:
            if inputs.pages == count or number >= document.page_count:
                continue
            page = document[number]
            if abs(page.rect.height / page.rect.width - A4_RATIO) > 0.15 or not _says_all(path, number):
                continue
            inputs.texts[name := f"{path.stem}-{number}.jpg"] = page.get_text()
            scan(page, rng).save(folder / name, dpi=(DPI, DPI), quality=85)
        inputs.pages += 1
    return inputs


def scan(page: pymupdf.Page, rng: np.random.Generator) -> Image.Image:
    """Draw a page as a good scanner gives it."""
    pixmap = page.get_pixmap(dpi=DPI, colorspace="gray")
    picture = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.h, pixmap.w)
    skew = cv2.getRotationMatrix2D((pixmap.w / 2, pixmap.h / 2), rng.uniform(-0.7, 0.7), 1)
    picture = cv2.GaussianBlur(cv2.warpAffine(picture, skew, (pixmap.w, pixmap.h), borderValue=[255]), (3, 3), 0.6)
    noise = 2 * rng.standard_normal(picture.shape, np.float32)
    return Image.fromarray(np.clip(np.float32(0.95) * picture + noise, 0, 255).astype(np.uint8))


def receipts(corpus: Path, folder: Path, count: int) -> Inputs:
    """The receipts of merchants that no training saw, repeated until there are enough."""
    inputs = Inputs(folder, count)
    unseen = [truth for truth in _truths(corpus / "receipts") if "text" in truth and is_set_aside(truth["group"])]
    for number, truth in enumerate(islice(cycle(_shuffled(unseen)), count)):
        inputs.texts[_copy(corpus / "receipts" / truth["file"], folder, number).name] = truth["text"]
    return inputs


def born_digital(corpus: Path, folder: Path, count: int) -> Inputs:
    """One file of each issuer, invoices first, repeated if there are too few. Their text layer may be unsound."""
    inputs = Inputs(folder)
    by_issuer = {issuer: path for path, issuer in _born_digital(corpus)}
    for number, path in enumerate(_shuffled(list(islice(cycle(by_issuer.values()), count)))):
        with pymupdf.open(_copy(path, folder, number)) as document:
            inputs.pages += document.page_count
    return inputs


def _copy(path: Path, folder: Path, number: int) -> Path:
    copy = folder / f"{number:05}{path.suffix}"
    copy.write_bytes(path.read_bytes() + f"\n%{number}\n".encode())  # Another hash.
    return copy


def _truths(folder: Path) -> list[dict]:
    return list(map(json.loads, (folder / "truth.jsonl").read_text("utf-8").splitlines()))


def _born_digital(corpus: Path) -> Iterator[tuple[Path, str]]:
    """Yield each PDF whose first page has painted text, with its issuer."""
    for name in ("invoices", "contracts", "agreements"):
        for truth in _truths(corpus / name):
            if (path := corpus / name / truth["file"]).suffix == ".pdf":
                with pymupdf.open(path) as document:
                    if sum(len(span["chars"]) for span in painted(document[0].get_texttrace())) > 100:
                        yield path, truth["group"]


def _says_all(path: Path, index: int) -> bool:
    """Return whether a page's text layer lacks no more than a logo, so that it can serve as the truth."""
    with opened(path) as original:
        page = original.page(index + 1).inspect()
    return bool((page.reading and page.reading.words) or (page.collage and not page.collage.letters))


def _shuffled(items: list) -> list:
    return random.Random(0).sample(items, len(items))
