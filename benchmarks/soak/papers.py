"""The documents that the soak draws."""

import hashlib
import itertools
from dataclasses import dataclass
from pathlib import Path

from extraction.training.generator import generate

CHANNELS = ("folder", "api", "mail")
EVERY_LONG, EVERY_SCAN = 10, 31  # Neither is a multiple of three, so each channel gets some of both.


@dataclass(frozen=True)
class Paper:
    path: Path
    sha256: str
    channel: str
    pages: int
    is_scan: bool


def draw(folder: Path, count: int, seed: int) -> list[Paper]:
    folder.mkdir()
    samples = (generate("invoice", seed * 10**6 + number, scanned=False) for number in itertools.count())
    spare: dict[bool, list] = {False: [], True: []}  # By whether they have several pages.
    papers = []
    for number in range(count):
        is_long, is_scan = number % EVERY_LONG == 1, number % EVERY_SCAN == 5
        while not spare[is_long]:
            sample = next(samples)
            spare[len(sample.sheets) > 1].append(sample)
        sample = spare[is_long].pop()
        content = sample.scan() if is_scan else sample.pdf()
        path = folder / f"paper-{number:05}.{'pdf' if content.startswith(b'%PDF') else 'jpg'}"
        path.write_bytes(content)
        channel = CHANNELS[number % len(CHANNELS)]
        papers.append(Paper(path, hashlib.sha256(content).hexdigest(), channel, len(sample.sheets), is_scan))
    return papers
