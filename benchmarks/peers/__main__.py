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

PACKAGES = ["ocrmypdf==17.*", "rapidocr==3.10.*", "onnxruntime"]
# For each peer, how many times its speed docpipe must reach. Tesseract is only reported.
ON_SCANS = {"rapidocr": 2.0, "ocrmypdf_text": 1.0, "tesseract": 0.0}
ON_DIGITAL = {"ocrmypdf_skip_text": 0.5}


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    word_f1: float | None


def run(reader: str, given: Inputs) -> Run:
    if reader == "docpipe":
        with new_home() as home:
            timing = timed([*DOCPIPE, "process", given.folder, "--json", "--markdown"], home)
    else:
        timing = timed([peer_python("readers", PACKAGES), Path(__file__).with_name("readers.py"), reader, given.folder])
    texts = {Path(result["file"]).name: result["markdown"] for result in map(json.loads, timing.output.splitlines())}
    return Run(timing.seconds, timing.cpu_seconds, word_f1(texts, given.texts) if given.texts else None)


def word_f1(texts: dict[str, str], truths: dict[str, str]) -> float:
    shared = total = 0
    for name, truth in truths.items():
        got, wanted = (Counter(re.findall(r"[^\W_]+", text.casefold())) for text in (texts[name], truth))
        shared, total = shared + (got & wanted).total(), total + got.total() + wanted.total()
    return 2 * shared / total


def race(title: str, given: Inputs, goals: dict[str, float], rounds: int) -> bool:
    print(f"\n{title}: {len(list(given.folder.iterdir()))} files, {given.pages} pages", flush=True)
    readers = ["docpipe", *goals]
    by_round = [[run(reader, given) for reader in readers] for _ in range(rounds)]
    runs = dict(zip(readers, map(statistics.median_low, zip(*by_round, strict=True)), strict=True))
    ours, met = runs["docpipe"], True
    for reader, (seconds, cpu_seconds, f1) in runs.items():
        is_met = seconds / ours.seconds >= goals.get(reader, 0) and (ours.word_f1 or 0) >= (f1 or 0)
        met &= is_met
        print(
            f"  {reader:19}{given.pages / seconds:7.2f} pages/s {1000 * cpu_seconds / given.pages:6.0f} ms CPU a page",
            f" word F1 {f1:.3f}" if f1 is not None else "",
            f" docpipe is {seconds / ours.seconds:.2f}x" if reader in goals else "",
            "" if is_met else " MISSED",
            flush=True,
        )
    return met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with invoices/, contracts/ and labelled receipts/")
    parser.add_argument("--a4", type=int, default=32, help="scanned A4 pages; 0 leaves a set out")
    parser.add_argument("--receipts", type=int, default=60)
    parser.add_argument("--digital", type=int, default=400, help="born-digital invoices and contracts")
    parser.add_argument("--invoices", type=int, default=400, help="born-digital invoices alone")
    parser.add_argument("--rounds", type=int, default=1, help="the median is reported")
    options = parser.parse_args()
    corpus, met = options.corpus, True
    invoices, contracts = corpus / "invoices", corpus / "contracts"
    sets = [
        ("A4 scans", inputs.a4_scans, corpus, options.a4, ON_SCANS),
        ("Receipts", inputs.receipts, corpus, options.receipts, ON_SCANS),
        ("Born-digital PDFs", inputs.born_digital, [invoices, contracts], options.digital, ON_DIGITAL),
        ("Born-digital invoices", inputs.born_digital, [invoices], options.invoices, ON_DIGITAL),
    ]
    for title, make, source, count, goals in sets:
        if count:
            with tempfile.TemporaryDirectory() as folder:
                met &= race(title, make(source, Path(folder) / "inputs", count), goals, options.rounds)
    sys.exit(not met)


if __name__ == "__main__":
    main()
