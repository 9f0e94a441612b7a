"""Times docpipe and its peers side by side: `python -m benchmarks.peers CORPUS`. See docs/measurements/speed.md.

Each is timed as one whole command on all cores, from files to results. The peers are installed into the user's cache
folder; `tesseract` and Ghostscript must be on PATH. Exit 1 if a goal is missed.
"""

import argparse
import json
import re
import statistics
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import DOCPIPE, new_home, peer_python, timed
from benchmarks.peers import inputs
from benchmarks.peers.inputs import Inputs

PACKAGES = ["ocrmypdf==17.*", "rapidocr==3.10.*", "onnxruntime", "faster-paddle==1.0.*"]
# For each peer, how many times its speed docpipe must reach.
ON_A4 = {"faster_paddle": 2.0, "tesseract": 2.5}
ON_RECEIPTS = {"faster_paddle": 1.5, "tesseract": 2.0}
ON_DIGITAL = {"ocrmypdf_skip_text": 0.5}
SLOW_PEERS = {"rapidocr": 2.0, "ocrmypdf_text": 2.0}
AVX2 = "docpipe on AVX2"
WHOLE_TO_OCR = 0.05  # Of born-digital pages, at most.
COUNT_OCR_PAGES = "SELECT count(DISTINCT page_id) FROM transcripts WHERE model NOT LIKE 'text-layer/%'"


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    word_f1: float | None
    ocr_pages: int  # Those that docpipe read whole by OCR.


def run(reader: str, given: Inputs) -> Run:
    ocr_pages = 0
    if reader in ("docpipe", AVX2):
        limit = {"ONEDNN_MAX_CPU_ISA": "AVX2"} if reader == AVX2 else {}
        with new_home(**limit) as home:
            timing = timed([*DOCPIPE, "process", given.folder, "--json", "--markdown"], home, **limit)
            ocr_pages = int(timed([*DOCPIPE, "dbshell", "--", "-tc", COUNT_OCR_PAGES], home).output)
    else:
        timing = timed([peer_python("readers", PACKAGES), Path(__file__).with_name("readers.py"), reader, given.folder])
    texts = {Path(result["file"]).name: result["markdown"] for result in map(json.loads, timing.output.splitlines())}
    return Run(timing.seconds, timing.cpu_seconds, word_f1(texts, given.texts) if given.texts else None, ocr_pages)


def word_f1(texts: dict[str, str], truths: dict[str, str]) -> float:
    shared = total = 0
    for name, truth in truths.items():
        got, wanted = (Counter(re.findall(r"[^\W_]+", text.casefold())) for text in (texts[name], truth))
        shared, total = shared + (got & wanted).total(), total + got.total() + wanted.total()
    return 2 * shared / total


def race(title: str, given: Inputs, goals: dict[str, float], rounds: int) -> bool:
    print(f"\n{title}: {len(list(given.folder.iterdir()))} files, {given.pages} pages", flush=True)
    readers = ["docpipe", AVX2, *goals]
    by_round = [[run(reader, given) for reader in readers] for _ in range(rounds)]
    runs = dict(zip(readers, map(statistics.median_low, zip(*by_round, strict=True)), strict=True))
    ours, met = [runs["docpipe"], runs[AVX2]], True
    for reader, (seconds, cpu_seconds, f1, _) in runs.items():
        is_met = reader not in goals or all(
            seconds / own.seconds >= goals[reader] and (own.word_f1 or 0) >= (f1 or 0) for own in ours
        )
        met &= is_met
        ratios = " and ".join(f"{seconds / own.seconds:.2f}x" for own in ours)
        print(
            f"  {reader:19}{seconds:6.1f} s {1000 * cpu_seconds / given.pages:6.0f} ms CPU a page",
            f" word F1 {f1:.4f}" if f1 is not None else "",
            f" docpipe is {ratios}" if reader in goals else "",
            "" if is_met else " MISSED",
            flush=True,
        )
    if not given.texts:
        print(f"  {ours[0].ocr_pages} pages went whole to OCR", flush=True)
        met &= ours[0].ocr_pages < WHOLE_TO_OCR * given.pages
    return met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with invoices/, contracts/, agreements/ and receipts/")
    parser.add_argument("--a4", type=int, default=100, help="scanned A4 pages; 0 leaves a set out")
    parser.add_argument("--receipts", type=int, default=120)
    parser.add_argument("--digital", type=int, default=200, help="born-digital invoices and contracts")
    parser.add_argument("--rounds", type=int, default=1, help="the median is reported")
    parser.add_argument("--slow-peers", action="store_true", help="also RapidOCR and OCRmyPDF on the scans")
    options = parser.parse_args()
    more, met = SLOW_PEERS if options.slow_peers else {}, True
    sets = [
        ("A4 scans", inputs.a4_scans, options.a4, ON_A4 | more),
        ("Receipts", inputs.receipts, options.receipts, ON_RECEIPTS | more),
        ("Born-digital PDFs", inputs.born_digital, options.digital, ON_DIGITAL),
    ]
    for title, make, count, goals in sets:
        if count:
            with tempfile.TemporaryDirectory() as folder:
                met &= race(title, make(options.corpus, Path(folder) / "inputs", count), goals, options.rounds)
    sys.exit(not met)


if __name__ == "__main__":
    main()
