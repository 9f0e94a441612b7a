"""How busy one worker keeps a model server: `python -m benchmarks.slots`. See docs/measurements/speed.md.

A stand-in server has 32 slots and takes 1 s for each request. One `docpipe process` feeds it the A4 pages of a PDF.
The share is taken from the start of the first request to the start of the last, while there is work to give.
"""

import argparse
import sys
from pathlib import Path

import pymupdf

from benchmarks.harness import DOCPIPE, temporary_folder, timed
from tests import scans
from tests.standin import StandIn, ocr

SLOTS, GOAL = 32, 0.9


def write_book(path: Path, pages: int) -> None:
    with pymupdf.open() as book:
        for _ in range(pages):
            scans.draw(book)
        book.save(path)


def busy_share(spells: list[tuple[float, float]]) -> float:
    first, last = min(spells)[0], max(spells)[0]
    return sum(min(end, last) - start for start, end in spells) / (SLOTS * (last - first))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=960)
    parser.add_argument("--seconds", type=float, default=1, help="for each request")
    arguments = parser.parse_args()
    pages, seconds = arguments.pages, arguments.seconds
    with temporary_folder() as home, StandIn(ocr(*scans.blocks()), slots=SLOTS, delay=seconds) as server:
        write_book(home / "book.pdf", pages)
        (home / "docpipe.toml").write_text('routes = [{name = "all", text_layer = false}]')
        command = [*DOCPIPE, "process", home / "book.pdf", "--json"]
        run = timed(command, home, DOCPIPE_OCR="granite_docling", DOCPIPE_OCR_URL=server.url)
    share = busy_share(server.busy)
    print(f"{len(server.busy)} requests kept {share:.1%} of {SLOTS} slots busy")
    print(f"{run.cpu_seconds / pages * 1000:.0f} ms of CPU a page for both passes and the database")
    sys.exit(share < GOAL or len(server.busy) != pages)


if __name__ == "__main__":
    main()
