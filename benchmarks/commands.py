"""Times what a person waits for: `python -m benchmarks.commands [FILLED_HOME…]`. See docs/measurements/speed.md.

One invoice through `process`, `show` and an upload, and a long PDF. Given homes that `benchmarks.corpus` has filled, it
times the other commands in each of those instead, and hands over what waits there. Exit 1 if a goal is missed.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
import pymupdf
from faker import Faker

from benchmarks.harness import DOCPIPE, environment_for, new_home, serving, temporary_folder, timed
from extraction.parsing import check_digits_hold
from extraction.training.generator import generate
from prompts.fields import Kind

RUNS, UPLOADS, ORDER_LINES = 5, 30, 2000
SHORT, LONG = 200, 2000
MOST_GROWTH, MOST_MEMORY = 1.2, 1.5e9


def report(name: str, times: Iterable[float], goal: float) -> bool:
    seconds = sorted(times)
    median = statistics.median(seconds)
    print(f"{name:32} median {median:5.2f} s, slowest {seconds[-1]:5.2f} s (goal: {goal:g} s)", flush=True)
    return median <= goal


def draw_invoices(folder: Path, count: int, *, scanned: bool) -> list[Path]:
    paths = [folder / f"{seed}.{'jpg' if scanned else 'pdf'}" for seed in range(count)]
    for seed, path in enumerate(paths):
        sample = generate("invoice", 10**6 + seed, scanned=False)  # Seeds that training does not use.
        path.write_bytes(sample.scan(dpi=300) if scanned else sample.pdf())
    return paths


def first_ever(path: Path) -> float:
    with temporary_folder() as home:
        return timed([*DOCPIPE, "process", path], home).seconds


def by_command(invoices: list[Path], scans: list[Path]) -> list[bool]:
    met = [report("process, in an empty home", map(first_ever, invoices), 4)]
    with new_home() as home:
        for name, paths in {"process, cold": invoices, "process, cold, a scan": scans}.items():
            runs = [timed([*DOCPIPE, "process", path, "--json"], home) for path in paths]
            met.append(report(name, (run.seconds for run in runs), 4))
        hashes = [json.loads(run.output)["sha256"] for run in runs]
        return [*met, report("show", (timed([*DOCPIPE, "show", sha256], home).seconds for sha256 in hashes), 1)]


def by_upload(invoices: list[Path], scans: list[Path]) -> list[bool]:
    def upload(path: Path) -> float:
        response = client.post("api/v1/documents?wait=60", files={"file": path.read_bytes()}).raise_for_status()
        assert response.json()["status"] in ("accepted", "review")
        return response.elapsed.total_seconds()

    with new_home() as home, serving(environment_for(home)) as (_, url):
        token = timed([*DOCPIPE, "token", "benchmark", "--role", "uploader"], home).output.strip()
        time.sleep(5)  # The worker loads its models.
        headers = {"Authorization": f"Bearer {token}"}
        with httpx.Client(base_url=url, headers=headers, timeout=90, trust_env=False) as client:
            kinds = {"upload to rows": invoices, "upload to rows, a scan": scans}
            return [report(name, map(upload, paths), 0.5) for name, paths in kinds.items()]


def long_pdf(sources: list[Path], pages: int) -> tuple[float, int]:
    """The seconds that it takes, and the most memory that any one process held."""
    with new_home() as home, pymupdf.open() as book:
        while book.page_count < pages:
            book.insert_pdf(pymupdf.open(sources[book.page_count % len(sources)]), to_page=0)
        book.save(home / "book.pdf", garbage=4)
        start, peak = time.perf_counter(), 0
        command = [*DOCPIPE, "process", home / "book.pdf"]
        with psutil.Popen(command, env=environment_for(home), stdout=subprocess.DEVNULL) as process:
            while process.poll() is None:
                with suppress(psutil.Error):
                    peak = max(peak, *(each.memory_info().rss for each in [process, *process.children(True)]))
                time.sleep(0.1)
        assert process.returncode == 0
        return time.perf_counter() - start, peak


def draw_prose(folder: Path) -> Path:
    """A page of about 650 words."""
    Faker.seed(0)
    with pymupdf.open() as document:
        text = "\n".join(["Confidentiality Agreement", *(Faker().paragraph(24, False) for _ in range(5))])
        assert document.new_page().insert_textbox((50, 50, 545, 800), text, fontsize=9) >= 0
        document.save(path := folder / "prose.pdf")
    return path


def by_length(name: str, sources: list[Path]) -> list[bool]:
    (start_up, _), costs, peak = long_pdf(sources, 1), [], 0
    for pages in (SHORT, LONG):
        seconds, peak = long_pdf(sources, pages)
        costs.append((seconds - start_up) / (pages - 1))
        print(f"{pages:5} pages of {name}: {1000 * costs[-1]:.1f} ms a page, at most {peak / 1e6:.0f} MB")
    return [costs[1] <= MOST_GROWTH * costs[0], peak <= MOST_MEMORY]


def in_filled_home(home: Path, skipped: list[str]) -> None:
    with temporary_folder() as folder:
        (invoice,) = draw_invoices(folder, 1, scanned=False)
        invoice.write_bytes(invoice.read_bytes() + f"%{time.time()}\n".encode())  # An erased one would be refused.
        run = timed([*DOCPIPE, "process", invoice, "--json"], home)
        print(f"\n{home}\n{'process':16}{run.seconds:6.1f} s")
        sha256 = json.loads(run.output)["sha256"]
        timed([*DOCPIPE, "types", "export", folder / "types"], home)
        commands: dict[str, list[str | Path]] = {
            "show": [sha256[:12]],
            "reprocess": [sha256],
            "erase": [sha256, "--reason", "benchmark", "--yes"],
            "suppliers": [supplier_list(home, folder)],
            "orders": [order_list(folder)],
            "types": ["import", with_another_field(folder / "types")],
            "handover": [folder, "--format", "extf"],
            "doctor": [],
            "verify": ["--quick"],
            "export": [folder / "all.csv"],
            "backup": [folder / "backup"],
        }
        for name, arguments in commands.items():
            if name not in skipped:
                print(f"{name:16}{timed([*DOCPIPE, name, *arguments], home).seconds:6.1f} s", flush=True)


def supplier_list(home: Path, folder: Path) -> Path:
    """The list that is loaded already, as an operator loads it again each night."""
    columns = "creditor_number, coalesce(printed_names[1], names[1]) AS name, ibans[1] AS iban, account"
    query = f"COPY (SELECT {columns} FROM suppliers) TO STDOUT WITH CSV HEADER"
    listed = timed([*DOCPIPE, "dbshell", "--", "-c", query], home).output
    valid = re.sub(
        r"\b[A-Z]{2}\d{12,}\b", lambda iban: iban[0] if check_digits_hold(Kind.IBAN, iban[0]) else "", listed
    )
    (path := folder / "suppliers.csv").write_text(valid, "utf-8")  # The generator makes up some wrong IBANs.
    return path


def order_list(folder: Path) -> Path:
    """A day's new orders, of ten lines each."""
    rows = (f"{4_500_000_000 + line // 10},70001,Article {line},10,2.50\n" for line in range(ORDER_LINES))
    headings = "Order number,Creditor number,Description,Quantity,Unit price\n"
    (path := folder / "orders.csv").write_text(headings + "".join(rows), "utf-8")
    return path


def with_another_field(types: Path) -> Path:
    for path in types.glob("*/type.json"):
        definition = json.loads(path.read_bytes())
        definition["fields"].append({"name": f"field_{len(definition['fields'])}"})
        path.write_text(json.dumps(definition), "utf-8")
    return types


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("homes", nargs="*", type=Path, metavar="FILLED_HOME")
    parser.add_argument("--skip", nargs="+", default=[], metavar="COMMAND", help="in a filled home")
    arguments = parser.parse_args()
    if arguments.homes:
        for home in arguments.homes:
            in_filled_home(home, arguments.skip)
        return
    with temporary_folder() as folder:
        invoices, scans = (draw_invoices(folder, UPLOADS, scanned=scanned) for scanned in (False, True))
        met = [*by_command(invoices[:RUNS], scans[:RUNS]), *by_upload(invoices, scans)]
        met += [*by_length("invoices", invoices), *by_length("prose", [draw_prose(folder)])]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
