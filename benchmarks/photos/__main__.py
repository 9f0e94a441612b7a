"""Compares field F1 on receipts and on photos made of them: `python -m benchmarks.photos CORPUS`.

See docs/measurements/photos.md. Exit 1 if the photos lose more than two points.
"""

import argparse
import hashlib
import json
import shutil
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

import prompts
from benchmarks.harness import DOCPIPE, new_home, temporary_folder, timed
from benchmarks.photos.camera import Shot, photograph
from documents.appliances import rendering
from documents.appliances.originals import opened
from extraction.labels import same_value
from prompts.catalog import load_schema

MOST_LOST = 0.02
RECEIPT = load_schema(Path(prompts.__file__).with_name("receipt"))
Json = dict[str, Any]


def is_set_aside(label: Json) -> bool:
    return int(hashlib.sha256(label["group"].encode()).hexdigest(), 16) % 3 == 0


def slip_in(path: Path) -> np.ndarray | None:
    """Return a scan of one page, without the blank glass around a slip that was scanned as a whole sheet."""
    with opened(path) as original:
        if original.page_count > 1:
            return None
        scan = rendering.for_ocr(original.page(1))
    y, x = np.nonzero(scan < 128)
    (left, right), (top, bottom) = np.percentile([x, y], [0.2, 99.8], axis=1).T.astype(int)
    if right - left > scan.shape[1] / 2:
        return scan
    margin = (right - left) // 8
    return scan[max(0, top - margin) : bottom + margin, max(0, left - margin) : right + margin]


def prepare(receipts: Path, labels: list[Json], folder: Path, first_seed: int) -> list[tuple[Json, Shot]]:
    """Fill `scans` and `photos` within the folder. Return the label and the shot of each pair."""
    pairs = []
    (folder / "scans").mkdir(parents=True)
    (folder / "photos").mkdir()
    for seed, label in enumerate(labels, first_seed):
        path, shot = receipts / label["file"], Shot.random(seed)
        if (slip := slip_in(path)) is not None:
            shutil.copy(path, folder / "scans")
            photo = Image.fromarray(photograph(slip, shot)[0])
            photo.save(folder / "photos" / f"{path.stem}.jpg", quality=70 + seed % 25)
            pairs.append((label, shot))
    return pairs


def process(folder: Path) -> dict[str, Json]:
    """Return the results by the stems of their files."""
    with new_home() as home:
        timing = timed([*DOCPIPE, "process", folder, "--json", "--markdown"], home)
    folder.with_suffix(".jsonl").write_text(timing.output, "utf-8")
    results = {Path(result["file"]).stem: result for result in map(json.loads, timing.output.splitlines())}
    print(f"{folder.name}: {1000 * timing.cpu_seconds / len(results):.0f} ms of CPU time each", flush=True)
    return results


def score(labels: list[Json], results: dict[str, Json]) -> tuple[float, int, int]:
    """Return field F1, how many fields were accepted, and how many of those are wrong."""
    hits = total = accepted = wrong = 0
    for label in labels:
        fields = results[Path(label["file"]).stem]["fields"]
        for name, wanted in label["fields"].items():
            found = fields.get(name, {"value": None, "accepted": False})
            is_right = same_value(RECEIPT.fields[name].kind, found["value"], wanted)
            hits += is_right and wanted is not None
            total += (found["value"] is not None) + (wanted is not None)
            accepted += found["accepted"]
            wrong += found["accepted"] and not is_right
    return 2 * hits / total, accepted, wrong


def report(pairs: list[tuple[Json, Shot]], scans: dict[str, Json], photos: dict[str, Json]) -> None:
    groups = defaultdict(list)
    for label, shot in pairs:
        for name in ("all", f"table: {shot.table}", f"tilt: {'over' if shot.tilt > 20 else 'up to'} 20°"):
            groups[name].append(label)
    print(f"{'':18}{'count':>6}{'F1: scans':>11}{'photos':>8}   wrong of accepted: scans, photos")
    for name, labels in sorted(groups.items()):
        scores = [score(labels, results) for results in (scans, photos)]
        wrong = ", ".join(f"{wrong} of {accepted}" for _, accepted, wrong in scores)
        print(f"{name:18}{len(labels):6}{scores[0][0]:11.3f}{scores[1][0]:8.3f}   {wrong}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with labelled receipts/")
    parser.add_argument("--seen", action="store_true", help="take the issuers that were not set aside, for tuning")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth receipt")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="a new folder for the photos and the results")
    options = parser.parse_args()
    receipts = options.corpus / "receipts"
    labels = map(json.loads, (receipts / "truth.jsonl").read_text("utf-8").splitlines())
    chosen = [label for label in labels if is_set_aside(label) != options.seen][:: options.every]
    with temporary_folder() as temporary:
        folder = options.keep or temporary
        pairs = prepare(receipts, chosen, folder, options.seed)
        scans, photos = process(folder / "scans"), process(folder / "photos")
    report(pairs, scans, photos)
    taken = [label for label, _ in pairs]
    sys.exit(score(taken, scans)[0] - score(taken, photos)[0] > MOST_LOST)


if __name__ == "__main__":
    main()
